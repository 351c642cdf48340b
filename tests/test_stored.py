"""What format 1 stored still opens. These files are never made anew. A sweep's is in its tests."""

import json
from pathlib import Path

import numpy as np
import pytest

import nashfleet as nf

STORED = Path(__file__).parent / "format_1"


def test_a_result_holds_the_settings_that_repeat_it():
    stored = json.loads((STORED / "result.json").read_text())
    game, learner = stored["scenario"]["game"], stored["scenario"]["learner"]
    settings = {key: stored["scenario"][key] for key in ("seed", "runs", "rounds")}
    again = nf.run(nf.Assignment(**game), nf.FP(**learner), **settings).to_json()
    assert stored.keys() <= again.keys()
    assert again["actions"] == stored["actions"]
    assert again["metrics"]["value"]["values"] == pytest.approx(
        stored["metrics"]["value"]["values"]
    )


@pytest.mark.parametrize(
    ("name", "array", "shape"),
    [("tasks", "actions", (2, 3, 8)), ("patrol", "cells", (1, 13, 2, 2))],
)
def test_a_recording_opens_and_gives_its_report(name, array, shape, tmp_path):
    recording = nf.read_recording(STORED / f"{name}.npz")
    assert (recording["format"], recording[array].shape) == (1, shape)
    with np.load(STORED / f"{name}.npz") as raw:
        assert recording.keys() == raw.keys()
    report = nf.read_report(STORED / f"{name}.npz")
    report.save(tmp_path / "page.html")
    assert report.title in (tmp_path / "page.html").read_text("utf-8")
    assert len(report.to_frame()) == shape[0]


def test_a_policy_opens():
    stored = json.loads((STORED / "policy.json").read_text())
    assert nf.read_policy(STORED / "policy.json").to_json() == stored
