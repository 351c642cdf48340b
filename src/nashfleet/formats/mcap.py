"""MCAP files of ROS 2 messages, written with no ROS installed."""

import dataclasses
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from nashfleet.core.errors import InputError
from nashfleet.core.extras import from_extra
from nashfleet.formats.files import require_writable, written_whole

_BLANKS = {"string": "", "bool": False}


class Entry(NamedTuple):
    """One message. Fields that are left out are zero or empty."""

    second: int
    topic: str
    type: str  # such as "geometry_msgs/msg/PoseStamped"
    fields: Mapping[str, Any]


def require_mcap(path: Path) -> None:
    """Refuse a place where an MCAP file cannot go, or where it would replace some other file."""
    if path.suffix.lower() != ".mcap":
        raise InputError(f"{path}: expected a name that ends in .mcap")
    require_writable(path)
    with from_extra("mcap"):
        import rosbags  # noqa: F401


def write_mcap(path: Path, entries: Iterable[Entry]) -> None:
    """Write messages, in order of time, as `ros2 bag record` would."""
    require_mcap(path)
    from rosbags.rosbag2 import StoragePlugin, Writer
    from rosbags.typesys import Stores, get_typestore

    types, topics = _Types(get_typestore(Stores.ROS2_JAZZY)), {}
    with written_whole(path) as file, tempfile.TemporaryDirectory(dir=path.parent) as drafts:
        bag = Path(drafts, "bag")
        with Writer(bag, version=8, storage_plugin=StoragePlugin.MCAP) as writer:
            for second, topic, type, fields in entries:
                if topic not in topics:
                    topics[topic] = writer.add_connection(topic, type, typestore=types.store)
                data = types.store.serialize_cdr(types.build(type, fields), type)
                writer.write(topics[topic], second * 10**9, data)
        with next(bag.glob("*.mcap")).open("rb") as written:
            shutil.copyfileobj(written, file)


class _Types:
    """Makes the library's messages, which have no defaults, from nested dictionaries."""

    def __init__(self, store: Any) -> None:
        self.store = store
        self._blanks: dict[str, Any] = {}

    def build(self, type: str, fields: Mapping[str, Any]) -> Any:
        forms = dict(self.store.fielddefs[type][1])
        if type not in self._blanks:
            blanks = {name: self._value(form, None) for name, form in forms.items()}
            self._blanks[type] = self.store.types[type](**blanks)
        given = {name: self._value(forms[name], value) for name, value in fields.items()}
        return dataclasses.replace(self._blanks[type], **given)

    def _value(self, form: Any, value: Any) -> Any:
        node, detail = form
        if node.name == "BASE":
            return _BLANKS.get(detail[0], 0) if value is None else value
        if node.name == "NAME":
            return self.build(detail, value or {})
        (inner, length), items = detail, () if value is None else value
        if inner[0].name == "BASE":
            return np.asarray(np.zeros(length) if value is None else items, inner[1][0])
        return [self._value(inner, item) for item in items]
