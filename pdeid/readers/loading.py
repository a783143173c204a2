"""`load`: open, crop, calibrate, correct."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import xarray as xr

from pdeid.errors import InputError
from pdeid.fields import checked
from pdeid.readers import corrections, limits, options
from pdeid.readers.calibration import Scale, calibrate
from pdeid.readers.files import Files, Source, files_of
from pdeid.readers.opening import open_recording
from pdeid.readers.problems import reading
from pdeid.readers.recording import Recording, Request
from pdeid.readers.window import window


@dataclass(frozen=True)
class Treatment:
    """The options that act once a file is open."""

    scale: Scale
    crop: dict[str, slice]
    reference: Source | None
    level: dict[str, slice]

    @classmethod
    def of(
        cls,
        scale: Scale,
        frames: options.Span | None,
        region: options.Box | None,
        reference: Source | None,
        level: options.Box | None,
    ) -> Self:
        crop = options.parse_box(region, "region") | {"t": options.parse_span(frames, "frames")}
        return cls(scale, crop, reference, options.parse_box(level, "level"))

    def frames_of(self, files: Files) -> Files:
        if self.reference is None:
            return files
        times = self.scale.times
        return files.without(files_of(self.reference).paths, None if times is None else len(times))


def load(
    path: Source,
    *,
    var: str | None = None,
    dims: str | Sequence[str | int] | None = None,
    dt: float | str | None = None,
    dx: float | str | None = None,
    dy: float | str | None = None,
    times: str | Sequence[Any] | np.ndarray | None = None,
    time_unit: str | None = None,
    length_unit: str | None = None,
    frames: options.Span | None = None,
    region: options.Box | None = None,
    reference: Source | None = None,
    level: options.Box | None = None,
    gamma: options.Gamma | None = None,
) -> xr.DataArray:
    """The field u(t, y, x) in a file, a folder of frames or a list of frames.

    var: the variable, column, sheet or colour channel, where several could be the field.
    dims: the axes in the file's order, such as ("y", "x", "t"), where the file does not say.
    dt, dx, dy: spacings, in `time_unit` and `length_unit`; dy defaults to dx.
    times: one time per frame, for uneven frames.
    frames, region: crops, as "A:B" and "X0:X1,Y0:Y1" or as tuples of indices into the uncropped file.
    reference: an image of the illumination, which divides every frame.
    level: a region that the process does not reach, whose brightness is evened out over the frames.
    gamma: brightness is the stored value to this power. The default is "sRGB" for JPEG, GIF and video,
        and 1 for the rest.

    A large field stays on disk, memory-mapped or lazy. `attrs["assumptions"]` says what had to be assumed.
    """
    request = Request.of(var, dims, gamma)
    treatment = Treatment.of(
        Scale.of(dt, dx, dy, times, time_unit, length_unit), frames, region, reference, level
    )
    return field_of(open_recording(treatment.frames_of(files_of(path)), request), request, treatment)


def field_of(recording: Recording, request: Request, treatment: Treatment) -> xr.DataArray:
    """An open file's field. The dashboard keeps a file open while its options change."""
    scale, reference = treatment.scale, treatment.reference
    light = None if reference is None else corrections.illumination(reference, recording, request)
    with reading(recording.name, recording.kind):
        if treatment.crop["t"] != slice(None) and "t" not in recording.sizes:
            raise InputError("It is a single picture, so --frames does not apply.")

        def part(picks: dict[str, range]) -> xr.DataArray:
            u = _labelled(recording, picks, scale)
            if light is not None or treatment.level:
                u = corrections.unsaturated(u, recording.full_scale)
            return u if light is None else corrections.divided(u, light, picks)

        crop = picks_of(recording, treatment.crop)
        if not treatment.level:
            return part(crop)
        return corrections.levelled(part(crop), part(crop | picks_of(recording, treatment.level, "level")))


def picks_of(recording: Recording, spans: dict[str, slice], option: str = "region") -> dict[str, range]:
    return {
        dim: options.indices(spans[dim], size, "frames" if dim == "t" else option, dim)
        for dim, size in recording.sizes.items()
        if dim in spans
    }


def _labelled(recording: Recording, picks: dict[str, range], scale: Scale) -> xr.DataArray:
    sizes = recording.sizes
    limits.check_frame(len(picks.get("y", range(sizes["y"]))), len(picks.get("x", range(sizes["x"]))))
    axes, notes = calibrate(recording.axes, sizes, scale, picks.get("t"))
    coords = {}
    for dim, axis in axes.items():
        assert axis.values is not None
        attrs = {"units": axis.unit} if axis.unit else {}
        if dim == "y" and recording.rows_down:
            attrs["positive"] = "down"
        coords[dim] = (dim, axis.values[picks.get(dim, slice(None))], attrs)
    attrs = {"assumptions": "\n".join((*recording.assumptions, *notes))}
    if recording.unit:
        attrs["units"] = recording.unit
    # NetCDF and Zarr take no slash in a name.
    name = recording.variable.rpartition("/")[2] or "u"
    u = xr.DataArray(window(recording, picks).array(), coords, tuple(sizes), name, attrs)
    return u.transpose("t", "y", "x", missing_dims="ignore")


@dataclass(frozen=True)
class Opened:
    """A source that is open and not yet read."""

    # Equal for two that show the same uncropped values.
    key: tuple[Files, Request]
    _recording: Recording
    _treatment: Treatment

    @property
    def name(self) -> str:
        return self._recording.name

    @property
    def orders(self) -> tuple[str, ...]:
        """While nothing says which axis is which, the likely values of `dims`. Otherwise empty."""
        orders = self._recording.orders if self._recording.dims is None else ()
        if len(orders) > 3:
            orders = tuple(dims for dims in orders if dims.index("y") < dims.index("x"))
        return tuple(",".join(map(str, dims)) for dims in orders)

    @property
    def sizes(self) -> dict[str, int]:
        """The uncropped length of each axis. A `Question` while nothing says which is which."""
        with reading(self.name, self._recording.kind):
            return self._recording.sizes

    @property
    def memory(self) -> int:
        """The bytes that `field` will hold in memory, for a format that cannot stay on disk."""
        if self._recording.access != "whole":
            return 0
        with reading(self.name, self._recording.kind):
            cropped = window(self._recording, picks_of(self._recording, self._treatment.crop))
            cropped.check_size()
            return cropped.nbytes

    def check(self) -> None:
        """Refuse a file that is damaged in a part not yet read, or too thin to be a field."""
        sizes = self.sizes
        if self._recording.access == "pieces":
            self.glance(40, 64)
        with reading(self.name, self._recording.kind):
            checked(xr.DataArray(np.broadcast_to(0, [*sizes.values()]), dims=[*sizes]))

    def glance(self, frames: int, points: int, order: str | None = None) -> xr.DataArray:
        """The whole source, uncropped and thinned, on coordinates that count its frames and points.

        frames, points: the most to keep along time, and along each other axis.
        order: one of `orders`, to see the source as if that were `dims`.
        """
        recording = replace(self._recording, dims=options.parse_dims(order)) if order else self._recording
        sizes = recording.sizes
        picks = {dim: range(0, n, -(-n // (frames if dim == "t" else points))) for dim, n in sizes.items()}
        try:
            window(recording, {}).check_size()
        except InputError:  # It has to be cropped, and one frame is enough to choose a region.
            picks |= {"t": range(1)} if "t" in sizes else {}
        coords = {
            dim: (dim, np.array(pick), {"units": "frames" if dim == "t" else "index"})
            for dim, pick in picks.items()
        }
        rows = recording.axes["y"].values if "y" in recording.axes else None
        if recording.rows_down or (rows is not None and rows[0] > rows[-1]):
            coords["y"][2]["positive"] = "down"
        return xr.DataArray(window(recording, picks).read(), coords, tuple(sizes))

    def field(self) -> xr.DataArray:
        """What `load` gives."""
        return field_of(self._recording, self.key[1], self._treatment)


def open_field(source: Files, reuse: Opened | None = None, **given: Any) -> Opened:
    """The first step of `load`, for a caller that shows a file before it reads it.

    source: the files, from `files_of` or `frames_among`.
    reuse: an earlier result, whose parsed file is kept if the options allow it.
    given: the options of `load`. Messages name them as the command line does; see `labelled`.
    """
    request = Request.of(*map(given.get, ("var", "dims", "gamma")))
    scale = Scale.of(*map(given.get, ("dt", "dx", "dy", "times", "time_unit", "length_unit")))
    treatment = Treatment.of(scale, *map(given.get, ("frames", "region", "reference", "level")))
    key = treatment.frames_of(source), request
    return Opened(key, reuse._recording if reuse and reuse.key == key else open_recording(*key), treatment)
