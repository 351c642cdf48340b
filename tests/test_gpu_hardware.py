"""The device cuda on a real GPU. Without one these tests are skipped."""

import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest
from gpu_cases import BAD_LINK, GossiperOnGPU, Straying, assert_same

import nashfleet as nf
from nashfleet.core.errors import ProtocolError
from nashfleet.core.gpu.card import find_card
from nashfleet.scenarios.catalogue import LEARNERS

pytestmark = pytest.mark.skipif(not shutil.which("nvidia-smi"), reason="there is no NVIDIA GPU")

WALLED = np.random.default_rng(1).random((24, 30)) > 0.15
PATROLS = {
    "camera": {"map": WALLED, "footprint": nf.Camera()},
    "3D": {"map": [9, 8, 5], "interest": nf.Interest(intruders=3, speed=0.4, visit=30)},
    "dubins": {"map": [30, 30], "vehicle": nf.Dubins()},
    "noise": {"map": WALLED, "interest": nf.Interest(noise=0.1)},
}


def able(kind):
    return [name for name, learner in LEARNERS.items() if kind in learner.plays_on_gpu]


def compare(game, learner, tolerance=0.0, **settings):
    gpu, cpu = (nf.run(game, learner, record=True, device=d, **settings) for d in ("cuda", "cpu"))
    assert_same(gpu, cpu, tolerance)


@pytest.mark.parametrize("name", able("assignment"))
def test_assignments_equal_the_cpus(name):
    for link in (nf.Link(), BAD_LINK):
        compare(nf.Assignment(robots=12, tasks=7), name, link=link, runs=101, rounds=30)
        compare(nf.Assignment(robots=5, tasks=4, stop_when_settled=True), name, link=link, runs=70)


@pytest.mark.parametrize("tracked", [2, 40])
def test_filters_with_little_or_much_room_equal_the_cpus(tracked):
    game = nf.Assignment(robots=6, tasks=40)
    compare(game, nf.MMAF(tracked=tracked), link=BAD_LINK, runs=50, rounds=60)


@pytest.mark.parametrize("name", able("patrol"))
def test_patrols_equal_the_cpus(name):
    compare(nf.Patrol(WALLED, robots=6), name, runs=101, rounds=1100)


@pytest.mark.parametrize("kind", PATROLS)
def test_other_kinds_of_patrol_equal_the_cpus(kind):
    game, tolerance = nf.Patrol(robots=5, **PATROLS[kind]), 1e-12 if kind == "noise" else 0.0
    compare(game, nf.TDHSL(period="auto"), tolerance, runs=101, rounds=600)


def test_a_users_learner_equals_the_cpus_in_many_batches(monkeypatch):
    monkeypatch.setattr("nashfleet.engine.gpu.playing._MOST_RUNS", 7)
    compare(nf.Assignment(robots=9, tasks=4), GossiperOnGPU(), link=BAD_LINK, runs=40)


def test_a_bad_action_is_reported():
    with pytest.raises(ProtocolError, match="robot 1 chose action 1000000000"):
        nf.run(nf.Assignment(robots=3, tasks=2), Straying(), runs=500, device="cuda")


def test_a_run_that_does_not_fit_is_refused():
    with pytest.raises(nf.InputError, match=f"one run would need .* on {find_card().name}"):
        nf.run(nf.Assignment(robots=9000, tasks=20), "mmaf", link=BAD_LINK, device="cuda")


def test_ctrl_c_ends_an_endless_run():
    program = """
import nashfleet as nf
from nashfleet.engine.devices import simulate_on
endless = nf.Scenario(game=nf.Patrol([20, 20], robots=9), learner=nf.DHSL(), rounds=10**9, runs=999)
simulate_on("cuda", endless, progress=lambda done: print(done, flush=True))
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as child:
        assert 0 < float(child.stdout.readline()) < 1
        child.send_signal(signal.SIGINT)
        assert "KeyboardInterrupt" in child.communicate()[1]
