"""Real schedulers and workers, all on loopback."""

import json
import os
import socket
import subprocess
from concurrent.futures import Future
from contextlib import ExitStack
from pathlib import Path

import distributed
import pytest
from sweeping import OWN_LEARNER, PATIENCE, ROBOTS, SCENARIO, python, started, table, until

import nashfleet as nf
from nashfleet.scenarios.own_parts import import_parts
from nashfleet.studies.sweeps import cluster
from nashfleet.studies.sweeps.pools import drain
from nashfleet.studies.sweeps.work import Outcome

GRID = {"seed": range(150), "link.loss": [0, 0.4]}

# Every process that is started with this on its path notes the addresses that it uses.
SPY = """import sys
def note(event, given):
    if event in ("socket.bind", "socket.connect", "socket.sendto"):
        host = given[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        host = given[0]
    else:
        return
    with open({log!r}, "a") as log:
        print(event, host, file=log)
    if host != "127.0.0.1":
        raise OSError("not loopback")
sys.addaudithook(note)
"""


@pytest.fixture(autouse=True)
def plain(write):
    write("robots.csv", ROBOTS)
    write("s.toml", SCENARIO)
    nf.sweep("s.toml", GRID, "plain")
    return table("plain")


def test_a_local_cluster_gives_the_same_table_and_keeps_to_loopback(write, plain):
    write("spy/sitecustomize.py", SPY.format(log=str(Path("addresses").absolute())))
    command = "-m nashfleet sweep s.toml --vary seed=0:149 --vary link.loss=0,0.4 --out out"
    keys = {"env": os.environ | {"PYTHONPATH": "spy"}, "stderr": subprocess.PIPE}
    with started(*command.split(), "--workers=2", **keys) as sweep:
        assert (sweep.communicate(timeout=PATIENCE)[1], sweep.returncode) == ("", 0)
    assert table("out") == plain
    used = Path("addresses").read_text().splitlines()
    assert used.count("socket.bind 127.0.0.1") >= 3
    assert {line.split()[1] for line in used} == {"127.0.0.1"}


def test_the_users_own_cluster_survives_a_killed_worker(plain, monkeypatch, write, own_catalogue):
    Path("far").mkdir()  # where the workers run, "robots.csv" is no file
    options = ["--scheduler-file=at.json", "--host=127.0.0.1", "--no-dashboard"]
    options += ["--dashboard-address=127.0.0.1:0"]
    with ExitStack() as stack:

        def dask(*words):
            return stack.enter_context(started("-m", "dask", *words, *options, cwd="far"))

        scheduler = dask("scheduler", "--port=0")
        workers = [
            dask("worker", "--nthreads=1", "--no-nanny", "--local-directory=.") for _ in "ab"
        ]
        until(
            lambda: Path("far/at.json").exists() and Path("far/at.json").read_text().endswith("}")
        )
        address = json.loads(Path("far/at.json").read_text())["address"]
        with distributed.Client(address, timeout=PATIENCE, set_as_default=False) as client:
            client.wait_for_workers(2)
        monkeypatch.setattr(cluster, "_CONNECT_SECONDS", PATIENCE)

        def killing(victim):
            def watch(done):
                if 0.1 < done < 1 and victim.poll() is None:
                    victim.kill()

            return watch

        answer = nf.sweep("s.toml", GRID, "out", scheduler=address, progress=killing(workers[0]))
        assert workers[0].wait(PATIENCE) != 0 and answer["failed"] == 0 and table("out") == plain

        import_parts(Path(write("stubborn.py", OWN_LEARNER)))
        own = {"learner.name": ["stubborn"], "seed": [1, 2]}
        nf.sweep("s.toml", own, "near")
        assert nf.sweep("s.toml", own, "sent", scheduler=address)["ran"] == 2
        assert table("sent") == table("near")

        with monkeypatch.context() as patch, pytest.raises(nf.InputError, match="another build"):
            patch.setattr(cluster, "source_digest", lambda: "a later release")
            nf.sweep("s.toml", GRID, "other", scheduler=address)

        monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 20)
        with pytest.raises(nf.InputError, match="the connection was lost"):
            nf.sweep("s.toml", GRID, "cut", scheduler=address, progress=killing(scheduler))
    assert nf.sweep("s.toml", GRID, "cut")["reused"] > 0 and table("cut") == plain


def test_a_setting_that_kills_its_workers_takes_no_other_with_it():
    class Mortal(cluster.Workers):
        """As in Dask, all that is under way is blamed for a death."""

        def __init__(self):
            self.deadly = set()

        def slots(self):
            return 2

        def submit(self, batch):
            promise = Future()
            if {"seed": 13} in batch:
                self.deadly.add(promise)
            if self.deadly:
                promise.set_exception(distributed.KilledWorker("task", None, 3))
            else:
                promise.set_result([Outcome(setting, {}) for setting in batch[:5]])
            return promise

        def collect(self, promise):
            self.deadly.discard(promise)
            return super().collect(promise)

    batches = drain(Mortal(), ({"seed": seed} for seed in range(99)), 99)
    ended = sorted((one.setting["seed"], bool(one.error)) for some in batches for one in some)
    assert ended == [(seed, seed == 13) for seed in range(99)]


def test_an_unreachable_scheduler_is_one_message(monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf, socket.create_server(("127.0.0.1", 0)) as mute:
        deaf.bind(("127.0.0.1", 0))
        ports = [one.getsockname()[1] for one in (deaf, mute)]
        for address in (*(f"tcp://127.0.0.1:{n}" for n in ports), f"no://127.0.0.1:{ports[0]}", ""):
            with pytest.raises(nf.InputError, match="expected a running Dask scheduler"):
                nf.sweep("s.toml", GRID, "out", scheduler=address)
    assert not Path("out").exists()


def test_a_missing_extra_is_named():
    done = python("""
import sys
from nashfleet.cli.main import main
sys.modules["dask"], sys.argv[1:] = None, "sweep s.toml --vary seed=1 --out o --workers 2".split()
main()
""")
    assert done.returncode == 2 and "pip install 'nashfleet[cluster]'" in done.stderr
