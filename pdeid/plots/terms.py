"""Bars for terms and for models: the balance, each term's probability, and features against the CNN."""

from collections.abc import Callable, Collection, Mapping, Sequence

import holoviews as hv
import numpy as np
import xarray as xr

from pdeid.equations import EQUATIONS
from pdeid.plots.style import BLUE, GREEN, GREY, ORANGE, frame, in_percent, ticks

TERM_LABELS = {
    "u_tt": "uₜₜ",
    "u_t": "uₜ",
    "laplacian": "∇²u",
    "convection": "B·∇u",
    "decay": "k·u",
    "anisotropy": "anisotropy",
}
# A model keeps its colour from one plot to the next.
MODEL_COLOURS = {"balance": GREEN, "CNN": ORANGE}
SEEN = "seen"


def balance_plot(portrait: xr.Dataset) -> hv.Overlay:
    """Each term's share of the balance, from a `features.portrait.portrait`."""
    terms = [TERM_LABELS[term] for term in portrait.term.values]
    return _bars({"": portrait.share.values}, terms, GREEN).opts(ylabel="share, %")


def probability_plot(probabilities: Mapping[str, xr.DataArray], greyed: Collection[str] = ()) -> hv.Overlay:
    """For each named model, the probability (term) that each term is present. Past the line, it counts.

    The bars of the models named in `greyed` keep only an outline of their colour.
    """
    terms = [TERM_LABELS[term] for term in next(iter(probabilities.values())).term.values]
    half = hv.Curve([(-0.5, 50), (len(terms) - 0.5, 50)]).opts(color=GREY, line_dash="dashed", line_width=1)
    heights = {model: values.values for model, values in probabilities.items()}
    bars = _bars(heights, terms, behind=[half], greyed=greyed)
    return bars.opts(ylabel="present, %")


def transfer_plot(accuracies: Mapping[str, Mapping[int | str, float]], split: bool = False) -> hv.Overlay:
    """Figure 8b: each named model's accuracy on each held-out equation, as in `Result.by_equation`.

    With `split`, the first bars show the key "seen": the 80/20 split. A dash marks a test left out.
    """
    tests: dict[int | str, str] = {SEEN: "80/20 split\n(all seen)"} if split else {}
    for number, equation in EQUATIONS.items():
        plain = EQUATIONS[number - equation.convection].name
        tests[number] = f"{number}\n{plain.replace('damped wave', 'damped')}" + "\n+ B" * equation.convection
    heights = {model: [found.get(test, np.nan) for test in tests] for model, found in accuracies.items()}
    bars = _bars(heights, list(tests.values()), text=in_percent)
    return bars.opts(xlabel="held-out equation", ylabel="accuracy, %")


def _bars(
    series: Mapping[str, Sequence[float] | np.ndarray],
    groups: list[str],
    colour: str = BLUE,
    behind: Sequence[hv.Element] = (),
    text: Callable[[float], str] = lambda share: f"{100 * share:.0f}",
    greyed: Collection[str] = (),
) -> hv.Overlay:
    """Shares from 0 to 1 in groups, each with its percentage above it."""
    width, bars, labels = 0.84 / len(series), [], []
    for k, (name, shares) in enumerate(series.items()):
        left, percent = np.arange(len(groups)) - 0.42 + k * width, 100 * np.asarray(shares, float)
        corners = (left + 0.02, 0 * left, left + width - 0.02, np.nan_to_num(percent))
        bar = hv.Rectangles(corners, label=name, datatype=["dictionary"])
        own = MODEL_COLOURS.get(name, colour)
        fill = (
            {"fill_color": GREY, "fill_alpha": 0.25}
            if name in greyed
            else {"fill_color": own, "fill_alpha": 1}
        )
        bars.append(bar.opts(**fill, line_color=own, show_legend=bool(name)))
        labels += [
            (x + width / 2, np.nan_to_num(value) + 2, "–" if np.isnan(value) else text(share))
            for x, value, share in zip(left, percent, shares, strict=True)
        ]
    numbers = hv.Labels(labels, vdims=["text"]).opts(
        text_baseline="bottom", text_font_size="13px", text_font_style="bold", text_color=GREY
    )
    return hv.Overlay([*behind, *bars, numbers]).opts(
        **frame(fixed_legend=True, xticks=ticks(groups), yticks=[0, 50, 100], legend_position="top"),
        xlim=(-0.5, len(groups) - 0.5),
        ylim=(0, 122),
        xlabel="",
    )
