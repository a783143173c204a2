"""The Lessons tab: a step's text and controls, beside the tab that it plays on."""

from collections.abc import Collection

import panel as pn
from panel.viewable import Viewable

from pdeid.ui.buttons import button
from pdeid.ui.cnn.view import CnnTab
from pdeid.ui.experiment.view import ExperimentTab
from pdeid.ui.inputs import control
from pdeid.ui.layout import Pages
from pdeid.ui.lessons.course import LESSONS
from pdeid.ui.lessons.state import STEPS, LessonsState
from pdeid.ui.lessons.words import outcome
from pdeid.ui.parts import heading, markdown, typeset
from pdeid.ui.playground.view import PlaygroundTab
from pdeid.ui.tab import Tab

VIEWS: dict[str, type[Tab]] = {"playground": PlaygroundTab, "experiment": ExperimentTab, "cnn": CnnTab}
# Padding, because a LaTeX pane can lose its margin when its text changes.
TEXT_STYLE = """
    p { margin: 2px 0 3px; padding: 0 12px; line-height: 1.35; }
    h2 { margin: 4px 0; padding: 0 6px 0 12px; font-size: 1.2em; }
    :host .katex { font-size: 1.1em; }"""


class LessonsTab(Tab):
    title = "Lessons"
    state_class = LessonsState
    state: LessonsState

    def controls(self) -> dict[str, Viewable]:
        state = self.state
        self._lesson = control(state.param.lesson, stylesheets=["label { display: none; }"])
        self._title, self._intro, self._question, self._request, self._outcome = (
            typeset("", stylesheets=[TEXT_STYLE]) for _ in range(5)
        )
        self._title.tags, self._outcome.tags = ["title"], ["outcome"]
        self._back, self._next, act = (
            button(label, action, sizing_mode=None, margin=(2, gap, 2, 0), css_classes=["slim"])
            for label, action, gap in (
                ("Back", lambda: state.turn(-1), 5),
                ("Next", lambda: state.turn(1), 12),
                ("Do it for me", state.act, 12),
            )
        )
        self._prediction, self._action = (pn.Column(sizing_mode="stretch_width") for _ in range(2))
        step = pn.Column(
            self._lesson,
            *(pn.Row(self._title, self._back, self._next, sizing_mode="stretch_width"), self._intro),
            *(heading("1 Predict"), self._question, self._prediction),
            *(heading("2 Act"), pn.Row(self._request, act, sizing_mode="stretch_width"), self._action),
            *(heading("3 Why"), self._outcome),
            sizing_mode="stretch_width",
        )
        return {"step": step}

    def results(self) -> Viewable:
        self._sidebar.css_classes = ["sidebar", "prose"]
        self._stages: dict[str, tuple[Tab, dict[str, Viewable]]] = {}
        self._pages = Pages(self._stage)
        self._place: tuple[int, int] | None = None
        self.state.param.watch(lambda *_: self._follow(), [*self.state.settings, "readings"], precedence=2)
        self._follow()
        return self._pages.__panel__()

    def show_only(self, names: Collection[str] | None) -> None:
        """A step shows only its own controls in any case. This can also hide the choice of lesson."""
        super().show_only(None)
        self._lesson.visible = names is None or "lesson" in names

    def _stage(self, tab: str) -> Tab:
        view = VIEWS[tab](self.state.stage, only=[])
        self._stages[tab] = view, view.controls()
        return view

    def _follow(self) -> None:
        state = self.state
        with pn.io.hold():
            if self._place != state.place:
                self._place = state.place
                self._show_step()
            self._choices.value = dict(enumerate(state.current.choices, start=1)).get(state.prediction)
            explained = bool(state.prediction and state.readings)
            self._outcome.object = outcome(state)
            if explained and self._next.color != "primary":
                self._sidebar.reveal("outcome")
            self._next.color = "primary" if explained else "default"

    def _show_step(self) -> None:
        step, (lesson, place) = self.state.current, self.state.place
        self._pages.show(step.tab)
        view, controls = self._stages[step.tab]
        if isinstance(view, PlaygroundTab):
            view.show_panels(step.panels)
            view.show_only(step.action.keys() - controls.keys())  # A brush, which lies in its card.
        self._sidebar.reveal("title")
        self._action.objects = [controls[name] for name in step.action if name in controls]
        count = f'<span class="soft">{place}&nbsp;of&nbsp;{len(LESSONS[lesson].steps)}</span>'
        self._intro.object = markdown(step.intro)
        self._title.object = f"<h2>{step.title} {count}</h2>"
        self._question.object = markdown(f"**{step.question}**")
        self._request.object = markdown(f"**{step.request}**")
        # A new widget, as the browser sends an old one's options back, late.
        self._choices = pn.widgets.RadioBoxGroup(
            options=step.choices, sizing_mode="stretch_width", margin=(0, 12)
        )
        self._choices.value = None
        self._choices.param.watch(lambda event: self._predict(event.new), "value")
        self._prediction.objects = [self._choices]
        self._back.disabled, self._next.disabled = (self.state.place == STEPS[end] for end in (0, -1))

    def _predict(self, choice: str | None) -> None:
        if choice in (choices := self.state.current.choices):
            self.state.prediction = choices.index(choice) + 1
