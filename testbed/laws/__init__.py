"""Fields of many laws, from solvers that are not pdeid's: py-pde's operators, scikit-fem and a spectral code.

field = make_field("fisher", 0)
model = pdeid.fit(noisy(field.data, 0.1, field.seed), field.equation)
assert model.parameters == pytest.approx(field.parameters, rel=0.01)
"""

from testbed.laws.catalogue import LAWS
from testbed.laws.comparison import has_true_terms
from testbed.laws.fields import Field, make_field, make_ungoverned
from testbed.laws.noise import noisy
from testbed.laws.ungoverned import UNGOVERNED

__all__ = ["LAWS", "UNGOVERNED", "Field", "has_true_terms", "make_field", "make_ungoverned", "noisy"]
