"""The Playground's jobs: the movie and its verdict first, then what the features see in it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr

from pdeid.cache import shared
from pdeid.experiments import study_features
from pdeid.features import PAPER_FAMILIES, extract_features
from pdeid.features.portrait import portrait
from pdeid.inference.identifying import identify
from pdeid.inference.result import Identification
from pdeid.models import Pipeline, train
from pdeid.simulation import Study
from pdeid.threads import Progress
from pdeid.ui.jobs import Updates
from pdeid.ui.player import LEVELS, SEQUENTIAL, movie
from pdeid.ui.playground.scene import Scene

TRAINING_SAMPLES = 32
# Each set of families, and the study that its pipeline learns from.
JUDGES = {
    "paper's five": (list(PAPER_FAMILIES), Study(samples=TRAINING_SAMPLES)),
    "balance": (["balance"], Study.varied(samples=TRAINING_SAMPLES)),
}


@dataclass(frozen=True, eq=False)
class Take:
    scene: Scene
    u: xr.DataArray
    movie: dict[str, Any]
    found: Identification
    other_refine: int
    grid_change: float  # Root mean square, on that other solver grid, as a share of the standard deviation.


def take(scene: Scene, progress: Progress) -> Updates:
    progress(0)  # A slider that is dragged may have moved on already.
    clean = scene.simulated()
    progress(0.4)
    # The coarser neighbour costs next to nothing, and overstates the error.
    other_refine = scene.refine // 2 or 2
    inside = ~np.isnan(clean.values[0])
    values, other = (each.values[:, inside] for each in (clean, scene.simulated(refine=other_refine)))
    spread = values.std()
    change = float(np.sqrt(np.mean((values - other) ** 2)) / (spread or 1))
    progress(0.6)
    u = clean
    if scene.noise:
        u = clean + scene.noise * spread * np.random.default_rng(scene.seed).standard_normal(clean.shape)
    limits = np.nanmin(u.values), np.nanmax(u.values)
    # Every third frame makes a loop of under six seconds.
    shown = movie(u[::3], limits=limits) | {"colours": colours(limits, spread)}
    return {"take": Take(scene, u, shown, identify(u), other_refine, change)}


def colours(limits: tuple[float, float], spread: float) -> str:
    """The player's palette, with more of it spent near zero: a drop's ripples are far lower than the drop."""
    stretched = np.arcsinh(np.linspace(*limits, LEVELS) / (2 * spread or 1))
    shares = (stretched - stretched[0]) / (np.ptp(stretched) or 1)
    return "".join(SEQUENTIAL[level][1:7] for level in np.rint(shares * (LEVELS - 1)).astype(int))


def features(u: xr.DataArray, trained: bool, progress: Progress) -> Iterator[Updates]:
    """Until the pipelines are `trained`, the curves do not wait for them."""
    sampled = u.thin(x=2, y=2)
    curves = {"portrait": portrait(sampled)}
    if not trained:
        yield curves
    predictions = {
        name: pipeline(name, progress).predict(extract_features(sampled, families)).isel(sample=0)
        for name, (families, _) in JUDGES.items()
    }
    yield (curves if trained else {}) | {"predictions": predictions}


@shared(most=len(JUDGES), key=lambda name, progress: name)
def pipeline(name: str, progress: Progress) -> Pipeline:
    families, study = JUDGES[name]
    return train(study_features(study, families, progress))
