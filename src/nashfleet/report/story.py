"""A run's story: all that its report shows, in a form that needs neither game nor scenario file.

It is a dictionary of JSON values and arrays. `form` is the result as JSON; a patrol adds what
`patrol_story` tells, and a game of choices what `choice_story` does. Curves are `[run, point]`
over the first few runs, and a replay is of the first.
"""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Story = dict[str, Any]

_KEY = "report"


def pack(story: Story) -> dict[str, NDArray[Any]]:
    """A story as arrays for a recording."""
    arrays = {key: value for key, value in story.items() if isinstance(value, np.ndarray)}
    text = json.dumps({key: value for key, value in story.items() if key not in arrays})
    named = {f"{_KEY}_{key}": array for key, array in arrays.items()}
    return named | {_KEY: np.frombuffer(text.encode(), np.uint8)}


def unpack(recording: Mapping[str, Any]) -> Story | None:
    """The story in a recording, if it has one."""
    if _KEY not in recording:
        return None
    own = {key: array for key, array in recording.items() if key.startswith(f"{_KEY}_")}
    arrays = {key.removeprefix(f"{_KEY}_"): array for key, array in own.items()}
    return dict(json.loads(recording[_KEY].tobytes())) | arrays
