"""The Playground tab: the movie and its verdict, with the features beside them."""

from collections.abc import Collection
from functools import partial
from typing import Any

import panel as pn
from panel.viewable import Viewable

from pdeid.ui.buttons import button
from pdeid.ui.inputs import control
from pdeid.ui.layout import column, line, row, share
from pdeid.ui.parts import card, typeset
from pdeid.ui.player import MoviePlayer
from pdeid.ui.playground import controls, words
from pdeid.ui.playground.panels import PANELS, Panels
from pdeid.ui.playground.state import PlaygroundState
from pdeid.ui.playground.typed.cards import CARDS, TypedCards
from pdeid.ui.playground.typed.controls import typing
from pdeid.ui.tab import Tab, follow

VERDICT_STYLE = """
    p { margin: 0 0 3px; } b { font-size: 1.15em; } :host .katex { font-size: 1.1em; }
    .label { display: inline-block; width: 3em; }"""
# As high as its text, with room for the usual, so that the movie seldom has to give way.
VERDICT_SIZE = {"sizing_mode": "stretch_width", "styles": {"flex": "none", "min-height": "11em"}}


class PlaygroundTab(Tab):
    title = "Playground"
    state_class = PlaygroundState
    state: PlaygroundState

    _only: Collection[str] | None = None
    _panels: Collection[str] | None = None
    _typed: TypedCards | None = None  # Built when it is first needed.

    def controls(self) -> dict[str, Viewable]:
        state = self.state
        eight, typed, both = controls.exploring(state), typing(state), controls.noising(state)
        self._fitting = {
            "explore": {*eight, *both, "brush"},
            "any": {*typed, *both, "brush", "equation", "patches"},
            "quiz": {"quiz"},
        }
        mode = control(state.param.mode, pn.widgets.RadioButtonGroup, css_classes=["tight"])
        trial = {"trial": typed.pop("trial")}
        return {"mode": mode, **eight, **typed, **both, **trial, "quiz": controls.quizzing(state)}

    def results(self) -> Viewable:
        state, setting = self.state, self.state.param
        self._player = MoviePlayer(smooth=True)
        self._player.param.watch(lambda event: self._paint(event.new), "stroke")
        self._fields = line(margin=(4, 0), styles={"gap": "4px"})  # A button for each of a typed equation's.
        self._brushes = controls.brushes(state)
        self._movie = card(
            "Movie",
            self._brushes,
            self._fields,
            self._player,
            job=state.movie_job,
            styles=share(1, stacked=400),
            tags=["movie"],
        )
        said = pn.bind(lambda take, *_: words.verdict(take, state.answer), setting.take, setting.answers)
        verdict = typeset(said, stylesheets=[VERDICT_STYLE])
        self._verdict = card(
            "Verdict", verdict, job=state.movie_job, css_classes=["roomy"], tags=["verdict"], **VERDICT_SIZE
        )
        self._features = Panels(state)
        self._clues = card(
            "What to look for",
            typeset(words.CLUES, styles={"font-size": "max(18px, 1.2vw)"}),
            styles=share(4),
        )
        state.param.watch(lambda *_: self._turn(), ["mode", "level", "quiz_seed", "question", "answers"])
        state.param.watch(lambda *_: self._annotate(), ["take", "shot", "brush", "remark"])
        follow(state, ["take", "shot"], self._play)
        main = column(self._movie, self._verdict, styles=share(5) | {"min-width": "290px"})
        self._cards = row(main, self._features, self._clues)
        return self._cards

    def show_only(self, names: Collection[str] | None) -> None:
        self._only = names
        self._arrange()

    def show_panels(self, names: Collection[str] | None) -> None:
        """Beside the movie, only these: "verdict" or any of `PANELS`, or for a typed equation its `CARDS`."""
        self._panels = names
        self._arrange()

    def _paint(self, points: list[list[float]]) -> None:
        if not self.state.typed:
            self.state.add_stroke(points)
        elif self._typed and self.state.shot:
            self._typed.paint(points)

    def _play(self, field: str | None = None) -> None:
        state = self.state
        if state.typed and state.shot:
            movies, buttons = state.shot.movies, list[Any](self._fields)
            if list(movies) != [each.label for each in buttons]:
                buttons = [button(name, partial(self._play, name), css_classes=["slim"]) for name in movies]
                self._fields.objects = buttons
            lit = (each.label for each in buttons if each.color == "primary" and not state.secret)
            field = field or next(lit, buttons[0].label)
            for each in buttons:
                each.color = "primary" if each.label == field else "default"
            self._player.movies = [movies[field]]
        elif not state.typed and state.take:
            self._player.movies = [state.take.movie]

    def _turn(self) -> None:
        """Another mode, a new question or its answer."""
        self._arrange()
        if self.state.answer is None:
            self._player.playing = True
        verdict = "typed verdict" if self.state.typed else "verdict"
        self._main.reveal(verdict if self.state.answer else "movie")

    def _arrange(self) -> None:
        state = self.state
        fitting = {"mode", *self._fitting[state.mode]}
        wanted = fitting if self._only is None else fitting & {*self._only, "quiz"}
        shown = ("verdict", *PANELS, *CARDS) if self._panels is None else self._panels
        eight = () if state.typed else shown
        with pn.io.hold():
            super().show_only(wanted - {"equation"} if state.typed else wanted)  # Its box has a card.
            if state.typed and not self._typed:
                self._typed = TypedCards(state)
                self._cards.append(self._typed.side)
            if self._typed:
                self._typed.show_only(shown, wanted)
            self._features.show_only(eight, covered=state.secret)
            self._cards.css_classes = ["spaced", "stacks", "results", *["crowded"] * self._features.crowded]
            self._verdict.visible = "verdict" in eight and not state.secret
            self._clues.visible = state.secret and not state.typed
            self._brushes.visible = "brush" in wanted
            self._player.enlarges = state.typed
            self._player.tool = "brush" if "brush" in wanted else "none"
            quiz = state.mode == "quiz"
            self._movie.title = f"Mystery movie {state.asked} of {state.last}" if quiz else "Movie"
            self._annotate()

    def _annotate(self) -> None:
        state = self.state
        # A second field would narrow a mystery down.
        self._fields.visible = bool(
            state.typed and not state.secret and state.shot and len(state.shot.movies) > 1
        )
        if state.typed:
            caution = state.shot and state.shot.film.under_resolved
            hint = words.brush_note(None, state.brush, state.remark) * self._brushes.visible
            self._movie.note = words.TOO_FINE if caution and not state.remark else hint
        elif self._brushes.visible:
            self._movie.note = words.brush_note(state.take, state.brush, state.remark)
        else:  # The verdict has the caution too, and in the quiz it would give a wave away.
            self._movie.note = (
                "" if self._verdict.visible or self._clues.visible else words.caution(state.take)
            )
