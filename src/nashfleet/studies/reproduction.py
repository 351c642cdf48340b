"""Every published experiment that can be rerun, and the one call that does it."""

import inspect
import time
from collections.abc import Callable
from pathlib import Path

from nashfleet.core.showing import Answer
from nashfleet.formats.files import make_folder, require_writable
from nashfleet.scenarios.catalogue import look_up
from nashfleet.studies import allocation, patrol, uncertainty
from nashfleet.studies.claims import Bench, Experiment

EXPERIMENTS: dict[str, Experiment] = {
    **allocation.EXPERIMENTS,
    **uncertainty.EXPERIMENTS,
    **patrol.EXPERIMENTS,
}


def list_experiments() -> dict[str, str]:
    """Each experiment's name, and a line about it."""
    return {name: (inspect.getdoc(one) or "").split("\n")[0] for name, one in EXPERIMENTS.items()}


def reproduce(
    name: str,
    *,
    into: str | Path | None = None,
    full: bool = False,
    seed: int = 1,
    threads: int | None = None,
    progress: Callable[[float], None] | None = None,
) -> Answer:
    """Rerun an experiment, and report it as JSON values. Its figure goes `into` a folder."""
    experiment = look_up(EXPERIMENTS, name, ())
    figure = None if into is None else Path(into) / f"{name.lower()}.png"
    if figure:
        make_folder(figure.parent)
        require_writable(figure)
    started = time.perf_counter()
    outcome = experiment(Bench(seed, full, threads, progress or Bench.progress))
    seconds = time.perf_counter() - started
    form = {
        "name": name.lower(),
        "setting": outcome.setting,
        "findings": [finding._asdict() for finding in outcome.findings],
        "panels": [
            {
                **panel._asdict(),
                "x": list(panel.x),
                "curves": {k: [at._asdict() for at in curve] for k, curve in panel.curves.items()},
            }
            for panel in outcome.panels
        ],
        "figure": figure and str(figure),
        "seconds": seconds,
    }
    answer = Answer("reproduction", form)
    if figure:
        answer.plot(figure)
    return answer
