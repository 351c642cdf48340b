"""What a report says is what happened."""

import dataclasses
import json

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet
from scipy import stats

import nashfleet as nf
from nashfleet.cli.summary import summarise
from nashfleet.report import patrol_story
from nashfleet.report.telling import tell
from nashfleet.report.words import estimate, metric
from tests import reported
from tests.reported import NAMES, SUCCESS, TASKS, VALUES


def value(actions):
    undone = [np.prod(1 - SUCCESS[actions == task, task]) for task in range(len(TASKS))]
    return VALUES @ (1 - np.array(undone))


@pytest.mark.parametrize("made", [reported.patrol, reported.dive])
def test_a_patrols_curves_and_heat_map_add_up_to_its_metrics(made):
    result, story = made(), tell(made())
    lengths = np.diff(story["points"], prepend=0)
    present = (result.recording["peaks"][:, 1:, :, 0] >= 0).any(axis=2)
    counted = np.add.reduceat(present, story["points"] - lengths, axis=1, dtype=int)
    errors = np.nansum(story["error_index"] * counted, axis=1) / counted.sum(axis=1)
    np.testing.assert_allclose(errors, result.metrics["error_index"])
    np.testing.assert_array_equal(np.isnan(story["error_index"]), counted == 0)
    np.testing.assert_allclose(
        np.average(story["idleness"], 1, lengths), result.metrics["idleness"]
    )
    np.testing.assert_array_equal(story["covered"][:, -1], result.metrics["covered"])
    assert np.nanmean(story["cell_idleness"]) == pytest.approx(
        result.metrics["idleness"].mean(), 1e-5
    )


@pytest.mark.parametrize("made", [reported.patrol, reported.dive])
def test_a_replay_has_the_places_and_the_footprints_of_the_game(made):
    result, story = made(), tell(made())
    game, recording = result.scenario.game, result.recording
    places = (story["cells"] + story["drift"] / 100).swapaxes(0, 1)[..., : game.free.ndim]
    np.testing.assert_allclose(places, recording.get("places", recording["cells"])[0], atol=0.006)
    for robot, frame in np.ndindex(story["views"].shape):
        here, view, sight = (
            result.history[0, frame, robot],
            story["views"][robot, frame],
            game.site.sight,
        )
        strips = story["strips"][slice(*story["first_strips"][view : view + 2])]
        drawn = [
            np.ravel_multi_index((row, column + n, layer), story["free"].shape)
            for row, column, layer, length in strips + np.r_[story["cells"][robot, frame], 0]
            for n in range(length)
        ]
        assert sorted(drawn) == sorted(sight.cell(here, entry) for entry in sight.entries(here, 0))


@pytest.mark.parametrize(("limit", "most"), [("_MOST_MARKS", 500), ("_MOST_IN_VIEWS", 600)])
def test_a_replay_that_is_too_large_is_thinned_and_says_so(monkeypatch, limit, most):
    assert "Thinned" not in reported.patrol().report(effort=0).sections[0].text
    monkeypatch.setattr(patrol_story, limit, most)
    section = reported.patrol().report(effort=0).sections[0]
    rounds, cells = section.replay.rounds, section.replay.story["cells"]
    assert f"Thinned: it shows {len(rounds) - 1} of the 450 rounds" in section.text
    assert (rounds[0], rounds[-1]) == (0, 450)
    expected = reported.patrol().recording["cells"][0, rounds]
    np.testing.assert_array_equal(cells.swapaxes(0, 1)[..., :2], expected)


def test_an_assignment_is_valued_round_by_round_though_it_was_not_recorded():
    result, story = reported.assignment(), tell(reported.assignment())
    np.testing.assert_array_equal(story["taken"][-1], result.actions[0])
    np.testing.assert_allclose(story["value"][0], [value(taken) for taken in story["taken"]])
    np.testing.assert_allclose(story["value"][:, -1], result.metrics["value"])


def test_a_card_gives_what_each_task_adds_and_what_the_robot_expected_of_it():
    result, robot = reported.assignment(), 2
    story, beliefs = tell(result, NAMES[robot]), result.beliefs(robot)
    assert story["minds"][0]["robot"] == robot
    each = zip(story["minds"][0]["cards"], story["taken"], beliefs["chances"], strict=True)
    for card, taken, chances in each:
        options = card["tables"][0]
        hopes = VALUES * SUCCESS[robot] * (1 - chances * np.delete(SUCCESS, robot, 0)).prod(axis=0)
        for name, expected, adds in options["rows"]:
            task, mine = TASKS.index(name), np.arange(len(NAMES)) == robot
            gain = value(np.where(mine, task, taken)) - value(np.where(mine, -1, taken))
            assert [float(expected["text"]), float(adds["text"])] == pytest.approx(
                [hopes[task], gain], 0.01
            )
        assert options["rows"][options["chosen"]][0] == TASKS[taken[robot]]
        assert ("adds the most" in card["why"]) == (hopes.argmax() == taken[robot])


def test_events_are_told_and_no_card_offers_a_closed_task():
    result = reported.upheaval()
    report, story = result.report(), tell(result)
    _, curves, events, *_ = report.sections
    assert events.table.rows == [
        ("4", "r1 stops working; t0 closes"),
        ("8", "t2 is worth 20"),
    ]
    assert curves.panels[0].events == [4, 8]
    assert list(curves.panels[0].levels) == ["optimum at the end"]
    working, failed = (story["minds"][robot]["cards"] for robot in (0, 1))
    offered = [{row[0] for row in card["tables"][0]["rows"]} for card in working]
    assert "t0" in offered[2] and offered[-1] == {"t1", "t2"}
    assert [card["why"] == "r1 is not working." for card in failed] == [False] * 3 + [True] * 9
    assert summarise(result.to_json()).count("(not working)") == 2


def test_a_simulation_never_stands_in_for_a_run_that_went_otherwise():
    result = reported.assignment()
    other = dataclasses.replace(result, actions=(result.actions + 1) % len(TASKS))
    assert tell(other) == {}
    recorded = nf.run(result.scenario, record=True)
    recorded.history[0, 3] = (recorded.history[0, 3] + 1) % len(TASKS)
    story = tell(recorded)
    assert "went otherwise" in story["no_beliefs"]
    assert story["minds"][0]["cards"][0]["tables"][0]["headings"] == ["Task", "It adds"]


def test_a_game_of_tables_ends_where_its_metrics_do():
    result, story = reported.table(), tell(reported.table())
    np.testing.assert_allclose(story["exploitability"][:, -1], result.metrics["exploitability"])
    np.testing.assert_array_equal(story["taken"], result.history[0, story["rounds"]])
    assert "mixed equilibrium" in result.report().answer[0]


def test_a_comparison_names_a_winner_only_if_the_paired_test_does():
    compared = reported.comparison()
    moving, stuck = (result.metrics["value"] for result in compared.results.values())
    assert stats.ttest_rel(moving, stuck, alternative="greater").pvalue < 0.01
    assert compared.report().answer[0].startswith("mmaf:models=3 does best")
    twins = nf.compare(reported.assignment().scenario, [nf.MMAF(models=n) for n in (3, 4)], runs=30)
    assert (
        not stats.ttest_rel(*(one.metrics["value"] for one in twins.results.values())).pvalue < 0.05
    )
    assert "does best" not in twins.report().answer[0]


def test_a_sweep_is_cut_through_its_best_setting():
    report, runs = reported.sweep().report(), reported.sweep().to_frame()
    means = runs.groupby(["game.robots", "learner.inertia", "link.loss"])["value"].mean()
    robots, inertia, loss = means.idxmax()
    best = f"game.robots = {robots}, learner.inertia = {inertia}, link.loss = {loss:g}"
    assert best in report.answer[0].replace("\N{NO-BREAK SPACE}", " ")
    assert "What matters most is game.robots" in report.answer[-1]
    curves, grid, *_ = report.sections[0].panels
    cut = means.xs(loss, level="link.loss").unstack("game.robots").loc[list(grid.y)]
    np.testing.assert_allclose(grid.estimates[..., 0], cut)
    own = runs[(runs[means.index.names] == [2, "auto", loss]).all(axis=1)]["value"]
    interval = stats.ttest_1samp(own, 0).confidence_interval()
    np.testing.assert_allclose(curves.curves["auto"][0], [own.mean(), *interval])


def test_a_sweep_says_where_settings_tie(tmp_path):
    table = parquet.read_table(reported.sweep()["file"])
    robots = table["game.robots"].to_numpy()
    for name, values in (("value", 0 * robots + 5.0), ("equilibrium", 1.0 * (robots > 2))):
        table = table.set_column(table.column_names.index(name), name, [values])
    parquet.write_table(table, tmp_path / "results.parquet")
    same, tie, *_ = nf.read_report(tmp_path).answer
    assert same == "All the settings give the same mean value, 5."
    assert tie.startswith("8 of 12 settings tie for the best")


def test_a_long_sweeps_charts_are_thinned_but_keep_the_best(tmp_path):
    seeds, words = np.divmod(np.arange(300 * 40), 40)
    vary = {"seed": list(range(300)), "map": [f"m{n}" for n in range(40)]}
    about = {"vary": vary, "metrics": ["value"], "scenario": {}, "changes": {}}
    columns = {"seed": seeds, "map": [f"m{n}" for n in words], "run": 0 * seeds}
    columns["value"] = 1.0 * words - abs(seeds - 2)
    table = pa.table(columns, metadata={"nashfleet": json.dumps(about)})
    parquet.write_table(table, tmp_path / "results.parquet")
    report = nf.read_report(tmp_path)
    grid = report.sections[0].panels[1]
    assert (len(grid.x), grid.y) == (101, vary["map"][10:])
    assert np.max(grid.estimates[..., 0]) == 39
    assert "Of the 300 values of seed, charts show 101" in report.sections[0].text
    report.save(tmp_path / "all.csv")
    assert np.loadtxt(tmp_path / "all.csv", delimiter=",", skiprows=1, usecols=3).tolist() == list(
        columns["value"]
    )


def test_the_sizing_curve_has_its_goal_and_its_answer():
    answer = reported.sizing()
    report, robots = answer.report(), answer["robots"]
    mean, share = report.sections[0].panels
    assert report.answer[0].startswith(f"{robots} robots are enough for reward ≥ 0.7 and")
    assert (mean.levels, share.levels) == ({"goal": 0.7}, {"goal": 60})
    assert list(mean.marks.values()) == [robots]
    assert mean.curves[""][mean.x.index(robots), 1] >= 0.7


@pytest.mark.parametrize(
    ("name", "values", "texts"),
    [
        ("value", [1.0, 2.0, 3.0, np.nan], ("2.0", "−0.5 to 4.5")),
        ("switches", [1.0, 2.0, 3.0], ("2.0", "0.0 to 4.5")),
        ("value", [1234.5678], ("1,235", "")),
        ("value", [0.1] * 3, ("0.1", "")),
        ("value", [np.nan], ("–", "")),
        ("equilibrium", [1.0] * 10, ("100%", "72% to 100%")),
    ],
)
def test_estimates_are_worded_as_precisely_as_they_are_known(name, values, texts):
    assert metric(name).texts(estimate(values, name)) == texts
