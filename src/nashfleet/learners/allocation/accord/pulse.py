"""The few whole numbers that a robot keeps of the negotiation: places in one array, its `pulse`.

A team is **in step** while every robot has heard the same teammates in every round, and at once.
All then know the same and work out the same plan, so no plan needs to travel. Notes carry a
checksum of whom their sender has heard so far, and one that differs ends the step for good.
"""

import numpy as np

from nashfleet.core.arrays import Ints, blank

(
    CLOCK,  # the round: one more than that of the newest note, so a newcomer catches up at once
    STEP,  # that checksum, or 0 once out of step
    TRANSIT,  # how many rounds a note takes to arrive
    VOICES,  # how many notes came this round, its own included
    BEHIND,  # whether one of their senders lacks the best plan
    LIVE,  # how many robots it takes to be working
    KNOWN,  # how many it has offers from
    UNHEARD,  # how many it knows nothing of
    SITUATION,  # a checksum of who is working and of the tasks' values
    SINCE,  # the round in which that last changed
    UPSET,  # whether it has ever changed after holding for a while
    GENERATION,  # of the plan that last came up for revision
    TRIES,  # about how many searches have found nothing better than that plan
    AUTHORED,  # the merit of the last plan that it made
    SELF,  # its number, once it has spoken
    ECHO,  # the size of its last note
) = _PLACES = range(16)


def pulse_layout() -> Ints:
    """Room for a pulse."""
    return blank(len(_PLACES), dtype=np.int64)
