"""How stored rows and columns are turned to be shown."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pdeid.errors import InputError


class Turn(NamedTuple):
    transposed: bool = False
    # After that: whether the columns, and the rows, are shown in reverse.
    mirrored: bool = False
    flipped: bool = False

    @classmethod
    def of_tag(cls, orientation: object) -> "Turn":
        """From TIFF's and EXIF's Orientation."""
        return cls(orientation in (5, 6, 7, 8), orientation in (2, 3, 6, 7), orientation in (3, 4, 7, 8))

    @classmethod
    def of_matrix(cls, matrix: Sequence[int]) -> "Turn":
        """From a video's display matrix, which takes (x, y) to (a·x + c·y, b·x + d·y)."""
        a, b, _, c, d = map(float, matrix[:5])
        if min(abs(a), abs(b)) > 0.01 * max(abs(a), abs(b)):
            raise InputError("It is to be shown at a slant: save it again with its rotation applied.")
        return cls(True, c < 0, b < 0) if abs(b) > abs(a) else cls(False, a < 0, d < 0)

    def __call__(self, pixels: np.ndarray, rows: int = 0) -> np.ndarray:
        """`rows` is the axis of rows, which that of columns follows."""
        pixels = pixels.swapaxes(rows, rows + 1) if self.transposed else pixels
        return np.flip(pixels, (rows,) * self.flipped + (rows + 1,) * self.mirrored)

    def aspect(self, stored: float) -> float:
        """A pixel's height over its width as shown."""
        return 1 / stored if self.transposed else stored
