"""The compiled loops that run a law's program and step it in time. They are compiled once, for all laws.

They share a file because Numba's cache does not see a change in a function that is called from another file.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy import uint64

FILL, CLOCK, PRODUCT, STENCIL, ROWS, COURSE, CURVE, POWER, SIMPLE, TRANSCENDENTAL = range(10)
FUNCTIONS = {
    SIMPLE: ("ramp", "reciprocal", "abs", "sign"),
    TRANSCENDENTAL: ("sin", "cos", "exp", "log", "tanh"),
}
TAPS = 7  # of a stencil, in one pass

_compiled = njit(nogil=True, cache=True, fastmath={"contract", "reassoc"}, error_model="numpy")
_inner = njit(inline="always")


class Program(NamedTuple):
    """Each register holds a value for each node. The first hold the state, and the next as many its rates."""

    code: (
        np.ndarray
    )  # rows of: operation, output, input, and where its integers and its numbers start and end
    integers: np.ndarray
    numbers: np.ndarray
    registers: np.ndarray


@_inner
def _product(out: np.ndarray, factor: float, registers: np.ndarray, which: np.ndarray) -> None:
    """out += factor × the product of one to three registers."""
    a, b, c = registers[which[0]], registers[which[which.size // 2]], registers[which[-1]]
    if which.size == 1:
        for i in range(out.size):
            out[i] += factor * a[i]
    elif which.size == 2:
        for i in range(out.size):
            out[i] += factor * a[i] * c[i]
    else:
        for i in range(out.size):
            out[i] += factor * a[i] * b[i] * c[i]


@_inner
def _stencil(out: np.ndarray, u: np.ndarray, n: np.ndarray, w: np.ndarray) -> None:
    """out[i] += Σ w·u[i + offset]. `n` holds the first i, their count, and each first i + offset."""
    first, count, a, b, c, d, e, f, g = n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7], n[8]
    wa, wb, wc, wd, we, wf, wg = w[0], w[1], w[2], w[3], w[4], w[5], w[6]
    for i in range(count):
        near = wa * u[a + i] + wb * u[b + i] + wc * u[c + i] + wd * u[d + i]
        out[first + i] += near + (we * u[e + i] + wf * u[f + i] + wg * u[g + i])


@_inner
def _rows(out: np.ndarray, u: np.ndarray, n: np.ndarray, w: np.ndarray) -> None:
    """Some rows of a sparse matrix times u. `n` holds the columns, the rows, and where each row ends."""
    count, k = (n.size - w.size) // 2, uint64(0)
    for row in range(w.size, w.size + count):
        total = 0.0
        while k < n[row + count]:
            total += w[k] * u[n[k]]
            k += uint64(1)
        out[n[row]] = total


@_inner
def _piece(knots: np.ndarray, first: Any, last: Any, x: float) -> int:
    """The last of knots[first:last] that is not above x, or the first."""
    while last - first > 1:
        middle = (first + last) // 2
        first, last = (middle, last) if knots[middle] <= x else (first, middle)
    return first


@_inner
def _course(out: np.ndarray, t: float, n: np.ndarray, w: np.ndarray) -> None:
    """A spline in time, by de Boor's recurrence, which is level past its ends.

    `n` holds its degree, its number of coefficients and the nodes. `w` holds work space, knots, coefficients.
    """
    degree, count, nodes = np.int64(n[0]), np.int64(n[1]), n[2:]
    basis, knots, coefficients = w, w[degree + 1 :], w[count + 2 * degree + 2 :]
    t = min(max(t, knots[degree]), knots[count])
    k = _piece(knots, degree, count, t)
    basis[0] = 1.0
    for order in range(1, degree + 1):
        carried = 0.0
        for j in range(order):
            left, right = knots[k + j + 1 - order], knots[k + j + 1]
            share = basis[j] / (right - left)
            basis[j], carried = carried + (right - t) * share, (t - left) * share
        basis[order] = carried
    for i in range(nodes.size):
        total = 0.0
        for j in range(degree + 1):
            total += basis[j] * coefficients[(k - degree + j) * nodes.size + i]
        out[nodes[i]] = total


@_inner
def _curve(out: np.ndarray, u: np.ndarray, w: np.ndarray) -> None:
    """Cubic pieces, level past their ends. `w` holds the breaks, and then four coefficients a piece."""
    pieces = w.size // 5
    for i in range(out.size):
        x = min(max(u[i], w[0]), w[pieces])
        k = _piece(w, 0, pieces, x)
        x, c = x - w[k], pieces + 1 + 4 * k
        out[i] = ((w[c] * x + w[c + 1]) * x + w[c + 2]) * x + w[c + 3]


@_inner
def _power(out: np.ndarray, u: np.ndarray, exponents: np.ndarray) -> None:
    for i in range(out.size):
        x, p = u[i], exponents[i]
        out[i] = x**p if p == np.floor(p) else math.copysign(abs(x) ** p, x) if x else 0.0**p


@_inner
def _simple(out: np.ndarray, u: np.ndarray, which: int) -> None:
    for i in range(out.size):
        x = u[i]
        out[i] = max(x, 0.0) if which == 0 else 1 / x if which == 1 else abs(x) if which == 2 else np.sign(x)


@_inner
def _transcendental(out: np.ndarray, u: np.ndarray, which: int) -> None:
    x = y = math.nan
    for i in range(out.size):
        if u[i] != x:  # A function of time alone is worked out once.
            x = u[i]
            if which < 2:
                y = math.sin(x) if which == 0 else math.cos(x)
            else:
                y = math.exp(x) if which == 2 else math.log(abs(x)) if which == 3 else math.tanh(x)
        out[i] = y


@_compiled
def evaluate(program: Program, t: float) -> None:
    """The rates of the state that the registers hold."""
    code, registers = program.code, program.registers
    for line in range(len(code)):
        operation, out, u = code[line, 0], registers[code[line, 1]], registers[code[line, 2]]
        n, w = program.integers[code[line, 3] : code[line, 4]], program.numbers[code[line, 5] : code[line, 6]]
        if operation <= CLOCK:
            value = t if operation == CLOCK else w[0]
            for i in range(out.size):
                out[i] = value
        elif operation == PRODUCT:
            _product(out, w[0], registers, n)
        elif operation == STENCIL:
            _stencil(out, u, n, w)
        elif operation == ROWS:
            _rows(out, u, n, w)
        elif operation == COURSE:
            _course(out, t, n, w)
        elif operation == CURVE:
            _curve(out, u, w)
        elif operation == POWER:
            _power(out, u, registers[n[0]])
        elif operation == SIMPLE:
            _simple(out, u, n[0])
        else:
            _transcendental(out, u, n[0])


@_inner
def _classical_step(
    program: Program, work: np.ndarray, u: np.ndarray, k: np.ndarray, t: float, h: float
) -> None:
    """The classical Runge-Kutta step. The rate at its end, put for the last stage's, gives third order."""
    y, f, change, excess = work[0], work[1], work[2], work[3]
    for i in range(y.size):
        u[i], change[i] = y[i] + h / 2 * f[i], f[i]
    for ahead in (h / 2, h):
        evaluate(program, t + h / 2)
        for i in range(y.size):
            u[i] = y[i] + ahead * k[i]
            change[i] += 2 * k[i]
    evaluate(program, t + h)
    for i in range(y.size):
        change[i], excess[i] = h / 6 * (change[i] + k[i]), k[i]
        u[i] = y[i] + change[i]
    evaluate(program, t + h)
    for i in range(y.size):
        excess[i] = h / 6 * (excess[i] - k[i])


@_inner
def _chebyshev_step(
    program: Program, work: np.ndarray, u: np.ndarray, k: np.ndarray, t: float, h: float, stages: int
) -> None:
    """A second-order Runge-Kutta-Chebyshev step, stable up to 0.65·stages² over the fastest rate.

    The method is that of Sommeijer, Shampine and Verwer, J. Comput. Appl. Math. 88, 315 (1998).
    """
    y, f, change, older = work[0], work[1], work[2], work[3]
    w0 = 1 + 2 / (13 * stages * stages)
    angle = math.acosh(w0)
    w1 = _chebyshev(angle, stages)[1] / _chebyshev(angle, stages)[2]
    b_older = b_old = _chebyshev(angle, 2)[3]
    for i in range(y.size):
        change[i], older[i] = h * b_old * w1 * f[i], 0.0
        u[i] = y[i] + change[i]
    for j in range(2, stages + 1):
        (T, slope, _, _), b = _chebyshev(angle, j - 1), _chebyshev(angle, j)[3]
        evaluate(program, t + h * w1 * b_old * slope)
        mu, nu, gain, recall = 2 * w0 * b / b_old, -b / b_older, 2 * h * w1 * b / b_old, 1 - b_old * T
        for i in range(y.size):
            change[i], older[i] = mu * change[i] + nu * older[i] + gain * (k[i] - recall * f[i]), change[i]
            u[i] = y[i] + change[i]
        b_older, b_old = b_old, b
    evaluate(program, t + h)
    for i in range(y.size):
        older[i] = 0.4 * h * (f[i] + k[i]) - 0.8 * change[i]


@_inner
def _chebyshev(angle: float, j: int) -> tuple[float, float, float, float]:
    """T_j, its slope and its bend at cosh(angle), and the method's weight b_j."""
    T, slope = math.cosh(j * angle), j * math.sinh(j * angle) / math.sinh(angle)
    bend = (j * j * T - math.cosh(angle) * slope) / (math.sinh(angle) * math.sinh(angle))
    return T, slope, bend, bend / (slope * slope)


@_compiled
def advance(
    program: Program,
    work: np.ndarray,
    allowed: np.ndarray,
    origin: float,
    t: float,
    until: float,
    h: float,
    longest: float,
    radius: float,
    steps: int,
) -> tuple[float, float, int, int]:
    """Try this many steps towards `until`. Returns the time, the next step, the steps and the evaluations.

    work: the state, its rate, and two rows of work space, each flat.
    allowed: for each variable, its level and a step's allowed error, outright and per unit off that level.
    origin: the time from which `t` and `until` count, so that a late start costs them no digits.
    radius: the fastest rate of decay, for Chebyshev steps, or 0 for classical ones.
    """
    y, f, change, excess = work[0], work[1], work[2], work[3]
    flat, nodes = program.registers.reshape(program.registers.size), program.registers.shape[1]
    u, k = flat[: y.size], flat[y.size : 2 * y.size]
    tried = evaluations = 0
    while tried < steps and t < until:
        count = np.ceil((until - t) / min(h, longest) - 1e-9)
        step = (until - t) / max(count, 1.0)
        if radius:
            stages = max(2, 1 + int(math.sqrt(1 + 1.54 * step * radius)))
            _chebyshev_step(program, work, u, k, origin + t, step, stages)
        else:
            stages = 4
            _classical_step(program, work, u, k, origin + t, step)
        tried, evaluations, error = tried + 1, evaluations + stages, 0.0
        for variable in range(len(allowed)):
            level, outright, relative = allowed[variable, 0], allowed[variable, 1], allowed[variable, 2]
            for i in range(uint64(variable * nodes), uint64((variable + 1) * nodes)):
                share = excess[i] / (outright + relative * abs(u[i] - level))
                error += share * share
        error = math.sqrt(error / y.size) if error == error else math.inf
        proposed = step * min(max(0.8 / (error + 1e-12) ** (1 / 3 if radius else 1 / 4), 0.1), 5.0)
        # A step that was cut short to land on a frame says nothing against a longer one.
        h = max(h, proposed) if count <= 1 and proposed > step else proposed
        if error <= 1:
            t = until if count <= 1 else t + step
            for i in range(y.size):
                y[i], f[i] = y[i] + change[i], k[i]
    return t, h, tried, evaluations
