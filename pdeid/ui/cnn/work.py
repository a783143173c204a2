"""The contest's one job: the features' results at once, then the CNN's one test at a time."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from pdeid.cache import shared
from pdeid.equations import EQUATIONS
from pdeid.errors import InputError
from pdeid.experiments import Result, leave_one_out, split_test, study_features
from pdeid.features.catalogue import FAMILY_SETS
from pdeid.plots.terms import SEEN
from pdeid.simulation import Study, make_dataset
from pdeid.threads import Progress, background, part_of
from pdeid.ui.jobs import PROGRESS_INTERVAL, Updates
from pdeid.ui.player import movie

# The level in the pool: behind first results and their refinement.
TRAINING = 4
# The number of the held-out equation, or SEEN for the 80/20 split.
Test = int | str


@dataclass(frozen=True)
class Rules:
    study: Study
    families: str  # A key of FAMILY_SETS.
    held_out: int
    tests: tuple[Test, ...]  # The CNN's, in their order.
    train: bool
    finished: tuple[Test, ...] = ()  # Those that had ended when the training was stopped.

    @property
    def wanted(self) -> list[Test]:
        return [test for test in self.tests if self.train or test in self.finished]


@dataclass(frozen=True, eq=False)
class Contest:
    rules: Rules
    features: dict[Test, Result]
    cnn: dict[Test, Result] = field(default_factory=dict)
    obstacle: str = ""  # Why the CNN cannot run.


def commonest(result: Result) -> tuple[int, int]:
    """The equation that a model names most often, and how often."""
    counts = result.confusion.values.sum(axis=0)
    return int(counts.argmax()) + 1, int(counts.max())


def contest(rules: Rules, progress: Progress) -> Iterator[Updates]:
    """Stopped, it keeps only what had `finished`: another visitor's result would spoil a lesson."""
    study = rules.study
    features = study_features(study, FAMILY_SETS[rules.families], progress)
    results: dict[Test, Result] = {number: leave_one_out(features, held_out=number) for number in EQUATIONS}
    results[SEEN] = split_test(features, seed=study.seed)
    kept = {test: result for test in rules.wanted for result in _slot(study, test)[0]}
    standing = Contest(rules, results, kept)
    yield {"contest": standing, "movies": _movies(standing)}

    waiting = [test for test in rules.wanted if test not in kept]
    for done, test in enumerate(waiting):
        try:
            result = _trained(study, test, part_of(progress, done, len(waiting)))
        except InputError as error:
            yield {"contest": replace(standing, obstacle=str(error))}
            return
        standing = replace(standing, cnn=standing.cnn | {test: result})
        yield {"contest": standing} | ({"movies": _movies(standing)} if test == rules.held_out else {})


@shared(most=512)
def _slot(study: Study, test: Test) -> tuple[list[Result], threading.Lock]:
    return [], threading.Lock()


def _trained(study: Study, test: Test, progress: Progress) -> Result:
    """A class shares one training. Whoever waits for another's can still cancel, or take over."""
    kept, lock = _slot(study, test)
    while not lock.acquire(timeout=PROGRESS_INTERVAL):
        progress(0)
    try:
        if not kept:
            protocol = partial(leave_one_out, held_out=test) if isinstance(test, int) else partial(split_test)
            with background(TRAINING):
                kept.append(protocol(make_dataset(study), "cnn", seed=study.seed, progress=progress))
        return kept[0]
    finally:
        lock.release()


def _movies(standing: Contest) -> list[dict[str, Any]]:
    """A sample of the held-out equation and, if the CNN mostly errs, one of the equation that it names."""
    held_out, dataset = standing.rules.held_out, make_dataset(standing.rules.study)
    named = commonest(standing.cnn[held_out])[0] if held_out in standing.cnn else held_out
    titles = {named: f"CNN says: {named}", held_out: f"held out: {held_out}"}
    return [
        movie(dataset.u.sel(sample=number - 1), titles[number]) for number in dict.fromkeys((held_out, named))
    ]
