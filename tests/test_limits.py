"""Input past a limit is refused. `python -m benchmarks refusals` times and weighs that."""

import pytest
from oversized import FILES, TASKS, write_oversized

import nashfleet as nf


@pytest.mark.parametrize("name", FILES)
def test_a_file_past_a_limit_is_refused(name, tmp_path):
    path = write_oversized(tmp_path, name)
    with pytest.raises(nf.InputError) as refusal:
        nf.inspect(path)
    assert str(refusal.value).startswith(str(path)) and len(str(refusal.value)) < 500


def test_a_vast_sweep_is_refused(write):
    grid = {"seed": range(10**6), "rounds": range(1, 10**6)}
    with pytest.raises(nf.InputError, match="999,999,000,000 settings are past the limit"):
        nf.sweep(write("s.toml", TASKS), grid, "out")
