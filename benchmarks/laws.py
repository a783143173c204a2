"""How well `pdeid.fit` and `pdeid.identify` do on many laws, on fields from other solvers.

python -m benchmarks.laws [--seeds report] [--fields 10] [--only kdv nls] [--jobs fit identify pysindy]
"""

import argparse
import time
from dataclasses import dataclass

import numpy as np

import pdeid
from benchmarks.accuracy import count
from testbed.laws import LAWS, UNGOVERNED, has_true_terms, make_field, make_ungoverned, noisy

ERROR, COVERED = "median error of the worst parameter", "95% intervals that hold the truth"
HOLDS, HOLDS_SHORTENED = "`holds` for the true equation", "`holds` with a term of 20% left out"
RIGHT, WRONG = "right", "a wrong model given"
UNGOVERNED_GIVEN = "a model given for an ungoverned field"
BEYOND_GIVEN = "a model given for a law beyond the library"
RAISED, SECONDS = "raised an exception", "median CPU time"


@dataclass(frozen=True)
class Trial:
    """What one job made of one field at one level of noise. It keeps no movie."""

    name: str
    level: float
    scores: dict[str, list]  # A row of the table → what this trial adds to it.
    misses: list[str]


def timed(job, *arguments):
    """The result, or the exception that took its place, and the CPU time."""
    start = time.process_time()
    try:
        result = job(*arguments)
    except Exception as error:  # One field's fault is counted, and must not end the run.
        result = error
    return result, time.process_time() - start


def fit_scores(case, data):
    model, seconds = timed(pdeid.fit, data, case.equation)
    if isinstance(model, Exception):
        scores = {ERROR: [np.inf], COVERED: [False] * len(case.parameters), HOLDS: [False]}
        return scores | {HOLDS_SHORTENED: [], RAISED: [True], SECONDS: [seconds]}, [repr(model)]

    errors, covered, misses = [], [], [] if model.holds else [f"does not hold. {model.reason}"]
    for name, truth in case.parameters.items():
        value, (low, high) = model.parameters[name], model.intervals[name]
        errors.append(np.nan_to_num(abs(value / truth - 1), nan=np.inf))
        covered.append(low <= truth <= high)
        if not covered[-1]:
            misses.append(f"{name} is {value:.6g} ({low:.6g} to {high:.6g}), not {truth:.6g}")

    shorter = {text: timed(pdeid.fit, data, text)[0] for text in case.shortened}
    raised = {text: error for text, error in shorter.items() if isinstance(error, Exception)}
    holding = {text: short.holds for text, short in shorter.items() if text not in raised}
    misses += [f"{text} holds" for text, holds in holding.items() if holds]
    misses += [f"{text}: {error!r}" for text, error in raised.items()]
    scores = {ERROR: [max(errors)], COVERED: covered, HOLDS: [model.holds]}
    return scores | {HOLDS_SHORTENED: [*holding.values()], RAISED: [bool(raised)], SECONDS: [seconds]}, misses


def identify_scores(case, data):
    found, seconds = timed(pdeid.identify, data)
    raised = isinstance(found, Exception)
    model = None if raised else found.model
    given = model is not None
    if case.in_library:
        expected = given and has_true_terms(model, case)
        scores = {RIGHT: [expected], WRONG: [given and not expected]}
    else:
        expected = not (given or raised)
        scores = {BEYOND_GIVEN if case.equation else UNGOVERNED_GIVEN: [given]}
    misses = [] if expected else [repr(found) if raised else str(model) if given else f"none. {found.reason}"]
    return scores | {RAISED: [raised], SECONDS: [seconds]}, misses


def run(scores_of, cases, levels):
    for case in cases:
        for level in levels:
            scores, misses = scores_of(case, noisy(case.data, level, case.seed))
            yield Trial(case.name, level, scores, misses)


def run_pysindy(cases, levels):
    """Its trials, each level's at the setting that gets the most right there."""
    from benchmarks.peers.weak_library import SETTINGS, right_by_setting

    names, right = [], []
    for case in cases:
        names.append(case.name)
        right.append(right_by_setting(case, [noisy(case.data, level, case.seed) for level in levels]))
    for level, at_level in zip(levels, np.swapaxes(right, 0, 1), strict=True) if names else ():
        best = at_level.sum(axis=0).argmax()
        print(
            "\nPySINDy's best at {:.0%} noise: a threshold of {}, a ridge of {}".format(
                level, *SETTINGS[best]
            )
        )
        for name, hit in zip(names, at_level[:, best], strict=True):
            yield Trial(name, level, {RIGHT: [hit]}, [] if hit else ["other terms"])


def entry(row, trials, brief=False):
    values = [value for trial in trials for value in trial.scores.get(row, [])]
    if not values:
        return ""
    if row == ERROR:
        return f"{100 * np.median(values):.2g}%"
    if row == SECONDS:
        return f"{np.median(values):.2f} s"
    return f"{sum(values)}/{len(values)}" if brief else count(values)


def table(header, rows):
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(row)} |")


def show(title, trials, failures):
    print(f"\n## {title}")
    levels = dict.fromkeys(trial.level for trial in trials)
    titles = [f"{level:.0%} noise" if level else "clean" for level in levels]
    rows = sorted(
        dict.fromkeys(row for t in trials for row in t.scores), key=lambda r: r in (RAISED, SECONDS)
    )

    def by_level(trials):
        return [[trial for trial in trials if trial.level == level] for level in levels]

    table(["", *titles], ([row, *(entry(row, part) for part in by_level(trials))] for row in rows))

    laws = {}
    for trial in trials:
        laws.setdefault(trial.name.partition("/")[0], []).append(trial)
    rows = [row for row in rows if row != RAISED]
    print(f"\nEach entry: {' · '.join(titles)}.")
    table(
        ["", *rows],
        (
            [name, *(" · ".join(filter(None, (entry(row, p, True) for p in by_level(own)))) for row in rows)]
            for name, own in laws.items()
        ),
    )
    for trial in trials if failures else ():
        for miss in trial.misses:
            print(f"- {trial.name}, {trial.level:.0%} noise: {miss}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", choices=["tuning", "report"], default="tuning")
    parser.add_argument("--fields", type=int, default=5, help="per law, and per ungoverned kind")
    parser.add_argument("--only", nargs="+", choices=[*LAWS, *UNGOVERNED], metavar="NAME")
    parser.add_argument(
        "--jobs", nargs="+", choices=["fit", "identify", "pysindy"], default=["fit", "identify"]
    )
    parser.add_argument("--noise", type=float, nargs="+", default=[0.0, 0.1, 0.5])
    parser.add_argument("--failures", action="store_true", help="list each miss")
    options = parser.parse_args()

    def cases(names):
        for name in names:
            for index in range(options.fields) if name in (options.only or names) else ():
                yield (make_field if name in LAWS else make_ungoverned)(name, index, options.seeds)

    # `identify` is not told which variable is a known input.
    unaided = [name for name, law in LAWS.items() if not law.inputs]
    jobs = {
        "fit": run(fit_scores, cases(LAWS), options.noise),
        "identify": run(identify_scores, cases([*unaided, *UNGOVERNED]), options.noise),
        "pysindy": run_pysindy(cases([name for name in LAWS if LAWS[name].in_library]), options.noise),
    }
    for job in options.jobs:
        if trials := list(jobs[job]):
            show(job, trials, options.failures)


if __name__ == "__main__":
    main()
