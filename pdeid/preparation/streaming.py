"""One pass over fields of any size and layout, which standardises them and averages them down."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations_with_replacement, pairwise, product
from typing import NamedTuple

import numpy as np
import xarray as xr

from pdeid import fields
from pdeid.preparation.floor import Floor
from pdeid.preparation.survey import (
    binned,
    patches,
    wave_count,
)
from pdeid.threads import Progress, thread_map

POINTS_PER_WAVE = 10
FRAMES = 1024
BLOCK_VALUES = 2**21

Pair = tuple[str, str]
Index = tuple[slice, ...]


class Scale(NamedTuple):
    """A field is level + spread × its standardised values."""

    level: float
    spread: float


def standardised(values: np.ndarray, scale: Scale) -> np.ndarray:
    standard = np.empty_like(values, np.float32)
    centred = np.subtract(values, scale.level, dtype=np.result_type(values.dtype, np.float32))
    return np.divide(centred, scale.spread, out=standard)


def read(source: xr.Variable) -> np.ndarray:
    # Transposing after reading keeps a file's reads in its own order.
    return source.values.transpose(source.get_axis_num(sorted(map(str, source.dims))))


@dataclass
class Reader:
    """It keeps the `spans`, in averages of `sizes` points, and leaves out patches at the `levels`."""

    sources: dict[str, xr.Variable]
    scales: dict[str, Scale]
    levels: dict[str, list[float]]
    floors: dict[str, Floor]
    spans: list[slice]
    sizes: list[int]

    def thin_frames(self) -> None:
        """Average frames as far as the opening's shortest period allows, and keep no more than are needed."""
        frames = self.spans[0].stop
        opening = {name: source.isel(t=slice(FRAMES)) for name, source in self.sources.items()}
        reader = Reader(
            opening, self.scales, self.levels, self.floors, [slice(0, FRAMES), *self.spans[1:]], self.sizes
        )
        series = [np.moveaxis(values, 0, -1) for values in reader.streamed(None)[0].values()]
        period = np.inf if (count := max(map(wave_count, series, series))) <= 2 else FRAMES / count
        self.sizes[0] = max(1, int(min(frames // FRAMES, period / POINTS_PER_WAVE)))
        self.spans[0] = slice(0, min(frames, 2 * FRAMES * self.sizes[0]))

    def streamed(self, progress: Progress | None) -> tuple[dict[str, np.ndarray], dict[Pair, np.ndarray]]:
        """Every value is read once, in blocks that follow the way the source is laid out."""
        first = next(iter(self.sources.values()))
        axes, extents = sorted(map(str, first.dims)), _block_shape(first)
        shape = [(span.stop - span.start) // size for span, size in zip(self.spans, self.sizes, strict=True)]
        pairs = combinations_with_replacement(self.sources, 2) if max(self.sizes) > 1 else ()
        whole: dict = {key: np.empty(shape, np.float32) for key in (*self.sources, *pairs)}

        def reduce(block: tuple[tuple[int, int], ...]) -> None:
            index = {axis: slice(*ends) for axis, ends in zip(axes, block, strict=True)}
            values = {name: read(source.isel(index)) for name, source in self.sources.items()}
            for own in values.values():
                fields.refuse_infinities(own)
            for inner, place in self._pieces(block):
                piece = {name: own[inner] for name, own in values.items()}
                for key, moment in self._moments(piece).items():
                    whole[key][place] = moment

        each = zip(axes, self.spans, self.sizes, strict=True)
        blocks = list(product(*(_cuts(first.sizes[a], span, extents[a], size) for a, span, size in each)))
        if len(blocks) > 1:
            thread_map(reduce, blocks, progress)
        else:
            reduce(blocks[0])
        return {name: whole.pop(name) for name in self.sources}, whole

    def _pieces(self, block: tuple[tuple[int, int], ...]) -> Iterator[tuple[Index, Index]]:
        """A few frames at a time: their place in the block, and in the excerpt."""
        kept = [
            (max(low, one.start), min(high, one.stop))
            for (low, high), one in zip(block, self.spans, strict=True)
        ]
        if all(high - low >= size for (low, high), size in zip(kept, self.sizes, strict=True)):
            (first, last), *space = kept
            step = (
                max(1, BLOCK_VALUES // math.prod(high - low for low, high in space) // self.sizes[0])
                * self.sizes[0]
            )
            for start in range(first, last - self.sizes[0] + 1, step):
                piece = [(start, min(start + step, last)), *space]
                yield (
                    tuple(
                        slice(low - own, high - own)
                        for (low, high), (own, _) in zip(piece, block, strict=True)
                    ),
                    tuple(
                        slice((low - one.start) // n, (high - one.start) // n)
                        for (low, high), one, n in zip(piece, self.spans, self.sizes, strict=True)
                    ),
                )

    def _moments(self, slab: dict[str, np.ndarray]) -> dict:
        """Each block's means and covariances: the mean of a nonlinear term needs both."""
        for name, values in slab.items():
            slab[name] = standardised(values, self.scales[name])
            if name in self.floors:
                slab[name] -= self.floors[name].lost(values) / self.scales[name].spread
            for level in self.levels[name]:
                slab[name][patches(values, level)] = np.nan
        sizes = tuple(self.sizes)
        moments: dict = {name: binned(values, sizes) for name, values in slab.items()}
        for a, b in combinations_with_replacement(slab, 2) if max(sizes) > 1 else ():
            moments[a, b] = binned(slab[a] * slab[b], sizes) - moments[a] * moments[b]
        return moments


def _block_shape(source: xr.Variable) -> dict[str, int]:
    """Whole chunks, or else slabs across the axis that is slowest in memory or in the file."""
    if source.chunks:
        shape, axis = [*map(max, source.chunks)], int(np.argmax([*map(len, source.chunks)]))
    else:
        # Asking a lazily opened file for its array would read all of it.
        strides = np.abs(source.values.strides) * (np.array(source.shape) > 1) if source._in_memory else [1]
        shape, axis = list(source.shape), int(np.argmax(strides))
        shape[axis] = 1
    for grown in (axis, *reversed(range(source.ndim))):
        shape[grown] = min(shape[grown] * max(BLOCK_VALUES // math.prod(shape), 1), source.shape[grown])
    return dict(zip(map(str, source.dims), shape, strict=True))


def _cuts(length: int, span: slice, extent: int, size: int) -> list[tuple[int, int]]:
    """An axis in stretches of about this `extent`, which split no average of `size` points in the `span`."""
    inner = (cut - (cut - span.start) % size for cut in range(extent, length, extent))
    return list(pairwise(sorted({0, *(cut for cut in inner if cut > 0), length})))
