"""The experiments' results: confusion matrix, ablation, importance, robustness."""

from typing import Any

import holoviews as hv
import numpy as np
import xarray as xr
from bokeh.palettes import interp_palette

from pdeid.equations import EQUATIONS
from pdeid.plots.style import BLUE, CYCLE, GREEN, GREY, ORANGE, frame, in_percent, ticks

RIGHT = np.array(interp_palette(("#d3e7f5", "#005c96"), 101))
WRONG = np.array(interp_palette(("#ffd9a8", "#b34400"), 101))
EMPTY = "#8793a322"

MODEL_LABELS = {
    "u_tt": "uₜₜ",
    "u_t": "uₜ\nif no uₜₜ",
    "damping": "uₜ\nif uₜₜ",
    "convection": "B·∇u",
    "eight_class": "eight\nclasses",
}
PROTOCOL_LABELS = {"leave_one_out": "leave-one-out", "split": "80/20 split"}
ROBUSTNESS_LABELS = {
    "noise": "noise, % of the field's standard deviation",
    "solver_points": "solver grid, points a side",
    "points": "movie grid, points a side",
}


def confusion_plot(confusion: xr.DataArray, marked: tuple[int, ...] = ()) -> hv.Overlay:
    """Counts, shaded by their share of the row: blue if right, orange if wrong.

    Equation n lies at n − 1 on both axes. `marked` outlines one (true, predicted) cell.
    """
    counts = confusion.transpose("true", "predicted").values
    percent = np.rint(100 * counts / counts.sum(axis=1, keepdims=True).clip(min=1)).astype(int)
    fill = np.where(np.eye(len(counts), dtype=bool), RIGHT[percent], WRONG[percent])
    outlined = np.zeros(counts.shape, dtype=bool)
    if marked:
        outlined[marked[0] - 1, marked[1] - 1] = True
    return _table(counts.astype(str), fill, percent, counts > 0, outlined).opts(
        **frame(xticks=ticks(EQUATIONS), yticks=ticks(EQUATIONS.values())),
        xlabel="predicted equation",
        ylabel="true equation",
    )


def importance_plot(importance: xr.DataArray) -> hv.Overlay:
    """Each family's share of each model's gain."""
    shares = importance.transpose("family", "model").fillna(0)
    percent = np.rint(100 * shares.values).astype(int)
    models = [MODEL_LABELS[model] for model in shares.model.values]
    text = np.char.add(percent.astype(str), "%")
    return _table(
        text, RIGHT[percent], percent, percent > 0, np.zeros(percent.shape, dtype=bool), "13px"
    ).opts(**frame(xticks=ticks(models), yticks=ticks(shares.family.values)), xlabel="", ylabel="")


def _table(
    text: np.ndarray,
    fill: np.ndarray,
    percent: np.ndarray,
    filled: np.ndarray,
    outlined: np.ndarray,
    font: str = "14px",
) -> hv.Overlay:
    """A grid of shaded, labelled cells with row 0 at the top."""
    y, x = np.indices(text.shape).reshape(2, -1)
    colours = np.where(filled, fill, EMPTY).ravel()
    cells = hv.Rectangles(
        (x - 0.47, y - 0.46, x + 0.47, y + 0.46, colours, outlined.ravel() * 1.0), vdims=["fill", "outline"]
    ).opts(fill_color="fill", line_alpha="outline", line_color=GREEN, line_width=4, apply_ranges=False)
    ink = np.where(percent > 55, "#ffffff", "#17202c").ravel()
    labels = hv.Labels((x, y, np.where(filled, text, "").ravel(), ink), vdims=["text", "ink"])
    labels.opts(text_color="ink", text_font_size=font, text_font_style="bold", framewise=True)
    rows, columns = text.shape
    return (cells * labels).opts(xlim=(-0.5, columns - 0.5), ylim=(-0.5, rows - 0.5), invert_yaxis=True)


def ablation_plot(ablation: xr.DataArray, protocol: str = "leave_one_out") -> hv.Overlay:
    """Accuracy with each family alone and with each left out. The dashed line is all of them together."""
    percent = 100 * ablation.sel(protocol=protocol)
    rows = np.arange(percent.sizes["family"])
    bars, labels = [], []
    for mode, label, colour, top in (("alone", "alone", BLUE, -0.4), ("without", "left out", ORANGE, 0.0)):
        values = percent.sel(mode=mode).values
        corners = (0.0 * rows, rows + top, np.nan_to_num(values), rows + top + 0.4)
        bars.append(hv.Rectangles(corners, label=label).opts(color=colour, line_alpha=0, show_legend=True))
        labels += [
            (101.5, row + top + 0.22, "" if np.isnan(value) else in_percent(value / 100, 1))
            for row, value in zip(rows, values, strict=True)
        ]
    together = 100 * float(percent.all_families)
    line = hv.Curve([(together, -0.5), (together, len(rows) - 0.5)], label="all")
    numbers = hv.Labels(labels, vdims="text").opts(
        text_align="left", text_font_size="13px", text_color=GREY, text_font_style="bold", framewise=True
    )
    return hv.Overlay([*bars, line.opts(color=GREY, line_dash="dashed"), numbers]).opts(
        **frame(fixed_legend=True, yticks=ticks(percent.family.values), xticks=[0, 25, 50, 75, 100]),
        legend_position="top",
        xlim=(0, 126),
        ylim=(-0.5, len(rows) - 0.5),
        invert_yaxis=True,
        xlabel=f"{PROTOCOL_LABELS[protocol]} accuracy, %",
        ylabel="",
    )


def robustness_plot(robustness: xr.Dataset, against: str = "noise") -> hv.Overlay:
    """Accuracy of each family set against "noise", "solver_points" or "points", at even steps."""
    percent = 100 * robustness[f"against_{against}"].transpose("families", against)
    levels = percent[against].values * (100 if against == "noise" else 1)
    curves: list[Any] = []
    markers = ("circle", "square", "triangle", "diamond", "hex", "star")
    for values, colour, marker in zip(percent, CYCLE, markers, strict=False):
        points, label = (np.arange(len(levels)), values.values), str(values.families.item())
        curves.append(hv.Curve(points, label=label).opts(color=colour, line_width=3, framewise=True))
        curves.append(hv.Scatter(points, label=label).opts(color=colour, marker=marker, size=9))
    return hv.Overlay(curves).opts(
        **frame(xticks=ticks(f"{level:g}" for level in levels), legend_position="top", show_grid=True),
        xlim=(-0.2, len(levels) - 0.8),
        ylim=(0, 105),
        xlabel=ROBUSTNESS_LABELS[against],
        ylabel="accuracy, %",
    )
