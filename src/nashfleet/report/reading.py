"""Reports of work that was saved."""

from pathlib import Path

from nashfleet.report import run
from nashfleet.report.document import Report


def read_report(path: str | Path) -> Report:
    """The report of a recording or of a sweep's folder. It needs none of the scenario's files."""
    return run.read(Path(path))
