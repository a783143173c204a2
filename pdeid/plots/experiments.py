"""The experiments' results: confusion matrix, ablation, importance, robustness, transfer."""

from typing import Any

import holoviews as hv
import numpy as np
import xarray as xr
from bokeh.palettes import interp_palette

from pdeid.equations import ALL_EQUATIONS, EQUATIONS, FURTHER
from pdeid.plots.style import BLUE, CYCLE, GREEN, GREY, ORANGE, frame, in_percent, ticks

RIGHT = np.array(interp_palette(("#d3e7f5", "#005c96"), 101))
WRONG = np.array(interp_palette(("#ffd9a8", "#b34400"), 101))
EMPTY, EMPTY_TOO = "#8793a322", "#8793a344"

MODEL_LABELS = {
    "u_tt": "uₜₜ",
    "u_t": "uₜ\nif no uₜₜ",
    "damping": "uₜ\nif uₜₜ",
    "convection": "B·∇u",
    "eight_class": "eight\nclasses",
}
# With further terms the columns are narrower.
NARROWER = {"u_t": "uₜ, no\nuₜₜ", "eight_class": "one\nfor all"} | {term: term[:3] + "." for term in FURTHER}
PROTOCOL_LABELS = {"leave_one_out": "leave-one-out", "split": "80/20 split"}
ROBUSTNESS_LABELS = {
    "noise": "noise, % of the field's standard deviation",
    "solver_points": "solver grid, points a side",
    "points": "movie grid, points a side",
}


def confusion_plot(confusion: xr.DataArray, marked: tuple[int, ...] = ()) -> hv.Overlay:
    """Counts, shaded by their share of the row: blue if right, orange if wrong.

    The equations lie at 0, 1, … on both axes. More than eight lie in chequered blocks of eight, and only the
    wrong cells have their counts. `marked` outlines one (true, predicted) cell.
    """
    counts, numbers = confusion.transpose("true", "predicted").values, confusion.true.values
    few, block = len(numbers) == len(EQUATIONS), np.arange(len(numbers)) // len(EQUATIONS)
    right = np.eye(len(counts), dtype=bool)
    percent = np.rint(100 * counts / counts.sum(axis=1, keepdims=True).clip(min=1)).astype(int)
    # A small cell needs a stronger colour to be seen.
    fill = np.where(right, RIGHT[percent], WRONG[percent if few else percent.clip(min=30)])
    fill = np.where(counts > 0, fill, np.where((block[:, None] + block) % 2, EMPTY_TOO, EMPTY))
    text = np.where((counts > 0) & (few | ~right), counts.astype(str), "")
    outlined = np.outer(*(numbers == number for number in marked or (0, 0)))
    return _table(text, fill, percent, outlined, "14px" if few else "11px").opts(
        **frame(xticks=ticks(numbers)[:: 1 if few else 4], yticks=ticks(ALL_EQUATIONS[n] for n in numbers)),
        xlabel="predicted equation",
        ylabel="true equation",
    )


def importance_plot(importance: xr.DataArray) -> hv.Overlay:
    """Each family's share of each model's gain."""
    shares = importance.transpose("family", "model").fillna(0)
    percent, few = np.rint(100 * shares.values).astype(int), shares.model.isin(list(MODEL_LABELS)).all()
    models = [(MODEL_LABELS if few else MODEL_LABELS | NARROWER)[model] for model in shares.model.values]
    text = np.where(percent > 0, np.char.add(percent.astype(str), "%"), "")
    fill, outlined = np.where(percent > 0, RIGHT[percent], EMPTY), np.zeros(percent.shape, dtype=bool)
    return _table(text, fill, percent, outlined, "13px" if few else "11px").opts(
        **frame(xticks=ticks(models), yticks=ticks(shares.family.values)), xlabel="", ylabel=""
    )


def _table(
    text: np.ndarray,
    fill: np.ndarray,
    percent: np.ndarray,
    outlined: np.ndarray,
    font: str,
) -> hv.Overlay:
    """A grid of shaded, labelled cells with row 0 at the top."""
    y, x = np.indices(text.shape).reshape(2, -1)
    cells = hv.Rectangles(
        (x - 0.47, y - 0.46, x + 0.47, y + 0.46, fill.ravel(), outlined.ravel() * 1.0),
        vdims=["fill", "outline"],
    ).opts(fill_color="fill", line_alpha="outline", line_color=GREEN, line_width=4, apply_ranges=False)
    ink = np.where(percent > 55, "#ffffff", "#17202c").ravel()
    labels = hv.Labels((x, y, text.ravel(), ink), vdims=["text", "ink"])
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


def seen_plot(transfer: xr.DataArray) -> hv.Overlay:
    """The accuracy on unseen equations against the number seen, at even steps, from `pdeid.transfer`."""
    steps = np.arange(transfer.size)
    mean, lowest, highest = (100 * each.values for each in (transfer, transfer.lowest, transfer.highest))
    floor = min(80, 20 * int(lowest.min() / 20))
    room = (100 - floor) / 50
    numbers = hv.Labels(
        [(step, 100 + room, in_percent(share / 100)) for step, share in enumerate(mean)], vdims="text"
    )
    numbers.opts(text_font_size="13px", text_font_style="bold", text_color=GREY, text_baseline="bottom")
    band = hv.Area((steps, lowest, highest), vdims=["low", "high"]).opts(
        color=BLUE, fill_alpha=0.2, line_alpha=0
    )
    line = hv.Curve((steps, mean)).opts(color=BLUE, line_width=3, framewise=True)
    return (band * line * hv.Scatter((steps, mean)).opts(color=BLUE, size=9) * numbers).opts(
        **frame(
            xticks=ticks(transfer.seen.values), yticks=np.linspace(floor, 100, 5).tolist(), show_grid=True
        ),
        xlim=(-0.5, len(steps) - 0.5),
        ylim=(floor, 100 + 5 * room),
        xlabel="equations trained on",
        ylabel="right on the others, %",
    )
