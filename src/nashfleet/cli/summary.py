"""A result in a few lines of text."""

from typing import Any

from nashfleet.cli.play_summary import describe_beliefs, describe_play
from nashfleet.cli.terminal import columns
from nashfleet.core.wording import count, figure, some_of
from nashfleet.report.happenings import absentees

_LONGEST_PLAN = 20


def summarise(result: dict[str, Any]) -> str:
    """The text for a result in its JSON form."""
    scenario = result["scenario"]
    runs, team = scenario["runs"], count(len(result["robots"]), "robot")
    if "tasks" in result:
        team += f", {count(len(result['tasks']), 'task')}"
    heading = (
        f"{scenario['game']['kind']} with {scenario['learner']['name']}: {team}, "
        f"{count(runs, 'run')} of {count(scenario['rounds'], 'round')} "
        f"in {result['seconds']:.3g} s"
    )
    if cell := scenario["game"].get("cell"):
        heading += f", on cells of {cell:g} m"
    rows = [(name, _estimate(metric, runs)) for name, metric in result["metrics"].items()]
    if "optimum" in result:
        rows += _optimum(result["optimum"], runs)
    if "payoffs" in result:
        pairs = zip(result["robots"], result["payoffs"], strict=True)
        rows.append(("payoffs", some_of([f"{name} {figure(pay)}" for name, pay in pairs])))
    if "floor" in result:
        rows += _floor(result["floor"], result["regret"], runs)
    if result.get("map", {}).get("units") == "m":
        shape = " × ".join(map(str, result["map"]["shape"]))
        rows.append(("map", f"{shape} cells of {result['map']['cell']:g} m"))
    if result.get("unreachable"):
        rows.append(("unreachable", some_of(result["unreachable"])))
    lines = [heading, columns(rows)]
    if "tasks" in result and not isinstance(scenario["game"]["robots"], int):
        lines += ["who does what" + (" in the first run" if runs > 1 else ""), _plan(result)]
    if any(result.get("left", [])[:1]):
        lines += [
            "tasks left" + (" in the first run" if runs > 1 else ""),
            _left(result["left"][0]),
        ]
    if "frequencies" in result:
        lines += describe_play(result)
    if "beliefs" in result:
        lines += describe_beliefs(result)
    if "policy" in result:
        from nashfleet.formats.policies import spell_out

        lines += [spell_out(result["policy"], _LONGEST_PLAN)]
    return "\n".join(lines)


def _optimum(optimum: dict[str, Any], runs: int) -> list[tuple[str, str]]:
    mean, gap = figure(optimum["mean"]), f"{optimum['gap']['mean']:.2%}"
    if optimum["kind"] == "exact":
        return [("optimum", f"{mean} (exact)"), ("gap", gap)]
    exact = (
        f"; exact in {sum(optimum['exact']):,} of {runs:,} runs" if any(optimum["exact"]) else ""
    )
    return [("optimum", f"at most {mean} (proven bound{exact})"), ("gap", f"at most {gap}")]


def _floor(floor: dict[str, Any], regret: dict[str, Any], runs: int) -> list[tuple[str, str]]:
    if floor["mean"] is None:
        return []
    kind = floor["kind"] + (", from a sample of rounds" if floor["sampled"] else "")
    if floor["kind"] == "best found":
        kind += f"; bound {figure(floor['bound']['mean'])}"
    return [("floor", f"{figure(floor['mean'])} ({kind})"), ("regret", _estimate(regret, runs))]


def _plan(result: dict[str, Any]) -> str:
    tasks = [*result["tasks"], "(idle)"]  # an idle robot's action is −1
    pairs = zip(result["robots"], result["actions"][0], strict=True)
    absent = absentees(result)
    rows = [(robot, "(not working)" if robot in absent else tasks[n]) for robot, n in pairs]
    if len(rows) > _LONGEST_PLAN:
        rows[_LONGEST_PLAN // 2 :] = [("...", "--json gives them all")]
    return columns(rows)


def _left(reasons: dict[str, str]) -> str:
    tasks: dict[str, list[str]] = {}
    for task, reason in reasons.items():
        tasks.setdefault(reason, []).append(task)
    return columns([(reason, some_of(names)) for reason, names in tasks.items()])


def _estimate(metric: dict[str, Any], runs: int) -> str:
    if metric["mean"] is None:
        return "not defined"
    spread = f" ± {figure(metric['stderr'], 2)}" if runs > 1 and metric["stderr"] else ""
    return figure(metric["mean"]) + spread
