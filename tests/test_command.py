import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import nashfleet as nf
from nashfleet.scenarios.examples import copy_example, list_examples


@pytest.mark.parametrize("name", list_examples())
def test_every_example_can_be_copied_and_run(nashfleet, name):
    assert name in nashfleet("example").stdout
    scenario = json.loads(nashfleet("example", name, "--into", "a/b", "--json").stdout)["scenario"]
    done = nashfleet("run", scenario, "--set", "runs=2")
    assert done.returncode == 0, done.stderr
    assert "2 runs" in done.stdout


def test_an_example_never_replaces_the_users_work(nashfleet, write):
    write("mine/tasks.csv", "precious")
    assert nashfleet("example", "rescue", "--into", "mine").returncode == 2
    assert [file.read_text() for file in Path("mine").iterdir()] == ["precious"]


def test_the_result_and_recording_of_an_assignment(nashfleet):
    copy_example("rescue", Path())
    done = nashfleet(
        "run", "scenario.toml", "--json", "--set=runs=3", "--record=out.npz", "--threads=2"
    )
    result, expected = json.loads(done.stdout), nf.run("scenario.toml", runs=3)
    assert (result["format"], result["actions"]) == (1, expected.actions.tolist())
    assert {"value", "reward", "equilibrium", "switches", "message_bytes"} <= set(result["metrics"])
    rewards = expected.metrics["reward"]
    summary = {
        "mean": rewards.mean(),
        "stderr": rewards.std(ddof=1) / 3**0.5,
        "values": list(rewards),
    }
    assert result["metrics"]["reward"] == summary
    with np.load("out.npz", allow_pickle=False) as recording:
        assert (recording["format"], json.loads(str(recording["scenario"]))) == (
            1,
            result["scenario"],
        )
        assert recording["actions"].shape == (3, 20, 8)
        assert recording["actions"][:, -1].tolist() == result["actions"]


def test_the_recording_of_a_patrol_starts_at_round_zero(nashfleet):
    copy_example("warehouse", Path())
    done = nashfleet("run", "scenario.toml", "--json", "--set=rounds=9", "--record=out.npz")
    cells = nf.read_recording("out.npz")["cells"]
    assert cells[0, 0, :2].tolist() == [[1, 2], [1, 20]]
    assert cells[:, -1].tolist() == json.loads(done.stdout)["actions"]
    assert json.loads(nashfleet("inspect", "out.npz", "--json").stdout)["cells"] == [4, 10, 6, 2]


def test_inspect_and_keys(nashfleet):
    copy_example("rescue", Path())
    facts = json.loads(
        nashfleet("inspect", "scenario.toml", "--json", "--set", "game.robots=3").stdout
    )
    assert (facts["players"], facts["actions"]) == (3, [6, 6, 6])
    assert "2.0, 10.0" in nashfleet("inspect", "tasks.csv").stdout
    assert "models = 12" in nashfleet("keys").stdout


def test_inspect_lists_events_and_lets_a_robot_leave_a_cell_empty(nashfleet, write):
    copy_example("wildfire", Path())
    rows = [
        line.split(None, 1) for line in nashfleet("inspect", "scenario.toml").stdout.splitlines()
    ]
    assert ["game.events.0.fail", "tanker 2"] in rows
    team = write("team.csv", "name,radius,period\na,,auto\nb,3,4\nc,2,\n")
    facts = json.loads(nashfleet("inspect", str(team), "--json").stdout)
    assert facts["ranges"] == {"radius": [2, 3], "period": [4, 4]}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run gone.toml", "gone.toml: cannot be read"),
        (
            "run scenario.toml --set game.robots=walled.csv",
            "walled.csv, line 2: the robot at row 0",
        ),
        ("run scenario.toml --set rounds", "expected KEY=VALUE"),
        ("run scenario.toml --record no/out.npz", "there is no folder no"),
        ("run scenario.toml --record robots.csv", "ends in .npz"),
        ("run scenario.toml --record out.npz --set rounds=1e9", "GB of memory"),
        ("inspect photo.jpeg", "expected a file that ends in"),
        ("example rescu", "did you mean 'rescue'?"),
    ],
)
def test_bad_input_gets_one_line_and_status_two(nashfleet, write, arguments, message):
    before = {
        *copy_example("warehouse", Path()),
        Path(write("walled.csv", "name,row,column\na,0,0")),
    }
    done = nashfleet(*arguments.split(), "--json")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr
    assert set(Path().iterdir()) == before


def test_help_does_not_load_numpy():
    command = [sys.executable, "-X", "importtime", "-m", "nashfleet", "--help"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "inspect" in done.stdout
    assert "typer" in done.stderr and "numpy" not in done.stderr


def test_a_name_that_the_terminal_cannot_show_is_escaped(nashfleet, write, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    done = nashfleet("inspect", write("t.csv", "name,value,Größe\na,1,2\n"))
    assert done.returncode == 0 and r"Gr\xf6\xdfe" in done.stdout


def test_only_the_first_run_compiles_and_it_says_so(nashfleet, monkeypatch, tmp_path):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    copy_example("open-water", Path())
    assert "compiling" in nashfleet("run", "scenario.toml", "--set=runs=1").stderr
    changed = nashfleet("run", "scenario.toml", "--set=game.map=[9,7]", "--set=learner.period=3")
    assert (changed.returncode, changed.stderr) == (0, "")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_shows_progress_and_ctrl_c_ends_an_endless_run(write):
    copy_example("open-water", Path())
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "nashfleet", "run", "scenario.toml", "--set=rounds=1e9"]
    with subprocess.Popen(command, stderr=terminal, env=os.environ | {"TERM": "xterm"}) as process:
        os.close(terminal)
        try:
            shown = b""
            while b"simulating" not in shown:
                shown += os.read(screen, 1000)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
        finally:
            process.kill()
            os.close(screen)
