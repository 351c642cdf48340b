"""Reports of work that was saved."""

from pathlib import Path

from nashfleet.report import run
from nashfleet.report.document import Report


def read_report(path: str | Path) -> Report:
    """The report of a recording, or of a sweep's folder or table. It needs no other file."""
    path = Path(path)
    if not (path.is_dir() or path.suffix.lower() == ".parquet"):
        return run.read(path)
    from nashfleet.report import sweep  # which loads pandas

    return sweep.read(path / "results.parquet" if path.is_dir() else path)
