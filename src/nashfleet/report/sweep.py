"""The report of a sweep, from the table that it wrote."""

import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from nashfleet.core.errors import InputError
from nashfleet.core.wording import count
from nashfleet.report.document import Cell, Report, Section, Table
from nashfleet.report.palette import SERIES
from nashfleet.report.panels import Curves, Grid, Panel
from nashfleet.report.words import by_importance, common_ground, estimate, metric
from nashfleet.studies.claims import Estimate

Setting = Mapping[str, Any]

_MOST_METRICS = 4
_MOST_ROWS = 20
_MOST_NUMBERS, _MOST_WORDS = 100, 30  # of one key's values, in a chart


def report_of(answer: Mapping[str, Any], effort: float) -> Report:
    """Of the answer that `sweep` gave."""
    return read(Path(answer["file"]))


def read(path: Path) -> Report:
    """Of a sweep's `results.parquet`."""
    try:
        with path.open("rb") as file:
            table = parquet.read_table(file)
        about = json.loads(table.schema.metadata[b"nashfleet"])
    except (pa.ArrowException, KeyError, TypeError, ValueError):
        raise InputError(f"{path}: expected the table that a sweep wrote") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror or error}") from None
    if not table.num_rows:
        raise InputError(f"{path}: has no results to report")
    study = _Study(table.to_pandas(), list(about["vary"]), about["metrics"])
    columns = {name: study.runs[name].to_numpy() for name in study.runs}
    text = f"The best {_MOST_ROWS}. " * (len(study.ranking) > _MOST_ROWS)
    absent = math.prod(map(len, about["vary"].values())) - len(study.ranking)
    gaps = [f"The table lacks {count(absent, 'setting')} of its grid."] * (absent > 0)
    return Report(
        title=f"Sweep of {', '.join(study.keys)}",
        context=f"{count(len(study.ranking), 'setting')} · {count(table.num_rows, 'run')} in all",
        answer=[*_answer(study), *gaps],
        summary=Section(
            "Settings, best first",
            f"{text}Means, with 95% intervals.",
            _table(study),
            downloads={"runs": columns},
        ),
        columns=columns,
        details=lambda: list(_sections(study)),
        settings={"scenario": about["scenario"], "set": about["changes"], "vary": about["vary"]},
    )


@dataclass(frozen=True)
class _Study:
    runs: Any  # a data frame, with a row per setting and run
    keys: list[str]
    all_metrics: list[str]

    @cached_property
    def means(self) -> Any:
        """A data frame, with a row per setting and a column per metric."""
        return self._groups[self.all_metrics].mean()

    @cached_property
    def metrics(self) -> list[str]:
        """Those that the settings make a difference to. The first decides which is best."""
        known = [name for name in self.all_metrics if self.runs[name].notna().any()]
        varying = [name for name in known if self.means[name].nunique() > 1]
        return by_importance(varying or known)[:_MOST_METRICS]

    @cached_property
    def ranking(self) -> list[dict[str, Any]]:
        """Every setting, best first."""
        lead = self.metrics[0]
        scores = -(metric(lead).better or 1) * self.means[lead]
        return list(scores.sort_values(kind="stable").index.to_frame().to_dict("records"))

    @cached_property
    def counts(self) -> dict[str, int]:
        """How many values each key was given."""
        return {key: self.runs[key].nunique() for key in self.keys}

    @cached_property
    def values(self) -> dict[str, list[Any]]:
        """Those of each key that charts show: numbers in order, and words as they came."""
        return {key: self._charted(key) for key in self.keys}

    def _charted(self, key: str) -> list[Any]:
        found = list(self.runs[key].unique().tolist())
        if self.is_numeric(key):
            return sorted({*_spaced(sorted(found), _MOST_NUMBERS), self.ranking[0][key]})
        best = list(dict.fromkeys(setting[key] for setting in self.ranking))[:_MOST_WORDS]
        return [word for word in found if word in best]

    def is_numeric(self, key: str) -> bool:
        return bool(self.runs[key].dtype.kind in "if")

    def estimate(self, name: str, setting: Setting) -> Estimate:
        """Of a metric. A setting that failed has NaN."""
        values = tuple(setting[key] for key in self.keys)
        rows = self._groups.indices.get(values if len(values) > 1 else values[0], [])
        return estimate(self.runs[name].to_numpy()[rows], name)

    def along(self, name: str, key: str, others: Setting) -> list[Estimate]:
        """Of a metric, for each value of a key."""
        return [self.estimate(name, {**others, key: value}) for value in self.values[key]]

    def effect(self, key: str) -> tuple[float, float]:
        """The least and the greatest mean of the first metric that the key's values give."""
        means = self.runs.groupby(key)[self.metrics[0]].mean()
        return means.min(), means.max()

    @cached_property
    def varied(self) -> list[str]:
        """The keys that have several values, with the one that matters most first."""
        keys = [key for key in self.keys if self.counts[key] > 1] or self.keys[:1]
        return sorted(keys, key=lambda key: -np.ptp(self.effect(key)))

    @cached_property
    def _groups(self) -> pd.api.typing.DataFrameGroupBy:
        return self.runs.groupby(self.keys, sort=False)


def _answer(study: _Study) -> Iterator[str]:
    lead = study.metrics[0]
    own, known = metric(lead), study.runs.dropna(subset=lead)
    ranked = study.ranking[: known.groupby(study.keys).ngroups]
    best, worst = (study.estimate(lead, ranked[n]) for n in (0, -1))
    result = f"a mean {own.label.lower()} of {own.phrase(best)}"
    if best.mean == worst.mean:
        yield f"Every setting gives {result}."
        return
    good, bad = ("best", "worst") if own.better else ("highest", "lowest")
    alike = {name: means for name, means in study.means.items() if means.nunique() == 1}
    yield from common_ground("the settings", alike)
    settings, first = f"{len(study.ranking):,} settings", _label(ranked[0])
    top = study.means[lead].min() if own.better < 0 else study.means[lead].max()
    if (tied := int((study.means[lead] == top).sum())) > 1:
        yield f"{tied:,} of {settings} tie for the {good}, with {result}."
        yield f"The first of them is {first}."
    else:
        yield f"The {good} of {settings} is {first}, with {result}."
        second = study.estimate(lead, ranked[1])
        if max(best.low, second.low) <= min(best.high, second.high):
            yield f"Its interval overlaps that of the next, {_label(ranked[1])}."
    yield f"The {bad} is {_label(ranked[-1])}, with {own.phrase(worst)}."
    if len(study.varied) > 1:
        span = " to ".join(own.number(end, 3) for end in study.effect(study.varied[0]))
        yield f"What matters most is {study.varied[0]}: averaged over the rest, it gives {span}."


def _sections(study: _Study) -> Iterator[Section]:
    """Charts cut the grid through its best setting."""
    across = next(filter(study.is_numeric, study.varied), study.varied[0])
    others = [key for key in study.varied if key != across]
    by = others.pop(0) if others else None
    panels: list[Panel] = []
    for name in study.metrics:
        panels += [
            _curves(study, name, across, by),
            *([_grid(study, name, across, by)] if by else []),
        ]
    held = _label({key: study.ranking[0][key] for key in others})
    text = "Means, with 95% intervals."
    text += f" The rest is as in the best setting: {held}." * bool(held)
    for key in study.varied:
        if (shown := len(study.values[key])) < study.counts[key]:
            which = (
                f"{shown} evenly spaced" if study.is_numeric(key) else f"the first-ranked {shown}"
            )
            text += f" Of the {study.counts[key]:,} values of {key}, charts show {which}."
    yield Section(f"Against {across}" + f" and {by}" * bool(by), text, panels=panels)
    if others:
        panels = [_curves(study, study.metrics[0], key, None) for key in others]
        text = "Each varies alone, with the rest as in the best setting."
        yield Section("Against the other keys", text, panels=panels)


def _curves(study: _Study, name: str, across: str, by: str | None) -> Curves:
    own, best, x = metric(name), study.ranking[0], study.values[across]
    cuts: dict[str, Setting] = {"": best}
    if by:  # no more curves than there are colours
        chosen = _spaced(study.values[by], len(SERIES) - 1)
        key = f"{by} = " * study.is_numeric(by)
        cuts = {
            key + name: {**best, by: at} for name, at in zip(_names(chosen), chosen, strict=True)
        }
    curves = {
        label: own.scale * np.array(study.along(name, across, cut)) for label, cut in cuts.items()
    }
    if not study.is_numeric(across):
        return Curves(own.title, across, own.axis, list(map(_text, x)), curves)
    is_geometric = len(x) > 2 and x[0] > 0 and x[-1] / x[0] > 10 and x[-1] > 3.5 * np.median(x)
    return Curves(own.title, across, own.axis, x, curves, log_x=bool(is_geometric))


def _grid(study: _Study, name: str, across: str, by: str) -> Grid:
    own, x, y = metric(name), study.values[across], study.values[by]
    rows = [study.along(name, across, {**study.ranking[0], by: value}) for value in y]
    texts = [list(map(own.texts, row)) for row in rows]
    sides = _names(x), _names(y)
    return Grid(own.axis.capitalize(), across, by, *sides, own.scale * np.array(rows), texts)


def _table(study: _Study) -> Table:
    rows: list[list[str | Cell]] = [
        [
            *map(_text, setting.values()),
            *(Cell(*metric(name).texts(study.estimate(name, setting))) for name in study.metrics),
        ]
        for setting in study.ranking[:_MOST_ROWS]
    ]
    return Table([*study.keys, *(metric(name).label for name in study.metrics)], rows)


def _spaced(values: list[Any], most: int) -> list[Any]:
    return [values[n] for n in np.unique(np.linspace(0, len(values) - 1, most).round().astype(int))]


def _label(setting: Setting) -> str:
    return ", ".join(
        f"{key}\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}{_text(at)}" for key, at in setting.items()
    )


def _names(values: list[Any]) -> list[str]:
    """For a chart: short, unless two would then be the same."""
    short = [_text(value, 5) for value in values]
    return short if len(set(short)) == len(short) else list(map(_text, values))


def _text(value: Any, digits: int = 10) -> str:
    if isinstance(value, float):
        return f"{value:.{digits}g}"
    return value if isinstance(value, str) else json.dumps(value)
