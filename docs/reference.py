"""A hook for MkDocs that writes the reference page from the code."""

import html
import json

import typer

import nashfleet as nf
from nashfleet.cli.main import app
from nashfleet.core.parts import Part
from nashfleet.scenarios.keys import describe_keys


def on_page_markdown(markdown, page, **_):
    if page.file.src_uri != "reference.md":
        return markdown
    return "\n".join([markdown, *_commands(), *_keys(), *_python()])


def _commands():
    yield "## Commands"
    for name, command in typer.main.get_command(app).commands.items():
        context = typer.Context(command, info_name=f"nashfleet {name}", terminal_width=88)
        yield f"### `nashfleet {name}`\n```text\n{command.get_help(context)}\n```"


def _keys():
    yield "## Keys\nEach is a key in a scenario, and a keyword in Python."
    for name, part in describe_keys().items():
        yield f"\n### `{name}`\n{part['about']}\n\n| Key | Default | Meaning |\n|---|---|---|"
        for key, at in part["keys"].items():
            default = "" if at["default"] is None else f"`{json.dumps(at['default'])}`"
            yield f"| `{key}` | {default} | {html.escape(at['about'], False).replace('|', '∣')} |"


def _python():
    yield "\n## Python\nAll are in the package `nashfleet`. The games and learners take the keys above."
    for name in nf.__all__:
        thing = getattr(nf, name)
        keyed = isinstance(thing, type) and issubclass(thing, Part)
        if callable(thing) and (not keyed or thing in (nf.Game, nf.Learner)):
            yield f"\n::: {thing.__module__}.{name}"
