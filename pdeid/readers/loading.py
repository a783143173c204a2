"""`load`: open, crop, calibrate, correct."""

import traceback
from collections.abc import Sequence
from typing import Any

import numpy as np

from pdeid.errors import InputError
from pdeid.readers import options
from pdeid.readers.files import Source
from pdeid.readers.opened import open_field
from pdeid.readers.opening import InMemory
from pdeid.readers.wording import in_python


def load(
    path: Source | InMemory,
    *,
    var: str | Sequence[str] | None = None,
    dims: str | Sequence[str | int] | None = None,
    dt: float | str | None = None,
    dx: float | str | None = None,
    dy: float | str | None = None,
    dz: float | str | None = None,
    times: str | Sequence[Any] | np.ndarray | None = None,
    time_unit: str | None = None,
    length_unit: str | None = None,
    frames: options.Span | None = None,
    region: options.Box | None = None,
    dark: float | Source | InMemory | None = None,
    reference: Source | InMemory | None = None,
    level: options.Box | None = None,
    gamma: options.Gamma | None = None,
) -> Any:
    """A field, as a DataArray on those of the axes (repeat, t, z, y, x) that it has; several, as a Dataset.

    path: a file, a folder of frames, a list of frames, a NumPy array, a DataArray or a Dataset.
    var: the variable, column, sheet or channel, where several could be the field. A list gives a Dataset,
        and a * for their numbers joins several as repeats.
    dims: the axes in the file's order, such as ("y", "x", "t"), where the file does not say.
    dt, dx, dy, dz: spacings; dy defaults to dx.
    times: one time or date per frame, for uneven frames.
    time_unit, length_unit: the units of those, to which the file's own are converted.
    frames, region: crops, as "A:B" and "X0:X1,Y0:Y1" or as tuples of indices into the uncropped file.
    dark: what the camera reads without light, as a number or an image, which is subtracted first.
    reference: an image of the illumination, which divides every frame.
    level: a region that the process does not reach, whose brightness is evened out over the frames.
    gamma: brightness is the stored value to this power, or "sRGB". The default is the curve that the file
        is tagged with; without a tag, "sRGB" for JPEG, GIF and video, and 1 for the rest.

    A large field stays on disk, memory-mapped or lazy. `attrs["assumptions"]` says what had to be assumed.

    >>> u = pdeid.load("data/dye.tif", frames="0:10")
    >>> u.dims, u.sizes["t"], u.x.units
    (('t', 'y', 'x'), 10, 'mm')
    """
    given = {name: value for name, value in locals().items() if name != "path"}
    try:
        return open_field(path, **given).field()
    except InputError as error:
        error.args = (in_python(str(error)),)
        # A notebook keeps its last error, whose frames would hold the file open while it is being mended.
        for raised in filter(None, (error, error.__context__)):
            traceback.clear_frames(raised.__traceback__)
        raise
