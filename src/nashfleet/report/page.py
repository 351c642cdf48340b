"""A report as one HTML file. Templates escape all text, and scripts set only `textContent`."""

import base64
import hashlib
import io
import json
import zlib
from collections.abc import Iterator, Mapping
from importlib.resources import files
from typing import Any

import jinja2
import numpy as np
from markupsafe import Markup

from nashfleet.report.columns import Columns, write_csv
from nashfleet.report.document import Cell, Report
from nashfleet.report.palette import COLOURS

_MOST_VALUES = 200_000  # in a table that the page carries for download
_LONGEST_SETTING = 160


def render_page(report: Report) -> str:
    """The whole page."""
    from nashfleet.report.figures import for_page  # Matplotlib is slow to load

    kinds = [section.replay.kind for section in report.sections if section.replay]
    script = "\n".join(_asset(f"{name}.js") for name in ["player", *kinds]) if kinds else ""
    return _TEMPLATES.get_template("page.html").render(
        report=report,
        colours=COLOURS,
        style=Markup(_asset("page.css")),
        script=Markup(script),
        script_hash=_base64(hashlib.sha256(script.encode()).digest()),
        settings=list(_flattened(report.settings)),
        for_page=for_page,
    )


def render_brief(report: Report) -> str:
    """The answer and the summary, in the styles of whatever notebook shows them."""
    return _TEMPLATES.get_template("brief.html").render(report=report)


def render_framed(report: Report) -> str:
    """The whole page, kept apart from the notebook that shows it."""
    frame = Markup(
        '<iframe title="{}" sandbox="allow-scripts allow-downloads" srcdoc="{}"'
        ' style="width: 100%; height: 56rem; border: 0"></iframe>'
    )
    return str(frame.format(report.title, render_page(report)))


def data_url(content: bytes, kind: str) -> str:
    """A file within the page."""
    return f"data:{kind};base64,{_base64(content)}"


def _csv_url(columns: Columns) -> str | None:
    if sum(map(len, columns.values())) > _MOST_VALUES:
        return None
    write_csv(columns, table := io.BytesIO())
    return data_url(table.getvalue(), "text/csv;charset=utf-8")


def _packed(data: Mapping[str, Any]) -> dict[str, Any]:
    """A replay's data, compressed: see `unpack` in player.js."""
    arrays = {key: value for key, value in data.items() if isinstance(value, np.ndarray)}
    values = json.dumps({key: data[key] for key in data if key not in arrays}, allow_nan=False)
    return {
        "values": _base64(zlib.compress(values.encode(), 4)),
        "arrays": {
            key: [array.dtype.name, _base64(zlib.compress(array.tobytes(), 4))]
            for key, array in arrays.items()
        },
    }


def _flattened(settings: Mapping[str, Any], within: str = "") -> Iterator[tuple[str, str]]:
    """Settings by the dotted keys that `--set` takes."""
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{within}{key}.")
        elif value not in (None, []):
            text = json.dumps(value, ensure_ascii=False)
            yield within + key, text[:_LONGEST_SETTING] + "…" * (len(text) > _LONGEST_SETTING)


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


_TEMPLATES = jinja2.Environment(
    loader=jinja2.FunctionLoader(_asset),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {
    "data_url": data_url,
    "csv_url": _csv_url,
    "packed": _packed,
    "cell": lambda entry: entry if isinstance(entry, Cell) else Cell(entry),
}
