"""Where the reader is in the lessons, and the tab that each step sets up."""

from functools import cache
from typing import Any, Self

import param

from pdeid.errors import InputError
from pdeid.ui.cnn.state import CnnState
from pdeid.ui.experiment.state import ExperimentState
from pdeid.ui.lessons.course import LESSONS, Step
from pdeid.ui.lessons.readings import READERS
from pdeid.ui.links import Screen, read_link, write_link
from pdeid.ui.playground.state import PlaygroundState
from pdeid.ui.tab import State

STAGES: dict[str, type[State]] = {
    "playground": PlaygroundState,
    "experiment": ExperimentState,
    "cnn": CnnState,
}
STEPS = [(number, place + 1) for number, lesson in LESSONS.items() for place in range(len(lesson.steps))]


class LessonsState(State):
    """A step plays on a state of its own, its `stage`, so that the reader's other tabs stay as they were."""

    settings = ("lesson", "step", "prediction", *STAGES)

    lesson: Any = param.Selector(
        objects={f"{number}. {each.title}": number for number, each in LESSONS.items()}
    )
    step = param.Integer(1, bounds=(1, max(place for _, place in STEPS)))
    prediction = param.Integer(0, bounds=(0, 3), doc="The reader's choice, counted from 1; 0 for none yet.")
    playground = param.Dict({}, doc="What the reader has changed in a step on the Playground.")
    experiment = param.Dict({}, doc="The same for the Experiment tab.")
    cnn = param.Dict({}, doc="The same for the Features or CNN tab.")

    readings = param.Dict({}, doc="The stage's figures, once the action is done and they are up to date.")

    def __init__(self, **params: Any) -> None:
        super().__init__(**params)
        for tab in STAGES:
            if changes := getattr(self, tab):
                _check(tab, changes)
        self._stages: dict[str, State] = {}
        self._staging = False
        self.param.watch(self._begin, list(self.settings), onlychanged=False)
        self._place = self.lesson, self.step
        self._work = {self._place: self._own()}  # The reader's, in each step that they have seen.

    @property
    def place(self) -> tuple[int, int]:
        """The lesson and its step. Some lessons are shorter than others."""
        return self.lesson, min(self.step, len(LESSONS[self.lesson].steps))

    @property
    def current(self) -> Step:
        return LESSONS[self.lesson].steps[self.place[1] - 1]

    @property
    def stage(self) -> Any:
        tab = self.current.tab
        if tab not in self._stages:
            self._stages[tab] = stage = STAGES[tab](**self._wanted())
            stage.param.watch(lambda *_: self._record(), list(stage.settings), precedence=2)
            results = [name for name in stage.param if name not in (*stage.settings, "name")]
            stage.param.watch(lambda *_: self._read(), results, precedence=2)
            for job in stage._jobs:
                job.param.watch(lambda _: self._read(), "running")
        return self._stages[tab]

    @property
    def done(self) -> bool:
        return self.current.is_done(self._wanted())

    def act(self) -> None:
        """Do what the step asks."""
        self.stage.param.update(self.current.action)

    def turn(self, steps: int) -> None:
        """Go on, or back, across the ends of lessons too."""
        lesson, step = STEPS[min(max(STEPS.index(self.place) + steps, 0), len(STEPS) - 1)]
        self.param.update(lesson=lesson, step=step)

    def refresh(self) -> None:
        stage = self.stage
        for other in self._stages.values():
            if other is not stage:
                other.stop()
        self._staging = True
        try:
            stage.param.update(self._wanted())
        finally:
            self._staging = False
        stage.open()
        self._read()

    def python(self) -> str:
        return self.stage.python()

    @property
    def problem(self) -> str:
        return self.stage.problem

    def settle(self) -> Self:
        self.open()
        self.stage.settle()
        return self

    def stop(self) -> None:
        super().stop()
        for stage in self._stages.values():
            stage.stop()

    def _wanted(self) -> dict[str, Any]:
        tab = self.current.tab
        changes = {
            name: STAGES[tab].param[name].deserialize(value) for name, value in getattr(self, tab).items()
        }
        return _set_up(*self.place) | changes

    def _begin(self, *events: param.parameterized.Event) -> None:
        """A step opens as the reader left it, or else afresh, apart from what is set together with it."""
        if self._place != (self.lesson, self.step):
            given = {event.name for event in events}
            self._place = self.lesson, self.step if "step" in given else 1
            fresh: dict[str, Any] = {"step": 1, "prediction": 0} | {tab: {} for tab in STAGES}
            left = fresh | self._work.get(self._place, {})
            self.param.update({name: value for name, value in left.items() if name not in given})
        self._work[self._place] = self._own()

    def _own(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("prediction", *STAGES)}

    def _record(self) -> None:
        if not self._staging:
            now = self.stage.param.values()
            changes = {name: now[name] for name, value in _set_up(*self.place).items() if now[name] != value}
            self.param.update({self.current.tab: changes})

    def _read(self) -> None:
        if not self._staging:
            self.readings = READERS[self.current.tab](self.stage) if self.done else {}


@cache
def _set_up(lesson: int, place: int) -> dict[str, Any]:
    step = LESSONS[lesson].steps[place - 1]
    stage = STAGES[step.tab](**step.settings)
    return {name: getattr(stage, name) for name in stage.settings}


def _check(tab: str, changes: dict[str, Any]) -> None:
    """They must be settings that the tab's own link could hold."""
    screen, unknown = read_link(write_link(Screen(tab, settings={tab: changes})), {tab: STAGES[tab]})
    if unknown or set(screen.settings.get(tab, {})) != set(changes):
        raise InputError(f"The {tab} tab has no such setting.")
    STAGES[tab](**{name: STAGES[tab].param[name].deserialize(value) for name, value in changes.items()})
