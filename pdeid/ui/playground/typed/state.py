"""The typed equation's part of the Playground's state."""

from dataclasses import fields
from functools import partial
from typing import Any

import param

from pdeid.ui.crew import Crew
from pdeid.ui.playground.quiz import QuizState, harder_mystery
from pdeid.ui.playground.scene import PAINTING
from pdeid.ui.playground.typed import work
from pdeid.ui.playground.typed.presets import PRESETS
from pdeid.ui.playground.typed.sketch import Sketch

MOST_TEXT, MOST_VALUES = 400, 50
SMALLEST, LARGEST = 1e-12, 1e12
SKETCH_SETTINGS = tuple(field.name for field in fields(Sketch))
_TEXT = rf"(?s)\A.{{0,{MOST_TEXT}}}\Z"
_FIRST = PRESETS["Fisher"].settings


class Values(param.Dict):
    """Numbers by name."""

    def _validate(self, val: Any) -> None:
        super()._validate(val)
        if len(val) > MOST_VALUES or not all(
            isinstance(name, str)
            and name.isidentifier()
            and isinstance(value, int | float)
            and not isinstance(value, bool)
            and (value == 0 or SMALLEST <= abs(value) <= LARGEST)
            for name, value in val.items()
        ):
            raise ValueError(
                f"{self.name} maps names to numbers, each 0 or of a size from {SMALLEST} to {LARGEST}."
            )


class TypedState(QuizState):
    """Giving an equation turns from the eight to it."""

    equation = param.String(_FIRST["equation"], regex=_TEXT)
    values = Values(_FIRST["values"], doc="Of its parameters. One that is left out is 1.")
    start = param.String(_FIRST["start"], regex=_TEXT, doc="A formula for each field, with ; between them.")
    strokes = param.String(_FIRST["strokes"], regex=PAINTING, doc="Those that make the start's `paint`.")
    patches = param.String(_FIRST["patches"], regex=PAINTING, doc="The strokes on the equation's map.")
    size = param.Number(_FIRST["size"], bounds=(1e-6, 1e6), label="Side L")
    until = param.Number(_FIRST["until"], bounds=(1e-6, 1e6), label="Until t")
    boundary: Any = param.Selector(objects=["insulated", "held", "periodic"], label="Edges")
    noise = param.Number(0.0, bounds=(0, 1), step=0.01)
    trial = param.String(regex=_TEXT, label="Fit another equation to it")

    names = param.Parameter(doc="The equation's fields, parameters and map.")
    shot = param.Parameter(doc="Its movie, with the sketch that it came from.")
    rediscovery = param.Parameter(doc="The verdict on that movie, beside what was typed.")
    attempt = param.Parameter(doc="The fit of `trial` to that movie.")

    def __init__(self, **params: Any) -> None:
        super().__init__(**({"mode": "any"} if "equation" in params else {}) | params)
        self._crew = Crew()
        self.movie_job, self.names_job, self.verdict_job, self.trial_job = (self.new_job() for _ in range(4))
        self.param.watch(lambda _: self._refresh_fits(), "shot")
        self.param.watch(self._turn_to_equation, ["equation", "mode"])

    def defaults(self) -> dict[str, Any]:
        return super().defaults() | ({"mode": "any"} if self.equation != _FIRST["equation"] else {})

    @property
    def typed(self) -> bool:
        """Whether the movie is that of a typed equation, and not of one of the eight."""
        return self.level == "harder" if self.mode == "quiz" else self.mode == "any"

    @property
    def sketch(self) -> Sketch:
        if self.mode == "quiz" and self.typed:
            return harder_mystery(self.quiz_seed, self.asked)
        return Sketch.of({name: getattr(self, name) for name in SKETCH_SETTINGS})

    def refresh(self) -> None:
        if self.typed:
            sketch = self.sketch
            self.names_job.start(partial(work.read, self._crew, sketch.equation), key=sketch.equation)
            self.movie_job.start(partial(work.shoot, self._crew, sketch), key=sketch)
        else:
            self.names_job.outdate()
        self._refresh_fits()

    def _refresh_fits(self) -> None:
        shot = self.shot if self.typed and self.shot and self.shot.sketch == self.sketch else None
        if shot and self.trial.strip() and self.mode == "any":
            self.trial_job.start(
                partial(work.attempt, self._crew, self.trial, shot), key=(shot.sketch, self.trial)
            )
        else:
            self.trial_job.outdate()
        if shot:
            self.verdict_job.start(partial(work.judge, self._crew, shot), key=shot.sketch)
        else:
            self.verdict_job.outdate()

    def _turn_to_equation(self, *events: param.parameterized.Event) -> None:
        if self.mode == "explore" and all(event.name == "equation" for event in events):
            self.mode = "any"
