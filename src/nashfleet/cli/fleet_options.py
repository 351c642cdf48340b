"""Options that the commands for real robots share."""

from pathlib import Path
from typing import Annotated

import typer

Port = Annotated[
    int, typer.Option(metavar="N", help="The first robot's port on loopback, or else everyone's.")
]

Addresses = Annotated[
    Path | None,
    typer.Option(metavar="FILE.csv", help="A table of name,address. Left out: loopback only."),
]

Keys = Annotated[
    Path | None,
    typer.Option(metavar="PATH", help="The folder from `keygen`, or one's own file from it."),
]

Pace = Annotated[
    float | None,
    typer.Option(
        metavar="SECONDS", help="The least time for a round. Left out: 0, or 0.2 with --forever."
    ),
]

Patience = Annotated[
    float | None,
    typer.Option(
        metavar="SECONDS",
        help="The shortest deadline for messages. Left out: 3 on loopback, and 0.5 off it.",
    ),
]

Forever = Annotated[bool, typer.Option("--forever", help="Go on past `rounds`, until stopped.")]

Mcap = Annotated[
    Path | None, typer.Option(metavar="FILE.mcap", help="Save the first run as ROS 2 messages.")
]

Wait = Annotated[float, typer.Option(metavar="SECONDS", help="How long to wait for an answer.")]
