"""Taking in a round's notes: the clock, the best plan, offers, and news of who is working."""

from nashfleet.core.arrays import Bytes, Ints
from nashfleet.core.jit import seldom, widen
from nashfleet.core.protocol import Mail
from nashfleet.learners.allocation.accord.plan import Plan, fold
from nashfleet.learners.allocation.accord.pulse import (
    BEHIND,
    CLOCK,
    ECHO,
    SELF,
    STEP,
    TRANSIT,
    VOICES,
)
from nashfleet.learners.allocation.accord.roster import Roster
from nashfleet.learners.allocation.accord.wire import HEADER_BITS, NO_PART, OLDEST, Wire


@seldom
def take_in(wire: Wire, pulse: Ints, echo: Bytes, roster: Roster, plan: Plan, inbox: Mail) -> None:
    """Read the notes in `inbox`, and the robot's own last one, `echo`, in its place among them."""
    clock, newest, step, voices = pulse[CLOCK] + 1, 0, pulse[STEP], 0
    least, lacking, in_step = (2**62, 0, 0), False, step > 0
    for speaker in range(wire.robots):
        if inbox.sent[speaker] > 0:
            note, size, round = inbox.notes[speaker], inbox.sizes[speaker], inbox.sent[speaker]
        else:
            note, size, round = echo, pulse[ECHO] if speaker == pulse[SELF] else 0, pulse[CLOCK]
        if 8 * size < HEADER_BITS:
            continue
        header = wire.read_header(note)
        if not wire.is_sound(header, size, max(round + OLDEST, pulse[CLOCK])):
            continue
        voices, step = voices + 1, fold(step, speaker)
        clock = max(clock, header.clock + 1)
        newest = max(newest, header.clock if inbox.sent[speaker] > 0 else 0)
        in_step &= header.step == pulse[STEP] and header.clock == pulse[CLOCK]
        roster.seen[speaker] = max(roster.seen[speaker], header.clock)
        if header.part != NO_PART:
            if header.rank > plan.rank():
                plan.restart(header.rank, False, clock)
            if header.rank == plan.rank() and not plan.held[header.part]:
                wire.read_part(note, plan.tasks, header.part)
                plan.held[header.part], plan.arrivals[header.part] = True, clock
        if header.rank < least:
            least = header.rank
        lacking |= not header.is_whole
        _read_news(wire, note, 8 * widen(size), header.part, header.clock, roster, plan.tasks)

    pulse[CLOCK], pulse[VOICES], pulse[ECHO] = clock, voices, 0
    pulse[BEHIND] = least < plan.rank() or lacking
    if voices > 1:
        pulse[TRANSIT] = min(clock - newest, OLDEST)
    if clock > 1:
        pulse[STEP] = step if in_step and voices > 1 else 0


@seldom
def _read_news(
    wire: Wire, note: Bytes, end: int, part: int, sent: int, roster: Roster, planned: Ints
) -> None:
    """All that follows the plan's part, up to bit `end`."""
    at, count, is_first = wire.part_end(part), wire.own_offers(part), True
    while at + wire.offer_bits(count) <= end:
        wire.read_offers(note, at, sent, roster, planned, count)
        at, count = at + wire.offer_bits(count), wire.relayed
        if is_first and at + wire.age_bits() <= end:
            wire.read_ages(note, at, sent, roster.seen, roster.wanted)
            at += wire.age_bits()
        is_first = False
