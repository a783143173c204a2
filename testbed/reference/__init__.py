"""Test fields from solvers that are not pdeid's: scikit-fem and py-pde, under three time schemes.

for case in family_cases(per_equation=5):
    found = pdeid.identify(noisy(case.u, 0.1, case.seed))
    assert found.equation == case.equation, case
"""

from testbed.reference.camera import CAMERAS, blurred, eight_bit, noisy, saturated
from testbed.reference.cases import Case, family_cases, make_case, outside_cases
from testbed.reference.rivals import RIVALS

__all__ = [
    "CAMERAS",
    "RIVALS",
    "Case",
    "blurred",
    "eight_bit",
    "family_cases",
    "make_case",
    "noisy",
    "outside_cases",
    "saturated",
]
