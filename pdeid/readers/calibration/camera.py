"""The options that describe the camera: `dark`, `reference` and `level`."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any, Self

import numpy as np
import xarray as xr

from pdeid.errors import InputError
from pdeid.readers import limits, stored
from pdeid.readers.calibration import corrections
from pdeid.readers.files import Files, files_of
from pdeid.readers.opening import InMemory, open_source
from pdeid.readers.options import SPACE, Request, parse_box
from pdeid.readers.problems import Question, reading
from pdeid.readers.window import Window

Picture = Files | InMemory
Picks = dict[str, range]


@dataclass(frozen=True)
class Camera:
    dark: float | Picture | None
    reference: Picture | None
    level: dict[str, slice]

    @classmethod
    def of(cls, given: dict[str, Any]) -> Self:
        dark, reference = given.get("dark"), given.get("reference")
        level = parse_box(given.get("level"), "level", (1, 2, 3))
        return cls(
            _number(dark) if _number(dark) is not None else _picture(dark, "dark"),
            _picture(reference, "reference"),
            level,
        )

    @property
    def paths(self) -> list[Path]:
        return [
            path for each in (self.dark, self.reference) if isinstance(each, Files) for path in each.paths
        ]

    def corrected(
        self,
        part: Callable[[Picks], xr.DataArray],
        variable: xr.Variable,
        crop: Picks,
        level: Picks,
        request: Request,
    ) -> tuple[xr.DataArray, list[str]]:
        """`part` reads the stored `variable` at some picks: those of the `crop`, or of the `level` region."""
        if self.dark is None and self.reference is None and not self.level:
            return part(crop), []
        if self.level and "t" not in variable.dims:
            raise InputError("It is a single picture, so --level does not apply.")
        if variable.dtype.kind == "c":
            raise InputError("Its values are complex, so --dark, --reference and --level do not apply.")
        patch = corrections.unsaturated(part(crop | level), variable) if self.level else None
        dark, notes = self._offset(variable, patch, request)
        light: Any = 1
        if self.reference is not None:
            light = corrections.illumination(_image(self.reference, "reference", variable, request) - dark)
            unlit = int(_at(light, crop).isnull().sum())
            notes.append(
                "Each frame is divided by the reference image"
                + (f"; {unlit:,} pixels where that is dark are left out." if unlit else ".")
            )

        def even(u: xr.DataArray, picks: Picks) -> xr.DataArray:
            offset, lit = (
                np.asarray(v, u.dtype) if np.isscalar(v) else _at(v, picks).astype(u.dtype)
                for v in (dark, light)
            )
            return (u - offset) / lit

        u = even(corrections.unsaturated(part(crop), variable), crop)
        if patch is not None:
            gain = corrections.gains(even(patch, crop | level))
            change = float(abs(gain - 1).max())
            notes.append(
                f"Each frame's brightness is evened out from the level region, by up to {change:.1%}."
            )
            u = u / gain.astype(u.dtype)
        return u, notes

    def _offset(
        self, variable: xr.Variable, patch: xr.DataArray | None, request: Request
    ) -> tuple[Any, list[str]]:
        decode = variable.encoding.get("decode")
        if isinstance(self.dark, float):
            note = f"A dark offset of {self.dark:g} is subtracted."
            return float(decode(self.dark)) if decode else self.dark, [note] if self.dark else []
        if self.dark is not None:
            return _image(self.dark, "dark", variable, request), [
                "The dark image is subtracted from each frame."
            ]
        # A picture with a transfer curve has its black at zero.
        found = 0.0 if patch is None or decode else corrections.dark_offset(patch)
        return found, [f"A dark offset of {found:.4g}, found from the level region, is subtracted."] * bool(
            found
        )


def _number(dark: Any) -> float | None:
    try:
        number = float(dark) if isinstance(dark, Real | str) or getattr(dark, "ndim", None) == 0 else None
    except (TypeError, ValueError):
        return None
    if number is not None and (isinstance(dark, bool) or not np.isfinite(number)):
        raise InputError(f"--dark is a number, such as 100, or an image, not {dark!r}.")
    return number


def _picture(source: Any, option: str) -> Picture | None:
    try:
        return source if source is None or isinstance(source, InMemory) else files_of(source)
    except InputError as error:
        raise InputError(f"--{option} takes an image. {error}") from None


def _at(picture: xr.DataArray, picks: Picks) -> xr.DataArray:
    return picture.isel({dim: picks[str(dim)] for dim in picture.dims})


def _image(source: Picture, option: str, movie: xr.Variable, request: Request) -> xr.DataArray:
    """The picture, or the mean of its frames, on the movie's axes of space."""
    plane = tuple(str(dim) for dim in movie.dims if dim in SPACE)
    one = Request(gamma=request.gamma)
    # A bare array is laid out as the movie is.
    attempts = [one, *(Request(None, dims, request.gamma) for dims in (plane, tuple(map(str, movie.dims))))]
    colour = request.var if request.var in ("red", "green", "blue") else None
    asked = None
    for attempt in attempts:
        try:
            fields, origin = open_source(source, colour or _channel(asked, request.var), attempt)
            break
        except InputError as error:
            if not isinstance(asked := asked or error, Question):
                raise
    else:
        raise asked  # type: ignore[misc]
    with reading(origin.name, origin.kind):
        sizes = {dim: size for dim, size in fields.sizes.items() if dim in SPACE}
        wanted = {dim: movie.sizes[dim] for dim in plane}
        if sizes != wanted:
            this, that = (
                limits.shape_text([each[d] for d in SPACE if d in each]) for each in (sizes, wanted)
            )
            raise InputError(
                f"The {option} image is {this} pixels and the frames are {that}: give one of the same size, "
                f"uncropped."
            )
        window = Window(fields, str(stored.only(fields).name), {}, origin)
        picture = xr.DataArray(window.array(), dims=window.dims)
        return (
            picture.mean([dim for dim in picture.dims if dim not in SPACE], dtype=float)
            .compute()
            .astype(float)
        )


def _channel(asked: Exception | None, var: str | None) -> str | None:
    """The movie's channel, if the picture has several and that is one."""
    return var if isinstance(asked, Question) and var in asked.variables else None
