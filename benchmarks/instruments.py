"""What `identify` and `fit` make of fields that an instrument has marred: the table of docs/instruments.md.

python -m benchmarks.instruments [--first 1000] [--fields 10] [--only jitter gamma]
"""

import argparse

import numpy as np

from testbed.instruments.trials import RECORDINGS, Trial

COLUMNS = ("recording", "right terms", "wrong terms", "median error of c", "intervals that hold")


def row(name, seeds):
    """The last two columns are over the right models of `identify` and all models of `fit`."""
    right, wrong, errors, held = 0, 0, [], []
    for seed in seeds:
        trial = Trial.of(name, seed)
        scores = [trial.scores(trial.fitted(), trial.scene.parameters)]
        if (model := trial.identified().model) and trial.has_true_terms(model):
            right += 1
            scores.append(trial.scores(model, trial.scene.found))
        elif model:
            wrong += 1
        errors += [own[0][0] for own in scores if own]
        held += [holds for own in scores for _, holds in own]
    return name, f"{right}/{len(seeds)}", str(wrong), f"{np.median(errors):.2%}", f"{sum(held)}/{len(held)}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=1000, help="seed; those below 1000 served for tuning")
    parser.add_argument("--fields", type=int, default=6)
    parser.add_argument("--only", nargs="*", default=[""], help="words of the recordings' names")
    options = parser.parse_args()
    print(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
    for name in (name for name in RECORDINGS if any(word in name for word in options.only)):
        print(
            f"| {' | '.join(row(name, range(options.first, options.first + options.fields)))} |", flush=True
        )
