"""The paper's baseline: a 3D convolutional network per term, which reads the movie itself."""

import math
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, wait
from contextlib import contextmanager
from itertools import islice

import numpy as np
import xarray as xr

from pdeid.checks import whole
from pdeid.equations import terms_among
from pdeid.errors import InputError
from pdeid.features.scaling import unit_range
from pdeid.fields import stack_of
from pdeid.models.terms import terms_in
from pdeid.threads import CORES, Progress, compute, part_of, pool

try:
    import torch
    from torch import nn
except ImportError as error:
    raise InputError("The CNN needs PyTorch. Add it with: pip install torch") from error

SIDE, EPOCHS, BATCH, LEARNING_RATE = 21, 10, 12, 0.0017
# Each pooling drops an odd last plane, so a cube's last three are never seen. Cropping halves the work.
_SEEN = np.s_[..., :18, :18, :18]


def term_probabilities(
    dataset: xr.Dataset | xr.DataArray,
    equations: np.ndarray,
    folds: list[np.ndarray],
    seed: int = 0,
    progress: Progress | None = None,
) -> list[np.ndarray]:
    """For each fold, a mask of tested samples: their (sample, term), from networks trained on the others."""
    seed, training = whole("seed", seed, 0), part_of(progress, 1, 20, parts=19)
    if "feature" in dataset.dims:
        raise InputError("The CNN reads movies, not features. Pass the dataset from make_dataset.")
    if any((~fold).sum() < 2 for fold in folds):
        raise InputError("The CNN needs at least two samples to train on. Use more samples.")
    device = "cuda" if torch.cuda.is_available() else "cpu"
    terms = terms_among(equations)
    found = [np.empty((fold.sum(), len(terms))) for fold in folds]
    with _repeatable():
        movies = torch.from_numpy(cubes(dataset, part_of(progress, 0, 20))[_SEEN]).to(device)
        jobs = (
            _train_and_test(movies, present, fold, np.random.default_rng([seed, term]), out[:, term])
            for fold, out in zip(folds, found, strict=True)
            for term, present in enumerate(terms_in(equations, terms).T)
        )
        steps = len(terms) * sum((EPOCHS + 1) * _batch_count(~fold) + _batch_count(fold) for fold in folds)
        for step, _ in enumerate(_in_turns(jobs), start=1):
            training(step / steps)
    return found


def cubes(dataset: xr.Dataset | xr.DataArray, progress: Progress | None = None) -> np.ndarray:
    """Evenly spaced frames and points (sample, 1, 21, 21, 21), in [0, 1], with 0 where there is no data."""
    u = stack_of(dataset)
    u = u.isel({axis: np.linspace(0, u.sizes[axis] - 1, SIDE).round().astype(int) for axis in u.dims[1:]})
    values = compute(u.data, progress) if u.chunks else u.values
    return np.nan_to_num(unit_range(values))[:, None]


def network(rng: np.random.Generator) -> nn.Sequential:
    """PyTorch's usual starting weights, but drawn from `rng`: all threads share PyTorch's own generator."""
    with torch.device("meta"):
        # Pooling before the LeakyReLU gives the same as after it, from an eighth of the values.
        layers = nn.Sequential(
            *(nn.Conv3d(1, 32, 3), nn.MaxPool3d(2), nn.LeakyReLU()),
            *(nn.Conv3d(32, 64, 3), nn.MaxPool3d(2), nn.LeakyReLU()),
            nn.Flatten(),
            *(nn.Linear(1728, 512), nn.BatchNorm1d(512), nn.LeakyReLU()),
            *(nn.Linear(512, 128), nn.BatchNorm1d(128), nn.LeakyReLU()),
            nn.Linear(128, 2),
        )
    for layer in layers.to_empty(device="cpu"):
        if isinstance(layer, nn.BatchNorm1d):
            layer.reset_parameters()
        elif isinstance(layer, nn.Conv3d | nn.Linear):
            bound = layer.weight[0].numel() ** -0.5
            for weights in layer.parameters():
                weights.data.copy_(torch.from_numpy(rng.uniform(-bound, bound, weights.shape)))
    return layers.to(memory_format=torch.channels_last_3d)  # type: ignore[call-overload]


def _train_and_test(
    movies: torch.Tensor, present: np.ndarray, fold: np.ndarray, rng: np.random.Generator, out: np.ndarray
) -> Iterator[bool]:
    """Fill `out` with the term's probability in each tested sample, pausing after every batch."""
    model = network(rng).to(movies.device)
    adam = torch.optim.Adam(model.parameters(), LEARNING_RATE, fused=True)

    def epoch() -> list[np.ndarray]:
        return np.array_split(rng.permutation(np.flatnonzero(~fold)), _batch_count(~fold))

    for _ in range(EPOCHS):
        for batch in epoch():
            labels = torch.from_numpy(present[batch]).to(movies.device, torch.long)
            adam.zero_grad()
            nn.functional.cross_entropy(model(movies[batch]), labels).backward()
            adam.step()
            yield True
    # Batch normalisation remembers only its last few batches, under older weights. Measure it afresh.
    for layer in model.requires_grad_(False):
        if isinstance(layer, nn.BatchNorm1d):
            layer.reset_running_stats()
            layer.momentum = None
    for batch in epoch():
        model(movies[batch])
        yield True
    model.eval()
    for batch in np.array_split(np.arange(out.size), _batch_count(fold)):
        out[batch] = model(movies[np.flatnonzero(fold)[batch]]).softmax(1)[:, 1].cpu().numpy()
        yield True


def _batch_count(mask: np.ndarray) -> int:
    return math.ceil(mask.sum() / BATCH)


def _in_turns(jobs: Iterable[Iterator[bool]]) -> Iterator[None]:
    """Run a few jobs at a time on the pool, a step per task, so that more urgent work gets in between."""

    def step(job: Iterator[bool]) -> bool:
        torch.set_num_threads(1)
        return next(job, False)

    waiting = iter(jobs)
    running = {pool.submit(step, job): job for job in islice(waiting, CORES + 1)}
    try:
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                job, stepped = running.pop(future), future.result()
                if following := job if stepped else next(waiting, None):
                    running[pool.submit(step, following)] = following
                if stepped:
                    yield
    finally:
        wait([future for future in running if not future.cancel()])


@contextmanager
def _repeatable() -> Iterator[None]:
    """Repeatable convolutions on a GPU; afterwards PyTorch's settings are the caller's again."""
    threads = torch.get_num_threads()
    try:
        with torch.backends.cudnn.flags(enabled=True, deterministic=True):
            yield
    finally:
        torch.set_num_threads(threads)
