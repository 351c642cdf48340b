"""The sections of the report of an assignment or a game of tables."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from nashfleet.core.wording import figure
from nashfleet.report.document import Section, Table
from nashfleet.report.happenings import happenings
from nashfleet.report.panels import Curves
from nashfleet.report.story import Story
from nashfleet.report.words import band, metric, runs_behind, thinning

if TYPE_CHECKING:
    from PIL.Image import Image

_MOST_ROWS = 60


@dataclass(frozen=True)
class ChoiceReplay:
    """A `Replay` of who takes what."""

    kind: ClassVar[str] = "choices"

    story: Story
    robots: list[str]

    @property
    def rounds(self) -> list[int]:
        return list(self.story["rounds"].tolist())

    @property
    def captions(self) -> list[str]:
        """A few words for each frame."""
        if "situations" in self.story:
            return list(self.story["situations"])
        return [f"value {figure(value, 4)}" for value in self.story["value"][0]]

    def data(self) -> dict[str, Any]:
        story = self.story
        return {key: story[key] for key in ("options", "taken", "minds")} | {
            "rounds": self.rounds,
            "robots": self.robots,
            "captions": self.captions,
            "notes": list(self._notes()),
            "absent": [np.flatnonzero(~own).tolist() for own in story.get("working", ())],
        }

    def _notes(self) -> Iterator[list[str]]:
        """For each frame and task. A recording may be from before tasks could close."""
        worth = np.array(self.story.get("worth", ()))
        for values, are_open in zip(worth, self.story.get("open", worth >= 0), strict=True):
            pairs = zip(values, are_open, strict=True)
            yield [f"worth {figure(value, 3)}" if is_open else "closed" for value, is_open in pairs]

    def painter(self, layer: int | None) -> Callable[[int], "Image"]:
        from nashfleet.report.painters import ChoicePainter

        return ChoicePainter(self.story, self.robots, self.captions, layer).paint


def sections(form: dict[str, Any], story: Story) -> list[Section]:
    """The replay, the curves, and how play ended."""
    scenario, is_assignment = form["scenario"], "value" in story
    replay = ChoiceReplay(story, form["robots"])
    names = [*story["options"], ""]  # an idle robot's action is −1
    last = {"robot": form["robots"], "choice": [names[n] for n in story["taken"][-1]]}
    title = "Who takes what" if is_assignment else "Who plays what"
    text = runs_behind(len(story["equilibrium"]), scenario["runs"])
    found = [
        Section(title, thinning(scenario, replay.rounds), replay=replay, downloads={"plan": last}),
        Section("Round by round", text, panels=list(_curves(form, story))),
    ]
    if events := [(f"{round:,}", what) for round, what in happenings(form).items()]:
        table = Table(("Round", "What changes"), events[:_MOST_ROWS])
        found.append(Section("Events", _cut_short(len(events)), table))
    if left := form.get("left", [{}])[0]:
        table = Table(("Task", "Why"), list(left.items())[:_MOST_ROWS])
        found.append(Section("Tasks left in the first run", _cut_short(len(left)), table))
    if not is_assignment:
        rows = list(_frequencies(form))
        table = Table(("Player", "Share of its rounds"), rows[:_MOST_ROWS])
        found.append(Section("Frequencies", f"Means over runs. {_cut_short(len(rows))}", table))
    return found


def _curves(form: dict[str, Any], story: Story) -> Iterator[Curves]:
    points, levels, events = story["points"], {}, list(happenings(form))
    if optimum := form.get("optimum"):
        name = "optimum" if optimum["kind"] == "exact" else "bound on the optimum"
        name += " at the end" * bool(events)
        levels[name] = float(np.mean(optimum["values"][: len(story["value"])]))
    telling = ["value"] * ("value" in story) + ["equilibrium"] * bool(story["equilibrium"].any())
    for name in [*telling, "exploitability"][:2]:
        yield Curves(
            metric(name).title,
            "round",
            "share of runs, %" if name == "equilibrium" else metric(name).axis,
            points,
            {"": band(story[name], name)},
            log_x=story["slows"],
            levels=levels if name == "value" else {},
            in_rounds=True,
            events=events[:_MOST_ROWS],
        )


def _frequencies(form: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """A row for each stage, player and type."""
    keys = "action_names", "frequencies"
    stages = [form["stages"], *(form[k] for k in keys)] if "stages" in form else None
    for stage, actions, frequencies in zip(
        *stages or [[""], *([form[k]] for k in keys)], strict=True
    ):
        for n, player in enumerate(form["robots"]):
            types = form["types"][n] if "types" in form else [""]
            by_type = frequencies[n] if "types" in form else [frequencies[n]]
            for type, shares in zip(types, by_type, strict=True):
                who = player + f" ({type})" * (len(types) > 1) + f", in {stage}" * bool(stage)
                pairs = zip(actions[n], shares or (), strict=False)
                played = [f"{name} {share:.1%}" for name, share in pairs if share >= 0.0005]
                yield who, " · ".join(played) or "never played"


def _cut_short(rows: int) -> str:
    return f"The first {_MOST_ROWS} of {rows:,} rows." * (rows > _MOST_ROWS)
