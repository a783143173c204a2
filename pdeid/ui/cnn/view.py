"""The "Features or CNN" tab: both models' accuracy, and where they part on the held-out equation."""

from collections.abc import Collection
from typing import Any

import numpy as np
import panel as pn
from panel.viewable import Viewable

from pdeid.plots.terms import probability_plot, transfer_plot
from pdeid.ui.buttons import button
from pdeid.ui.cnn import words
from pdeid.ui.cnn.state import CnnState
from pdeid.ui.cnn.work import Contest
from pdeid.ui.inputs import control, number_box
from pdeid.ui.layout import column, row, share
from pdeid.ui.parts import card, live_plot
from pdeid.ui.player import MoviePlayer
from pdeid.ui.tab import Tab, follow


class CnnTab(Tab):
    title = "Features or CNN"
    state_class = CnnState
    state: CnnState

    _switch_hidden = False

    def controls(self) -> dict[str, Viewable]:
        setting = self.state.param
        return {
            **{name: control(setting[name]) for name in ("held_out", "scope", "families", "samples")},
            "seed": number_box(self.state, "seed", css_classes=["half"]),
            "train": self._stop_or_train(margin=(6, 12)),
            "about": pn.pane.HTML(words.ABOUT, css_classes=["soft"], sizing_mode="stretch_width", margin=12),
        }

    def results(self) -> Viewable:
        contest, job = self.state.param.contest, self.state.job
        self._spare_switch = self._stop_or_train(sizing_mode=None, visible=False, css_classes=["slim"])
        bars = card(
            "Naming an equation never seen",
            pn.pane.HTML(pn.bind(words.headline, contest), sizing_mode="stretch_width", margin=0),
            self._spare_switch,
            live_plot(_accuracies, contest, css_classes=["wide"]),
            job=job,
            note=pn.bind(words.status, contest),
            styles=share(6, stacked=390),
        )
        terms = card(
            "Mean probabilities",
            live_plot(_probabilities, contest),
            job=job,
            note=pn.bind(words.truth_note, contest),
            styles=share(4, stacked=260),
        )
        movies = card(
            "Samples",
            MoviePlayer(movies=self.state.param.movies),
            job=job,
            note=pn.bind(words.cnn_note, contest),
            styles=share(5, stacked=320),
        )
        for owner, names in ((self.state, ["train", "contest"]), (job, ["running"])):
            owner.param.watch(lambda *_: self._offer_stop(), names)
        return column(bars, row(terms, movies, styles=share(5)), css_classes=["spaced", "stacks", "results"])

    def show_only(self, names: Collection[str] | None) -> None:
        super().show_only(names)
        self._switch_hidden = names is not None and "train" not in names
        self._offer_stop()

    def _offer_stop(self) -> None:
        """Whatever else is hidden, a training can be stopped, and then taken up again."""
        stopped_here = self._spare_switch.visible and not self.state.train
        self._spare_switch.visible = self._switch_hidden and (self.state.training or stopped_here)

    def _stop_or_train(self, **options: Any) -> pn.widgets.Button:
        state = self.state
        switch = button("", state.switch_training, color="primary", **options)

        def show() -> None:
            idle = state.train and not state.training
            label = (
                "Nothing left to train" if idle else "Stop training" if state.training else "Train the CNN"
            )
            switch.param.update(label=label, disabled=idle)

        follow(state, ["train", "contest"], show)
        follow(state.job, ["running"], show)
        return switch


def _accuracies(contest: Contest) -> Any:
    models = {"features": contest.features, "CNN": contest.cnn}
    accuracies = {
        model: {test: result.accuracy for test, result in results.items()}
        for model, results in models.items()
    }
    return transfer_plot(accuracies, split=True)


def _probabilities(contest: Contest) -> Any:
    features, cnn = contest.features[contest.rules.held_out], contest.cnn.get(contest.rules.held_out)
    mean = features.predictions.probability.mean("sample")
    rival = cnn.predictions.probability.mean("sample") if cnn else mean * np.nan
    return probability_plot({"features": mean, "CNN": rival})
