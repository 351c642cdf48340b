"""`Responding.listen` with a bank of filters, in stages, so that each filter can have a thread.

The stages only share out the calls that `Responding.listen` and `Bank.observe` make in loops.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from nashfleet.beliefs.bank import Bank
from nashfleet.core.arrays import size_of
from nashfleet.core.gpu.placing import MAX_PRIVATE_BYTES, private, room_for
from nashfleet.core.jit import kernel, row
from nashfleet.core.protocol import IDLE, Mail, Stage
from nashfleet.learners.respond import Heard, announced

_USUAL_ACTIONS = 20  # the room is part of a kernel's type, so all smaller games share this one's


def bank_stages(bank: Bank, speakers: int, actions: int) -> Sequence[Stage]:
    """The stages; or none, if a filter needs more working room than a thread has."""
    track, work = bank.layout(max(actions, _USUAL_ACTIONS))
    if size_of(work) > MAX_PRIVATE_BYTES:
        return ()
    filters, room = speakers * len(track.models.log_weight), room_for(work)
    return Updating(filters, bank, room), Concluding(speakers, bank, room), Digesting(1)


@kernel
class Updating(NamedTuple):
    """A piece for each block of filters of each speaker."""

    pieces: int
    bank: Bank
    room: Any

    def listen(self, heard: Heard, view: Any, inbox: Mail, piece: int) -> None:
        speaker, block = divmod(piece, heard.tracks.models.log_weight.shape[1])
        track, action = row(heard.tracks, speaker), announced(inbox, speaker)
        if action != IDLE:
            news = self.bank.locate(track, heard.chances[speaker], action)
            self.bank.update(track, private(self.room), news, block)


@kernel
class Concluding(NamedTuple):
    """A piece for each speaker."""

    pieces: int
    bank: Bank
    room: Any

    def listen(self, heard: Heard, view: Any, inbox: Mail, piece: int) -> None:
        track, action = row(heard.tracks, piece), announced(inbox, piece)
        if action != IDLE:
            news = self.bank.locate(track, heard.chances[piece], action)
            self.bank.conclude(track, private(self.room), heard.chances[piece], news)
        else:
            self.bank.miss(track)


@kernel
class Digesting(NamedTuple):
    """One piece."""

    pieces: int

    def listen(self, heard: Heard, view: Any, inbox: Mail, piece: int) -> None:
        view.digest(heard.chances, heard.digest)
