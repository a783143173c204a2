"""A TIFF's calibration. A microscope's counts; a resolution in dots per inch tells only a pixel's shape."""

import re
from typing import Any
from xml.etree import ElementTree

import numpy as np
import tifffile

from pdeid import units
from pdeid.readers import clocks
from pdeid.readers.images.pictures import aspect_of
from pdeid.readers.stored import Axis

# A spacing and its unit.
Steps = dict[str, tuple[float, str | None]]


def scale_of(tiff: tifffile.TiffFile, image: int) -> tuple[Steps, Axis | None, list[str]]:
    """The spacings along the stored axes; each frame's own time; and a note of both."""
    source, (steps, times) = "OME", _ome(tiff.ome_metadata, image) if tiff.ome_metadata else ({}, None)
    if not steps and not times and tiff.is_imagej:
        source, steps = "ImageJ", _imagej(tiff)
    elif tiff.is_lsm:
        source, (steps, times) = "LSM", _lsm(tiff.lsm_metadata or {})
    steps = {dim: (step, units.symbol(unit)) for dim, (step, unit) in steps.items() if 0 < step < np.inf}
    timed = times is not None and len(times.values) > 1
    stated = [f"d{dim} = {step:.4g} {unit}" for dim, (step, unit) in steps.items() if dim != "t" or not timed]
    stated += ["each frame's time"] * timed
    return steps, times, [f"The file's {source} calibration gives {', '.join(stated)}."] if stated else []


def aspect_in(page: tifffile.TiffPage, steps: Steps) -> float:
    """A stored pixel's height over its width."""
    if "x" in steps and "y" in steps:
        return steps["y"][0] / steps["x"][0] * (units.factor(steps["y"][1] or "", steps["x"][1] or "") or 1)
    if (sides := page.tags.valueof("ModelPixelScaleTag")) is not None:
        return aspect_of(sides[1::-1])
    resolution = [page.tags.valueof(tag, (0, 0)) for tag in ("XResolution", "YResolution")]
    return aspect_of([pixels / length if length else 0 for pixels, length in resolution])


def _imagej(tiff: tifffile.TiffFile) -> Steps:
    stated = tiff.imagej_metadata or {}
    steps: Steps = {}

    def unit_of(key: str, default: str = "") -> str | None:
        # ImageJ writes µ as \u00B5.
        unit = str(stated.get(key, default))
        return units.symbol(re.sub(r"\\u([\da-fA-F]{4})", lambda code: chr(int(code[1], 16)), unit))

    for dim, tag in (("x", "XResolution"), ("y", "YResolution"), ("z", None)):
        unit = unit_of(f"{dim}unit") or unit_of("unit")
        pixels, length = (
            tiff.pages.first.tags.valueof(tag, (0, 0)) if tag else (1, abs(stated.get("spacing", 0)))
        )
        # ImageJ turns a scanner's or a screen's dpi into a calibration in inches.
        if pixels and unit not in (None, "px", "in"):
            steps[dim] = (length / pixels, unit)
    if "finterval" in stated:
        steps["t"] = (float(stated["finterval"]), unit_of("tunit", "s"))
    return steps


def _ome(xml: str, image: int) -> tuple[Steps, Axis | None]:
    images = ElementTree.fromstring(xml).findall(".//{*}Pixels")
    if image >= len(images):
        return {}, None
    pixels = images[image]
    keys = {dim: (f"PhysicalSize{dim.upper()}", "µm") for dim in "xyz"} | {"t": ("TimeIncrement", "s")}
    steps: Steps = {
        dim: (float(pixels.attrib[key]), pixels.get(f"{key}Unit", default))
        for dim, (key, default) in keys.items()
        if key in pixels.attrib
    }
    planes = [plane for plane in pixels.findall("{*}Plane") if "DeltaT" in plane.attrib]
    stamps = {int(plane.get("TheT", 0)): plane for plane in reversed(planes)}
    if not stamps or sorted(stamps) != list(range(len(stamps))):
        return steps, None
    frames = [stamps[frame] for frame in range(len(stamps))]
    times = clocks.in_one_unit(
        [float(frame.attrib["DeltaT"]) for frame in frames],
        [frame.get("DeltaTUnit", "s") for frame in frames],
    )
    # When the frames were really taken, which the increment only plans.
    return steps, times if (np.diff(times.values) > 0).all() else None


def _lsm(stated: dict[str, Any]) -> tuple[Steps, Axis | None]:
    steps: Steps = {dim: (1e6 * stated.get(f"VoxelSize{dim.upper()}", 0), "µm") for dim in "xyz"}
    stamps = np.asarray(stated.get("TimeStamps", ()), float)
    timed = len(stamps) > 1 and (np.diff(stamps) > 0).all()
    return steps | {"t": (stated.get("TimeIntervall", 0), "s")}, Axis(
        stamps - stamps[0], "s"
    ) if timed else None
