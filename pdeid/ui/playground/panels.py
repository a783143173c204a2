"""Beside the movie: what each family sees in it, and what the trained pipelines make of that."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

import param
import xarray as xr
from panel.viewable import Viewable, Viewer

from pdeid.plots.features import envelope_plot, motion_plot, spectrum_plot, symmetry_plot
from pdeid.plots.terms import balance_plot, probability_plot
from pdeid.ui.layout import column, share
from pdeid.ui.parts import card, live_plot
from pdeid.ui.playground import words
from pdeid.ui.playground.state import PlaygroundState


def _probabilities(predictions: Mapping[str, xr.Dataset]) -> Any:
    probabilities = {name: prediction.probability for name, prediction in predictions.items()}
    return probability_plot(probabilities, greyed=words.strangers(predictions))


# A panel's title, the state's result that it shows, its plot of that, and its note on that.
PANELS: dict[str, tuple[str, str, Callable[[Any], Any], Callable[[Any], str]]] = {
    "signal": ("Time signal", "portrait", envelope_plot, words.signal_note),
    "spectrum": ("Spectrum", "portrait", spectrum_plot, words.spectrum_note),
    "motion": ("Motion", "portrait", motion_plot, words.motion_note),
    "symmetry": ("Symmetry", "portrait", symmetry_plot, words.symmetry_note),
    "balance": ("Balance of terms", "portrait", balance_plot, lambda _: ""),
    "terms": ("Term probabilities", "predictions", _probabilities, words.terms_note),
}


class _Shown(param.Parameterized):
    result = param.Parameter()


class Panels(Viewer):
    """A grid of the panels that `show_only` names. The others cost nothing."""

    def __init__(self, state: PlaygroundState) -> None:
        super().__init__()
        self._state = state
        self.crowded = False
        self._shown = {name: _Shown() for name in PANELS}
        self._cards = {
            name: card(title, live_plot(plot, self._shown[name].param.result), job=state.features_job)
            for name, (title, _, plot, _) in PANELS.items()
        }
        self._grid = column(*self._cards.values(), css_classes=["spaced"])
        state.param.watch(lambda *_: self._draw(), ["portrait", "predictions"])

    def show_only(self, names: Collection[str], covered: bool) -> None:
        """Panels that are `covered` are drawn out of sight, and so appear at once."""
        count = len(PANELS.keys() & set(names))
        for name, each in self._cards.items():
            each.visible = name in names
        self.crowded = count > 3 and not covered
        columns = 2 if count > 3 else 1
        self._grid.styles = share(7 if count > 3 else 4, stacked=230 * -(-count // columns)) | {
            "display": "grid" if count and not covered else "none",
            "grid-template-columns": f"repeat({columns}, minmax(0, 1fr))",
            "grid-auto-rows": f"minmax(0, {'1fr' if count > 1 else 'max(30vw, 230px)'})",
        }
        self._draw()

    def _draw(self) -> None:
        for name, (_, source, _, note) in PANELS.items():
            if self._cards[name].visible:
                self._shown[name].result = result = getattr(self._state, source)
                self._cards[name].note = note(result) if result else "training…" * bool(self._state.portrait)

    def __panel__(self) -> Viewable:
        return self._grid
