"""`accord`, the default for assignments."""

import math
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from nashfleet.core.arrays import Bytes, Floats, Ints, blank
from nashfleet.core.jit import jitable, kernel, seldom, widen
from nashfleet.core.protocol import IDLE, Mail, Turn
from nashfleet.core.random import Random, run_stream
from nashfleet.learners.allocation.offers import (
    Offers,
    Outlook,
    choose_offers,
    offers_layout,
    outlook_layout,
    survey,
)
from nashfleet.learners.allocation.plan import UNPLANNED, Plan, fold, plan_layout
from nashfleet.learners.allocation.private import Allocator, Private
from nashfleet.learners.allocation.roster import UNKNOWN, Roster, roster_layout
from nashfleet.learners.allocation.search import Search, improve, search_layout
from nashfleet.learners.allocation.wire import (
    HEADER_BITS,
    NO_PART,
    NOTE_BYTES,
    OLDEST,
    Header,
    Wire,
    wire_for,
)
from nashfleet.world.crews import NOBODY, Crews, Terms, crews_layout

CLOCK, STEP, TRANSIT, VOICES, BEHIND, LIVE, TRIES, SITUATION, SELF, ECHO, AUTHOR, KNOWN, EARLY = (
    range(13)
)


class Heard(NamedTuple):
    pulse: Ints
    echo: Bytes
    roster: Roster
    plan: Plan
    crews: Crews
    outlook: Outlook
    search: Search


@kernel
class Agreeing(NamedTuple):
    wire: Wire
    tune: Floats

    def prime(self, heard: Heard) -> None:
        for index in range(len(heard.pulse)):
            heard.pulse[index] = 0
        heard.pulse[STEP] = heard.pulse[TRANSIT] = 1
        heard.roster.clear()
        heard.plan.clear()

    def begin(self, own: Offers) -> None:
        pass

    def listen(self, heard: Heard, terms: Terms, inbox: Mail) -> None:
        pulse, roster, plan, crews, tune = (
            heard.pulse,
            heard.roster,
            heard.plan,
            heard.crews,
            self.tune,
        )
        plan.enact(pulse[CLOCK] + 1)
        _take_in(self.wire, pulse, heard.echo, roster, plan, inbox, tune)
        plan.enact(pulse[CLOCK])
        clock, in_step, transit = pulse[CLOCK], pulse[STEP] > 0, pulse[TRANSIT]
        gap = 1 if in_step else transit * (2 + 12 // max(pulse[LIVE], 1))
        pulse[LIVE], horizon = roster.call_roll(clock, transit, gap)
        if plan.standing[0] == 0 and tune[23] > 0:
            for robot in range(len(plan.tasks)):
                if tune[23] == 1 or clock - roster.written[robot] < tune[23]:
                    plan.tasks[robot] = UNPLANNED
        unheard, situation = _load(roster, plan, terms, crews, heard.search, clock)
        if situation != pulse[SITUATION]:
            pulse[SITUATION], pulse[TRIES] = situation, 0
        wait = plan.due() + (0 if plan.is_whole() else len(plan.held) + 3)
        known, far = 0, 0.0
        for robot in range(len(plan.tasks)):
            known += roster.written[robot] > 0
            if roster.live[robot]:
                roster.distance[robot] = min(
                    roster.distance[robot] + tune[15], clock - roster.seen[robot]
                )
                far = max(far, roster.distance[robot])
        horizon = math.ceil(far)
        is_early = (
            plan.standing[0] == 0
            and known < len(plan.tasks)
            and (known > pulse[KNOWN] or known < pulse[LIVE] * tune[19])
        )
        pulse[KNOWN] = known
        if clock >= wait and pulse[VOICES] > 1:
            pulse[TRIES] += 1
            random = run_stream(clock, 0 if in_step or is_early else pulse[SELF])
            is_author = not is_early and (in_step or random.uniform(0) * pulse[VOICES] < tune[10])
            if is_author or plan.standing[0] == 0:
                effort = (
                    widen(tune[0] + tune[1] * pulse[LIVE])
                    if pulse[TRIES] <= tune[11] and is_author
                    else 0
                )
                improve(
                    roster,
                    terms,
                    crews,
                    heard.search,
                    effort,
                    random.fork(1),
                    tune,
                    0.0 if is_author else tune[25] - 1,
                )
                changed, loss, total = False, 0.0, 0.0
                for robot in range(len(plan.tasks)):
                    is_known = roster.live[robot] and (
                        roster.written[robot] > 0 or plan.tasks[robot] != UNPLANNED
                    )
                    task = crews.task[robot] if is_known else UNPLANNED
                    changed |= task != plan.tasks[robot]
                    plan.tasks[robot] = task
                for task in range(len(crews.loss)):
                    loss, total = loss + crews.loss[task], total + terms.values[task]
                if plan.standing[0] == 0:
                    plan.enact(clock)
                if is_author and (changed or plan.standing[0] == 0):
                    lag = 0 if in_step else horizon + (len(plan.held) - 1) * transit
                    plan.publish(loss / max(total, 1e-300), clock + lag, clock)
                    pulse[AUTHOR] = plan.standing[2]
        plan.enact(clock + (1000 if plan.standing[0] <= tune[12] else 0))
        pulse[EARLY] = 0
        if tune[24] > 0 and plan.standing[0] == 0 and known < tune[24] * len(plan.tasks):
            crews.clear()
            crews.weigh_all(terms)
            unheard, pulse[EARLY] = len(plan.tasks), 1
        survey(roster, terms, crews, heard.outlook, unheard, tune)

    def decide(self, own: Offers, heard: Heard, terms: Terms, chances: Floats, turn: Turn) -> int:
        plan, pulse, crews = heard.plan, heard.pulse, heard.crews
        task = plan.orders[turn.robot]
        if task != UNPLANNED and pulse[LIVE] > 1:
            if task == IDLE or chances[task] * terms.values[task] > 0:
                return int(task)
        now = turn.action
        adds = 0.0
        if now != IDLE:
            adds = (
                crews.stake[turn.robot] if crews.task[turn.robot] == now else crews.vacant[now]
            ) * chances[now] - terms.costs[now]
        if adds > 0 and pulse[LIVE] > 1 and turn.random.uniform(0) * pulse[TRANSIT] > self.tune[13]:
            return now
        best, most = _best_vacancy(heard.outlook.vacant, terms, chances, now)
        return best if most > adds or adds <= 0 else now

    def speak(
        self, own: Offers, heard: Heard, terms: Terms, chances: Floats, turn: Turn, note: Bytes
    ) -> int:
        planned = heard.plan.tasks[turn.robot]
        best, _ = _best_vacancy(heard.crews.vacant, terms, chances, planned)
        choose_offers(
            heard.outlook,
            terms,
            chances,
            (turn.action, planned, IDLE if heard.pulse[EARLY] else best),
            own,
        )
        size = _compose(
            self.wire,
            heard.pulse,
            heard.roster,
            heard.plan,
            own,
            turn.robot,
            turn.random.fork(1),
            note,
            self.tune,
        )
        heard.pulse[SELF], heard.pulse[ECHO] = turn.robot, size
        for byte in range(size):
            heard.echo[byte] = note[byte]
        return size


@jitable
def _best_vacancy(vacant: Floats, terms: Terms, chances: Floats, besides: int) -> tuple[int, float]:
    best, most = IDLE, 0.0
    for task in range(len(chances)):
        gain = vacant[task] * chances[task] - terms.costs[task]
        if gain > most and task != besides:
            best, most = task, gain
    return best, most


@seldom
def _take_in(
    wire: Wire, pulse: Ints, echo: Bytes, roster: Roster, plan: Plan, inbox: Mail, tune: Floats
) -> None:
    clock, oldest, step, voices = pulse[CLOCK] + 1, pulse[CLOCK], pulse[STEP], 0
    least, lacking = (2**62, 0, 0), False
    in_step = step > 0
    for robot in range(wire.robots):
        roster.relayed[robot] *= tune[14]
        roster.wanted[robot] = 0
    for speaker in range(wire.robots):
        if inbox.sent[speaker] > 0:
            note, end = inbox.notes[speaker], 8 * widen(inbox.sizes[speaker])
        else:
            note, end = echo, 8 * pulse[ECHO] if speaker == pulse[SELF] else 0
        if end < HEADER_BITS:
            continue
        header = wire.read_header(note)
        at = HEADER_BITS + len(wire.span(header.part)) * wire.task_bits
        if at > end or header.part >= len(plan.held):
            continue
        sent, voices, step = header.clock, voices + 1, fold(step, speaker)
        clock, oldest = max(clock, sent + 1), min(oldest, sent)
        in_step &= header.step == pulse[STEP]
        roster.seen[speaker] = max(roster.seen[speaker], sent)
        if header.part != NO_PART:
            if header.rank > plan.rank():
                plan.restart(header.rank, False, clock)
            if header.rank == plan.rank() and not plan.held[header.part]:
                wire.read_part(note, plan, header.part)
                plan.held[header.part], plan.arrivals[header.part] = True, clock
        if header.rank < least:
            least = header.rank
        lacking |= not header.is_whole
        count = wire.offers if header.part == NO_PART else wire.relayed
        for item in range(end):
            if item == 1 and at + wire.age_bits() <= end:
                wire.read_ages(note, at, sent, roster)
                at += wire.age_bits()
            if at + wire.offer_bits(count) > end:
                break
            wire.read_offers(note, at, sent, roster, plan.tasks, count)
            at, count = at + wire.offer_bits(count), wire.relayed
    pulse[CLOCK], pulse[VOICES], pulse[ECHO] = clock, voices, 0
    pulse[BEHIND] = least < plan.rank() or lacking
    if voices > 1:
        pulse[TRANSIT] = min(clock - oldest, OLDEST)
    if clock > 1:
        pulse[STEP] = step if in_step and voices > 1 and pulse[TRANSIT] == 1 else 0


@seldom
def _load(
    roster: Roster, plan: Plan, terms: Terms, crews: Crews, room: Search, clock: int
) -> tuple[int, int]:
    crews.clear()
    unheard, situation = 0, 0
    for task in range(len(room.usable)):
        room.usable[task] = True
        situation = fold(situation, widen(np.float64(terms.values[task]).view(np.int64)) >> 16)
    for robot in range(len(plan.tasks)):
        task = plan.tasks[robot]
        if task != UNPLANNED and roster.seen[robot] == 0:
            roster.seen[robot], roster.live[robot] = clock - 1, True
        unheard += roster.written[robot] == 0 and task == UNPLANNED
        situation = fold(situation, widen(roster.live[robot]))
        room.movable[robot] = roster.live[robot]
        if task == UNPLANNED:
            task = widen(roster.tasks[robot, 0])
        if roster.live[robot] and task != IDLE and terms.values[task] > 0:
            chance = roster.chance(robot, task)
            if chance == UNKNOWN:
                chance, room.usable[task] = 0.5, False
            crews.enlist(robot, task, chance)
    for robot in range(len(plan.tasks)):
        if crews.task[robot] != IDLE and not room.usable[crews.task[robot]]:
            room.movable[robot] = False
    crews.weigh_all(terms)
    return unheard, situation


@seldom
def _compose(
    wire: Wire,
    pulse: Ints,
    roster: Roster,
    plan: Plan,
    own: Offers,
    robot: int,
    random: Random,
    note: Bytes,
    tune: Floats,
) -> int:
    clock, end, parts = pulse[CLOCK], 8 * len(note), len(plan.held)
    part, in_step = NO_PART, pulse[STEP] > 0
    if not in_step:
        is_author = (
            pulse[AUTHOR] == plan.standing[2]
            and plan.standing[0] > 0
            and clock - plan.arrivals[0] < parts
        )
        if is_author:
            part = clock - plan.arrivals[0]
        elif pulse[BEHIND] and plan.standing[0] > 0:
            most = -math.inf
            for other in range(parts):
                score = random.uniform(10 + other) + (plan.arrivals[other] == clock)
                if plan.held[other] and score > most:
                    part, most = other, score
            if random.uniform(0) * pulse[VOICES] > (tune[16] if most >= 1 else tune[17]):
                part = NO_PART
    wire.write_header(note, Header(pulse[STEP], clock, plan.rank(), plan.is_whole(), part))
    at = wire.write_part(note, plan, part)
    count = wire.offers if part == NO_PART else wire.relayed
    if at + wire.offer_bits(count) > end:
        return (at + 7) >> 3
    at = wire.write_offers(note, at, robot, 0, own.tasks, own.chances, count)
    if (
        in_step
        and pulse[VOICES] == pulse[LIVE]
        and (clock > 2 or pulse[VOICES] in (0, wire.robots))
    ):
        return (at + 7) >> 3
    if at + wire.age_bits() <= end:
        at = wire.write_ages(note, at, random.below(1, wire.robots), clock, roster)
    draws, floor = random.fork(2), -math.inf
    while at + wire.offer_bits(wire.relayed) <= end:
        best, least = NOBODY, math.inf
        for other in range(wire.robots):
            if (
                roster.live[other]
                and roster.written[other] > max(clock - OLDEST, 0)
                and other != robot
            ):
                score = (
                    tune[20] * min(roster.relayed[other], tune[21])
                    + tune[18] * draws.uniform(other)
                    - tune[22] * roster.wanted[other]
                )
                if floor < score < least:
                    best, least = other, score
        if best == NOBODY:
            break
        floor, age = least, clock - roster.written[best]
        at = wire.write_offers(
            note, at, best, age, roster.tasks[best], roster.chances[best], wire.relayed
        )
    return (at + 7) >> 3


TUNE = dict(
    base=30000,
    per=1000,
    heat=0.1,
    spread=2,
    steps=40,
    passes=2,
    noise=0.0,
    toll=2e-4,
    cap=0.75,
    sweeps=3,
    authors=8,
    tries=20,
    hasty=0,
    eager=0.5,
    decay=0.8,
    leak=0.25,
    fresh=24,
    stale=4,
    jitter=1.0,
    share=0.95,
    wrel=1,
    caprel=100,
    want=3,
    anchor=0,
    prior=0,
    etoll=1,
    start=0,
    offers=10,
    relayed=5,
    slots=16,
    window=32,
)


class Accord(Allocator):
    """Robots pool their best offers, improve a plan for the whole team, and adopt the best one."""

    name: Literal["accord"] = "accord"
    copes_with: ClassVar[tuple[str, ...]] = ("needs", "cost", "events")
    tune: dict[str, float] = {}

    def shares_heard(self, link: Any) -> bool:
        return super().shares_heard(link) and link.delay == 0

    def _wire(self, game: Any) -> Wire:
        tune = TUNE | self.tune
        return wire_for(
            len(game.robot_names),
            game.action_count,
            int(tune["offers"]),
            int(tune["relayed"]),
            int(tune["window"]),
        )

    def policy(self, game: Any) -> Private:
        return Private(
            Agreeing(self._wire(game), np.array(list((TUNE | self.tune).values()), float))
        )

    def memory(self, game: Any) -> Offers:
        return offers_layout(self._wire(game).offers)

    def heard(self, game: Any) -> Heard:
        wire = self._wire(game)
        roster = roster_layout(
            wire.robots, min(int((TUNE | self.tune)["slots"]), wire.tasks + 2), wire.tasks
        )
        return Heard(
            blank(13, dtype=np.int64),
            blank(NOTE_BYTES, dtype=np.uint8),
            roster,
            plan_layout(wire.robots, math.ceil(wire.robots / wire.part_size)),
            crews_layout(wire.robots, game.terms),
            outlook_layout(wire.tasks),
            search_layout(roster, wire.tasks),
        )

    def note_bytes(self, game: Any) -> int:
        return NOTE_BYTES
