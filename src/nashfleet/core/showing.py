"""What every kind of result can do: be a page, a figure, a data frame or a notebook's output.

Results lie below the room that shows them, which is slow to load besides. So a result only names
the module there that knows it, and that is imported when it is first needed.
"""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any


class Shown:
    """A result that can be looked at. `effort` is how hard to look for an optimum or a floor."""

    reporter: str
    """The module of `nashfleet.report` whose `report_of` takes this result."""

    def report(self, path: str | Path | None = None, effort: float = 1.0, **options: Any) -> Any:
        """Its `Report`, saved to any `path`: .html, .png, .svg, .pdf, .csv, .gif or .mp4.

        A run's takes the option `robot`: one whose beliefs it must show, whatever they cost.
        """
        report = self._reporter().report_of(self, effort, **options)
        if path is not None:
            report.save(path)
        return report

    def plot(self, path: str | Path | None = None, effort: float = 1.0) -> Any:
        """Its charts as a Matplotlib figure, saved to any `path`: .png, .svg or .pdf."""
        return self.report(effort=effort).plot(path)

    def to_frame(self, effort: float = 1.0) -> Any:
        """Its numbers as a pandas data frame."""
        return self.report(effort=effort).to_frame()

    def _repr_html_(self) -> str:
        return str(self.report().brief())

    def _reporter(self) -> Any:
        return import_module(f"nashfleet.report.{self.reporter}")


class Answer(dict[str, Any], Shown):
    """A study's answer: JSON values, which can also be looked at."""

    def __init__(self, reporter: str, values: Mapping[str, Any]) -> None:
        super().__init__(values)
        self.reporter = reporter
