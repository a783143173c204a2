"""What `identify` and `fit` make of recoveries after photobleaching: the table of docs/instruments.md.

python -m benchmarks.recovery [--first 1000] [--fields 8]
"""

import argparse
from functools import partial
from itertools import product

import numpy as np

import pdeid
from testbed.instruments import effects, scenes
from testbed.instruments.trials import Trial

COLUMNS = ("photons", "fading", "immobile", "right terms", "c ÷ truth", "holds", "mobile fraction", "holds")


def row(light, fading, immobile, seeds):
    """Frames before the bleach and a dark offset take turns. The figures are `fit`'s."""
    right, figures = 0, []
    for seed in seeds:
        scene = partial(scenes.recovery, before=5 * (seed % 2), fading=fading, immobile=immobile)
        random = np.random.default_rng([seed, light, round(100 * fading), round(100 * immobile)])
        trial = Trial.made(scene, [effects.photons(light, dark=100 * (seed // 2 % 2))], random)
        right += bool((found := trial.identified().model) and trial.has_true_terms(found))
        model = pdeid.fit(trial.data, "u_t = c*lap(u)" + " - k*u" * bool(fading) + " + s(x,y)")
        c, mobile = trial.scene.parameters["c"], model.derived.get("mobile_fraction", np.nan)
        ends = model.intervals.get("mobile_fraction", (np.nan, np.nan))
        figures.append([np.divide([model.parameters["c"], *model.intervals["c"]], c), [mobile, *ends]])
    cells = [str(light), f"{fading:.0%}", f"{immobile:.0%}", f"{right}/{len(seeds)}"]
    for (values, low, high), truth in zip(np.transpose(figures, (1, 2, 0)), (1, 1 - immobile), strict=True):
        held = np.sum((low <= truth) & (truth <= high))
        cells += [f"{values.mean():.3f} ± {np.mean(high - low) / 2:.3f}", f"{held}/{len(seeds)}"]
    return cells


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=1000, help="seed")
    parser.add_argument("--fields", type=int, default=8)
    options = parser.parse_args()
    print(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
    for case in product((10, 100), (0, 0.3), (0, 0.1)):
        print(
            f"| {' | '.join(row(*case, range(options.first, options.first + options.fields)))} |", flush=True
        )
