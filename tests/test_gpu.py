"""The device cuda with no GPU: in Numba's simulator, compiled for a GPU, and refused."""

import importlib.util
import multiprocessing
import os
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from unittest.mock import patch

import numpy as np
import pytest
from gpu_cases import BAD_LINK, Allocator, GossiperOnGPU, Straying, assert_same
from test_own_parts import Gossip

import nashfleet as nf
from nashfleet.core.arrays import each_array, size_of
from nashfleet.core.errors import ProtocolError
from nashfleet.core.gpu.arguments import Remote, typical, words
from nashfleet.engine.devices import simulate_on
from nashfleet.engine.gpu.job import job_layout, stages_of
from nashfleet.engine.gpu.program import ANY_TIME, calls_for
from nashfleet.scenarios.running import scenario_of

needs_extra = pytest.mark.skipif(
    not importlib.util.find_spec("numba_cuda"), reason="the cuda extra is not installed"
)

TASKS = nf.Assignment(robots=4, tasks=3)
SETTLING = nf.Assignment(robots=4, tasks=3, stop_when_settled=True, patience=2)
PATROL = nf.Patrol([9, 7], robots=3, interest=nf.Interest(jump_every=10))
CASES = {
    "mmaf": (TASKS, nf.MMAF(models=5), {"rounds": 6}),
    "mmaf, bad link": (TASKS, nf.MMAF(models=2, tracked=1), {"rounds": 7, "link": BAD_LINK}),
    "ekf, ending early": (SETTLING, nf.EKF(), {"rounds": 9, "link": nf.Link(loss=0.2)}),
    "ekf, no stages": (nf.Assignment(robots=3, tasks=40), nf.EKF(tracked=40), {"rounds": 5}),
    "t-dhsl": (PATROL, nf.TDHSL(exploration=0.5), {"rounds": 40}),
    "notes": (TASKS, GossiperOnGPU(), {"rounds": 5, "link": nf.Link(loss=0.5)}),
}


def scenario(case, runs=3):
    game, learner, settings = CASES[case]
    return scenario_of(game, learner, runs=runs, seed=5, **settings)


@pytest.fixture(scope="module")
def simulated():
    """Call a function in a process of its own, since Numba picks the simulator on import."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        with patch.dict(os.environ, NUMBA_ENABLE_CUDASIM="1"):
            pool.submit(int).result()
        yield lambda function, *arguments: pool.submit(function, *arguments).result()


@pytest.fixture
def mock_driver():
    pytest.importorskip("numba_cuda")
    if sys.platform != "linux":
        pytest.skip("the mock links kernels to Linux's C library")
    from mock_gpu import installed

    with installed() as driver:
        yield driver


def play(case, spare=10**9, progress=None):
    with patch("nashfleet.core.gpu.simulator.Simulator.spare_memory", return_value=spare):
        return simulate_on("cuda", scenario(case), record=True, progress=progress)


def progress_of(case, spare):
    told = []
    with patch("nashfleet.engine.gpu.playing._TICK", 0):
        return play(case, spare, told.append), told


def stray():
    nf.run(TASKS, Straying(), runs=2, device="cuda")


@needs_extra
@pytest.mark.parametrize("case", CASES)
def test_the_simulated_gpu_plays_as_the_cpu_does(simulated, case):
    cpu = nf.run(scenario(case), record=True)
    assert len(np.unique(cpu.history)) > 2
    assert_same(simulated(play, case), cpu)


@needs_extra
@pytest.mark.parametrize("case", ["ekf, ending early", "t-dhsl"])
def test_a_small_card_plays_in_batches_and_tells_its_progress(simulated, case):
    room_for_two = size_of(job_layout(scenario(case), 2, record=True))
    result, told = simulated(progress_of, case, room_for_two)
    assert_same(result, nf.run(scenario(case), record=True))
    assert told == sorted(told)
    assert (told[0], told[-1]) == (pytest.approx(2 / 3 / result.scenario.rounds), 1)


@needs_extra
def test_a_run_that_does_not_fit_is_refused(simulated):
    with pytest.raises(nf.InputError, match=r"one run would need .* on the CUDA simulator"):
        simulated(play, "mmaf", 1000)


@needs_extra
def test_an_action_that_the_game_lacks_stops_the_work(simulated):
    with pytest.raises(ProtocolError, match="robot 1 chose action 1000000000"):
        simulated(stray)


@needs_extra
@pytest.mark.parametrize("case", ["mmaf", "t-dhsl"])
def test_each_kernel_compiles_and_takes_the_words_that_it_is_given(case):
    from nashfleet.core.gpu.compiling import ENTRY, to_machine_code, to_modules, to_ptx

    job, rounded = job_layout(scenario(case), 2, record=False), 0
    for call in calls_for(job, stages_of(scenario(case), job)):
        ptx = to_ptx(to_modules(call.step, (typical(call.fixed), ANY_TIME)), 90)
        assert to_machine_code(ptx, 90).startswith(b"\x7fELF")
        held = each_array(call.fixed, lambda array: Remote(0, array.shape, array.itemsize))
        declared = re.findall(rf"\.param \.[a-z](\d+) .*{ENTRY}_param_", ptx.decode())
        assert list(map(int, declared)) == [8 * word.nbytes for word in words((1, held, ANY_TIME))]
        assert not re.search(rb"(mul|add|sub)\.f64", ptx), "without `.rn` these may be fused"
        rounded += ptx.count(b"mul.rn.f64")
    assert rounded > 10


@pytest.mark.parametrize("case", ["mmaf, bad link", "ekf, ending early", "t-dhsl"])
def test_the_gpus_kernels_play_as_the_cpu_does_when_run_on_it(case, mock_driver):
    assert_same(
        nf.run(scenario(case), record=True, device="cuda"), nf.run(scenario(case), record=True)
    )
    assert not mock_driver.memory


def test_ctrl_c_frees_the_card(mock_driver):
    def interrupt(done):
        assert mock_driver.memory
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        simulate_on("cuda", scenario("t-dhsl").but(rounds=10**9), progress=interrupt)
    assert not mock_driver.memory


def test_a_learner_that_does_not_compile_is_refused(mock_driver):
    with pytest.raises(nf.InputError, match="stray or its game uses something that a GPU cannot"):
        nf.run(TASKS, Allocator(), device="cuda")


@needs_extra
def test_the_command_says_that_there_is_no_gpu(nashfleet, write, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    file = write("a.toml", '[game]\nkind = "assignment"\nrobots = 3\ntasks = 2')
    done = nashfleet("run", file, "--set=learner.name=ekf", "--device", "cuda")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert "no NVIDIA GPU" in done.stderr


@pytest.mark.parametrize(
    ("game", "learner", "device", "message"),
    [
        (TASKS, "ekf", "cuda", r"--extra cuda"),
        (TASKS, "ekf", "cudo", "did you mean 'cuda'"),
        (PATROL, "lloyd", "cuda", "lloyd does not play patrol games on a GPU"),
        (TASKS, GossiperOnGPU(kernel=Gossip), "cuda", "plain Python"),
    ],
)
def test_what_cannot_run_there_is_refused(game, learner, device, message, monkeypatch):
    monkeypatch.setitem(sys.modules, "numba_cuda", None)
    with pytest.raises(nf.InputError, match=message):
        nf.run(game, learner, device=device)
