"""Files as people save them give the clean file's game, and bad ones a message that helps."""

import re

import numpy as np
import pytest

import nashfleet as nf
from nashfleet.formats.files import written_whole

TASKS = "name,value\nbridge,1500\nweir,2.5\n"
SUCCESS = "robot,bridge,weir\nann,0.85,0.2\nbo,0,1\n"
MAP = "type octile\nheight 2\nwidth 3\nmap\n.@G\nT.S\n"


def read(write, tasks=TASKS, success=SUCCESS):
    game = nf.Assignment(write("success.csv", success), tasks=write("tasks.csv", tasks))
    instance = game.instances(0, range(1))
    return (
        game.robot_names,
        game.task_names,
        instance.success[0].tolist(),
        instance.values[0].tolist(),
    )


CLEAN = ("ann", "bo"), ("bridge", "weir"), [[0.85, 0.2], [0, 1]], [1500, 2.5]


@pytest.mark.parametrize(
    "success",
    [
        SUCCESS,
        "\ufeffrobot,bridge,weir\r\nann,0.85,0.2\r\nbo,0,1",
        "robot;bridge;weir\nann;0,85;0,2\nbo;0;1\n",
        "robot\tbridge\tweir\nann\t85%\t20 %\nbo\t0%\t100%\n",
        "Chances, by robot\n\nROBOT, Bridge, WEIR,,\n,,,,\nann, 0.85, .2,,\n\nbo, 0, 1e0,,\n",
        'weir,robot,bridge\n"0,2",ann,"0,85"\n1,bo,0\n',
        ",bridge,weir\nann,0.85,0.2\nbo,0,1\n",
        "bridge,weir,Robot name\n0.85,0.2,ann\n0,1,bo\n",
        ",robot,bridge,weir\n,ann,0.85,0.2\n,bo,0,1\n",
    ],
)
def test_saved_forms_of_a_success_table(write, success):
    assert read(write, success=success) == CLEAN


@pytest.mark.parametrize(
    "tasks",
    [
        "Value;Task;Note\n1.500,0;bridge;first, please\n2,5;weir;\n",
        'name,value\nbridge,"1,500.00"\nweir,2.5\n',
        'Task name,Value (€):\nbridge,"€1,500.00"\nweir,2.5 €\n',
        'task_id,value,note\nbridge,1500,"two\nlines"\nweir,2.5,"6" pipe\nSumme,1502.5,\n',
        "sep=;\nname;value\nbridge;1 500\nweir;2,5\n",
        "Name:,Survey 4\n\ntask,value\nbridge,1500\nweir,2.5\n",
        "id,task name,value\nbridge,Look,1500\nweir,Look,2.5\n",
        "task,Name (local),value,coast,spill,Depth (ft)\nbridge,a,1500,1,1,1\nweir,b,2.5,1,1,1\n",
        'name,value,note\n"bridge" ,1500,"two\nlines"\nweir,2.5,\n',
    ],
)
def test_saved_forms_of_a_task_table(write, tasks):
    assert read(write, tasks=tasks) == CLEAN


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("success", "robot,bridge,weir\nann,0.5\n", "success.csv, line 2: expected 3 cells"),
        ("success", "robot,bridge,weir\n\nann,0,5,0,2\n", "line 3: expected 3 cells"),
        ("success", "robot,bridge,weir\nann,0.5,1.2\n", "line 2, column 'weir': expected a chance"),
        ("success", "robot,bridge,weir\nann,,1\n", "found an empty cell"),
        ("success", "robot,bridge,weir\nann,nan,1\n", "found 'nan'"),
        ("success", "robot,bridge,wier\nann,1,1\n", "did you mean 'weir'"),
        ("success", "robot,bridge\nann,1\n", "a column for the task 'weir'"),
        ("success", "robot,bridge,weir,weir\nann,1,1,0\n", "two columns are headed 'weir'"),
        ("success", "bridge,weir\n1,1\n", "expected a column 'robot'"),
        ("success", "robot,bridge,weir\nann,1,1\nann,1,1\n", "'ann' is used twice"),
        ("success", "robot,bridge,weir\n\x1b[2J,1,1\n", r"found '\x1b[2J'"),
        ("success", "robot,bridge,weir\n", "expected rows below the header"),
        ("success", "", "expected a header row"),
        ("tasks", 'name,value\nbridge,"1,500"\nweir,2\n', "'1,500' is ambiguous"),
        ("tasks", "name;value\nbridge;1.500\nweir;2,5\n", "'1.500' is ambiguous"),
        ("tasks", 'name,value,x\nbridge,1.500,"2,5"\nweir,2,0\n', "'1.500' is ambiguous"),
        ("tasks", "name;value;x\nbridge;1,500;2.5\nweir;2;0\n", "'1,500' is ambiguous"),
        ("tasks", 'name,value\nbridge,"$1,500"\nweir,2\n', "'1,500' is ambiguous"),
        ("tasks", 'name,value,note\nbridge,1,"old\nweir,2,new', "line 2: a cell begins with a q"),
        ("tasks", 'name,value,note\nbridge,1,"a\nweir,2,"b\n', "line 2: a cell begins with a q"),
        ("tasks", "name,value,Costs\nbridge,1,1\nweir,2,1\n", "'Costs'; did you mean 'cost'?"),
        ("tasks", "name;value\nbridge;$1,500\nweir;$2\n", "'1,500' is ambiguous"),
        ("tasks", "name,value\nbridge,$40\nweir,¥4000\n", "one currency, found $ and ¥"),
        ("tasks", "name,value (€),value ($)\nbridge,1,2\nweir,2,3\n", "two columns are headed"),
        ("tasks", "name,value (m)\nbridge,1\nweir,2\n", "may be in another unit"),
        ("tasks", "name,value,cost\nbridge,5,0\nweir,4,0\nSomme,3,0\n", "no column adds up"),
        ("tasks", "name,value\nbridge,-1\nweir,2\n", "a value of 0 or more"),
        ("tasks", "name,value\nbridge,0\nweir,0\n", "a value above 0"),
        ("tasks", "name,worth\nbridge,1\nweir,2\n", "expected a column 'value'"),
        ("tasks", "name,value\nbrücke,1\n".encode("latin-1"), "line 2: expected UTF-8"),
    ],
)
def test_bad_tables(write, name, text, message):
    with pytest.raises(nf.InputError, match=re.escape(message)):
        read(write, **{name: text})


@pytest.mark.parametrize("text", [MAP, MAP.upper(), MAP.replace("\n", " \r\n\r\n"), MAP.strip()])
def test_saved_forms_of_a_map(write, text):
    assert nf.read_map(write("a.map", text)).tolist() == [[True, False, True], [False, True, True]]
    assert nf.inspect("a.map").items() >= {"shape": [2, 3], "free": 4, "components": 2}.items()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MAP[:-4], "line 5: expected 2 rows"),
        (MAP[:-2], "line 6: expected 3 cells, found 2"),
        (MAP + "...\n", "expected 2 rows"),
        (MAP.replace("@", "?"), "line 5: expected cells out of"),
        (MAP.replace("height 2", "height two"), "line 2: expected 'height' and a count"),
        (MAP.replace("width 3", "width 999999999"), "past the limit of 100,000,000 cells"),
        (MAP[:20], "expected a MovingAI header"),
    ],
)
def test_bad_maps(write, text, message):
    with pytest.raises(nf.InputError, match=re.escape(message)):
        nf.read_map(write("a.map", text))


@pytest.mark.parametrize("table", ["name,row,column\nann,1,2\n", "X;Y;Name\n2;1;ann\n"])
def test_a_robots_start_is_a_row_and_column_or_y_and_x(write, table):
    game = nf.Patrol(write("a.map", MAP), robots=write("robots.csv", table))
    robot = nf.Robot(game, nf.DHSL(), 0)
    assert (robot.name, robot.action) == ("ann", [1, 2])


def test_units_in_headings_must_be_the_maps(write):
    def patrol(table, **keys):
        return nf.Patrol([9, 9], robots=write("r.csv", table), **keys)

    assert patrol("row,column,radius (cells)\n1,2,3\n").footprints[0].radius == 3
    assert patrol("x (m),y (m),radius (m)\n1,2,3\n", resolution=1.0).footprints[0].radius == 3
    for table, keys in [
        ("x (m),y (m)\n1,2\n", {}),
        ("radius (m)\n3\n", {}),
        ("x (deg),y (deg)\n1,2\n", {"resolution": 1.0}),
    ]:
        with pytest.raises(nf.InputError, match="may be in another unit"):
            patrol(table, **keys)


def test_intruders_are_told_apart_under_a_longer_heading(write):
    track = write("t.csv", "Intruder name,round,row,column\nA,0,1,1\nB,5,2,2\n")
    game = nf.Patrol([9, 9], robots=1, interest={"track": track})
    assert game.describe()["intruders"] == ["A", "B"]


def test_skills_match_in_wide_letters_too(write):
    robots = write("r.csv", "name,x,y,skills\nann,0,0,\uff37ater\nbo,0,0,winch\n")
    game = nf.Assignment(robots=robots, tasks=write("t.csv", "value,x,y,skills\n1,0,0,water\n"))
    assert game.instances(0, range(1)).success.tolist() == [[[1], [0]]]


def test_a_fault_in_toml_shows_its_line(write):
    with pytest.raises(nf.InputError, match=re.escape(r"column 7), found 'runs =\xa05'")):
        nf.load(write("a.toml", "seed = 1\nruns =\u00a05\n"))


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "out.npz"
    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), written_whole(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("out.npz", b"old")]


def test_recordings_that_cannot_be_read_are_refused(write):
    np.savez("newer.npz", format=2, scenario="{}")
    np.savez("pickled.npz", format=1, scenario="{}", actions=np.array([{}], object))
    write("cut.npz", b"PK\3\4")
    for name, message in (("newer", "a newer nashfleet"), ("pickled", "whole"), ("cut", "whole")):
        with pytest.raises(nf.InputError, match=message):
            nf.read_recording(f"{name}.npz")
