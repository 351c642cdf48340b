"""What a command shows: answers on standard output, and all else on standard error."""

import json
import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any


def show(answer: dict[str, Any], as_json: bool, as_text: Callable[[dict[str, Any]], str]) -> None:
    """Print a command's answer."""
    print(json.dumps(answer) if as_json else as_text(answer), flush=True)


def columns(rows: Sequence[tuple[str, ...]]) -> str:
    """Rows of texts, lined up."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(["", *map(str.ljust, row, widths)]).rstrip() for row in rows)


_said: set[str] = set()


def _is_new(record: logging.LogRecord) -> bool:
    known = len(_said)
    _said.add(record.getMessage())
    return len(_said) > known


@contextmanager
def watching() -> Iterator[Callable[[float], None] | None]:
    """Show the package's notices, and on a terminal give a function that shows progress."""
    logging.basicConfig(format="nashfleet: %(message)s")
    logging.getLogger("nashfleet").setLevel(logging.INFO)
    logging.getLogger("nashfleet").addFilter(_is_new)
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = bar.add_task("simulating", total=1.0)

    def advance(done: float) -> None:
        if done < 1:  # a run that is over by the first report needs no bar
            bar.start()
        bar.update(task, completed=done)

    try:
        yield advance
    finally:
        if bar.live.is_started:
            bar.stop()
