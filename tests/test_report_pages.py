"""Each kind of page, driven in Chromium."""

import csv
import shutil
from pathlib import Path

import pytest
from PIL import ImageColor
from playwright.sync_api import expect

import nashfleet as nf
from nashfleet.report.palette import COLOURS
from tests import reported
from tests.browser import open_chromium
from tests.reported import NAMES, TASKS

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="there is no Chromium")

PATIENCE = 120_000  # milliseconds
expect.set_options(timeout=PATIENCE)

COLOUR_AT = """([down, across]) => {
  const map = document.getElementById("map");
  const copy = new OffscreenCanvas(1, 1).getContext("2d");
  copy.drawImage(map, -Math.floor(across * map.width), -Math.floor(down * map.height));
  return [...copy.getImageData(0, 0, 1, 1).data.slice(0, 3)];
}"""


@pytest.fixture(scope="module")
def browser():
    with open_chromium() as opened:
        yield opened


@pytest.fixture
def visit(browser, tmp_path):
    """Open a page. After the test, it must have logged, fetched and been made to run nothing."""
    tab, faults, path = browser.new_page(), [], tmp_path / "page.html"
    tab.set_default_timeout(PATIENCE)
    tab.on("console", lambda message: faults.append(message.text))
    tab.on("pageerror", faults.append)
    own = ("data:", "blob:", path.as_uri())
    tab.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))

    def visit(html):
        path.write_text(html, "utf-8")
        tab.goto(path.as_uri())
        if tab.locator("#play").count():
            expect(tab.locator("#play")).to_be_enabled()
        return tab

    yield visit
    assert (faults, tab.evaluate("window.hacked")) == ([], None)
    tab.close()


def colour_at(tab, cell, shape):
    place = [(float(at) + 0.5) / size for at, size in zip(cell[:2], shape, strict=False)]
    return tuple(tab.evaluate(COLOUR_AT, place))


def rgb(name):
    return ImageColor.getrgb(COLOURS[name])


@pytest.mark.parametrize("kind", reported.KINDS)
def test_a_page_starts_with_its_answer_and_fits_a_phone(visit, kind):
    report = reported.KINDS[kind]().report(effort=0)
    tab = visit(report.html())
    assert tab.locator("h1").text_content() == report.answer[0]
    assert tab.evaluate(
        "document.images.length && [...document.images].every((i) => i.naturalWidth)"
    )
    tab.set_viewport_size({"width": 360, "height": 740})
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_patrol_plays_pauses_and_changes_speed(visit):
    tab = visit(reported.patrol().report(effort=0).html())
    tab.clock.install(time=0)
    tab.clock.pause_at(3600)  # from now on time moves only when it is told to
    round = lambda: int(tab.input_value("#scrub"))  # noqa: E731
    tab.click("#play")
    tab.clock.run_for(1000)
    assert round() == pytest.approx(20, abs=1)
    tab.select_option("#speed", "100")
    tab.clock.run_for(500)
    assert round() == pytest.approx(70, abs=3)
    tab.get_by_role("button", name="Pause").click()
    before = round()
    tab.clock.run_for(1000)
    assert round() == before
    tab.fill("#scrub", "445")
    tab.click("#play")
    tab.clock.run_for(1000)
    assert (tab.inner_text("#round"), tab.inner_text("#play")) == ("Round 450 of 450", "Play")


def test_a_patrol_shows_the_recorded_round_and_what_is_ticked(visit):
    result, shape = reported.patrol(), reported.ROOMS.shape
    tab, peaks = visit(result.report(effort=0).html()), result.recording["peaks"][0, :, 0]
    round = int((peaks[:, 0] >= 0).nonzero()[0][-1])
    tab.fill("#scrub", str(round))
    assert colour_at(tab, peaks[round], shape) == rgb("intruder")
    assert colour_at(tab, (2, 5), shape) == rgb("wall")
    pictures = {tab.evaluate("map.toDataURL()")}
    for control in tab.locator("#shown input:not([value=interest])").all():
        control.click()
        pictures.add(tab.evaluate("map.toDataURL()"))
    assert len(pictures) == 6
    tab.uncheck("[name=names]")
    assert {colour_at(tab, cell, shape) for cell in result.recording["cells"][0, round]} == {
        rgb("robot")
    }


def test_on_a_large_map_the_view_can_follow_a_robot(visit):
    game = nf.Patrol([100, 150], robots=[[5, 5], [40, 90]], interest={"sigma": 0.1})
    tab = visit(nf.run(game, "dhsl", rounds=3).report(effort=0).html())
    assert tuple(tab.evaluate(COLOUR_AT, [0.5, 0.5])) == rgb("paper")
    tab.select_option("[name=follow]", "1")
    assert tuple(tab.evaluate(COLOUR_AT, [0.5, 0.5])) == rgb("robot")


def test_the_layer_picker_shows_one_layer(visit):
    tab, walls = visit(reported.dive().report(effort=0).html()), []
    for layer in ("", "1", "2"):
        tab.select_option("[name=layer]", layer)
        walls.append(colour_at(tab, (0, 9), (8, 10)) == rgb("wall"))
    assert walls == [False, False, True]


def test_an_assignment_shows_each_round_and_mind_and_its_names_stay_text(visit):
    result = nf.run(reported.assignment().scenario, record=True)
    tab = visit(result.report().html())
    for round in (12, 1):
        tab.fill("#scrub", str(round - 1))
        teams = [
            sorted(team.locator(".chip").all_text_contents()) for team in tab.locator(".team").all()
        ]
        taken = result.history[0, round]
        assert teams == [
            sorted(NAMES[n] for n in (taken == task).nonzero()[0]) for task in range(3)
        ]
    tab.get_by_role("button", name=NAMES[3]).click()
    assert tab.inner_text(".why").startswith(f"{NAMES[3]} takes {TASKS[taken[3]]}.")
    tab.select_option("#robot", label=NAMES[0])
    assert tab.inner_text(".why").startswith(NAMES[0])
    assert tab.locator(".weights i").count() == 3 * 3  # teammates and models

    with tab.expect_download() as download:
        tab.click("text=plan.csv")
    rows = list(csv.reader(Path(download.value.path()).read_text().splitlines()))
    assert [row[0] for row in rows] == ["robot", NAMES[0], "'=1+1", *NAMES[2:]]
    assert "'@SUM(A1)" in [row[1] for row in rows]


def test_closed_tasks_and_absent_robots_are_shown_as_such(visit):
    tab = visit(reported.upheaval().report().html())
    rows = tab.locator(".option")
    for round, note, absent in ((12, "closed", ["r1", "r3"]), (3, "worth 10", ["r3"])):
        tab.fill("#scrub", str(round - 1))
        assert rows.first.locator("small").inner_text() == note
        chips = rows.filter(has_text="not working").locator(".chip")
        assert sorted(chips.all_text_contents()) == absent


def test_a_page_works_within_a_notebook(visit):
    tab = visit(reported.table().report()._repr_html_())
    inner = tab.frame_locator("iframe")
    expect(inner.locator("#round")).to_have_text("Round 600 of 600")
    assert sorted(inner.locator("#board .chip").all_text_contents()) == sorted(NAMES[:2])
