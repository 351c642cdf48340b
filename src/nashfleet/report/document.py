"""A report: what it says, and the files that it can become."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol

from nashfleet.core.errors import InputError
from nashfleet.formats.files import written_whole
from nashfleet.report.columns import Columns, write_csv
from nashfleet.report.outputs import FIGURES, FILMS, STILLS, require_output
from nashfleet.report.panels import Panel

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure
    from PIL.Image import Image


class Cell(NamedTuple):
    """An entry of a table, with fine print below it."""

    text: str
    note: str = ""
    strong: bool = False


class Table(NamedTuple):
    headings: Sequence[str]
    rows: Sequence[Sequence[str | Cell]]


class Tile(NamedTuple):
    """A headline figure."""

    label: str
    value: str
    note: str = ""


class Replay(Protocol):
    """One run, frame by frame."""

    kind: ClassVar[str]
    """The name of its template and script."""

    @property
    def rounds(self) -> list[int]:
        """The round that each frame shows."""

    def data(self) -> dict[str, Any]:
        """What its script needs: JSON values, and at the top level arrays too."""

    def painter(self, layer: int | None) -> Callable[[int], "Image"]:
        """A function that draws a frame of a film."""


@dataclass(frozen=True)
class Section:
    title: str
    text: str = ""
    table: Table | None = None
    panels: Sequence[Panel] = ()
    replay: Replay | None = None
    listing: str = ""  # text whose spacing matters
    downloads: Mapping[str, Columns] = field(default_factory=dict)


@dataclass(frozen=True, repr=False)
class Report:
    """A result with its answer first. In a notebook it shows as the whole page."""

    title: str
    context: str
    answer: Sequence[str]
    """Sentences, of which the first can stand alone."""

    summary: Section
    columns: Columns
    """The numbers behind it."""

    details: Callable[[], Sequence[Section]]
    """The sections that take work, which a data frame or a few lines in a notebook do without."""

    summary_first: bool = False
    tiles: Sequence[Tile] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    intervals: str = "Ranges and bands are 95% confidence intervals."

    @cached_property
    def sections(self) -> Sequence[Section]:
        """All that follows the answer."""
        details = self.details()
        return [self.summary, *details] if self.summary_first else [*details, self.summary]

    def save(self, path: str | Path) -> None:
        """Write a page (.html), a figure (.png, .svg, .pdf), a film (.gif, .mp4) or a .csv."""
        ending = require_output(path := Path(path), (*STILLS, *FILMS))
        if ending in FIGURES:
            self.plot(path)
        elif ending in FILMS:
            self.animate(path)
        elif ending == ".csv":
            with written_whole(path) as file:
                write_csv(self.columns, file)
        else:
            page = self.html().encode(errors="replace")
            with written_whole(path) as file:
                file.write(page)

    def html(self) -> str:
        """The page, which needs no other file and no network."""
        from nashfleet.report.page import render_page

        return render_page(self)

    def brief(self) -> str:
        """The answer and the summary alone, as HTML with no script."""
        from nashfleet.report.page import render_brief

        return render_brief(self)

    def plot(self, path: str | Path | None = None) -> "Figure":
        """Every chart in one Matplotlib figure, saved to any `path`: .png, .svg or .pdf."""
        from nashfleet.report.figures import figure_of, save_figure

        if path is not None:
            require_output(Path(path), FIGURES)
        panels = [panel for section in self.sections for panel in section.panels]
        if not panels:
            raise InputError("this result has no charts; save it as .html or .csv")
        figure = figure_of(panels, f"{self.title} · {self.context}. {self.intervals}")
        if path is not None:
            save_figure(figure, Path(path))
        return figure

    def animate(
        self, path: str | Path, first: int = 0, last: int | None = None, layer: int | None = None
    ) -> None:
        """Film the replay from round `first` to `last`; in 3D one `layer`, or else from above."""
        from nashfleet.report.film import save_film

        require_output(Path(path), FILMS)
        replay = next((section.replay for section in self.sections if section.replay), None)
        if replay is None:
            raise InputError(f"{path}: this result has no replay to film")
        save_film(Path(path), replay, first, last, layer)

    def to_frame(self) -> "pd.DataFrame":
        """The numbers as a pandas data frame."""
        import pandas as pd

        return pd.DataFrame(self.columns)

    def _repr_html_(self) -> str:
        from nashfleet.report.page import render_framed

        return render_framed(self)

    def __repr__(self) -> str:
        return f"<Report: {self.answer[0]}>"
