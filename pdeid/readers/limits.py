"""How much a file may ask of the machine. Sizes are checked before anything is allocated."""

import math
from collections.abc import Sequence
from typing import Any

from pdeid.errors import InputError

GB = 10**9
# What one file may decode to.
DECODED_BYTES = 4 * GB
# A file that is read piece by piece may be larger, as long as its size on disk accounts for it.
STREAMED_EXPANSION = 20
# Pixels in a frame, and points along an axis.
FRAME_PIXELS = 100_000_000
AXIS_POINTS = 1_000_000
# Parsing takes several times a table's size.
TABLE_BYTES = 2 * GB
TABLE_COLUMNS = 20_000
SCATTERED_POINTS = 2_000_000
WORKBOOK_BYTES = GB
VARIABLES = 50_000
# A field up to this size is read at once, and a larger one lazily, in pieces of the second size.
EAGER_BYTES = 128 * 2**20
PIECE_BYTES = 32 * 2**20

CROP = "Crop it with --frames and --region."


def size_text(nbytes: float) -> str:
    return (
        f"{nbytes / GB:,.2f}".rstrip("0").rstrip(".") + " GB" if nbytes >= GB else f"{nbytes / 1e6:,.0f} MB"
    )


def shape_text(shape: Sequence[int]) -> str:
    return " × ".join(map(str, shape)) or "one number"


def check_decoded(shape: Sequence[int], itemsize: int, remedy: str = CROP, on_disk: int = 0) -> None:
    """Refuse an array that is too large. `on_disk` is the file's size, if it can be read piece by piece."""
    nbytes = math.prod(map(int, shape)) * itemsize
    limit = max(DECODED_BYTES, STREAMED_EXPANSION * on_disk)
    if nbytes > limit:
        raise InputError(
            f"It would decode to {size_text(nbytes)} ({shape_text(shape)}), "
            f"past the limit of {size_text(limit)}. {remedy}"
        )


def check_count(count: int, limit: int, what: str, remedy: str = "Save a smaller part of it.") -> None:
    if count > limit:
        raise InputError(f"It has {count:,} {what}, past the limit of {limit:,}. {remedy}")


def unlike(frame: Any, first: Any, first_name: str) -> InputError:
    this, that = (f"{shape_text(part.shape)} ({part.dtype})" for part in (frame, first))
    return InputError(f"It is {this} and {first_name} is {that}: frames must all be alike.")


def check_frame(height: int, width: int) -> None:
    check_count(height * width, FRAME_PIXELS, "pixels in a frame")
