"""Reports of long patrols: how long they take to write, their size, and how smoothly they play."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import nashfleet as nf
from benchmarks.measuring import Figure
from tests.browser import open_chromium

# Frames a second, over two seconds of play.
_FRAME_RATE = """() => new Promise((done) => {
  const times = [];
  const tick = (now) => {
    times.push(now);
    if (now - times[0] < 2000) requestAnimationFrame(tick);
    else done((1000 * (times.length - 1)) / (now - times[0]));
  };
  requestAnimationFrame(tick);
})"""


def _patrol(rounds, **settings):
    """Robots that walk at random, whose tracks compress the worst."""
    blocks = np.random.default_rng(0).random((32, 32)) < 0.27
    game = nf.Patrol(~np.kron(blocks, np.ones((8, 8), bool)), robots=20, **settings)
    return nf.run(game, "random", rounds=rounds, seed=1, record=True)


def _least(work):
    """Seconds of processor time, this process's and its children's, after a call to warm up."""

    def seconds():
        before = time.process_time() + sum(os.times()[2:4])
        work()
        return time.process_time() + sum(os.times()[2:4]) - before

    return min([seconds() for _ in range(4)][1:])


def _frame_rate(page):
    with open_chromium() as browser:
        tab = browser.new_page(viewport={"width": 1280, "height": 800})
        tab.goto(page.as_uri())
        tab.select_option("#speed", "500")
        tab.click("#play")
        return tab.evaluate(_FRAME_RATE)


def reports():
    with tempfile.TemporaryDirectory() as folder:
        page, recording = Path(folder, "run.html"), Path(folder, "run.npz")
        result = _patrol(20_000)
        result.save(recording)
        command = [sys.executable, "-m", "nashfleet", "report", recording]
        whole = _least(lambda: subprocess.run(command, check=True, capture_output=True))
        what = "20 robots, 20,000 steps, 256 × 256"
        yield Figure(f"report of {what}, s", _least(lambda: result.report(page)), "≤ 3")
        yield Figure("the same by `nashfleet report`, start-up and all, s", whole, "≤ 3")
        yield Figure("its size, MB", page.stat().st_size / 1e6, "≤ 10")
        if shutil.which("chromium"):
            yield Figure("its replay in Chromium with no GPU, frames/s", _frame_rate(page), "≥ 30")
        for what, result in {
            "ten times the steps": _patrol(200_000),
            "footprints of radius 12": _patrol(20_000, footprint={"radius": 12}),
        }.items():
            seconds = _least(lambda result=result: result.report(page, effort=0))
            yield Figure(f"with {what}, s", seconds, detail=f"{page.stat().st_size / 1e6:.1f} MB")


GROUPS = (reports,)
