"""What each of the decider's tolerances does to right and wrong answers, on the tuning seeds.

python -m benchmarks.calibrate [NAME…] [--fields 2] [--factors 0.7 1.4]

A tolerance is well set where a step one way loses right answers and a step the other way adds wrong ones.
"""

import argparse
from collections import Counter
from unittest import mock

import pdeid
from pdeid.inference import tolerances
from testbed import laws, reference

NAMES = [name for name, value in vars(tolerances).items() if name.isupper() and isinstance(value, float)]
OUTCOMES = ("right", "no model", "wrong", "invented")


def trials(fields, levels):
    """Noisy data, each with a test of a result that has a model; None where no model is right."""
    for level in levels:
        for case in reference.family_cases(fields):
            data = reference.noisy(case.u, level, case.seed)
            yield data, lambda found, case=case: found.equation == case.equation
        for index in range(fields):
            for name in (name for name, law in laws.LAWS.items() if law.in_library and not law.inputs):
                field = laws.make_field(name, index)
                data = laws.noisy(field.data, level, field.seed)
                yield data, lambda found, field=field: laws.has_true_terms(found.model, field)
            for field in (laws.make_ungoverned(name, index) for name in laws.UNGOVERNED):
                yield laws.noisy(field.data, level, field.seed), None


def outcome(data, is_right):
    found = pdeid.identify(data)
    if is_right is None:
        return "invented" if found.model else "right"
    return "no model" if not found.model else "right" if is_right(found) else "wrong"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(NAMES)} (default: all)")
    parser.add_argument("--fields", type=int, default=2, help="per equation, law and ungoverned kind")
    parser.add_argument("--noise", type=float, nargs="+", default=[0.0, 0.1, 0.5])
    parser.add_argument("--factors", type=float, nargs="+", default=[0.7, 1.4])
    options = parser.parse_args()

    def row(title):
        counts = Counter(outcome(*trial) for trial in trials(options.fields, options.noise))
        print(f"| {title} | {' | '.join(str(counts[one]) for one in OUTCOMES)} |", flush=True)

    print(f"| | {' | '.join(OUTCOMES)} |\n|{'---|' * (len(OUTCOMES) + 1)}")
    row("as they stand")
    for name in options.names or NAMES:
        for factor in options.factors:
            with mock.patch.object(tolerances, name, value := getattr(tolerances, name) * factor):
                row(f"{name} = {value:.3g}")


if __name__ == "__main__":
    main()
