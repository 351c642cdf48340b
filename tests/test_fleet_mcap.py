"""MCAP files, opened with the format's own reader rather than the library that writes them."""

from collections import defaultdict

import numpy as np
import pytest
from mcap.reader import make_reader
from mcap_ros2.decoder import DecoderFactory

import nashfleet as nf
from nashfleet.fleet.ros.messages import namespaces, save_occupancy


def read(path):
    topics = defaultdict(list)
    with path.open("rb") as file:
        reader = make_reader(file, validate_crcs=True, decoder_factories=[DecoderFactory()])
        assert reader.get_header().profile == "ros2"
        for _, channel, _, message in reader.iter_decoded_messages():
            topics[channel.topic].append(message)
    return topics


def test_a_patrol_is_written_in_the_maps_own_frame(tmp_path, write):
    write("m.pgm", b"P5 6 4 255\n" + bytes([0, 0, *[254] * 22]))
    keys = (
        "resolution: 0.5\norigin: [-1, 2, 0.3]\nnegate: 0\nfree_thresh: 0.2\noccupied_thresh: 0.6"
    )
    game = nf.Patrol(write("m.yaml", f"image: m.pgm\n{keys}"), cell=0.5, robots=2)
    result = nf.run(game, nf.Seek(), rounds=20, record=True)
    nf.export_mcap(result, tmp_path / "run.mcap")
    topics = read(tmp_path / "run.mcap")
    track = [(m.pose.position.x, m.pose.position.y) for m in topics["/r1/pose"]]
    np.testing.assert_allclose(track, result.recording["positions"][0, :, 1])
    assert [m.header.stamp.sec for m in topics["/intruders"]] == list(range(21))
    assert len(topics["/markers"][-1].markers[0].points) == 2
    [grid] = topics["/map"]
    assert list(grid.data[-6:]) == [100, 100, 0, 0, 0, 0], "the picture's top line comes last"
    again = nf.open_map(str(save_occupancy(grid, tmp_path)), cell=0.5)
    np.testing.assert_array_equal(again.free, game.free)
    np.testing.assert_allclose(again.bounds, game.terrain.bounds)


def test_an_assignment_is_written_as_goals_at_the_tasks(tmp_path):
    result = nf.run(nf.Assignment(robots=3, tasks=4), nf.Accord(), seed=5, record=True)
    nf.export_mcap(result, tmp_path / "run.mcap")
    topics, drawn = read(tmp_path / "run.mcap"), result.scenario.game.instances(5, range(1))
    for robot, task in enumerate(result.actions[0]):
        assert topics[f"/r{robot}/task"][-1].data == f"t{task}"
        goal = topics[f"/r{robot}/goal_pose"][-1].pose.position
        distance = np.hypot(*(drawn.positions[0, robot] - (goal.x, goal.y)))
        assert 1 - distance / np.sqrt(2) == pytest.approx(drawn.success[0, robot, task])
    assert [file.name for file in tmp_path.iterdir()] == ["run.mcap"]
    with pytest.raises(nf.InputError, match=r"ends in \.mcap"):
        nf.export_mcap(result, tmp_path / "scenario.toml")


def test_names_become_namespaces():
    assert namespaces(["Boat A", "7", "é"]) == ["Boat_A", "robot_7", "robot"]
    with pytest.raises(nf.InputError, match="'a b' and 'a-b' are both /a_b"):
        namespaces(["a b", "a-b"])
