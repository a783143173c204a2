"""The cards of a typed equation: beside the movie lie its text, the verdict, the map and a trial."""

from collections.abc import Collection
from html import escape
from typing import Any

import numpy as np
import panel as pn

from pdeid.inference.tolerances import MOST_MISFIT
from pdeid.plots.panels import Band
from pdeid.ui.layout import column, share
from pdeid.ui.parts import card, typeset
from pdeid.ui.player import MoviePlayer, movie, still
from pdeid.ui.playground.controls import brushes
from pdeid.ui.playground.state import PlaygroundState
from pdeid.ui.playground.typed import words
from pdeid.ui.playground.typed.controls import UNSEEN_LABEL, formula_box
from pdeid.ui.playground.typed.presets import preset_for
from pdeid.ui.playground.typed.trial import Attempt
from pdeid.ui.tab import follow

CARDS = ("formula", "verdict", "map", "misfit")
STYLE = """
    p { margin: 0 0 3px; } b { font-size: 1.15em; } :host .katex { font-size: 1.15em; }
    .formula { padding: 5px 0; overflow: auto hidden; scrollbar-width: thin; }
    .tables { display: flex; flex-wrap: wrap; gap: 6px 24px; align-items: start; margin: 4px 0 8px; }
    pre { margin: 4px 0; overflow: auto hidden; font-size: 13px; scrollbar-width: thin; }
    :host > div { min-width: 0; width: 100%; font-size: clamp(14px, 3.2cqw, 22px); }"""
AS_HIGH_AS_ITS_TEXT: dict[str, Any] = {"sizing_mode": "stretch_width", "styles": {"flex": "none"}}
TALL = {"min-height": "300px"}


class TypedCards:
    def __init__(self, state: PlaygroundState) -> None:
        self._state = state
        self._shown: Collection[str] = CARDS
        self._formula = self._formula_card()
        self._said = typeset("", stylesheets=[STYLE])
        self._verdict = card(
            "Verdict", self._said, job=state.verdict_job, tags=["typed verdict"], **AS_HIGH_AS_ITS_TEXT
        )
        self._brushes, self._maps = brushes(state, on_map=True), MoviePlayer(smooth=True)
        self._maps.param.watch(lambda event: self.paint(event.new, on_map=True), "stroke")
        self._map = card(
            "Map", self._brushes, self._maps, job=state.movie_job, styles=share(1, stacked=320) | TALL
        )
        self._misfit = self._misfit_card()
        self._clues = card("Which equation?", typeset(words.clues(), stylesheets=[STYLE]), styles=share(1))
        self.side = column(
            self._formula,
            self._verdict,
            self._map,
            self._misfit,
            self._clues,
            styles=share(5) | {"overflow": "hidden auto"},
        )
        state.param.watch(lambda *_: self._arrange(), ["shot", "trial"])
        state.param.watch(lambda *_: self._judge(), ["rediscovery", "answers"])
        follow(state, ["shot", "rediscovery"], self._show_maps)
        self._judge()

    def show_only(self, cards: Collection[str], controls: Collection[str]) -> None:
        self._shown = cards
        self._box.visible, self._brushes.visible = "equation" in controls, "patches" in controls
        self._maps.tool = "brush" if "patches" in controls else "none"
        self._arrange()

    def paint(self, points: list[list[float]], on_map: bool = False) -> None:
        """A stroke in the units of the movie on the screen."""
        self._state.add_stroke((np.array(points) / self._state.shot.sketch.size).tolist(), on_map)

    def _arrange(self) -> None:
        state = self._state
        shown = set(self._shown) if state.typed and not state.secret else set()
        self._formula.visible, self._verdict.visible = "formula" in shown, "verdict" in shown
        self._map.visible = "map" in shown and bool(state.shot and state.shot.film.names.map)
        self._misfit.visible = "misfit" in shown and bool(state.trial.strip()) and state.mode == "any"
        self._clues.visible = state.typed and state.secret
        self.side.visible = any(each.visible for each in self.side)
        crowded = self._map.visible or self._misfit.visible
        self._verdict.styles = {"flex": "none" if crowded else "1 0 auto"}

    def _formula_card(self) -> Any:
        state = self._state
        self._box = box = formula_box(
            state.param.equation,
            UNSEEN_LABEL,
            label="Equation to run",
            margin=3,  # Room for the ring that shows the focus.
            placeholder="u_t = D*lap(u)",
        )
        shown, fault = (
            typeset("", stylesheets=[STYLE]),
            pn.pane.HTML(margin=0, stylesheets=[STYLE], sizing_mode="stretch_width"),
        )
        made = card("Equation", box, shown, fault, css_classes=["roomy"], **AS_HIGH_AS_ITS_TEXT)

        def show(draft: str | None = None) -> None:
            equation, message = state.sketch.equation, state.names_job.message
            typing, preset = draft not in (None, equation), preset_for(equation)
            shown.object = (
                words.formula(draft) or shown.object if typing and draft else words.formula(equation)
            )
            made.note = words.HINT if typing else preset.about if preset else words.GRAMMAR * box.visible
            place = message.partition("\n")[2] * (not typing)
            fault.object = f'<pre class="warning" data-figure="fault">{escape(place)}</pre>' * bool(place)

        box.param.watch(lambda event: show(event.new), "value_input")
        state.names_job.param.watch(lambda *_: show(), ["running", "message"])
        show()
        return made

    def _misfit_card(self) -> Any:
        state, said, player = self._state, typeset("", stylesheets=[STYLE]), MoviePlayer(smooth=True)
        made = card("Misfit", said, player, job=state.trial_job, styles=share(1, stacked=420) | TALL)

        def show() -> None:
            if attempt := state.attempt:
                said.object, player.movies = words.attempt(attempt.model), _pictures(attempt)
                made.note = f"{words.misfit(attempt.model)} of the largest term is left over"

        follow(state, ["attempt"], show)
        return made

    def _judge(self) -> None:
        state = self._state
        if state.typed and state.rediscovery:
            mark = words.marked(state.answer, state.truth) if state.answer else ""
            self._said.object = mark + words.verdict(state.rediscovery, state.shot.film)

    def _show_maps(self) -> None:
        """Until this movie's own map is back, its place is blank."""
        state = self._state
        if not state.shot or (painted := state.shot.film.map) is None:
            return
        result = state.rediscovery if state.found else None
        name, number = state.shot.film.names.map, state.shot.sketch.numbers(state.shot.film.names)
        limits = min(number[name] / 2, number[name] * 2), max(number[name] / 2, number[name] * 2)
        back = painted * np.nan if not result or result.map is None else result.map
        self._maps.movies = [movie(painted, f"painted {name}", limits), movie(back, f"found {name}", limits)]
        self._map.note = words.map_note(result)


def _pictures(attempt: Attempt) -> list[dict[str, Any]]:
    """The residual, paler the less the equation misfits, and any maps and curves."""
    model, residual = attempt.model, attempt.residual
    each = residual.groupby("field") if "field" in residual.dims else [("", residual)]
    paler = max(1, MOST_MISFIT / max(model.misfit or 0, 1e-3))
    pictures = [
        movie(one.squeeze(), f"left over {name}", (0, paler * float(abs(one).max())), diverging=True)
        for name, one in each
    ]
    for name, one in attempt.functions.items():
        if one.ndim == 1:
            pictures.append(still(Band(f"{name}({one.dims[0]})", one, *model.intervals[name])))
        elif {"x", "y"} <= set(one.dims):
            pictures.append(movie(one, name))
    return pictures
