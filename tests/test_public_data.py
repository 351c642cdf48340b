"""MovingAI's maps, and the instances of Andersen, Pavlikov and Toffolo (2022)."""

import numpy as np
import pytest

import nashfleet as nf


@pytest.mark.parametrize(
    ("name", "shape", "free", "components"),
    [
        ("room-32-32-4", [32, 32], 682, 1),
        ("room-64-64-8", [64, 64], 3232, 1),
        ("maze-128-128-10", [128, 128], 14818, 1),
        ("warehouse-10-20-10-2-1", [63, 161], 5699, 1),
        ("Berlin_1_256", [256, 256], 47540, 10),
    ],
)
def test_maps_have_their_known_sizes(public, name, shape, free, components):
    facts = nf.inspect(public / "movingai" / f"{name}.map")
    assert (facts["shape"], facts["free"], facts["components"]) == (shape, free, components)


@pytest.mark.parametrize(("name", "left_undone"), [("50x100", 1734.302278), ("150x100", 20.590)])
def test_mmaf_comes_within_ten_percent_of_the_known_optimum(public, name, left_undone):
    folder = public / "assignment" / name
    game = nf.Assignment(folder / "success.csv", tasks=folder / "tasks.csv")
    best = game.describe()["total_value"] - left_undone
    result = nf.run(game, nf.MMAF(), runs=10)
    assert result.metrics["value"].mean() > 0.9 * best
    optimum = result.optimum()
    assert 0.999 * best < optimum.found[0] < best + 0.003
    assert best - 1e-5 < optimum.bound[0] < 1.001 * best


def test_t_dhsl_patrols_rooms_and_learning_helps(public):
    game = nf.Patrol(
        public / "movingai" / "room-64-64-8.map", robots=30, interest={"jump_every": 5000}
    )
    learning, fixed = (
        nf.run(game, nf.TDHSL(exploration=rate), rounds=5000, runs=8, record=True)
        for rate in (0.1, 0)
    )
    assert game.free[tuple(np.moveaxis(learning.recording["cells"], -1, 0))].all()
    assert learning.metrics["error_index"].mean() < fixed.metrics["error_index"].mean() - 0.03
