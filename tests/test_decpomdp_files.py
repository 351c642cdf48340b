import gzip
import re

import numpy as np
import pytest

import nashfleet as nf
from nashfleet.formats import files
from nashfleet.formats.dpomdp import read_dpomdp

HEADERS = """\
agents: ann, bob
discount: 0.5
values: reward
states: dry damp wet
start: uniform
actions:
wait go
3
observations:
2
low high   # of the gauge
"""
PLAIN = HEADERS + "T: * :\nidentity\nO: * :\nuniform\n"  # 15 lines
THIRDS = [1 / 3] * 3


@pytest.fixture
def read(write):
    return lambda text: read_dpomdp(write("p.dpomdp", text))


@pytest.mark.parametrize(
    ("start", "chances"),
    [
        ("start:\nuniform", THIRDS),
        ("start: 0.2 .3 5e-1", [0.2, 0.3, 0.5]),
        ("start:\n# a note\n\n0 1 0", [0, 1, 0]),
        ("start: 0.3333 0.3333 0.3333", THIRDS),
        ("start: wet", [0, 0, 1]),
        ('start:\n"damp"', [0, 1, 0]),
        ("start: 1", [0, 1, 0]),
        ("start include: dry 2", [0.5, 0, 0.5]),
        ("start  exclude :\ndry", [0, 0.5, 0.5]),
    ],
)
def test_every_form_of_start(read, start, chances):
    assert read(PLAIN.replace("start: uniform", start)).start == pytest.approx(chances)


@pytest.mark.parametrize("start", ["0", "1", "1.0", "uniform"])
def test_a_world_of_one_state(read, start):
    text = PLAIN.replace("dry damp wet", "1").replace("start: uniform", f"start: {start}")
    assert read(text).start.tolist() == [1]


@pytest.mark.parametrize(
    ("field", "rows"),
    [("go 1", [4]), ("1 1", [4]), ("4", [4]), ("* 2", [2, 5]), ("wait *", [0, 1, 2])]
    + [(field, range(6)) for field in ("*", "* *")],
)
def test_every_form_of_a_joint_action(read, field, rows):
    rewards = read(PLAIN + f"R: {field}: * : * : * : +20").rewards
    assert rewards[:, 0].tolist() == [20 * (row in rows) for row in range(6)]


@pytest.mark.parametrize(
    "statements",
    [
        "T: go 1 :\n1 0 0\n0.25 0 0.75\n0 0 1",
        "T: go 1 : damp :\n0.25 0 0.75",
        "T:4:1: 0.25 0 0.75",
        "T: go 1 : damp : * : 0.25\nT: go 1 : 1 : 1 : 0\nT: go 1 : 1 : wet :\n0.75",
        "T: * uniform\nT: *\nidentity\nT: go 1 : damp uniform\nT: go 1 : damp : .25 0 .75",
    ],
)
def test_every_form_of_a_transition(read, statements):
    expected = np.tile(np.eye(3), (6, 1, 1))
    expected[4, 1] = [0.25, 0, 0.75]
    assert read(PLAIN + statements).moves.tolist() == expected.tolist()


@pytest.mark.parametrize(
    "statements",
    [
        "O: go 0 :\n.25 .25 .25 .25\n.25 .25 .25 .25\n0 0.5 0 0.5",
        "O: go 0 : wet :\n0 0.5 0 0.5",
        "O: go 0 : wet : * high : 0.5\nO: go 0 : wet : 0 : 0\nO: go 0 : wet : 1 low : 0",
    ],
)
def test_every_form_of_an_observation(read, statements):
    expected = np.full((6, 3, 4), 0.25)
    expected[3, 2] = [0, 0.5, 0, 0.5]
    assert read(PLAIN + statements).sights.tolist() == expected.tolist()


@pytest.mark.parametrize(
    "statements",
    [
        "R: 0 : dry : wet : 1 high : 25",
        "R: 0 : dry : wet :\n1 1 1 25",
        "R: 0 : dry :\n1 1 1 1\n1 1 1 1\n1 1 1 25",
        "R: 0 : dry : wet : * : 7",
        "R: 0 : dry : * : * high : 5",
    ],
)
@pytest.mark.parametrize(("values", "sign"), [("reward", 1), ("cost", -1)])
def test_rewards_are_averaged_over_end_states_and_observations(read, statements, values, sign):
    text = PLAIN.replace("reward", values) + "T: * uniform\nR: * : * : * : * : 1\n" + statements
    expected = np.ones((6, 3))
    expected[0, 0] = 3
    assert read(text).rewards == pytest.approx(sign * expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: expected 'agents:' before the end"),
        ("2 agents", "line 1: expected 'agents:', found '2 agents'"),
        (PLAIN.replace("discount", "discont"), "line 2: 'discont' begins no statement; did you"),
        (PLAIN.replace("values: reward", ""), "line 12: expected 'values:', found 'T:'"),
        (PLAIN.replace("0.5", "1.5"), "line 2: expected a discount from 0 to 1, found '1.5'"),
        (PLAIN.replace("0.5", "0,5"), "line 2: expected a discount from 0 to 1, found '0,5'"),
        (PLAIN.replace("reward", "gain"), "line 3: expected 'reward' or 'cost'"),
        (PLAIN.replace("damp", "dry"), "line 4: the name 'dry' is given twice"),
        (PLAIN.replace("dry damp wet", "0"), "line 4: expected at least one state"),
        (PLAIN.replace("ann, bob", "3"), "line 6: expected a line of actions for each of the 3"),
        (PLAIN.replace("ann, bob", "99"), "line 1: expected at most 20 agents"),
        (PLAIN.replace("t: uniform", "t: .5 .5"), "line 5: expected 3 numbers"),
        (PLAIN.replace("t: uniform", "t: .5 .5 .5"), "start (line 5): the chances sum to 1.5"),
        (PLAIN.replace("t: uniform", "t exclude: *"), "line 5: expected at least one state"),
        (PLAIN + "states: 3", "line 16: 'states:' is given twice"),
        (PLAIN + "T: goo 0 : * : * : 1", "line 16: 'goo' is no action of agent ann; did you"),
        (PLAIN + "T: go 3 : * : * : 1", "line 16: '3' is no action of agent bob; expected 0 to 2"),
        (PLAIN + "T: 6 : * : * : 1", "line 16: expected a joint action (a word for each of"),
        (PLAIN + "T: * : * : * : * : 1", "line 16: expected a joint action : a state : a state"),
        (PLAIN + "T: * : * : * : -0.1", "line 16: expected a chance from 0 to 1, found '-0.1'"),
        (PLAIN + "T: * :\n1 0 0\n\n0 one 0\n0 0 1", "line 19: expected a chance from 0 to 1"),
        (PLAIN + "T: * :\n1 0 0\n0 1 0", "line 16: expected 3 × 3 numbers"),
        (PLAIN + "O: * :\nidentity", "line 16: 'identity' stands only for a whole square"),
        (PLAIN + "R: * : * : * : * : nan", "line 16: expected a reward, found 'nan'"),
        (PLAIN + "R: * : * : * : * : 1e999", "line 16: expected a reward, found '1e999'"),
        (PLAIN + "R: * : * : * : * :", "line 16: expected one number after the last colon"),
        (
            PLAIN + "T: go 2 : wet : dry : 0.1",
            "row 'T: go 2 : wet' (last set on line 16): the chances sum to 1.1, expected 1",
        ),
        (HEADERS + "T: * identity", "row 'O: wait 0 : dry' (never set): the chances sum to 0,"),
    ],
)
def test_a_fault_names_its_place(read, text, message):
    with pytest.raises(nf.InputError, match=r"^p\.dpomdp[,:] " + re.escape(message)):
        read(text)


@pytest.mark.parametrize(
    ("old", "new"),
    [("dry damp wet", "100000000"), ("wait go", "9" * 12), ("\n2\n", "\n9" + "0" * 11 + "\n")],
)
def test_a_model_that_cannot_fit_is_refused_with_its_size(read, old, new):
    with pytest.raises(nf.InputError, match=r"joint observations would need [\d,.e+]+ GB"):
        read(PLAIN.replace(old, new))


def test_gzip_and_windows_line_ends_change_nothing(write):
    facts = nf.inspect(write("p.dpomdp", PLAIN))
    packed = gzip.compress(("\ufeff" + PLAIN.replace("\n", "\r\n")).encode())
    assert nf.inspect(write("p.dpomdp.gz", packed)) == facts
    counts = [facts[key] for key in ("players", "actions", "states", "observations")]
    assert counts == [2, [2, 3], 3, [2, 2]]


def test_a_broken_or_swelling_gzip_is_refused(write, monkeypatch):
    packed = gzip.compress(PLAIN.encode() + b" " * 2**21)
    for broken in (packed[:-20], PLAIN.encode(), packed[:12] + bytes(200)):
        with pytest.raises(nf.InputError, match="expected a whole gzip file"):
            read_dpomdp(write("p.dpomdp.gz", broken))
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 2**20)
    with pytest.raises(nf.InputError, match="larger than the limit of 1 MiB"):
        read_dpomdp(write("p.dpomdp.gz", packed))


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("dectiger", (3, 2, 2, 1)),
        ("broadcastChannel", (2, 4, 2, 1)),
        ("recycling", (3, 4, 2, 0.9)),
        ("GridSmall", (5, 16, 2, 0.9)),
        ("boxPushingUAI07", (4, 100, 5, 1)),
    ],
)
def test_public_problems(public, name, sizes):
    facts = nf.inspect(public / "dpomdp" / f"{name}.dpomdp")
    assert (
        facts["actions"][1],
        facts["states"],
        facts["observations"][1],
        facts["discount"],
    ) == sizes
