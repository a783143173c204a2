"""The Playground tab: the movie and its verdict, with the features beside them."""

from collections.abc import Collection

import panel as pn
from panel.viewable import Viewable

from pdeid.ui.inputs import control
from pdeid.ui.layout import column, row, share
from pdeid.ui.parts import card, typeset
from pdeid.ui.player import MoviePlayer
from pdeid.ui.playground import controls, words
from pdeid.ui.playground.panels import PANELS, Panels
from pdeid.ui.playground.state import PlaygroundState
from pdeid.ui.tab import Tab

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

    def controls(self) -> dict[str, Viewable]:
        setting = self.state.param
        return {
            "mode": control(setting.mode, pn.widgets.RadioButtonGroup),
            **controls.exploring(self.state),
            "quiz": controls.quizzing(self.state),
        }

    def results(self) -> Viewable:
        state, setting = self.state, self.state.param
        movies = pn.bind(lambda take: [take.movie] if take else [], setting.take)
        self._player = MoviePlayer(movies=movies, smooth=True)
        self._player.param.watch(lambda event: state.add_stroke(event.new), "stroke")
        self._brushes = controls.brushes(state)
        self._movie = card(
            "Movie",
            self._brushes,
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
        state.param.watch(lambda *_: self._turn(), ["mode", "quiz_seed", "question", "answers"])
        state.param.watch(lambda *_: self._annotate(), ["take", "brush", "remark"])
        main = column(self._movie, self._verdict, styles=share(5) | {"min-width": "290px"})
        self._cards = row(main, self._features, self._clues)
        return self._cards

    def show_only(self, names: Collection[str] | None) -> None:
        self._only = names
        self._arrange()

    def show_panels(self, names: Collection[str] | None) -> None:
        """Beside the movie, only these: "verdict" or any of `PANELS`."""
        self._panels = names
        self._arrange()

    def _turn(self) -> None:
        """A new question or its answer."""
        self._arrange()
        if self.state.answer is None:
            self._player.playing = True
        self._main.reveal("movie" if self.state.answer is None else "verdict")

    def _arrange(self) -> None:
        quiz, secret = self.state.mode == "quiz", self.state.secret
        fitting = {"mode", "quiz"} if quiz else {*self._controls, "brush"} - {"quiz"}
        wanted = fitting if self._only is None else fitting & {*self._only, "quiz"}
        shown = ("verdict", *PANELS) if self._panels is None else self._panels
        with pn.io.hold():
            super().show_only(wanted)
            self._features.show_only(shown, covered=secret)
            self._cards.css_classes = ["spaced", "stacks", "results", *["crowded"] * self._features.crowded]
            self._verdict.visible, self._clues.visible = "verdict" in shown and not secret, secret
            self._brushes.visible = "brush" in wanted
            self._player.tool = "brush" if "brush" in wanted else "none"
            self._movie.title = f"Mystery movie {self.state.asked} of {self.state.last}" if quiz else "Movie"
            self._annotate()

    def _annotate(self) -> None:
        state = self.state
        if self._brushes.visible:
            self._movie.note = words.brush_note(state.take, state.brush, state.remark)
        else:  # The verdict has the caution too, and in the quiz it would give a wave away.
            self._movie.note = (
                "" if self._verdict.visible or self._clues.visible else words.caution(state.take)
            )
