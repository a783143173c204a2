"""Example files with known answers. They are written when first asked for, so the package carries no data."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pdeid.checks import one_of
from pdeid.examples import writers


@dataclass(frozen=True)
class Example:
    title: str
    # What is true of it.
    truth: str
    write: Callable[[Path], None]
    # What `load` needs beside the path. A reference image is named within the example's folder.
    options: dict[str, Any] = field(default_factory=dict)
    reference: str | None = None


EXAMPLES = {
    "dye.tif": Example("Dye in a stream (TIFF)", "c = 0.8 mm²/s and B = (1.2, −0.6) mm/s", writers.dye),
    "drum.nc": Example("A struck drum (NetCDF)", "d = 40 /s and c = 900 m²/s²", writers.drum),
    "bleach": Example(
        "Photobleaching (JPEGs)",
        "c = 6 µm²/s",
        writers.bleach,
        {
            "times": ",".join(map(str, writers.BLEACH_TIMES)),
            "dx": 2.0,
            "time_unit": "s",
            "length_unit": "µm",
            "level": "0:40,0:40",
        },
        reference="lamp.jpg",
    ),
    "plate.csv": Example("Plate with a hole (CSV)", "it obeys Laplace's equation", writers.plate),
    "ripples.npy": Example("Ripples (bare array)", "c = 0.49 px²/frame²", writers.ripples, {"dims": "y,x,t"}),
    "colony.mat": Example("A growing colony (MATLAB)", "it grows by a reaction term", writers.colony),
    "one_mode.npz": Example(
        "One decaying mode (NumPy)", "several equations fit it exactly", writers.one_mode
    ),
    "cooling.nc": Example(
        "A cooling plate",
        "c = 4 mm²/s, and the plate cools to 21 °C with a time constant of 50 s",
        writers.cooling,
    ),
    "defect.nc": Example(
        "A hidden defect (map)",
        "c = 1 mm²/s, but falls to half of that at x = 39 mm, y = 32 mm",
        writers.defect,
    ),
    "kymograph.tif": Example(
        "A kymograph (1D)",
        "c = 0.6 µm²/s, the drift is 0.4 µm/s and the decay time 100 s",
        writers.kymograph,
        {"dims": "t,x", "dt": 0.5, "dx": 0.4, "time_unit": "s", "length_unit": "µm"},
    ),
    "pattern.nc": Example(
        "Two species (coupled)",
        "u_t = 0.5∇²u + 2 − 4.5u + u²v and v_t = 4∇²v + 3.5u − u²v",
        writers.pattern,
        {"var": "u,v"},
    ),
}

_writing = threading.Lock()


@cache
def _folder() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="pdeid-examples-")


def path(name: str) -> Path:
    """Where an example lies, such as "dye.tif", or a file of one, such as "bleach/lamp.jpg"."""
    example = one_of("The example", name.partition("/")[0], EXAMPLES)
    with _writing:
        folder = Path(_folder().name)
        if not (folder / example).exists():
            folder.mkdir(mode=0o700, exist_ok=True)  # A server may outlive the system's sweep of old files.
            EXAMPLES[example].write(folder / example)
    return folder / name
