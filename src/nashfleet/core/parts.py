"""Parts: the checked, immutable settings of a game, learner or link.

A part's fields are declared once. They are its Python keywords, its scenario keys, its help text
and its entry in a result.
"""

import functools
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    TypeAdapter,
    ValidationError,
)

from nashfleet.core.errors import InputError, SettingError, quote, suggest

_folder: ContextVar[Path] = ContextVar("folder", default=Path())


@contextmanager
def paths_relative_to(folder: Path) -> Iterator[None]:
    """Within this block, parts look for their files in `folder`."""
    token = _folder.set(folder)
    try:
        yield
    finally:
        _folder.reset(token)


def locate(path: str | Path) -> Path:
    """Where a file that a part names is to be found."""
    if "\0" in str(path):
        raise InputError(f"expected the name of a file, found {quote(str(path))}")
    return _folder.get() / path


def _numeric(value: Any) -> Any:
    if isinstance(value, bool | str):
        raise ValueError(f"expected a number, found {quote(value)}")
    return value.item() if isinstance(value, np.generic) else value


Whole = Annotated[int, BeforeValidator(_numeric)]
Number = Annotated[float, BeforeValidator(_numeric), Field(allow_inf_nan=False)]
Chance = Annotated[Number, Field(ge=0, le=1)]
Positive = Annotated[Number, Field(gt=0)]
Seed = Annotated[Whole, Field(ge=0, lt=2**63)]


def word_or(word: str, number: Any) -> BeforeValidator:
    """For a field that is a `number` or one word, so that a fault gets one message and not two."""

    def check(value: Any) -> Any:
        if isinstance(value, str):
            if value != word:
                raise ValueError(f"expected a number or {word!r}, found {quote(value)}")
            return value
        return _checked(number, value)

    return BeforeValidator(check)


def one_or_more(item: Any, most: int) -> PlainValidator:
    """For a field that is an `item` or a list of them."""

    def check(value: Any) -> Any:
        if not isinstance(value, list | tuple | np.ndarray):
            return _checked(item, value)
        if not 1 <= len(value) <= most:
            raise ValueError(f"expected a list of 1 to {most:,}, found one of {len(value):,}")
        return [_checked(item, one) for one in value]

    return PlainValidator(check)


_adapter = functools.cache(TypeAdapter)  # making one takes half a millisecond


def _checked(kind: Any, value: Any) -> Any:
    try:
        return _adapter(kind).validate_python(value)
    except ValidationError as error:
        raise _first_fault(error) from None


def _file_or_array(value: Any) -> Any:
    if isinstance(value, str | Path):
        return str(value)
    try:
        array = np.array(value)
    except ValueError:
        raise ValueError("expected rows of equal length") from None
    if array.ndim == 0 or array.size == 0 or array.dtype.kind not in "biuf":
        raise ValueError(f"expected a file's name or an array of numbers, found {quote(value)}")
    return array


def _as_json(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray) else value


def count_or_source(most: int) -> PlainValidator:
    """For a field that is either how many things to draw at random, or a `Source` of them."""

    def check(value: Any) -> Any:
        value = value.item() if isinstance(value, np.generic) else value
        if isinstance(value, bool) or not isinstance(value, int | float):
            return _file_or_array(value)
        if not (1 <= value <= most and value == int(value)):
            raise ValueError(f"expected a whole number from 1 to {most:,}, found {quote(value)}")
        return int(value)

    return PlainValidator(check)


AS_JSON = PlainSerializer(_as_json)

Source = Annotated[Any, PlainValidator(_file_or_array), AS_JSON]
"""The name of a file, or else the numbers themselves."""


class Part(BaseModel):
    """Settings that are checked when they are made. Bad ones raise one `InputError`."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        arbitrary_types_allowed=True,
        defer_build=True,
    )

    def __init__(self, /, **settings: Any) -> None:
        require_known(settings, type(self))
        try:
            super().__init__(**settings)
        except ValidationError as error:
            raise _first_fault(error) from None

    def settings(self) -> dict[str, Any]:
        """Every setting, as JSON values."""
        return self.model_dump(mode="json")


def require_known(keys: Iterable[str], part: type[Part]) -> None:
    """Refuse a key that the part does not have, and suggest the nearest that it has."""
    for key in keys:
        if key not in part.model_fields:
            shown = key if key.isidentifier() else quote(key)
            raise SettingError((shown,), f"unknown key; {suggest(key, part.model_fields)}")


def _first_fault(error: ValidationError) -> SettingError:
    fault = error.errors()[0]
    key = tuple(str(step) for step in fault["loc"])
    cause = fault.get("ctx", {}).get("error")
    if isinstance(cause, SettingError):
        return SettingError(key + cause.key, cause.problem)
    if cause is not None:
        return SettingError(key, str(cause))
    if fault["type"] == "missing":
        return SettingError(key, "this key is required")
    if fault["type"] == "model_type":
        return SettingError(key, f"expected a table of keys, found {quote(fault['input'])}")
    expected = fault["msg"].replace("Input should be", "expected")
    for bound in ("greater", "less"):
        expected = expected.replace(f"expected {bound}", f"expected a number {bound}")
    return SettingError(key, f"{expected}, found {quote(fault['input'])}")
