"""The Your data tab: the preview, the verdict, the evidence, and the replay."""

from typing import Any

import panel as pn
from panel.viewable import Viewable

from pdeid.errors import InputError
from pdeid.readers import parse_box
from pdeid.ui.parts import card, column, row, typeset
from pdeid.ui.player import MoviePlayer
from pdeid.ui.tab import Tab
from pdeid.ui.your_data import words
from pdeid.ui.your_data.controls import controls, follow
from pdeid.ui.your_data.downloads import downloads
from pdeid.ui.your_data.state import YourDataState

PROSE = """
:host { container-type: inline-size; } :host > div { font-size: max(14px, 7px + 1.8cqw); }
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
        return controls(self.state) | {"downloads": downloads(self.state)}

    def results(self) -> Viewable:
        state = self.state
        top = row(
            self._preview(), self._verdict(), self._evidence(), styles={"flex": "3 1 0", "min-height": "0"}
        )
        results, question = column(top, self._replay()), self._question()

        def show() -> None:
            results.visible, question.visible = not state.orders, bool(state.orders)

        follow(state, ["orders"], show)
        return column(results, question)

    def _prose(self, text: Any) -> Viewable:
        return pn.pane.HTML(
            text, sizing_mode="stretch_width", margin=0, stylesheets=[PROSE], disable_math=True
        )

    def _card(self, title: str, *content: Any, flex: int, speaks: bool = False, **options: Any) -> Viewable:
        """Every card fades while it is out of date, and one of them says why."""
        job = self.state.job
        box = card(
            title, *content, styles={"flex": f"{flex} 1 0", "min-height": "0", "min-width": "0"}, **options
        )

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
        flex = {"flex": "10 1 0", "min-width": "0"}
        return card("Preview", player, pn.Row(prompt, target, margin=(6, 0, 0, 0)), note=note, styles=flex)

    def _verdict(self) -> Viewable:
        state = self.state
        equation = typeset(pn.bind(words.equation, state.param.found), stylesheets=[PROSE])
        figures = self._prose(pn.bind(words.figures, state.param.found, state.param.example))
        return self._card("Verdict", equation, figures, flex=14, speaks=True)

    def _evidence(self) -> Viewable:
        evidence = self._prose(pn.bind(words.evidence, self.state.param.found))
        return self._card("Evidence", evidence, flex=8)

    def _replay(self) -> Viewable:
        state = self.state

        def note(replay: Any, no_replay: str) -> str:
            if replay is None:
                return no_replay
            error = float(replay["error"])
            return f"Simulated from the data's own start and edges: off by {error:.1%} of their spread."

        about = pn.bind(note, state.param.replay, state.param.no_replay)
        return self._card("Replay", MoviePlayer(movies=state.param.movies), flex=2, note=about)

    def _question(self) -> Viewable:
        state, player, buttons = self.state, MoviePlayer(), row(sizing_mode="stretch_width")

        def choice(dims: str) -> Viewable:
            button = pn.widgets.Button(
                label=f"This one: {dims}", color="primary", sizing_mode="stretch_width", margin=(8, 40)
            )
            button.on_click(lambda _: setattr(state, "dims", dims))
            return button

        def show() -> None:
            player.movies, buttons.objects = list(state.orders.values()), list(map(choice, state.orders))

        follow(state, ["orders"], show)
        note = "The file does not say which axis is which."
        return card("Which of these is your data?", player, buttons, job=state.job, note=note)


def _region(box: list[float], preview: Any) -> str:
    """A dragged box as indices. The preview is thinned, so its last point stands for the file's last."""
    spans = []
    for dim, (low, high) in zip("xy", (box[:2], box[2:]), strict=True):
        stop = preview.sizes[dim] if high >= preview.movie[dim]["high"] else round(high) + 1
        spans.append(f"{round(low)}:{stop}")
    return ",".join(spans)
