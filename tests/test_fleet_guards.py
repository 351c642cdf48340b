"""What a robot refuses: bad bytes, floods, forgeries, other scenarios and unsafe settings."""

import stat
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nashfleet as nf
from nashfleet.fleet import wire
from nashfleet.fleet.keys import Seal, call_signs, make_keys
from nashfleet.fleet.terms import differences, terms_of
from nashfleet.fleet.transport import settings as zenoh_settings
from nashfleet.games.assignment.amending import Change
from tests.fleet_in_memory import Air
from tests.test_fleet_rounds import patrol, tasks

NAMES = ("r0", "r1", "r2")


@pytest.fixture(scope="module")
def traffic():
    """A fleet in mid-run, and real packets of every kind."""
    air = Air(tasks(robots=3), pace=0.1)
    air.order(Change(task="new", value=1, chances=(1, 1, 1)))
    air.play(5)
    air.start(2, tasks(robots=3, reach=2.0))
    air.wait(1)
    del air.parties[2]
    samples = {packet[3]: packet for packet in air.sent}
    assert set(samples) == set(wire.Kind)
    return air, list(samples.values())


@settings(max_examples=1500)
@given(
    st.integers(0, 4),
    st.lists(st.tuples(st.integers(0, 200), st.integers(0, 4), st.binary(max_size=4)), max_size=3),
    st.integers(0, 3),
)
def test_no_bytes_break_a_robot_or_the_operator(traffic, which, edits, sender):
    air, samples = traffic
    packet = bytearray(samples[which])
    for at, cut, insert in edits:
        packet[at % len(packet) : at % len(packet) + cut] = insert
    for party in (air.parties[0], air.parties[3]):
        party.gate.refill(air.now)
        party.receive(air.signs[sender], bytes(packet), air.now)
    air.parties[3].poll(air.now)
    air.parties[0].status()


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(-1, 2**31 - 1), st.binary(max_size=256))))
def test_packets_read_back_as_written_and_fit_a_datagram(fields):
    rounds = wire.Rounds(b"12345678", 10, 256, 0)
    header = wire.Header(7, 1, 2, 3, b"abcdef", rounds.bits([0, 9]), rounds.bits([]))
    parts = [(sender, 1, 7, action, 5, note) for sender, action, note in fields]
    frames = [wire.Frame(*part, wire.unsigned_frame(*part)) for part in parts]
    packets = list(rounds.write(header, frames))
    assert max(map(len, packets)) <= wire.DATAGRAM_BYTES
    assert {rounds.read(packet)[0] for packet in packets} == {header}
    assert [frame for packet in packets for frame in rounds.read(packet)[1]] == frames
    assert rounds.members(header.hears) == {0, 9}


def test_the_wire_format_is_the_documented_one():
    rounds = wire.Rounds(b"TERMS!!!", 3, 8, 0)
    frame = wire.Frame(2, 5, 7, -1, 0, b"hi", wire.unsigned_frame(2, 5, 7, -1, 0, b"hi"))
    [packet] = rounds.write(wire.Header(7, 1, 0, 9, bytes(6), b"\3", b"\1"), [frame])
    header = "07000000 01000000 0000 09000000 000000000000 03 01"
    tail = bytes.fromhex(f"{header} 0200 05000000 07000000 ffffffff 0000 0200")
    assert packet == b"NF\2\1TERMS!!!" + tail + b"hi"


def forged(air, sender, round, signer, action=0, note=b""):
    """A packet with one frame, which bears a member's signature."""
    digest = air.robots[0].gate.digest
    seal = Seal(digest, air.signs, air.station(signer).keys)
    rounds = wire.Rounds(digest, len(air.names), 0, seal.size)
    part = sender, 1, round, action, 0, note
    header = wire.Header(round, 0, wire.NOBODY, 0, bytes(6), b"\xff", b"\0")
    return next(rounds.write(header, [wire.Frame(*part, seal.signed(wire.unsigned_frame(*part)))]))


def test_bad_packets_are_dropped_and_counted():
    air = Air(tasks(robots=3))
    air.play(3)
    robot, good = air.robots[0], forged(air, 1, 1, 1)
    for packet in (b"", b"hello, robots!", good[:-1], forged(air, 3, 9, 1), good + bytes(40_000)):
        robot.receive("robot-r1", packet, air.now)
    assert robot.gate.dropped == {"malformed": 4, "oversized": 1}
    for _ in range(5000):
        robot.receive("robot-r1", good, air.now)
    assert robot.gate.dropped["flood"] > 4900
    robot.receive("robot-r2", forged(air, 2, 50, 2), air.now)
    assert robot.exchange.due(air.now) == 50, "one peer's flood does not shut out another"


@pytest.mark.parametrize("scenario", [tasks, patrol])
@pytest.mark.parametrize("action", [-(2**31), -2, 2**31 - 1])
def test_an_action_that_there_is_not_is_passed_over(scenario, action):
    air = Air(scenario())
    air.play(3)
    robot = air.robots[0]
    robot.receive("robot-r1", forged(air, 1, robot.exchange.round + 1, 1, action), air.now)
    air.play(4)
    assert robot.player.world.joint_action.min() >= -1


@pytest.mark.parametrize("scenario", [tasks, patrol])
def test_no_note_breaks_a_learner(scenario):
    air, random = Air(scenario()), np.random.default_rng(1)
    robot, longest = air.robots[0], scenario().learner.note_bytes(scenario().game)
    air.play(3)
    for _ in range(300):
        real = robot.exchange.frames_before(robot.exchange.round)[1]
        note = np.frombuffer(real.note.ljust(longest, b"\0"), np.uint8).copy()
        note[random.integers(longest, size=4)] = random.integers(256, size=4)
        note = note[: random.integers(2 * longest)].tobytes()
        packet = forged(air, 1, air.round + 1, 1, real.action, note)
        robot.receive("robot-r1", packet, air.clock(0))
        air.play(2)
    assert not robot.gate.dropped and robot.player.robot.round >= 600


def test_a_robot_cannot_pass_on_a_frame_or_an_order_of_its_own_making(tmp_path):
    make_keys(NAMES, tmp_path)
    air = Air(tasks(robots=3), keys=tmp_path, pace=0.1)
    air.play(3)
    robot = air.robots[0]
    robot.receive("robot-r1", forged(air, 2, 50, signer=1), air.now)
    assert robot.gate.dropped == {"forged": 1} and robot.exchange.due(air.now) != 50
    air.robots[1].ledger.issue(Change(task="t0", value=0), [0] * 3)
    air.play(5)
    assert robot.gate.dropped["forged"] > 1 and not robot.ledger.changes
    robot.receive("robot-r1", forged(air, 2, 50, signer=2), air.now)
    assert robot.exchange.due(air.now) == 50


def test_a_change_for_an_earlier_start_is_refused(tmp_path):
    make_keys(NAMES, tmp_path)
    air = Air(tasks(robots=3), keys=tmp_path, pace=0.1)
    air.order(Change(task="t0", value=0))
    air.play(5)
    assert all(robot.ledger.changes for robot in air.robots.values())
    old = next(packet for packet in air.sent if packet[3] == wire.Kind.ORDERS)
    air.frozen = {0, 1, 2}
    air.wait(1)
    air.frozen = set()
    robots = [air.start(n) for n in range(3)]
    for _ in range(5):
        robots[0].receive("robot-r1", old, air.clock(0))
        air.play(1)
    assert robots[0].gate.dropped["stale"] and not any(robot.ledger.changes for robot in robots)

    air.order(change := Change(task="t1", value=0))  # by an operator that was there all along
    air.play(5)
    assert [robot.ledger.changes for robot in robots] == [[change]] * 3
    assert not robots[1].gate.dropped


def test_a_robot_with_another_scenario_is_refused_and_told_why():
    air = Air(tasks(), absent=[4], gather=1.0, pace=0.1)
    air.play(3)
    air.timing = air.timing.__class__(0.1, 0.5, 30.0)
    air.start(4, tasks().but(seed=4))
    with pytest.raises(nf.InputError, match=r"refused by 'robot-r\d': seed is 4 here and 3 there"):
        air.wait(10)
    assert air.robots[0].status().refused == {"'robot-r4'": "seed is 3 here and 4 there"}
    assert air.robots[0].status().missing == [4]


def test_another_wire_version_is_named():
    air = Air(tasks(robots=3))
    air.robots[0].receive("robot-r1", b"NF\1" + bytes(20), 0.0)
    assert air.robots[0].status().refused == {"'robot-r1'": "the wire format is 2 here and 1 there"}


def test_a_file_counts_by_what_is_in_it(write):
    def terms(name, value):
        game = nf.Assignment(robots=2, tasks=write(name, f"name,value,x,y\na,{value},0,0\nb,1,1,1"))
        return terms_of(tasks().but(game=game))

    assert terms("a.csv", 5) == terms("elsewhere/b.csv", 5)
    assert differences(terms("a.csv", 5), terms("a.csv", 6)).startswith("the data (values) is #")


def test_by_default_nothing_leaves_loopback():
    config = zenoh_settings(nf.Network().station(NAMES, 1))
    assert config["listen"]["endpoints"] == ["tcp/127.0.0.1:17401"]
    assert config["connect"]["endpoints"] == ["tcp/127.0.0.1:17400"]
    assert not any(config["scouting"][way]["enabled"] for way in ("multicast", "gossip"))


def test_each_pair_has_one_link_and_each_robot_answers_half_of_its_own():
    names = [f"r{n}" for n in range(10)]
    stations = [nf.Network(2000).station(names, n) for n in range(10)]
    links = [(at.number, called.port - 2000) for at in stations for called in at.calls]
    assert sorted(map(sorted, links)) == [[a, b] for a in range(10) for b in range(a + 1, 10)]
    assert set(np.bincount([called for _, called in links])) == {4, 5}


def test_no_call_sign_is_a_name_that_a_public_authority_certifies():
    assert call_signs(["a.example", "b/*"]) == ["robot-a%2Eexample", "robot-b%2F%2A", "operator"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("r0,192.0.2.1", "192.0.2.1:17400 is not on loopback, so the fleet needs keys"),
        ("r0,rover.example:7000", "is not on loopback"),
        ("r0,0.0.0.0", "line 2: expected one machine's HOST or HOST:PORT"),
        ("r0,224.0.0.1", "line 2: expected one machine's"),
        ("r0,tcp/127.0.0.1:7000", "line 2: expected one machine's"),
        ("r0,127.0.0.1\nr1,localhost", "line 3: two robots are at 127.0.0.1:17400"),
        ("r9,127.0.0.1", "line 2: there is no robot 'r9'"),
    ],
)
def test_bad_addresses(write, rows, message):
    with pytest.raises(nf.InputError, match=message):
        nf.Network(addresses=write("at.csv", f"name,address\n{rows}")).station(NAMES, 0)


def test_a_port_may_have_a_column_of_its_own(write):
    at = write("at.csv", "name,address,Port\nr0,127.0.0.1,7000\nr1,127.0.0.1:7001,7001\nr2,,7002\n")
    listening = [str(nf.Network(addresses=at).station(NAMES, n).listens) for n in (0, 1)]
    assert listening == ["127.0.0.1:7000", "127.0.0.1:7001"]


def test_keys_are_private_never_overwritten_and_checked(tmp_path):
    files = make_keys(NAMES, tmp_path / "keys")
    assert {stat.S_IMODE(file.stat().st_mode) for file in files} == {0o600}
    assert "PRIVATE" not in repr(nf.Network(keys=files[0]).station(NAMES, 0))
    with pytest.raises(nf.InputError, match="never overwritten"):
        make_keys(NAMES, tmp_path / "keys")
    with pytest.raises(nf.InputError, match="expected the keys of robot-r1, found 'robot-r0'"):
        nf.Network(keys=files[0]).station(NAMES, 1)
    with pytest.raises(nf.InputError, match="made for a team without robot-r3"):
        nf.Network(keys=files[0]).station((*NAMES, "r3"), 0)
    files[0].write_text(files[0].read_text().replace("BEGIN PRIVATE", "BEGIN"))
    with pytest.raises(nf.InputError, match="expected a file that `nashfleet keygen` made"):
        nf.Network(keys=files[0]).station(NAMES, 0)


def test_a_missing_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "zenoh", None)
    with pytest.raises(nf.InputError, match=r"pip install 'nashfleet\[fleet\]'"):
        nf.run_fleet("scenario.toml")
