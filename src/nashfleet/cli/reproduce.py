"""`nashfleet reproduce`."""

import textwrap
from pathlib import Path
from typing import Annotated, Any

import typer

from nashfleet.cli.options import Json, Threads
from nashfleet.cli.reporting import Reports, save_reports
from nashfleet.cli.terminal import columns, show, watching

_VERDICTS = {True: "agrees", False: "DIFFERS", None: "open"}


def reproduce(
    name: Annotated[str | None, typer.Argument(help="One experiment. Left out: all.")] = None,
    into: Annotated[Path, typer.Option(metavar="DIR", help="Where the figures go.")] = Path(
        "nashfleet-figures"
    ),
    full: Annotated[
        bool, typer.Option("--full", help="Run the patrol paper's whole grid, not a quick part.")
    ] = False,
    only_list: Annotated[bool, typer.Option("--list", help="Name them, and run none.")] = False,
    seed: Annotated[int, typer.Option(metavar="N", help="The root of all that is random.")] = 1,
    pages: Reports = None,
    threads: Threads = None,
    as_json: Json = False,
) -> None:
    """Rerun the published experiments, and put each claim beside our result."""
    from nashfleet.report.reproduction import report_of_all
    from nashfleet.studies import reproduction

    if only_list:
        show(reproduction.list_experiments(), as_json, lambda about: columns(list(about.items())))
        return
    names, reports = [name] if name else list(reproduction.EXPERIMENTS), {}
    for one in names:
        with watching() as progress:
            reports[one] = reproduction.reproduce(
                one, into=into, full=full, seed=seed, threads=threads, progress=progress
            )
        if not as_json:
            print(_text(one, reports[one]), flush=True)
    save_reports(pages, lambda: report_of_all(reports))
    if as_json:
        show({"experiments": reports}, True, str)


def _text(name: str, report: dict[str, Any]) -> str:
    lines = [_wrapped(f"{name}: ", report["setting"])]
    for finding in report["findings"]:
        lines.append(_wrapped(f"  {_VERDICTS[finding['agrees']]:<9}claim: ", finding["claim"]))
        lines.append(_wrapped(f"{'':11}ours:  ", finding["ours"]))
    return "\n".join(
        [*lines, f"  {'figure':<9}{report['figure']}  ({report['seconds']:.0f} s)", ""]
    )


def _wrapped(label: str, text: str) -> str:
    return textwrap.fill(text, 100, initial_indent=label, subsequent_indent=" " * len(label))
