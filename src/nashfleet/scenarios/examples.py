"""The packaged examples: each a folder with `scenario.toml`, whose first line says what it is."""

from pathlib import Path

from nashfleet.core.errors import InputError, quote, suggest
from nashfleet.formats.files import make_folder, read_text, written_whole

_FOLDER = Path(__file__).parents[1] / "examples"
SCENARIO = "scenario.toml"


def list_examples() -> dict[str, str]:
    """Each example's name, and a line about it."""
    files = sorted(_FOLDER.glob(f"*/{SCENARIO}"))
    return {file.parent.name: read_text(file).partition("\n")[0].lstrip("# ") for file in files}


def example_scenario(name: str) -> Path:
    """Where an example's scenario is installed."""
    if name not in (names := list_examples()):
        raise InputError(f"there is no example {quote(name)}; {suggest(name, names)}")
    return _FOLDER / name / SCENARIO


def copy_example(name: str, into: Path) -> list[Path]:
    """Copy an example's files into a folder. Nothing is written if one would replace other work."""
    files = sorted(example_scenario(name).parent.iterdir())
    copies = {into / file.name: file.read_bytes() for file in files}
    try:
        for copy, contents in copies.items():
            if copy.exists() and copy.read_bytes() != contents:
                raise InputError(f"{copy}: is there already, and differs; choose another folder")
    except OSError as error:
        raise InputError(f"{error.filename}: cannot be written: {error.strerror}") from None
    make_folder(into)
    for copy, contents in copies.items():
        with written_whole(copy) as file:
            file.write(contents)
    return list(copies)
