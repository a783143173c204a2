"""A law solved for its derivatives in time: the first-order system that a solver steps."""

from collections.abc import Mapping

from pdeid.equations.calculus import chain_rule, partial
from pdeid.equations.expression import Atom, Derivative, Expression, Symbol, derivative, field
from pdeid.equations.law import Law
from pdeid.errors import InputError


def rates_of(law: Law) -> tuple[dict[str, Expression], dict[str, Expression]]:
    """The rate of each variable of the state, and the formula of each field that follows from the state.

    The state is each field with a derivative in time and, at second order, its rate too, named as u_t is.
    """
    orders = {name: law.order(name) for name in law.fields}
    leading = {name: f"{name}_{'t' * order}" if order else name for name, order in orders.items()}
    pending = {leading[name]: _with_named_rates(residual) for name, residual in law.residuals.items()}
    solved: dict[str, Expression] = {}
    for unknown, residual in pending.items():
        value = _solved_for(unknown, residual.substituted(solved))
        solved = {name: one.substituted({unknown: value}) for name, one in solved.items()} | {unknown: value}
    rates = {}
    for name, order in orders.items():
        if order == 2:
            rates[name] = field(f"{name}_t")
        if order:
            rates[f"{name}_t" if order == 2 else name] = solved[leading[name]]
    return rates, {name: solved[name] for name, order in orders.items() if not order}


def require_values(law: Law, values: Mapping[str, object]) -> None:
    if missing := [name for name in (*law.parameters, *law.unknowns) if name not in values]:
        raise InputError(
            f"There is no value for {', '.join(missing)}. Give one, as in "
            f'pdeid.Model(equation, {{"{missing[0]}": …}}), or fit the equation to data.'
        )


def _with_named_rates(expression: Expression) -> Expression:
    """With a field named u_t for each derivative u_t, and no other derivative in time."""

    def named(atom: Atom) -> Expression | Atom:
        if not (isinstance(atom, Derivative) and "t" in atom.axes):
            return atom
        in_time, in_space = "t" * atom.axes.count("t"), atom.axes.replace("t", "")
        if isinstance(atom.of.atom, Symbol) and atom.of.atom.kind == "field":
            return derivative(field(f"{atom.of}_{in_time}"), in_space)
        timed = derivative(atom.of, in_time)
        if (carried_out := chain_rule(timed)) == timed:
            raise InputError(f"{atom} cannot be simulated. Write it out by the chain rule.")
        return derivative(carried_out.mapped(named), in_space)

    return expression.mapped(named)


def _solved_for(unknown: str, residual: Expression) -> Expression:
    slope = partial(residual, Symbol(unknown, "field"))
    rest = residual - slope * field(unknown)
    if not slope.parts or unknown in (*slope.names("field"), *rest.names("field")):
        raise InputError(
            f"This equation cannot be written as {unknown} = …, with no {unknown} on the right, "
            "which stepping it in time needs."
        )
    return -rest / slope
