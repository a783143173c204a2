"""How often `pdeid.identify` is right on fields from other solvers.

python -m benchmarks.accuracy [--seeds report] [--failures] [--cameras] [--pysindy 20]
"""

import argparse
import itertools
import time
from dataclasses import dataclass, replace

import numpy as np

import pdeid
from testbed.reference import CAMERAS, Case, family_cases, noisy, outside_cases

LEVELS = [0.0, 0.1, 0.5, 1.0]


@dataclass(frozen=True)
class Trial:
    """One verdict on one field. It keeps no movie."""

    description: str
    shape: str
    rival: str | None
    true_equation: int | None
    truth: dict | None
    seconds: float
    status: str
    equation: int | None
    coefficients: dict | None
    intervals: dict | None = None
    reason: str = ""
    tied: str = ""  # another equation that fits, where the true one does too
    tie_holds: bool = False  # whether that holds on a second recording, with other noise

    @property
    def right(self):
        return self.equation == self.true_equation

    @property
    def wrong(self):
        return self.status == "identified" and not self.right

    @property
    def free(self):
        """The coefficients that the data must give: not the leading one, nor an absent one."""
        return [name for name, value in self.truth.items() if value][1:]

    def size(self, name):
        """What a coefficient's error is a share of. B's is a vector's."""
        return np.hypot(self.truth["bx"], self.truth["by"]) if name[0] == "b" else self.truth[name]

    @property
    def worst_error(self):
        errors = {name: (self.coefficients[name] - self.truth[name]) / self.size(name) for name in self.free}
        of_b = np.hypot(errors.pop("bx", 0), errors.pop("by", 0))
        return max([of_b, *map(abs, errors.values())])


def ours(u, case):
    found = pdeid.identify(u)
    tied = ""
    if not found.model and case.equation in [one.equation for one in found.candidates]:
        _, *free = (name for name, value in case.coefficients.items() if value)
        in_time = "u_tt" if case.coefficients["e"] else "u_t" if case.coefficients["d"] else "lap(u)"
        others = (
            one for one in found.models if (one.equation.split()[0], {*one.parameters}) != (in_time, {*free})
        )
        tied = next((one.equation for one in others), "")
    return found.status, found.equation, found.coefficients, found.intervals, found.reason, tied


def pysindy(u, case):
    from benchmarks.peers.weak_sindy import weak_sindy

    equation, coefficients = weak_sindy(u, case.equation, case.seed)
    return "identified" if equation else "undetermined", equation, coefficients


def trial(method, u, case: Case):
    start = time.process_time()
    verdict = method(u, case)
    facts = case.problem.shape, case.problem.rival, case.equation, case.coefficients
    return Trial(str(case), *facts, time.process_time() - start, *verdict)


def holds(u, equation):
    try:
        return pdeid.fit(u, equation).holds
    except pdeid.InputError:
        return False


def run(method, cases, conditions):
    """Condition's name → its trials."""
    trials = {name: [] for name in conditions}
    for case in cases:
        for name, measured in conditions.items():
            one = trial(method, measured(case.u, case.seed), case)
            if one.tied:
                one = replace(one, tie_holds=holds(measured(case.u, case.seed + 1), one.tied))
            trials[name].append(one)
    return trials


def count(hits):
    hits = list(hits)
    return f"{sum(hits)}/{len(hits)} ({np.mean(hits):.1%})" if hits else ""


def median(values):
    values = list(values)
    return f"{np.median(values):.2%} (of {len(values)})" if values else ""


def summary(trials):
    """Row's title → its entry, for one condition."""
    family = [t for t in trials if not t.rival]
    outside = [t for t in trials if t.rival]
    fitted = [t for t in family if t.right and t.free]
    bounds = [(t, name, *t.intervals[name]) for t in fitted if t.intervals for name in t.free]
    return {
        "right equation": count(t.right for t in family),
        **{
            f"… {shape}": count(t.right for t in family if t.shape == shape)
            for shape in ("rectangle", "disc", "L")
        },
        "a wrong equation given as identified": count(t.wrong for t in family),
        "called undetermined": count(t.status == "undetermined" for t in family),
        "… as another equation fits beside the true one": count(bool(t.tied) for t in family),
        "… which holds on a second recording too": count(t.tie_holds for t in family if t.tied),
        "called outside": count(t.status == "outside" for t in family),
        "fields outside the family not identified": count(t.right for t in outside),
        "… and called outside": count(t.status == "outside" for t in outside),
        "median error of the worst coefficient": median(t.worst_error for t in fitted),
        "intervals that hold the truth": count(low <= t.truth[name] <= high for t, name, low, high in bounds),
        "median half-width": median((high - low) / 2 / t.size(name) for t, name, low, high in bounds),
        "median CPU time": f"{np.median([t.seconds for t in trials]) * 1000:.0f} ms",
    }


def show(title, trials, failures):
    columns = {name: summary(own) for name, own in trials.items()}
    print(f"\n## {title}\n\n| | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    for row in next(iter(columns.values())):
        if any(entries := [column[row] for column in columns.values()]):
            print(f"| {row} | {' | '.join(entries)} |")
    for name in trials if failures else ():
        print(f"\nMisses, {name}:")
        for t in trials[name]:
            if not t.right:
                print(f"- {t.description}: {t.equation or t.status}. {t.reason}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", choices=["tuning", "report"], default="tuning")
    parser.add_argument("--fields", type=int, default=50, help="per equation")
    parser.add_argument("--outside", type=int, default=10, help="fields per rival")
    parser.add_argument("--noise", type=float, nargs="*", default=LEVELS)
    parser.add_argument("--cameras", action="store_true", help="also blur, 8 bits, saturation, and so on")
    parser.add_argument(
        "--pysindy", type=int, default=0, metavar="N", help="compare on N fields per equation"
    )
    parser.add_argument("--failures", action="store_true", help="list each miss")
    options = parser.parse_args()

    def cases():
        return itertools.chain(
            family_cases(options.fields, options.seeds), outside_cases(options.outside, options.seeds)
        )

    noise = {
        f"{level:.0%} noise" if level else "clean": lambda u, seed, level=level: noisy(u, level, seed)
        for level in options.noise
    }
    if noise:
        show("White noise", run(ours, cases(), noise), options.failures)
    if options.cameras:
        show("Cameras", run(ours, cases(), CAMERAS), options.failures)
    for title, method in {"pdeid": ours, "PySINDy": pysindy}.items() if options.pysindy else ():
        trials = run(method, family_cases(options.pysindy, options.seeds), noise)
        show(f"{title}, on the first {options.pysindy} fields of each equation", trials, failures=False)


if __name__ == "__main__":
    main()
