"""The fast path: which laws the compiled kernels can step."""

from pdeid.equations import Coefficients
from pdeid.equations.expression import field
from pdeid.equations.law import Law
from pdeid.equations.terms import terms_of


def coefficients_of(law: Law) -> Coefficients | None:
    """Those of e·u_tt + d·u_t − c∇²u + B·∇u = 0, if a law with all its numbers is that, in x and y."""
    name, *others = law.fields
    terms = terms_of(law.residuals[name])
    sizes = {term.axes: size.number for term, size in terms.items() if term.function == field(name)}
    if (
        others
        or law.space != "xy"
        or len(sizes) < len(terms)
        or not set(sizes) <= {"tt", "t", "xx", "yy", "x", "y"}
    ):
        return None
    if not sizes.get("xx") or sizes["xx"] != sizes.get("yy"):
        return None
    e, d, bx, by = (-sizes.get(axes, 0.0) / sizes["xx"] for axes in ("tt", "t", "x", "y"))
    return Coefficients(e, d, 1.0, bx, by) if min(e, d) >= 0 else None
