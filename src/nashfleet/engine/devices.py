"""Choosing where a scenario is simulated."""

from collections.abc import Callable

from nashfleet.core.errors import SettingError, quote, suggest
from nashfleet.engine.result import Result
from nashfleet.engine.scenario import Scenario
from nashfleet.engine.simulate import simulate

DEVICES = ("cpu", "cuda")


def simulate_on(
    device: str,
    scenario: Scenario,
    threads: int | None = None,
    record: bool = False,
    progress: Callable[[float], None] | None = None,
) -> Result:
    """As `simulate`, on that device or not at all."""
    if device not in DEVICES:
        raise SettingError(
            ("device",), f"{quote(device)} is unknown; {suggest(str(device), DEVICES)}"
        )
    if device == "cpu":
        return simulate(scenario, threads, record, progress)
    from nashfleet.engine.gpu.playing import simulate_on_gpu

    return simulate_on_gpu(scenario, threads, record, progress)
