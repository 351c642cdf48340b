"""What was played in a game of tables, and what a robot believed, in a few lines of text."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from nashfleet.cli.terminal import columns
from nashfleet.core.wording import some_of

_MOST_ROWS = 12
_MOST_SHARES = 6


def describe_play(result: dict[str, Any]) -> list[str]:
    """Lines for a result that has `frequencies`."""
    runs, rows = result["scenario"]["runs"], []
    if "stages" in result:
        return ["outcomes", _commonest([_path(result, run) for run in range(runs)])]
    for n, (player, actions) in enumerate(
        zip(result["robots"], result["action_names"], strict=True)
    ):
        own = result["frequencies"][n]
        types, own = (result["types"][n], own) if "types" in result else ([""], [own])
        for name, shares in zip(types, own, strict=True):
            text = "never drawn" if shares is None else _shares(actions, shares)
            rows.append((f"{player} ({name})" if len(types) > 1 else player, text))
    lines = ["frequencies" + (", mean over runs" if runs > 1 else ""), _some_rows(rows)]
    if "strategies" not in result:
        endings = [
            _drawn(result, run) + _joint(result["action_names"], last)
            for run, last in enumerate(result["actions"])
        ]
        lines += ["last round", _commonest(endings)]
    return lines


def describe_beliefs(result: dict[str, Any]) -> list[str]:
    """Lines for a result that has `beliefs`."""
    beliefs = result["beliefs"]
    each = zip(beliefs["about"], beliefs["actions"], beliefs["chances"][-1], strict=True)
    rows = [(about, _shares(actions, chances)) for about, actions, chances in each]
    if "type_weights" in beliefs:
        rows.append(("types", _shares(beliefs["types"], beliefs["type_weights"][-1])))
    heading = f"what {beliefs['robot']} believed at the end of the first run"
    return [heading, _some_rows(rows or [("nothing", "")])]


def _path(result: dict[str, Any], run: int) -> str:
    steps = zip(result["stages"], result["action_names"], result["outcomes"][run], strict=True)
    played = (f"{stage}: {_joint(names, at)}" for stage, names, at in steps if at is not None)
    return _drawn(result, run) + " → ".join(played)


def _drawn(result: dict[str, Any], run: int) -> str:
    if "drawn_types" not in result:
        return ""
    each = zip(result["robots"], result["types"], result["drawn_types"][run], strict=True)
    return "".join(f"{player} is {types[n]}; " for player, types, n in each if len(types) > 1)


def _joint(names: list[list[str]], actions: list[int]) -> str:
    return some_of([own[action] for own, action in zip(names, actions, strict=True)])


def _shares(names: Sequence[str], shares: Sequence[float]) -> str:
    pairs = list(zip(names, shares, strict=False))
    if len(pairs) > _MOST_SHARES:
        pairs.sort(key=lambda pair: -pair[1])
    return some_of([f"{name} {share:.1%}" for name, share in pairs], _MOST_SHARES)


def _commonest(texts: list[str]) -> str:
    counts = Counter(texts).most_common()
    return _some_rows([(f"{count / len(texts):6.1%}", text) for text, count in counts])


def _some_rows(rows: list[tuple[str, str]]) -> str:
    more = [("...", "--json gives them all")] if len(rows) > _MOST_ROWS else []
    return columns(rows[:_MOST_ROWS] + more)
