"""How near `decpomdp` comes to known optima with its defaults, and how long it takes."""

from pathlib import Path

import nashfleet as nf
from benchmarks.measuring import Figure
from benchmarks.plans_exhaustive import optimum, random_problem

SEED = 2027
FOLDER = Path(__file__).parents[2] / "shared" / "data" / "dpomdp"

# From the MADP toolbox's own tests: for each problem and discount, the optimum at each horizon.
OPTIMA = {
    ("dectiger", 1): {2: -4.0, 3: 5.190813, 4: 4.802755, 5: 7.026451, 6: 10.381625},
    ("dectiger", 0.9): {2: -3.8, 3: 3.644558, 4: 2.455208, 5: 2.980854, 6: 6.30144},
    ("broadcastChannel", 1): {2: 2.0, 3: 2.99, 4: 3.89, 5: 4.79, 6: 5.69, 10: 9.29},
    ("broadcastChannel", 0.9): {2: 1.9, 3: 2.7019, 4: 3.358, 5: 3.94849, 6: 4.479931, 10: 6.124793},
    ("recycling", 1): {2: 7.0, 3: 10.660125, 4: 13.38, 5: 16.486, 6: 19.5542, 10: 31.863889},
    ("recycling", 0.9): {2: 6.8, 3: 9.764701, 4: 11.72642, 5: 13.764267, 10: 21.200559},
    ("GridSmall", 1): {2: 0.91, 3: 1.550444, 4: 2.241577, 5: 2.970496, 6: 3.717168},
    ("GridSmall", 0.9): {2: 0.856, 4: 1.878304, 5: 2.356548},
    ("boxPushingUAI07", 1): {2: 17.6, 3: 66.081, 4: 98.593613},
    ("boxPushingUAI07", 0.9): {2: 15.82, 3: 53.469607},
}


def plans():
    for (name, discount), optima in _public().items():
        seconds = []
        for horizon, best in optima.items():
            game = nf.DecPOMDP(FOLDER / f"{name}.dpomdp", horizon=horizon, discount=discount)
            result = nf.run(game, seed=SEED)
            value = result.policy.value
            seconds.append(result.seconds)
            yield Figure(
                f"{name}, discount {discount}, {horizon} steps, % below",
                _shortfall(value, best),
                "≤ 1",
                f"{value:.6f} against {best:.6f}, in {result.seconds:.2f} s",
            )
        yield Figure(f"{name}, discount {discount}, most seconds", max(seconds), "≤ 10")


def random_plans():
    for actions, horizon, count in (((3, 3), 3, 30), ((2, 2, 2), 3, 10), ((2, 3), 4, 3)):
        gaps = []
        for seed in range(SEED, SEED + count):
            problem = random_problem(seed, 3, actions, (2,) * len(actions))
            value = nf.run(nf.DecPOMDP(**problem, horizon=horizon), seed=seed).policy.value
            gaps.append(_shortfall(value, optimum(problem, horizon)))
        what = f"random, actions {actions}, {horizon} steps, worst % below"
        yield Figure(what, max(gaps), "", f"optimal in {gaps.count(0)} of {count}")


def long_plans():
    for name in dict.fromkeys(name for name, _ in _public()):
        for horizon in (20, 100, 1000):
            game = nf.DecPOMDP(FOLDER / f"{name}.dpomdp", horizon=horizon, discount=1)
            result = nf.run(game, seed=SEED)
            value = result.policy.value
            detail = f"{value:.2f} in {result.seconds:.1f} s"
            yield Figure(f"{name}, {horizon:,} steps, value per step", value / horizon, "", detail)


def _public():
    """The optima, if their problems are here."""
    if not FOLDER.is_dir():
        print(f"skipped: the MADP toolbox's problems are not in {FOLDER}")
    return OPTIMA if FOLDER.is_dir() else {}


def _shortfall(value, best):
    """In percent, to the digits that the optima have."""
    return round(100 * (best - value) / abs(best), 3) + 0.0


GROUPS = plans, random_plans, long_plans
