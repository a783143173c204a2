"""Five or more arrays that differ only by a number in their names (u_0, u_1, ...) are one movie."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from pdeid.readers import clocks, limits
from pdeid.readers.arrays.variable import Variable, own_time
from pdeid.readers.names import in_natural_order, role
from pdeid.readers.options import Request
from pdeid.readers.series import FLOAT, across, timing_of
from pdeid.readers.stored import Frames


def series_in(variables: list[Variable]) -> dict[Variable, list[Variable]]:
    """Each series' frames, under a variable that has its name and shape."""
    alike = defaultdict(list)
    for v in variables:
        if v.lengths and min(v.lengths) > 4 and not v.role and "t" not in map(role, v.dims):
            alike[re.sub(FLOAT, "*", v.name), v.shape].append(v)
    times = {v.lengths for v in variables if v.role == "t"}
    return {
        Variable(pattern, np.broadcast_to(0, (len(frames), *shape))): in_natural_order(
            frames, lambda v: v.name
        )
        for (pattern, shape), frames in alike.items()
        # Numbered movies are runs.
        if len(frames) >= 5 and not (len(frames[0].lengths) > 2 and any((size,) in times for size in shape))
    }


def movie(
    series: Variable, frames: list[Variable], others: list[Variable], request: Request
) -> tuple[Variable, list[Variable], Iterable[str]]:
    """The frames as one variable in order of time; `others` with that time among them; and notes."""
    first, dim = frames[0], across(request)[0]
    limits.check_count(int(np.prod(first.shape)), limits.FRAME_PIXELS, "pixels in a frame")
    times = {v.lengths for v in others if v.role == "t"}
    order, notes = np.arange(len(frames)), ()
    if len(first.lengths) == 1 and first.lengths in times:  # Each is a sensor's record, perhaps.
        dim = ""
    elif dim == "t":
        beside = defaultdict(list)
        for other in others:
            beside[other.group].append(other)
        own = [own_time(v, beside[v.group] if v.group != series.group else []) for v in frames]
        stamps = clocks.joined(list(filter(None, own))) if all(own) else None
        if (stamps and np.ptp(stamps.values) > 0) or (len(frames),) not in times:
            timing = timing_of([frame.name for frame in frames], request, stamps)
            order, notes = timing.order, timing.notes  # type: ignore[assignment]
            attrs = {"units": timing.axis.unit, "stride": timing.stride}
            if "since" in timing.axis.attrs:
                attrs["units"] = f"{timing.axis.unit} since {timing.axis.attrs['since']}"
            others = [Variable(f"{series.name}/t", timing.axis.values.astype(float), ("t",), attrs), *others]
    dtype = np.result_type(*{frame.values.dtype for frame in frames})
    stack = Frames(order, first.shape, dtype, lambda wanted, part: (frames[n].values[part] for n in wanted))
    dims = (dim, *(first.dims or ("",) * len(first.shape)))
    return (
        replace(first, name=series.name, values=stack, dims=dims, access="pieces", chunks=None),
        others,
        notes,
    )
