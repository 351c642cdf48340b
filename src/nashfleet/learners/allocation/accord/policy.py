"""One robot's round of `accord`.

    hearing     take in the teammates' offers, and the best plan that anyone has
    roster      settle who is still working
    planning    if it is this robot's turn, improve the plan (`search`) and publish it
    offers      work out where the team could best use this robot
    telling     send those offers, and pass on what others lack

A robot does what the last plan that fell due gives it. One that is in no plan, or is the last
of its team, takes the task at which it adds most to what it knows of the others.
"""

from typing import NamedTuple

from nashfleet.core.arrays import Bytes, Floats, Ints
from nashfleet.core.jit import kernel
from nashfleet.core.protocol import IDLE, Mail, Turn
from nashfleet.learners.allocation.accord.hearing import take_in
from nashfleet.learners.allocation.accord.offers import Offers, Outlook, choose_offers, survey
from nashfleet.learners.allocation.accord.plan import UNPLANNED, Plan
from nashfleet.learners.allocation.accord.planning import Planner, muster, revise
from nashfleet.learners.allocation.accord.pulse import (
    CLOCK,
    ECHO,
    GENERATION,
    LIVE,
    SELF,
    STEP,
    TRANSIT,
    UNHEARD,
)
from nashfleet.learners.allocation.accord.roster import Roster, temper
from nashfleet.learners.allocation.accord.search import Search
from nashfleet.learners.allocation.accord.telling import compose
from nashfleet.learners.allocation.accord.wire import Wire
from nashfleet.learners.allocation.private import best_task
from nashfleet.world.crews import Crews, Terms

_EAGERNESS = 0.5  # the chance that a robot with no orders moves: if all did, they would herd
_DRAFT_CAUTION = 3.0  # times the usual: robots' drafts differ, and clash least near home
_MOST_LOST = 2  # a robot that loses all of more teammates at once has more likely lost its own link


class Heard(NamedTuple):
    """All that a robot knows of the team."""

    pulse: Ints
    echo: Bytes  # its own last note
    roster: Roster
    plan: Plan
    crews: Crews  # the plan, with what each robot adds in it
    outlook: Outlook
    search: Search


@kernel
class Agreeing(NamedTuple):
    """A `Negotiator`."""

    wire: Wire
    planner: Planner
    caution: float

    def prime(self, heard: Heard) -> None:
        pulse = heard.pulse
        for place in range(len(pulse)):
            pulse[place] = 0
        pulse[STEP] = pulse[TRANSIT] = 1
        heard.roster.clear()
        heard.plan.clear()

    def begin(self, own: Offers) -> None:
        pass

    def power(self, pulse: Ints) -> float:
        """With which chances are tempered."""
        is_drafting = pulse[GENERATION] == 0 and pulse[LIVE] > 1
        caution = self.caution * (_DRAFT_CAUTION if is_drafting else 1.0)
        return float(caution * pulse[UNHEARD] / self.wire.robots)

    def listen(self, heard: Heard, terms: Terms, inbox: Mail) -> None:
        pulse, echo, roster, plan, crews, outlook, search = heard
        plan.enact(pulse[CLOCK] + 1)  # before its successor takes its place
        roster.forget()
        take_in(self.wire, pulse, echo, roster, plan, inbox)
        plan.enact(pulse[CLOCK])
        pulse[LIVE] = roster.call_roll(pulse[CLOCK], pulse[TRANSIT], pulse[LIVE], pulse[STEP] > 0)
        pulse[UNHEARD] = roster.count_unheard(plan.tasks)
        for robot in range(self.wire.robots):
            temper(roster.offered.chances[robot], self.power(pulse), roster.tempered[robot])
        muster(pulse, roster, plan, terms, crews, search.usable)
        revise(
            self.planner, pulse, roster, plan, terms, crews, search, roster.horizon(pulse[CLOCK])
        )
        plan.enact(pulse[CLOCK])
        survey(roster.weighed(), terms, crews, outlook, pulse[UNHEARD])

    def decide(self, own: Offers, heard: Heard, terms: Terms, chances: Floats, turn: Turn) -> int:
        pulse, crews, task = heard.pulse, heard.crews, heard.plan.orders[turn.robot]
        temper(chances, self.power(pulse), own.claimed)
        has_team = pulse[LIVE] > 1
        is_ordered = task != UNPLANNED and (has_team or heard.plan.size() > _MOST_LOST + 1)
        if is_ordered and (task == IDLE or chances[task] * terms.values[task] > 0):
            return int(task)
        if not has_team and (turn.round > 1 or self.wire.robots == 1):  # no help will come
            for task in range(len(chances)):
                own.claimed[task] *= terms.needs[task] == 1
        now, adds = turn.action, 0.0
        if now != IDLE:
            stake = crews.stake[turn.robot] if crews.task[turn.robot] == now else crews.vacant[now]
            adds = stake * own.claimed[now] - terms.costs[now]
        if adds > 0 and has_team and turn.random.uniform(0) * pulse[TRANSIT] > _EAGERNESS:
            return now
        best, most = best_task(heard.outlook.vacant, terms, own.claimed, now)
        return best if most > adds or adds <= 0 else now

    def speak(
        self, own: Offers, heard: Heard, terms: Terms, chances: Floats, turn: Turn, note: Bytes
    ) -> int:
        pulse, echo, roster, plan, crews, outlook = heard[:6]
        planned = plan.tasks[turn.robot]
        best, _ = best_task(crews.vacant, terms, own.claimed, planned)
        choose_offers(outlook, terms, chances, (turn.action, planned, best), own)
        size = compose(self.wire, pulse, roster, plan, own, turn.robot, turn.random.fork(1), note)
        pulse[SELF], pulse[ECHO] = turn.robot, size
        for byte in range(size):
            echo[byte] = note[byte]
        return size
