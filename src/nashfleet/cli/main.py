"""The command's entry point. Commands import what they need when they run, so help is quick."""

import contextlib
import gc
import io
import os
import signal
import sys
from pathlib import Path
from typing import Annotated, cast

import typer

from nashfleet.cli import (
    compare,
    example,
    fleet,
    inspect,
    keys,
    operate,
    report,
    reproduce,
    run,
    size,
    sweep,
)
from nashfleet.core.errors import InputError, ProtocolError

app = typer.Typer(
    help="Decide, with no coordinator, which robot does which task and which watches where.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    example.example,
    run.run,
    inspect.inspect,
    compare.compare,
    sweep.sweep,
    size.size,
    reproduce.reproduce,
    report.report,
    fleet.fleet,
    fleet.robot,
    operate.status,
    operate.task,
    fleet.keygen,
    keys.keys,
):
    app.command()(command)


@app.callback()
def before_any_command(
    parts: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE.py", help="Run a file that registers your own games or learners."
        ),
    ] = None,
) -> None:
    for path in parts or ():
        from nashfleet.scenarios.own_parts import import_parts

        import_parts(path)


def main() -> None:
    """Run a command. Bad input ends with one message and status 2, and Ctrl-C with 130."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that drafts are removed too
    gc.set_threshold(200_000)  # importing Numba makes many objects, and hardly any garbage
    cast(io.TextIOWrapper, sys.stdout).reconfigure(errors="backslashreplace")  # as for stderr
    status: object = 0
    try:
        app(prog_name="nashfleet")
    except SystemExit as ending:
        status = ending.code
    except (InputError, ProtocolError, MemoryError) as error:
        cause = "out of memory; try a smaller job" if isinstance(error, MemoryError) else error
        print(f"nashfleet: {cause}", file=sys.stderr)
        status = 2
    except KeyboardInterrupt:
        status = 130
    with contextlib.suppress(OSError):
        sys.stdout.flush()
    # An ordinary exit would wait for a compiler thread, and spend 0.2 s taking Numba apart.
    os._exit(status if isinstance(status, int) else 1)
