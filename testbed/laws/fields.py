"""Fields with their truth: seeded, in arbitrary units, and kept on disk once solved."""

import ast
import hashlib
import json
import os
import tempfile
import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import xarray as xr

from testbed.laws.catalogue import LAWS
from testbed.laws.terms import shares, shortened
from testbed.laws.ungoverned import UNGOVERNED

# Look at the report seeds only to report.
SEEDS = {"tuning": 1, "report": 3}
# Shares of an equation's largest term: the least of any term, and of one that `shortened` leaves out.
LEAST_SHARE, LEFT_OUT_SHARE = 0.1, 0.2


@dataclass(frozen=True)
class Field:
    name: str
    seed: int
    data: xr.DataArray | xr.Dataset
    equation: str | None  # None if no law governs it.
    parameters: dict[str, float]  # In the data's units.
    chaotic: bool = False
    in_library: bool = False
    shortened: tuple[str, ...] = ()

    def __str__(self):
        return f"{self.name} ({'×'.join(map(str, self.data.sizes.values()))})"


def make_field(name, index, seeds="tuning"):
    """Field number `index` of a law in LAWS. `seeds` is "tuning" or "report"."""
    law, seed = LAWS[name], _seed(name, index, seeds)
    natural = _kept(f"{seeds}-{name}-{index}", lambda: _first_that_qualifies(law, seed))
    data, units = _in_arbitrary_units(natural, law.units, seed)
    parameters = {key: value * units[key] for key, value in natural.attrs["parameters"].items()}
    shorter = shortened(law.equation, natural.attrs["shares"], LEFT_OUT_SHARE)
    return Field(
        f"{name}/{index}", seed, data, law.equation, parameters, law.chaotic, law.in_library, shorter
    )


def make_ungoverned(name, index, seeds="tuning"):
    """Field number `index` of a kind in UNGOVERNED. `seeds` is "tuning" or "report"."""
    seed = _seed(name, index, seeds)

    def solve():
        grid, u = UNGOVERNED[name](np.random.default_rng([seed, 2]))
        return _labelled(grid.coords, {"u": u})

    data, _ = _in_arbitrary_units(_kept(f"{seeds}-{name}-{index}", solve), lambda *_: {}, seed)
    return Field(f"{name}/{index}", seed, data, None, {})


def _seed(name, index, seeds):
    return zlib.crc32(f"{SEEDS[seeds]}/{name}/{index}".encode())


def _labelled(coords, variables, **facts):
    return xr.Dataset({name: (list(coords), values) for name, values in variables.items()}, coords, facts)


def _first_that_qualifies(law, seed):
    for attempt in range(50):
        grid, drawn, variables = law.solve(np.random.default_rng([seed, 2, attempt]))
        dataset, parameters = _labelled(grid.coords, variables), vars(drawn)
        found = shares(law.equation, parameters, dataset)
        if all(
            share <= law.most_residual if term == "residual" else share >= LEAST_SHARE
            for equation in found
            for term, share in equation.items()
        ):
            return dataset.assign_attrs(parameters=parameters, shares=found)
    raise RuntimeError(f"No draw of {law.equation} was resolved, with large enough terms. The last: {found}")


def _in_arbitrary_units(natural, units_of, seed):
    """The data, as a DataArray if it has one variable, and the unit of each name."""
    length, time, amplitude = (10 ** np.random.default_rng([seed, 3]).uniform(-3, 3, 3)).tolist()
    units = units_of(length, time, amplitude)
    coords = {dim: natural[dim].values * (time if dim == "t" else length) for dim in natural.u.dims}
    data = _labelled(coords, {name: u.values * units.get(name, amplitude) for name, u in natural.items()})
    return data if len(data) > 1 else data.u, units


def _kept(name, solve):
    path = _folder() / f"{name}.npz"
    if not path.exists():
        dataset, unfinished = solve(), path.with_suffix(f".{os.getpid()}.npz")
        facts = json.dumps([dataset.u.dims, list(dataset), dataset.attrs])
        np.savez(unfinished, facts=facts, **{key: array.values for key, array in dataset.variables.items()})
        unfinished.replace(path)
    with np.load(path) as stored:
        dims, variables, attrs = json.loads(stored["facts"].item())
        return _labelled({dim: stored[dim] for dim in dims}, {key: stored[key] for key in variables}, **attrs)


@cache
def _folder():
    """Named after the code that makes the fields, so that a change to it never meets stale ones."""
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parent.rglob("*.py")):
        if not path.stem.startswith(("comparison", "noise", "test")):
            digest.update(ast.dump(ast.parse(path.read_bytes())).encode())
    folder = Path(tempfile.gettempdir(), f"pdeid-laws-{digest.hexdigest()[:12]}")
    folder.mkdir(exist_ok=True)
    return folder
