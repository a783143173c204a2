"""A law's rates written as a program for the compiled loops, so that no law needs compiling."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse
from scipy.interpolate import BSpline

from pdeid.equations.expression import Atom, Derivative, Expression, Symbol
from pdeid.simulation import machine
from pdeid.simulation.machine import TAPS, Program
from pdeid.simulation.sampled import Sampled

# A sparse matrix for each function that is differentiated, and the rest of a rate.
Rate = tuple[dict[Expression, Any], Expression]


class Writer:
    """`start` holds the values at the start, from which whatever never changes is worked out once.

    variables: the names of the state's. courses: the splines in time of the known fields that change.
    """

    def __init__(
        self, variables: Sequence[str], courses: Mapping[str, BSpline], start: Sampled, nodes: int
    ) -> None:
        self.start, self.courses, self.nodes = start, courses, nodes
        self.changing = {"t", *variables, *courses}
        self.contents: list[Any] = [0.0] * 2 * len(variables)
        self.places = {Expression.of(Symbol(name, "field")): k for k, name in enumerate(variables)}
        self.lines: list[tuple[tuple[int, int, int], np.ndarray, np.ndarray]] = []

    def program(self) -> Program:
        heads, *pools = zip(*self.lines, strict=True)
        ends = [np.cumsum([0, *map(len, pool)]) for pool in pools]
        code = np.column_stack([heads, *(part for one in ends for part in (one[:-1], one[1:]))])
        registers = np.array([np.broadcast_to(one, self.nodes) for one in self.contents], float)
        return Program(code, np.concatenate(pools[0]), np.concatenate(pools[1]), registers)

    def rate(self, out: int, rate: Rate, fixed: np.ndarray) -> None:
        """The rate goes into the register `out`, and is zero at the `fixed` nodes."""
        operators, rest = rate
        for index, (inner, matrix) in enumerate(operators.items()):
            self._multiply(into := self._new() if index else out, matrix, self._value(inner))
            if index:
                self._write(machine.PRODUCT, out, 0, [into], [1])
        self._add(out, rest, afresh=not operators)
        if fixed.size:
            self._write(machine.ROWS, out, 0, [fixed, 0 * fixed])

    def course(self, out: int, spline: BSpline, nodes: np.ndarray) -> None:
        """These nodes of the register `out` follow a spline in time."""
        count, room = len(spline.t) - spline.k - 1, np.zeros(spline.k + 1)
        self._write(machine.COURSE, out, 0, [spline.k, count, nodes], [room, spline.t, spline.c[:count]])

    def function(self, name: str, of: int, out: int | None = None) -> int:
        kind, names = next(pair for pair in machine.FUNCTIONS.items() if name in pair[1])
        return self._write(kind, self._new() if out is None else out, of, [names.index(name)])

    def _value(self, expression: Expression) -> int:
        """The register that holds it."""
        if expression not in self.places:
            if not self._changes(expression):
                self.places[expression] = self._new(self.start(expression))
            elif expression.atom:
                self.places[expression] = self._atom(expression.atom)
            else:
                self.places[expression] = self._add(self._new(), expression, afresh=True)
        return self.places[expression]

    def _atom(self, atom: Atom) -> int:
        if isinstance(atom, Symbol):
            if atom.name == "t":
                return self._write(machine.CLOCK, self._new())
            self.course(out := self._new(), self.courses[atom.name], np.arange(self.nodes))
            return out
        if isinstance(atom, Derivative):
            return self._multiply(self._new(), self.start.matrix(atom.axes), self._value(atom.of))
        first, *others = map(self._value, atom.arguments)
        if atom.name in ("", "conj"):
            return first
        if atom.name == "power":
            return self._write(machine.POWER, self._new(), first, others)
        if atom.name in self.start.curves:
            pieces = self.start.curves[atom.name].pieces
            return self._write(machine.CURVE, self._new(), first, [], [pieces.x, pieces.c.T])
        return self.function(atom.name, first)

    def _add(self, out: int, expression: Expression, afresh: bool) -> int:
        parts = dict(expression.parts)
        if afresh:
            self._write(machine.FILL, out, 0, [], [parts.pop((), 0.0)])
        for monomial, factor in parts.items():
            constant = tuple(part for part in monomial if not self._changes(Expression.of(part[0])))
            factors = [one for part in monomial if part not in constant for one in self._factors(*part)]
            if constant or not factors:
                factors.append(self._value(Expression([(constant, 1)])))
            while len(factors) > 3:
                first = self._write(machine.FILL, self._new(), 0, [], [0])
                factors[:3] = [self._write(machine.PRODUCT, first, 0, factors[:3], [1])]
            self._write(machine.PRODUCT, out, 0, factors, [factor])
        return out

    def _factors(self, atom: Atom, power: float) -> list[int]:
        """The registers whose product is this power. Products are many times quicker than a general one."""
        base = self._value(Expression.of(atom))
        if power % 1 or abs(power) > 9:
            return [self._write(machine.POWER, self._new(), base, [self._value(Expression.of(power))])]
        return [base if power > 0 else self.function("reciprocal", base)] * int(abs(power))

    def _multiply(self, out: int, matrix: Any, source: int) -> int:
        """Most rows are one stencil, which is applied to all. The others are then written over."""
        matrix = sparse.csr_array(matrix)
        offsets, weights, regular = _commonest_stencil(matrix)
        first, last = np.flatnonzero(regular)[[0, -1]]
        self._write(machine.FILL, out, 0, [], [0])
        for k in range(0, len(offsets), TAPS):
            places, sizes = (np.pad(one[k:], (0, TAPS))[:TAPS] for one in (offsets, weights))
            self._write(machine.STENCIL, out, source, [first, last + 1 - first, first + places], [sizes])
        others = matrix[rows := np.flatnonzero(~regular)]
        return self._write(
            machine.ROWS, out, source, [others.indices, rows, others.indptr[1:]], [others.data]
        )

    def _changes(self, expression: Expression) -> bool:
        return not self.changing.isdisjoint(expression.names("field") + expression.names("axis"))

    def _new(self, values: Any = 0.0) -> int:
        self.contents.append(values)
        return len(self.contents) - 1

    def _write(
        self, operation: int, out: int, source: int = 0, integers: Sequence = (), numbers: Sequence = ()
    ) -> int:
        # Unsigned indices spare the test for negative ones, which would stop vectorisation.
        n, w = (np.concatenate([[], *map(np.ravel, one)]) for one in (integers, numbers))
        self.lines.append(((operation, out, source), n.astype(np.uint64), w))
        return out


def _commonest_stencil(matrix: sparse.csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Its offsets and weights, and which rows it is."""
    matrix.sum_duplicates()
    size, lengths = matrix.shape[0], np.diff(matrix.indptr)
    rows = np.flatnonzero(lengths == (taps := np.bincount(lengths, lengths).argmax()))
    entries = matrix.indptr[rows, None] + np.arange(taps)
    offsets, weights = matrix.indices[entries] - rows[:, None], matrix.data[entries]
    spans = np.abs(offsets).sum(axis=1)
    typical = np.argsort(spans, kind="stable")[len(rows) // 2]
    alike = np.abs(weights - weights[typical]) <= 1e-14 * np.abs(weights[typical]).max(initial=0)
    regular = np.zeros(size, bool)
    regular[rows] = (alike & (offsets == offsets[typical])).all(axis=1)
    return offsets[typical], weights[typical], regular
