"""Pictures whose colours come from a colour map, and are no brightness at all."""

from collections.abc import Iterable
from functools import cache

import numpy as np

# How near, in levels of 255, colours must lie to a known map's. An ordinary video leaves up to 4.
MISS = 5


def colour_map_of(pictures: Iterable[np.ndarray]) -> str | None:
    """The colour map that the pictures were drawn with, in words. None if their colours may be real."""
    pixels = np.concatenate([_sample(picture) for picture in pictures])
    tinted = np.ptp(pixels, axis=1) > 12
    if tinted.mean() < 0.01:
        return None
    colours = _main_colours(pixels, least=tinted.sum() / 5000)
    if name := _known_map(_shades(pixels, colours)):
        return f"a colour map such as {name}"
    return "a colour map" if _bends_through_hues(colours[np.ptp(colours, axis=1) > 30]) else None


def _bends_through_hues(vivid: np.ndarray) -> bool:
    """Most maps' colours lie along one thin, bent line through several hues.

    A dye or a fluorophore keeps about one hue, or runs straight between two; a scene fills a volume.
    """
    if len(vivid) < 6:
        return False
    hues = np.exp(1j * np.arctan2(vivid @ [0, 3**0.5, -(3**0.5)], vivid @ [2, -1, -1]))
    hue_range = np.degrees(abs(np.angle(hues[:, None] / hues)).max())
    near = np.linalg.norm(vivid[:, None] - vivid, axis=2) < 45
    thickness = np.median([_off_line(vivid[around]).mean() for around in near])
    return bool(hue_range > 40 and _off_line(vivid).max() > 45 and thickness < 12)


def _shades(pixels: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """The usual colour at each lightness, among pixels near these colours. Compression's noise cancels."""
    from scipy.spatial import KDTree

    pixels = pixels[KDTree(colours).query(pixels)[0] < 16] if len(colours) else pixels[:0]
    lightness = pixels @ [0.299, 0.587, 0.114] // 8
    shades = (pixels[lightness == level] for level in np.unique(lightness))
    return np.reshape([np.median(shade, axis=0) for shade in shades if len(shade) > 4], (-1, 3))


def _known_map(colours: np.ndarray) -> str | None:
    """A map of one hue, or part of any map, looks like a dye. It is told only by its very colours."""
    colours = colours[np.ptp(colours, axis=1) > 8]
    if len(colours) < 4 or np.linalg.norm(np.ptp(colours, axis=0)) < 50:
        return None
    # One primary on black is a fluorescence channel, though several maps start that way.
    if np.sort(colours, axis=1)[:, 1].max() < 16:
        return None
    misses = {name: _miss(colours, line) for name, line in _maps().items()}
    nearest = min(misses, key=misses.__getitem__)
    return nearest if misses[nearest] < MISS else None


def _miss(colours: np.ndarray, line: np.ndarray) -> float:
    """How far colours usually lie from a map's, less the few levels by which a video shifts all."""
    shift = np.zeros(3)
    for _ in range(3):
        squared = ((colours[:, None] - shift - line) ** 2).sum(axis=2)
        apart = colours - line[squared.argmin(axis=1)]
        shift = np.median(apart, axis=0).clip(-3, 1.5)
    return float(np.median(np.linalg.norm(apart - shift, axis=1)))


@cache
def _maps() -> dict[str, np.ndarray]:
    from matplotlib import colormaps

    smooth = {name: each for name, each in colormaps.items() if each.N > 100 and not name.endswith("_r")}
    # These two sweep the whole cube, and would match anything.
    return {n: 255 * m(np.arange(m.N))[:, :3] for n, m in smooth.items() if n not in ("flag", "prism")}


def _sample(picture: np.ndarray) -> np.ndarray:
    """Some pixels' colours, away from sharp edges, where compression makes up colours."""
    from scipy import ndimage

    stride = max(1, round((picture.shape[0] * picture.shape[1]) ** 0.5 / 200))
    pixels = np.nan_to_num(picture[::stride, ::stride, :3].astype(float))
    pixels = np.clip(pixels * (1 if picture.dtype == np.uint8 else 255 / max(pixels.max(), 1e-30)), 0, 255)
    contrast = abs(pixels - ndimage.uniform_filter(pixels, (5, 5, 1))).max(axis=2)
    return pixels[contrast <= max(16, np.median(contrast))]


def _main_colours(pixels: np.ndarray, least: float) -> np.ndarray:
    """The mean colour in each cell of the RGB cube, for the connected cells with the most colours."""
    from scipy import ndimage

    cell = np.ravel_multi_index(tuple((pixels // 16).astype(int).T), (16,) * 3)
    counts = np.bincount(cell, minlength=16**3)
    used = (counts > least).reshape(16, 16, 16)
    groups = (ndimage.label(ndimage.binary_dilation(used), np.ones((3, 3, 3)))[0] * used).ravel()
    means = (
        np.stack([np.bincount(cell, channel, 16**3) for channel in pixels.T], 1)
        / np.maximum(counts, 1)[:, None]
    )
    sizes = np.bincount(groups, (np.ptp(means, axis=1) > 12) & (groups > 0))
    return means[(groups == sizes.argmax()) & (groups > 0)]


def _off_line(colours: np.ndarray) -> np.ndarray:
    """Each colour's distance from the straight line that fits them best."""
    centred = colours - colours.mean(axis=0)
    along = np.linalg.eigh(centred.T @ centred)[1][:, -1]
    return np.linalg.norm(centred - np.outer(centred @ along, along), axis=1)
