"""The Playground's settings, and the work that they call for."""

import re
from collections import defaultdict, deque
from dataclasses import asdict, fields
from functools import partial
from typing import Any

import numpy as np
import param

from pdeid.equations import EQUATIONS
from pdeid.ui.playground import work
from pdeid.ui.playground.quiz import mystery
from pdeid.ui.playground.scene import MOST_PAINT, PAINTING, PRESETS, SETTINGS_OF_SCENES, Scene, stroke_text
from pdeid.ui.playground.script import script
from pdeid.ui.playground.typed import presets
from pdeid.ui.playground.typed.script import typed_script
from pdeid.ui.playground.typed.sketch import Sketch
from pdeid.ui.playground.typed.state import SKETCH_SETTINGS, TypedState

MOST_UNDONE = 500
SCENE_SETTINGS = tuple(field.name for field in fields(Scene))
_FIRST: dict[str, Any] = PRESETS[5] | SETTINGS_OF_SCENES["Double slit"]


class PlaygroundState(TypedState):
    settings = (
        *dict.fromkeys((*SCENE_SETTINGS, *SKETCH_SETTINGS)),
        *(
            "trial",
            "brush",
            "map_brush",
            "mode",
            "level",
            "quiz_seed",
            "question",
            "guess",
            "pick",
            "answers",
        ),
    )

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
    brush: Any = param.Selector(objects={"Hill": "hill", "Hollow": "hollow", "Wall": "wall"})
    map_brush: Any = param.Selector(objects={"More": "hill", "Less": "hollow"})

    take = param.Parameter(doc="The movie and its verdict, with the scene that they came from.")
    portrait = param.Parameter(doc="The curves behind the movie's features.")
    predictions = param.Parameter(doc="What each trained pipeline makes of the movie, by its name.")
    remark = param.String(doc="Why the last stroke was not taken.")

    def __init__(self, **params: Any) -> None:
        super().__init__(**params)
        self.features_job = self.new_job()
        self.param.watch(lambda _: self._refresh_features(), "take")
        # What each edit replaced, with the eight and with a typed equation.
        self._undone: dict[bool, deque[dict[str, Any]]] = defaultdict(partial(deque, maxlen=MOST_UNDONE))
        self.param.watch(lambda *_: self.param.update(remark=""), list(self.settings))

    @property
    def scene(self) -> Scene | Sketch:
        if self.typed:
            return self.sketch
        if self.mode == "quiz":
            return mystery(self.quiz_seed, self.asked)
        return Scene(**{name: getattr(self, name) for name in SCENE_SETTINGS})

    @property
    def u(self) -> Any:
        """The movie on the screen, or None while that belongs to other settings."""
        if self.movie_job.stale:
            return None
        return self.shot and self.shot.film.u if self.typed else self.take and self.take.u

    @property
    def found(self) -> Any:
        """Its verdict."""
        if self.typed:
            return (
                None
                if self.u is None or self.verdict_job.stale
                else self.rediscovery and self.rediscovery.found
            )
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

    def choose_equation(self, name: str) -> None:
        """One of `typed.presets.PRESETS`."""
        self._edit(presets.PRESETS[name].settings | {"trial": ""}, mode="any")

    def add_stroke(self, points: list[list[float]], on_map: bool = False) -> None:
        """Through these points, as shares of the square's side."""
        name = self._painting(on_map)
        paint = getattr(self, name) + stroke_text(self.map_brush if on_map else self.brush, points)
        if len(paint) > MOST_PAINT:
            self.remark = "A link holds no more paint. Undo or clear some."
        else:
            self._edit({name: paint})

    def add_dab(self, on_map: bool = False) -> None:
        """The brush for those without a pointer: a dab in a new place each time."""
        rng = np.random.default_rng([self.seed, len(getattr(self, self._painting(on_map)))])
        self.add_stroke([rng.uniform(0.15, 0.85, 2).tolist()], on_map)

    def clear(self, on_map: bool = False) -> None:
        self._edit({self._painting(on_map): ""})

    def undo(self, on_map: bool = False) -> None:
        """Take back the last stroke, clearing or scene, and after those the strokes that a link brought."""
        name, undone = self._painting(on_map), self._undone[self.typed]
        self.param.update(
            undone.pop() if undone else {name: re.sub(r"[a-z][0-9,]+$", "", getattr(self, name))}
        )

    def explore_mystery(self) -> None:
        if isinstance(scene := self.scene, Sketch):
            self._edit(asdict(scene) | {"values": dict(scene.values)}, mode="any")
        else:
            self._edit(asdict(scene), mode="explore")

    def refresh(self) -> None:
        if isinstance(scene := self.scene, Scene):
            self.movie_job.start(partial(work.take, scene), key=scene)
        super().refresh()
        self._refresh_features()

    def python(self) -> str:
        if self.secret:
            return "# The code would give the answer away. Hand in your guess first."
        if isinstance(scene := self.scene, Scene):
            return script(scene)
        if self.names_job.stale or not self.names:
            return "# There is no code until the equation has been read."
        film = self.shot.film if self.u is not None else None
        return typed_script(scene, self.names, film, self.trial * (self.mode == "any"))

    def _painting(self, on_map: bool) -> str:
        return "patches" if on_map else "strokes" if self.typed else "paint"

    def _edit(self, settings: dict[str, Any], **lasting: Any) -> None:
        """Undo takes back the `settings`, but not those that are `lasting`."""
        replaced = {name: old for name, new in settings.items() if (old := getattr(self, name)) != new}
        self.param.update(settings | lasting)
        if replaced:
            self._undone[self.typed].append(replaced)

    def _refresh_features(self) -> None:
        if self.take and self.take.scene == self.scene:
            trained = self.predictions is not None
            self.features_job.start(partial(work.features, self.take.u, trained), key=self.take.scene)
        else:
            self.features_job.outdate()
