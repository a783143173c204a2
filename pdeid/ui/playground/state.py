"""The Playground's settings, and the work that they call for."""

import re
from collections import deque
from dataclasses import asdict, fields
from functools import partial
from typing import Any

import numpy as np
import param

from pdeid.equations import EQUATIONS
from pdeid.ui.playground import work
from pdeid.ui.playground.quiz import QuizState, mystery
from pdeid.ui.playground.scene import MOST_PAINT, PAINTING, PRESETS, SETTINGS_OF_SCENES, Scene, stroke_text
from pdeid.ui.playground.script import script

MOST_UNDONE = 500
SCENE_SETTINGS = tuple(field.name for field in fields(Scene))
_FIRST: dict[str, Any] = PRESETS[5] | SETTINGS_OF_SCENES["Double slit"]


class PlaygroundState(QuizState):
    settings = (*SCENE_SETTINGS, "brush", "mode", "quiz_seed", "question", "guess", "answers")

    e = param.Number(_FIRST["e"], bounds=(0, 2), step=0.1, label="Inertia e")
    d = param.Number(_FIRST["d"], bounds=(0, 400), step=10, label="Drag d")
    c = param.Number(_FIRST["c"], bounds=(50, 600), step=10, label="Spreading c")
    bx = param.Number(_FIRST["bx"], bounds=(-3000, 3000), step=100, label="Flow B along x")
    by = param.Number(_FIRST["by"], bounds=(-3000, 3000), step=100, label="Flow B along y")
    edges: Any = param.Selector(
        default=_FIRST["edges"],
        objects={
            "all at zero": "zero",
            "all insulated": "insulated",
            "two raised": "raised",
            "left shaken": "shaken",
        },
    )
    paint = param.String(_FIRST["paint"], regex=PAINTING, doc="The brush's strokes, such as h35,40w0,9,50,9.")
    duration = param.Number(_FIRST["duration"], bounds=(0.01, 0.2), step=0.01, label="Length of the movie")
    grid: Any = param.Selector(objects={"fine": 0, "41² (paper)": 41, "81²": 81}, label="Solver grid")
    noise = param.Number(0.0, bounds=(0, 1), step=0.01)
    brush: Any = param.Selector(objects={"Hill": "hill", "Hollow": "hollow", "Wall": "wall"})

    take = param.Parameter(doc="The movie and its verdict, with the scene that they came from.")
    portrait = param.Parameter(doc="The curves behind the movie's features.")
    predictions = param.Parameter(doc="What each trained pipeline makes of the movie, by its name.")
    remark = param.String(doc="Why the last stroke was not taken.")

    def __init__(self, **params: Any) -> None:
        super().__init__(**params)
        self.movie_job, self.features_job = self.new_job(), self.new_job()
        self.param.watch(lambda _: self._refresh_features(), "take")
        self._undone: deque[dict[str, Any]] = deque(maxlen=MOST_UNDONE)  # What each edit replaced.
        self.param.watch(lambda *_: self.param.update(remark=""), list(self.settings))

    @property
    def scene(self) -> Scene:
        if self.mode == "quiz":
            return mystery(self.quiz_seed, self.asked)
        return Scene(**{name: getattr(self, name) for name in SCENE_SETTINGS})

    @property
    def u(self) -> Any:
        """The movie on the screen, or None while that belongs to other settings."""
        return None if self.movie_job.stale else self.take and self.take.u

    @property
    def found(self) -> Any:
        """Its verdict."""
        return None if self.movie_job.stale else self.take and self.take.found

    def choose_preset(self, equation: int) -> None:
        # Only edges that differ give a steady field any shape.
        edges = "raised" if EQUATIONS[equation].steady else self.edges
        self.param.update(**PRESETS[equation], edges=edges)

    def choose_scene(self, name: str) -> None:
        scene = SETTINGS_OF_SCENES[name]
        # A steady field would be flat between such edges, so the scene brings its wave along.
        flat = not (self.e or self.d) and scene["edges"] != "raised"
        self._edit(scene | ({"e": PRESETS[5]["e"]} if flat else {}))

    def add_stroke(self, points: list[list[float]]) -> None:
        paint = self.paint + stroke_text(self.brush, points)
        if len(paint) > MOST_PAINT:
            self.remark = "A link holds no more paint. Undo or clear some."
        else:
            self._edit({"paint": paint})

    def add_dab(self) -> None:
        """The brush for those without a pointer: a dab in a new place each time."""
        self.add_stroke([np.random.default_rng([self.seed, len(self.paint)]).uniform(0.15, 0.85, 2).tolist()])

    def clear(self) -> None:
        self._edit({"paint": ""})

    def undo(self) -> None:
        """Take back the last stroke, clearing or scene, and after those the strokes that a link brought."""
        earlier = self._undone.pop() if self._undone else {"paint": re.sub(r"[a-z][0-9,]+$", "", self.paint)}
        self.param.update(earlier)

    def explore_mystery(self) -> None:
        self._edit(asdict(self.scene))
        self.mode = "explore"

    def refresh(self) -> None:
        scene = self.scene
        self.movie_job.start(partial(work.take, scene), key=scene)
        self._refresh_features()

    def python(self) -> str:
        return (
            "# The code would give the answer away. Hand in your guess first."
            if self.secret
            else script(self.scene)
        )

    def _edit(self, settings: dict[str, Any]) -> None:
        if replaced := {name: old for name, new in settings.items() if (old := getattr(self, name)) != new}:
            self._undone.append(replaced)
            self.param.update(settings)

    def _refresh_features(self) -> None:
        if self.take and self.take.scene == self.scene:
            trained = self.predictions is not None
            self.features_job.start(partial(work.features, self.take.u, trained), key=self.take.scene)
        else:
            self.features_job.cancel()
            self.features_job.stale = True
