"""The terms of a law's text, and their sizes in a field by finite differences."""

import ast
import re

import numpy as np
from scipy.ndimage import correlate1d

# Central differences of eighth order.
FIRST = np.array([3, -32, 168, -672, 0, 672, -168, 32, -3]) / 840
SECOND = np.array([-9, 128, -1008, 8064, -14350, 8064, -1008, 128, -9]) / 5040


def split(equation):
    """Each field's left-hand side, and the terms of its right-hand side with their signs."""
    return [(left, _summands(right)) for left, right in (one.split(" = ") for one in equation.split("; "))]


def _summands(text):
    node, terms = ast.parse(text, mode="eval").body, []
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
        terms.insert(0, "-" * isinstance(node.op, ast.Sub) + ast.get_source_segment(text, node.right))
        node = node.left
    return [ast.get_source_segment(text, node), *terms]


def evaluate(text, names, space, derivative):
    """The value of a part of a law's text, in numbers or in symbols. Only this package's texts come here.

    `names` holds the variables, parameters and functions; `derivative(value, axis, order)` differentiates.
    """
    known = {"lap": lambda value: sum(derivative(value, axis, 2) for axis in space), **names}
    for name, axes in re.findall(r"\b([a-z]+)_([txyz]+)\b", text):
        value = names[name]
        for axis in sorted(set(axes)):
            value = derivative(value, axis, axes.count(axis))
        known[f"{name}_{axes}"] = value
    return eval(text, known)


def shares(equation, parameters, dataset):
    """For each field: each term's root mean square over the largest's, and that of the "residual"."""
    dims = dataset.u.dims
    names = {"sin": np.sin, **parameters, **{name: variable.values for name, variable in dataset.items()}}

    def derivative(values, axis, order):
        for stencil in [SECOND] * (order // 2) + [FIRST] * (order % 2):
            values = correlate1d(values, stencil, dims.index(axis), mode="constant", cval=np.nan)
        return values / float(dataset[axis][1] - dataset[axis][0]) ** order

    found = []
    for left, right in split(equation):
        terms = {term: evaluate(term, names, set(dims) - {"t"}, derivative) for term in [left, *right]}
        residual = terms[left] - sum(terms[term] for term in right)
        inner = np.isfinite(residual)
        sizes = {term: np.linalg.norm(np.where(inner, value, 0)) for term, value in terms.items()}
        largest = max(sizes.values())
        sizes["residual"] = np.linalg.norm(residual[inner])
        found.append({term: float(size / largest) for term, size in sizes.items()})
    return found


def shortened(equation, term_shares, least):
    """The texts that lack one right-hand term of at least this share. A side's only term stays."""
    sides, texts = split(equation), []
    for number, (left, right) in enumerate(sides):
        for term in right:
            if term_shares[number][term] >= least and len(right) > 1:
                parts = equation.split("; ")
                parts[number] = f"{left} = {' + '.join(kept for kept in right if kept != term)}"
                texts.append("; ".join(parts).replace("+ -", "- "))
    return tuple(texts)
