"""The Your data tab: the preview, the verdict, the evidence, and the replay."""

from functools import partial
from typing import Any

import panel as pn
from panel.viewable import Viewable

from pdeid.errors import InputError
from pdeid.readers import parse_box
from pdeid.ui.buttons import button
from pdeid.ui.layout import column, line, row, scrolling, share
from pdeid.ui.parts import card, typeset
from pdeid.ui.player import MoviePlayer
from pdeid.ui.tab import Tab, follow
from pdeid.ui.your_data import words
from pdeid.ui.your_data.controls import controls
from pdeid.ui.your_data.state import YourDataState

PROSE = """
:host > div { font-size: clamp(14px, 7px + 1.2cqw, 18px); }
:host p { margin: 6px 0; } :host h3 { margin: 0; font-size: 1.2em; } :host h4 { margin: 10px 0 0; }
:host h3.identified { color: var(--pde-accent); } :host h3:not(.identified) { color: var(--pde-warning); }
:host ul { margin: 2px 0; padding-left: 18px; color: var(--pde-soft); } :host { overflow-wrap: anywhere; }
:host td { padding: 1px 10px 1px 0 !important; } :host td:not(:last-child) { white-space: nowrap; }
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
        top = row(self._preview(), self._verdict(), styles=share(10) | {"min-height": "0"})
        bottom = row(self._replay(), self._evidence(), styles=share(7) | {"min-height": "0"})
        axes, clash = self._axes_question(), self._clash_question()

        def show() -> None:
            axes.visible, clash.visible = bool(state.orders), bool(state.clash)
            top.visible = bottom.visible = not (state.orders or state.clash)

        follow(state, ["orders", "clash"], show)
        state.param.watch(lambda _: self._main.reveal("verdict"), "accepted")
        state.job.param.watch(lambda event: self._main.reveal("verdict") if event.new else None, "message")
        return column(top, bottom, axes, clash, css_classes=["spaced", "stacks", "results"])

    def _prose(self, text: Any) -> Viewable:
        return pn.pane.HTML(
            text, sizing_mode="stretch_width", margin=0, stylesheets=[PROSE], disable_math=True
        )

    def _card(self, title: str, *content: Any, speaks: bool = False, **options: Any) -> Viewable:
        """Every card fades while it is out of date, and one of them says why."""
        job = self.state.job
        box = card(title, *content, **options)

        def show() -> None:
            message = words.for_the_tab(job.message) if speaks else ""
            stale = self.state.found is not None and (job.stale or bool(job.message))
            box.param.update(running=job.running, progress=job.progress, stale=stale, message=message)

        follow(job, ["running", "progress", "stale", "message"], show)
        follow(self.state, ["found"], show)
        return box

    def _preview(self) -> Viewable:
        state, player = self.state, MoviePlayer(tool="box")
        target = pn.widgets.RadioButtonGroup(options={"the region": "region", "the level": "level"}, margin=0)

        def box() -> list[float]:
            try:
                spans = parse_box(getattr(state, target.value) or None, "region") if state.preview else {}
            except InputError:
                return []
            kept = [range(state.preview.sizes[dim])[span] for dim, span in spans.items()]
            return [end for indices in kept for end in (indices[0], indices[-1])] if all(kept) else []

        def dragged(event: Any) -> None:
            if state.preview and event.new != box():
                setattr(state, target.value, _region(event.new, state.preview) if event.new else "")

        follow(
            state,
            ["preview"],
            lambda: player.param.update(movies=[state.preview.movie] if state.preview else []),
        )
        follow(state, ["preview", "region", "level"], lambda: player.param.update(box=box()))
        target.param.watch(lambda _: player.param.update(box=box()), "value")
        player.param.watch(dragged, "box")
        prompt = pn.pane.HTML("Drag to set", css_classes=["soft"], margin=(0, 8, 0, 0), align="center")
        note = pn.bind(words.size, state.param.preview)
        return card(
            "Preview",
            player,
            pn.Row(prompt, target, margin=(6, 0, 0, 0)),
            note=note,
            styles=share(8, stacked=400),
        )

    def _verdict(self) -> Viewable:
        state = self.state
        equation = typeset(pn.bind(words.equation, state.param.found), stylesheets=[PROSE])
        figures = self._prose(pn.bind(words.figures, state.param.found, state.param.example))
        return self._card(
            "Verdict",
            scrolling(equation, figures),
            speaks=True,
            styles=share(10) | {"min-height": "200px"},
            tags=["verdict"],
        )

    def _evidence(self) -> Viewable:
        evidence = self._prose(pn.bind(words.evidence, self.state.param.found))
        return self._card("Evidence", scrolling(evidence), styles=share(1))

    def _replay(self) -> Viewable:
        state = self.state

        def note(replay: Any, no_replay: str) -> str:
            if replay is None:
                return no_replay
            error = float(replay["error"])
            return f"Simulated from the data's own start and edges: off by {error:.1%} of their spread."

        about = pn.bind(note, state.param.replay, state.param.no_replay)
        return self._card(
            "Replay", MoviePlayer(movies=state.param.movies), note=about, styles=share(2, stacked=460)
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


def _region(box: list[float], preview: Any) -> str:
    """A dragged box as indices. The preview is thinned, so its last point stands for the file's last."""
    spans = []
    for dim, (low, high) in zip("xy", (box[:2], box[2:]), strict=True):
        stop = preview.sizes[dim] if high >= preview.movie[dim]["high"] else round(high) + 1
        spans.append(f"{round(low)}:{stop}")
    return ",".join(spans)
