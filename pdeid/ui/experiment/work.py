"""The Experiment tab's jobs: library calls in the order that puts something on the screen soonest."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import xarray as xr

from pdeid.cache import shared
from pdeid.equations import ALL_EQUATIONS, EQUATIONS
from pdeid.errors import InputError
from pdeid.experiments import (
    Result,
    ablation,
    importance,
    leave_one_out,
    robustness,
    study_features,
    transfer,
)
from pdeid.features import FAMILIES
from pdeid.features.portrait import portrait
from pdeid.simulation import Study, make_dataset
from pdeid.simulation.samples import movies_of
from pdeid.threads import Progress, background, part_of
from pdeid.ui.jobs import Updates
from pdeid.ui.player import movie

FIRST_SAMPLES = 32  # Of each of eight equations. More equations share as many movies.
HEAD_START = 0.15  # Seconds that the matrix has the server and the browser to itself.
# Levels in the pool. A refinement comes behind both first results.
MATRIX, BARS, REFINEMENT = 0, 1, 2


@dataclass(frozen=True)
class Trial:
    study: Study
    families: tuple[str, ...]
    held_out: int | None
    protocol: str = "leave_one_out"

    @property
    def first(self) -> Study:
        """The part of the study that gives a first result."""
        most = FIRST_SAMPLES * len(EQUATIONS) // len(self.study.equations)
        return replace(self.study, samples=min(self.study.samples, most))


@dataclass(frozen=True, eq=False)
class Scores:
    trial: Trial
    result: Result


@dataclass(frozen=True, eq=False)
class Sample:
    place: int  # Among the cell's samples, from 1.
    count: int
    field: xr.Dataset
    movie: dict[str, Any]
    portrait: xr.Dataset
    prediction: xr.Dataset


Step = Callable[[Trial, Progress], Updates]


def scores(trial: Trial, progress: Progress) -> Iterator[Updates]:
    return _refined(_scores, trial, MATRIX, progress)


def bars(trial: Trial, progress: Progress) -> Iterator[Updates]:
    return _after_the_matrix(_bars, trial, progress)


def learning(trial: Trial, progress: Progress) -> Iterator[Updates]:
    return _after_the_matrix(_learning, trial, progress)


def _after_the_matrix(step: Step, trial: Trial, progress: Progress) -> Iterator[Updates]:
    time.sleep(HEAD_START)
    progress(0)
    return _refined(step, trial, BARS, progress)


def _scores(trial: Trial, progress: Progress) -> Updates:
    features = _features(trial, part_of(progress, 0, 10, 9))
    result = leave_one_out(features, held_out=trial.held_out, progress=part_of(progress, 9, 10))
    return {"scores": Scores(trial, result)}


def _bars(trial: Trial, progress: Progress) -> Updates:
    features, known = _features(trial, part_of(progress, 0, 10, 6)), _known(trial.study, trial.families)
    accuracy = ablation(
        features, trial.held_out, trial.study.seed, [trial.protocol], part_of(progress, 6, 10, 3)
    )
    if "importance" not in known:
        known["importance"] = importance(features, part_of(progress, 9, 10))
    return {"bars": accuracy, "gains": known["importance"], "bar_samples": trial.study.samples}


def _learning(trial: Trial, progress: Progress) -> Updates:
    features = _features(trial, part_of(progress, 0, 2))
    curve = transfer(features, seed=trial.study.seed, progress=part_of(progress, 1, 2))
    return {"learning": curve, "learning_samples": trial.study.samples}


def _features(trial: Trial, progress: Progress) -> xr.DataArray:
    known = _known(trial.study, trial.families)
    if "features" not in known:
        known["features"] = study_features(trial.study, trial.families, progress)
    return known["features"]


# These two hand every visitor the same dict, empty until some job has filled it. Nobody waits for that job,
# as it may be in the background or be cancelled; the library's own caches keep them from doubling the work.
@shared(most=64)
def _known(study: Study, families: tuple[str, ...]) -> dict[str, Any]:
    return {}


@shared(most=512)
def _kept(step: Step, trial: Trial) -> dict[str, Any]:
    return {}


def _refined(step: Step, trial: Trial, level: int, progress: Progress) -> Iterator[Updates]:
    """A first result from a few samples, then the whole study's, which waits for everyone's first results."""
    kept = _kept(step, trial)
    # One fold on features that are there takes less time than drawing a first result would.
    quick = trial.held_out and ("features" if step is _scores else "importance") in _known(
        trial.study, trial.families
    )
    if not (kept or quick) and trial.study != trial.first:
        yield from _refined(step, replace(trial, study=trial.first), level, part_of(progress, 0, 10))
        level, progress = level + REFINEMENT, part_of(progress, 1, 10, 9)
    if not kept:
        with background(level):
            kept.update(step(trial, progress))
    yield kept


def other_families(study: Study, progress: Progress) -> Updates:
    """In spare time, so that a ticked family needs no new movies, and the wide study no compiling."""
    time.sleep(HEAD_START)
    with background(BARS + REFINEMENT):
        progress(0)
        study_features(study, FAMILIES, progress)
        movies_of(Study.wide(frames=5), np.array([8, 12]))  # A diffusion and a wave, each with decay.
    return {}


def curves(study: Study, progress: Progress) -> Updates:
    with background(REFINEMENT):
        return {"curves": robustness(study, progress=progress)}


def sample(scores: Scores, true: int, predicted: int, example: int, progress: Progress) -> Updates:
    predictions = scores.result.predictions
    if scores.trial.held_out not in (None, true):
        raise InputError(f"Only equation {scores.trial.held_out} is held out, so pick a cell in its row.")
    numbers = predictions["sample"].values[
        (predictions.equation == true) & (predictions.predicted == predicted)
    ]
    if not len(numbers):
        raise InputError(
            f"No sample of equation {true} ({ALL_EQUATIONS[true].name}) was taken for equation {predicted} "
            f"({ALL_EQUATIONS[predicted].name}). Pick a cell with a count in it."
        )
    place = (example - 1) % len(numbers)
    number = int(numbers[place])
    field = make_dataset(scores.trial.study).sel(sample=number).compute()
    shown = Sample(
        place + 1, len(numbers), field, movie(field.u), portrait(field.u), predictions.sel(sample=number)
    )
    return {"sample": shown}
