"""The errors that users see."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Input that cannot be used. The message says where it is and what was expected."""


class SettingError(InputError):
    """An `InputError` that belongs to one key, such as `("link", "loss")`."""

    def __init__(self, key: tuple[str, ...], problem: str) -> None:
        super().__init__(key, problem)
        self.key = key
        self.problem = problem

    def __str__(self) -> str:
        return f"{'.'.join(self.key)}: {self.problem}" if self.key else self.problem


class Mismatch(SettingError):
    """A learner was given a kind of game that it cannot play."""

    def __init__(self, learner: str, kind: str, able: Iterable[str] = ()) -> None:
        advice = f"; these can: {names}" if (names := ", ".join(able)) else ""
        super().__init__(("learner", "name"), f"{learner} cannot play {kind} games{advice}")


class ProtocolError(RuntimeError):
    """A learner broke a rule of the protocol."""

    @classmethod
    def bad_move(cls, learner: str, robot: int, action: int) -> "ProtocolError":
        return cls(
            f"{learner}: robot {robot} chose action {action}; either the game has no such action, "
            "or the note that went with it is longer than `note_bytes`"
        )


def suggest(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown word: the nearest known one, or else all of them."""
    choices = list(known)
    nearest = difflib.get_close_matches(word.lower(), choices, n=1)
    return f"did you mean {nearest[0]!r}?" if nearest else f"expected one of {', '.join(choices)}"


def quote(value: object) -> str:
    """A user's value as a message shows it: escaped, and short."""
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."
