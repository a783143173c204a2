"""One feature over a whole study, as in the paper's figure 1d."""

import holoviews as hv
import numpy as np
import xarray as xr

from pdeid.equations import equations_from, terms_among
from pdeid.plots.style import BLUE, GREY, frame, ticks


def feature_plot(feature: xr.DataArray, label: str) -> hv.Overlay:
    """The feature's (sample) mean for each equation, with a line of one standard deviation either way."""
    groups = feature.groupby("equation")
    mean, spread = groups.mean(), groups.std()
    equations = equations_from(terms_among(mean.equation.values))
    rows = np.searchsorted(list(equations), mean.equation.values)
    bars = hv.Rectangles((0 * rows, rows - 0.35, mean.values, rows + 0.35)).opts(color=BLUE, line_alpha=0)
    lines = hv.Segments(((mean - spread).values, rows, (mean + spread).values, rows))
    return (bars * lines.opts(color=GREY, line_width=3)).opts(
        **frame(yticks=ticks(equations.values())),
        xlim=(min(0, float((mean - spread).min())), None),
        invert_yaxis=True,
        xlabel=label,
        ylabel="",
    )
