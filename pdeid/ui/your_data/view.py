"""The Your data tab: the verdict, the equations, the preview, and the pictures of the model."""

from functools import partial
from typing import Any

import panel as pn
from panel.viewable import Viewable

from pdeid.ui.buttons import button
from pdeid.ui.jobs import Job
from pdeid.ui.layout import column, line, row, scrolling, share
from pdeid.ui.parts import card, typeset
from pdeid.ui.player import MoviePlayer
from pdeid.ui.tab import Tab, follow
from pdeid.ui.your_data import words
from pdeid.ui.your_data.controls import controls, view_controls
from pdeid.ui.your_data.editor import Editor
from pdeid.ui.your_data.preview import preview_card
from pdeid.ui.your_data.state import YourDataState

PROSE = """
:host > div { font-size: clamp(14px, 7px + 1.2cqw, 18px); }
:host p { margin: 6px 0; } :host h3 { margin: 0; font-size: 1.2em; } :host h4 { margin: 10px 0 0; }
:host h3.holds { color: var(--pde-accent); } :host h3.doubt { color: var(--pde-warning); }
:host ul { margin: 2px 0; padding-left: 18px; color: var(--pde-soft); } :host { overflow-wrap: anywhere; }
:host td { padding: 1px 10px 1px 0 !important; } :host td:not(:last-child) { white-space: nowrap; }
:host summary { margin-top: 6px; font-weight: 700; cursor: pointer; } :host .method { user-select: all; }
:host .equation { overflow: auto hidden; scrollbar-width: thin; padding: 2px 0; font-size: 1.1em; }
:host meter { float: right; width: 35%; } :host sub { line-height: 0; }
:host meter::-webkit-meter-optimum-value { background: var(--pde-accent); }
:host meter::-moz-meter-bar { background: var(--pde-accent); }
"""


class YourDataTab(Tab):
    title = "Your data"
    state_class = YourDataState
    state: YourDataState

    def controls(self) -> dict[str, Viewable]:
        return controls(self.state)

    def results(self) -> Viewable:
        state = self.state
        top = row(self._verdict(), self._equations(), styles=share(6) | {"min-height": "0"})
        bottom = row(preview_card(state), self._pictures(), styles=share(7) | {"min-height": "0"})
        axes, clash = self._axes_question(), self._clash_question()

        def show() -> None:
            axes.visible, clash.visible = bool(state.orders), bool(state.clash)
            top.visible = bottom.visible = not (state.orders or state.clash)

        follow(state, ["orders", "clash"], show)
        state.param.watch(lambda _: self._main.reveal("verdict"), "accepted")
        state.job.param.watch(lambda event: self._main.reveal("verdict") if event.new else None, "message")
        return column(top, bottom, axes, clash, css_classes=["spaced", "stacks", "results"])

    def _prose(self, text: Any) -> pn.pane.HTML:
        return pn.pane.HTML(
            text, sizing_mode="stretch_width", margin=0, stylesheets=[PROSE], disable_math=True
        )

    def _card(
        self, title: Any, jobs: list[Job], *content: Any, speaks: bool = False, **options: Any
    ) -> Viewable:
        """A card fades while any of the `jobs` that lead to it is behind, and one card says why."""
        box = card(title, *content, **options)

        def show() -> None:
            message = next((job.message for job in jobs if job.message), "")
            box.param.update(
                running=any(job.running for job in jobs),
                progress=next((job.progress for job in jobs if job.running), 0),
                stale=self.state.found is not None and any(job.stale or bool(job.message) for job in jobs),
                message=words.for_the_tab(message).partition("\n")[0] if speaks else "",
            )

        for job in jobs:
            follow(job, ["running", "progress", "stale", "message"], show)
        follow(self.state, ["found"], show)
        return box

    def _verdict(self) -> Viewable:
        state = self.state
        equation, figures, method = typeset("", stylesheets=[PROSE]), self._prose(""), self._prose("")

        def show() -> None:
            if state.found is None or not state.fit_job.stale:
                equation.object = words.equation(state.found, state.model)
                figures.object = words.figures(state.found, state.model, state.example)
                method.object = words.method(state)

        state.param.watch(lambda *_: show(), ["found", "model", "replay"], onlychanged=False, precedence=2)
        show()
        return self._card(
            "Verdict",
            [state.job, state.fit_job],
            scrolling(equation, figures, method),
            speaks=True,
            styles=share(10) | {"min-height": "200px"},
            tags=["verdict"],
        )

    def _equations(self) -> Viewable:
        note = "Switch terms, or type your own."
        editor = scrolling(Editor(self.state))
        return self._card("Equations", [self.state.job], editor, note=note, styles=share(9))

    def _pictures(self) -> Viewable:
        state = self.state
        return self._card(
            pn.bind(str.title, state.param.shown),
            [state.job, state.fit_job, state.view_job],
            MoviePlayer(movies=state.param.movies, columns=state.param.columns, enlarges=True),
            view_controls(state),
            note=state.param.caption,
            styles=share(11, stacked=520),
        )

    def _axes_question(self) -> Viewable:
        state, player, buttons = self.state, MoviePlayer(), line()

        def choice(dims: str) -> Viewable:
            return button(f"This one: {dims}", partial(setattr, state, "dims", dims), color="primary")

        def show() -> None:
            player.movies = [movie | {"title": dims} for dims, movie in state.orders.items()]
            buttons.objects = list(map(choice, state.orders))

        follow(state, ["orders"], show)
        note = "The file does not say which axis is which."
        title = "Which of these is your data?"
        return card(title, buttons, player, job=state.job, note=note, styles=share(1, stacked=560))

    def _clash_question(self) -> Viewable:
        state = self.state
        choices = [
            button(label, partial(state.calibrate, by_file), color="primary")
            for label, by_file in (("Use the file's", True), ("Keep my settings", False))
        ]
        question = self._prose(pn.bind(words.clash, state.param.clash))
        return card("Which spacing is right?", question, line(*choices, max_width=420), styles=share(1))
