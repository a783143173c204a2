"""`load` in steps, for a caller that shows a source before it reads it."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import xarray as xr

from pdeid.errors import InputError
from pdeid.fields import repeats_of
from pdeid.readers import limits, options, stored
from pdeid.readers.calibration import missing
from pdeid.readers.calibration.camera import Camera
from pdeid.readers.calibration.coordinates import calibrated
from pdeid.readers.calibration.scale import Scale
from pdeid.readers.files import Files, Source, files_of
from pdeid.readers.opening import InMemory, Names, open_source
from pdeid.readers.options import AXES, SPACE, Request
from pdeid.readers.problems import Question, reading
from pdeid.readers.window import Origin, Window


def open_field(source: Files | Source | InMemory, reuse: "Opened | None" = None, **given: Any) -> "Opened":
    """Open a source without reading its values.

    source: as for `load`, or the files from `files_of` or `frames_among`.
    reuse: an earlier result, whose parsed file is kept if the options allow it.
    given: the options of `load`. Messages name them as the command line does; see `labelled`.
    """
    scale, camera, var = Scale.of(given), Camera.of(given), options.parse_var(given.get("var"))
    request = Request(
        None, options.parse_dims(given.get("dims")), options.parse_gamma(given.get("gamma")), scale.stated
    )
    region = options.parse_box(given.get("region"), "region", (1, 2, 3))
    crop = region | {"t": options.parse_span(given.get("frames"), "frames")}
    if not isinstance(source, InMemory):
        source = source if isinstance(source, Files) else files_of(source)
        source = source.without(camera.paths, None if scale.times is None else len(scale.times.values))
    key = (source if isinstance(source, Files) else object(), var, request)
    if reuse and reuse.key == key:
        return replace(reuse, _scale=scale, _camera=camera, _crop=crop)
    try:
        opened: tuple[xr.Dataset, Origin] | Question = open_source(source, var, request)
    except Question as question:
        if not question.orders:
            raise
        opened = question
    return Opened(key, source, opened, scale, camera, crop)


@dataclass(frozen=True, eq=False)
class Opened:
    """A source that is open and not yet read."""

    # Equal for two that show the same uncropped values.
    key: tuple[Hashable, Names, Request]
    _source: Files | InMemory
    # The lazy fields, or the question of which axis is which.
    _opened: tuple[xr.Dataset, Origin] | Question
    _scale: Scale
    _camera: Camera
    _crop: dict[str, slice]

    @property
    def name(self) -> str:
        return self._source.name if isinstance(self._source, Files) else "The array"

    @property
    def orders(self) -> tuple[str, ...]:
        """While nothing says which axis is which, the likely values of `dims`. Otherwise empty."""
        return self._opened.orders if isinstance(self._opened, Question) else ()

    @property
    def sizes(self) -> dict[str, int]:
        """The uncropped length of each axis. A `Question` while nothing says which is which."""
        return {str(dim): size for dim, size in stored.only(self._settled()[0]).sizes.items()}

    @property
    def memory(self) -> int:
        """The bytes that `field` will hold in memory, for a format that cannot stay on disk."""
        fields, origin = self._settled()
        with reading(origin.name, origin.kind):
            windows = [self._window(name, self._picks(self._crop, "region")) for name in fields.data_vars]
            whole = [window for window in windows if window.access == "whole"]
            for window in whole:
                window.check_size()
        return sum(window.nbytes for window in whole)

    def check(self) -> None:
        """Refuse a file that is damaged in a part not yet read, or too thin to be a field."""
        fields, origin = self._settled()
        if stored.only(fields).encoding["access"] == "pieces":
            self.glance(40, 64)
        sizes = {dim: size for dim, size in self.sizes.items() if dim != "repeat"}
        with reading(origin.name, origin.kind):
            repeats_of(xr.DataArray(np.broadcast_to(0, [*sizes.values()]), dims=[*sizes]))

    @property
    def names(self) -> list[str]:
        """The variables that have every axis. A `Question` while nothing says which is which."""
        return [str(name) for name, u in self._settled()[0].items() if u.ndim == len(self.sizes)]

    def glance(self, frames: int, points: int, order: str | None = None, name: str = "") -> xr.DataArray:
        """A variable, uncropped and thinned, on coordinates that count its frames and points.

        frames, points: the most to keep along time, and along each axis of space.
        order: one of `orders`, to see the source as if that were `dims`.
        name: one of `names`; by default the first.
        """
        if order:
            request = replace(self.key[2], dims=options.parse_dims(order))
            return replace(self, _opened=open_source(self._source, self.key[1], request)).glance(
                frames, points
            )
        fields, sizes = self._settled()[0], self.sizes
        name = name or self.names[0]
        most = dict.fromkeys(SPACE, points) | {"t": frames if len(sizes) > 2 else points, "repeat": 1}
        picks = {dim: range(0, size, -(-size // most[dim])) for dim, size in sizes.items()}
        try:
            self._window(name, {}).check_size()
        except InputError:  # It has to be cropped, and one frame is enough to choose a region.
            picks |= {"t": range(1)} if "t" in sizes else {}
        coords = {
            d: (d, np.array(pick), {"units": "frames" if d == "t" else "index"}) for d, pick in picks.items()
        }
        if "y" in fields.coords and (
            fields["y"].attrs.get("positive") == "down" or fields["y"][0] > fields["y"][-1]
        ):
            coords["y"][2]["positive"] = "down"
        thinned = xr.DataArray(self._window(name, picks).read(), coords, tuple(sizes))
        return thinned.isel(repeat=0, drop=True, missing_dims="ignore")

    def field(self) -> Any:
        """What `load` gives."""
        fields, origin = self._settled()
        with reading(origin.name, origin.kind):
            if self._crop["t"] != slice(None) and "t" not in fields.sizes:
                raise InputError("It is a single picture, so --frames does not apply.")
            crop = self._picks(self._crop, "region")
            limits.check_frame(len(crop.get("y", "y")), len(crop["x"]))
            axes, notes = calibrated(fields, self._scale, crop)
            read = {name: self._values(name, crop, notes) for name in fields.data_vars}
            whole = xr.Dataset(read, {dim: axis.along(dim) for dim, axis in axes.items()})
            whole = missing.without_unwritten_frames(whole, notes)
        whole = whole.transpose(*AXES, missing_dims="ignore")
        assumptions = "\n".join(dict.fromkeys([*stored.notes_of(fields), *notes]))
        for u in whole.data_vars.values():
            u.attrs["assumptions"] = assumptions
        return (
            whole.assign_attrs(assumptions=assumptions) if fields.attrs.get("several") else stored.only(whole)
        )

    def _values(self, name: Hashable, crop: dict[str, range], notes: list[str]) -> xr.Variable:
        variable = self._settled()[0].variables[name]
        level = self._picks(self._camera.level, "level") if self._camera.level else {}

        def part(picks: dict[str, range]) -> xr.DataArray:
            u, found = missing.values_of(self._window(name, picks))
            notes.extend(found if picks == crop else ())
            return u

        var = self.key[1] if isinstance(self.key[1], str) else str(name)
        in_space = {dim: pick for dim, pick in level.items() if dim in SPACE}
        u, corrections = self._camera.corrected(part, variable, crop, in_space, replace(self.key[2], var=var))
        notes.extend(corrections)
        return xr.Variable(u.dims, u.data, dict(variable.attrs))

    def _settled(self) -> tuple[xr.Dataset, Origin]:
        if isinstance(self._opened, Question):
            raise self._opened
        return self._opened

    def _window(self, name: Hashable, picks: dict[str, range]) -> Window:
        fields, origin = self._settled()
        own = {dim: pick for dim, pick in picks.items() if dim in fields.variables[name].dims}
        return Window(fields, str(name), own, origin)

    def _picks(self, spans: dict[str, slice], option: str) -> dict[str, range]:
        sizes, given = self.sizes, [dim for dim in SPACE if dim in spans]
        space = [dim for dim in SPACE if dim in sizes]
        if given and not min(len(space), 2) <= len(given) <= len(space):
            form = ",".join(f"{dim}0:{dim}1".upper() for dim in space)
            raise InputError(f"--{option} takes one range for each axis of space: {form}.")
        return {
            dim: options.indices(spans.get(dim, slice(None)), size, "frames" if dim == "t" else option, dim)
            for dim, size in sizes.items()
        }
