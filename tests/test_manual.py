"""The manual's examples run. Each page has a folder of its own, and its blocks go in order."""

import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from nashfleet.cli.main import app

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r'^```(\w+)(?: title="(\S+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
PAGES = {
    page.name: blocks
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if (
        blocks := [
            b for b in BLOCK.findall(page.read_text("utf-8")) if b[0] in ("sh", "python") or b[1]
        ]
    )
}


@pytest.mark.parametrize("page", PAGES)
def test_examples_run(page, write, own_catalogue):
    names = {"__name__": "manual"}
    for language, title, text in PAGES[page]:
        if title:
            write(title, text)
        elif language == "python":
            exec(compile(text, page, "exec"), names)
        else:
            for line in text.replace("\\\n", " ").splitlines():
                program, *arguments = shlex.split(line, comments=True)
                assert program == "nashfleet", "other commands go in a `shell` block"
                done = CliRunner().invoke(app, arguments, catch_exceptions=False)
                assert (done.exit_code, bool(done.stdout)) == (0, True), done.output
