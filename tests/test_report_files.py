"""Reports as files, data frames and notebook output, and the commands that write them."""

import csv
import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import av
import numpy as np
import pytest
from PIL import Image, ImageColor

import nashfleet as nf
from nashfleet.report.figures import figure_of, save_figure
from nashfleet.report.palette import COLOURS
from nashfleet.report.panels import Curves, Grid
from tests import reported
from tests.reported import NAMES, SCENARIO


def test_a_recording_alone_gives_the_same_page_and_needs_no_compiler(write):
    result = reported.patrol()
    result.save("run.npz", effort=0)
    check = "import sys, nashfleet; nashfleet.read_report('run.npz').save('run.html')"
    subprocess.run([sys.executable, "-c", f"{check}; sys.exit('numba' in sys.modules)"], check=True)
    assert Path("run.html").read_text("utf-8") == result.report(effort=0).html()


def test_one_run_writes_every_kind_of_file(write, nashfleet):
    names = [f"out.{ending}" for ending in ("html", "png", "svg", "pdf", "csv", "gif", "mp4")]
    asked = [f"--report={name}" for name in names]
    done = nashfleet("run", write("s.toml", SCENARIO), *asked, "--record=run.npz", "--json")
    values = json.loads(done.stdout)["metrics"]["value"]["values"]
    assert f"expected value of {np.mean(values):.4g}" in Path("out.html").read_text("utf-8")
    assert Image.open("out.png").width >= 1600
    assert b"FontFile2" in Path("out.pdf").read_bytes()  # TrueType, as journals ask
    assert "optimum" in ElementTree.parse("out.svg").getroot().itertext()
    rows = csv.DictReader(Path("out.csv").read_text().splitlines())
    assert [float(row["value"]) for row in rows] == values
    with av.open("out.mp4") as film:
        assert len(list(film.decode())) == Image.open("out.gif").n_frames == 20

    Path("s.toml").unlink()
    assert json.loads(nashfleet("report", "run.npz", "--json").stdout)["files"] == ["run.html"]
    assert Path("run.html").read_bytes() == Path("out.html").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "heading"),
    [
        ("compare s.toml --learners mmaf,mmaf:inertia=1", "Assignment with 2 learners"),
        ("size s.toml --goal reward>=0.5", "Sizing a team"),
        ("reproduce two-tasks", "Experiment two-tasks"),
    ],
)
def test_each_study_takes_the_option(write, nashfleet, arguments, heading):
    write("s.toml", SCENARIO)
    assert json.loads(nashfleet(*arguments.split(), "--report=out.html", "--json").stdout)
    assert f"<title>{heading}" in Path("out.html").read_text("utf-8")


def test_a_sweeps_table_alone_gives_the_same_page(write, nashfleet):
    nashfleet(
        "sweep",
        write("s.toml", SCENARIO),
        "--vary=link.loss=0,0.5",
        "--out=sweep",
        "--report=sweep/out.html",
    )
    Path("s.toml").unlink()
    assert nashfleet("report", "sweep").stdout.endswith("report.html\n")
    assert Path("sweep/report.html").read_bytes() == Path("sweep/out.html").read_bytes()


def test_a_film_shows_the_robots_where_they_were(write):
    result = reported.patrol()
    result.report(effort=0).animate("part.gif", first=100, last=109)
    film, blue = Image.open("part.gif"), ImageColor.getrgb(COLOURS["robot"])
    assert film.n_frames == 10
    film.seek(9)
    pixels, cell = np.asarray(film.convert("RGB"), int), film.width / reported.ROOMS.shape[1]
    recording = result.recording
    for place in recording["cells"][0, 109]:
        if (place != recording["peaks"][0, 109, 0]).any():
            assert abs(pixels[tuple(((place + 0.5) * cell).astype(int))] - blue).max() < 20
    assert pixels[-1, 0].tolist() == [255, 255, 255]


def test_names_stay_text_in_figures(write):
    names, flat = [*NAMES[1:3], "_under", "$a$ \0 日本"], np.ones((4, 3))
    panels = [
        Curves("$x$", "$", "$y^$", [1, 2, 3, 4], dict.fromkeys(names, flat), log_x=True),
        Curves("", "", "", names, {"": flat}),
        Grid("", "", "", names, names, np.ones((4, 4, 3)), [[("1", "")] * 4] * 4),
    ]
    save_figure(figure_of(panels), Path("names.svg"))
    texts = list(ElementTree.parse("names.svg").getroot().itertext())
    assert [texts.count(name) for name in names[:3]] == [4, 4, 4]
    assert {"$x$", "$y^$", "$a$   日本"} <= set(texts)


def test_results_become_data_frames_and_notebook_output():
    result, compared = reported.assignment(), reported.comparison()
    assert result.to_frame()["value"].tolist() == result.metrics["value"].tolist()
    means = compared.to_frame().groupby("learner")["value"].mean().to_dict()
    assert means == pytest.approx(
        {k: r.metrics["value"].mean() for k, r in compared.results.items()}
    )
    figure = result.plot()
    assert figure.axes[0].lines[0].get_ydata()[-1] == pytest.approx(result.metrics["value"].mean())
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert result.report().answer[0] in result._repr_html_()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run absent.toml --report out.txt", "out.txt: expected a name that ends in .html,"),
        ("run absent.toml --report no/out.html", "there is no folder no"),
        (
            "compare absent.toml --learners a,b --report out.gif",
            "ends in .html, .png, .svg, .pdf or .csv",
        ),
        ("reproduce --report .", "expected a name that ends in"),
        ("report absent.npz", "absent.npz: cannot be read"),
        ("report notes.txt", "expected a whole nashfleet recording"),
        ("report .", "results.parquet: cannot be read"),
        ("report bare.npz", "holds no report"),
        ("report run.npz --first 5", "are for a film"),
        ("report run.npz --out a.html --out a.gif --first 500", "no frame from round 500"),
        ("report run.npz --out a.gif --layer 1", "layer: expected none"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(write, nashfleet, arguments, message):
    write("notes.txt", "hello")
    np.savez("bare.npz", format=1, scenario="{}")
    reported.patrol().save("run.npz", effort=0)
    done = nashfleet(*arguments.split())
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert message in done.stderr
    assert len(list(Path().iterdir())) == 3


def test_a_comparison_has_no_film(write):
    with pytest.raises(nf.InputError, match="no replay"):
        reported.comparison().report("out.gif")
