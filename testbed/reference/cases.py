"""Test fields with their truth: seeded, in arbitrary units, and kept on disk once solved."""

import ast
import hashlib
import json
import os
import tempfile
import zlib
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import numpy as np
import xarray as xr

from pdeid.equations import EQUATIONS
from testbed.reference.problems import SETTINGS, Problem, draw_problem, log_uniform
from testbed.reference.rivals import RIVALS
from testbed.reference.shares import term_shares

# Look at the report seeds only to report.
SEEDS = {"tuning": 1, "report": 3}
LEAST_SHARE, LEAST_RIVAL_SHARE = 0.1, 0.2


@dataclass(frozen=True)
class Case:
    name: str
    seed: int
    u: xr.DataArray
    equation: int | None  # None outside the family.
    coefficients: dict[str, float] | None  # In the units of u's coordinates; the leading one is 1.
    shares: dict[str, float]
    solver_error: float
    problem: Problem

    def __str__(self):
        p = self.problem
        shares = ", ".join(f"{name} {share:.0%}" for name, share in self.shares.items())
        return (
            f"{self.name} ({p.library}, {p.scheme}, {p.shape}, {p.start} start, "
            f"{'×'.join(map(str, self.u.shape))}; {shares}; solver error {self.solver_error:.2%})"
        )


def family_cases(per_equation=50, seeds="tuning"):
    """Fields of the eight equations. Fewer are the first of more."""
    return (make_case(number, index, seeds) for index in range(per_equation) for number in EQUATIONS)


def outside_cases(per_rival=10, seeds="tuning"):
    return (make_case(rival, index, seeds) for index in range(per_rival) for rival in RIVALS)


def make_case(kind, index, seeds="tuning"):
    """Field number `index` of an equation (1–8) or of a rival (a name in RIVALS)."""
    name = f"{kind}/{index}"
    seed = zlib.crc32(f"{SEEDS[seeds]}/{name}".encode())
    path = _cache_folder() / f"{seeds}-{kind}-{index}.npz"
    if not path.exists():
        problem, movie, shares, error = _first_that_qualifies(kind, index, seed)
        facts = json.dumps([asdict(problem), shares, error])
        unfinished = path.with_suffix(f".{os.getpid()}.npz")
        np.savez(unfinished, movie=movie.astype(np.float32), facts=facts)
        unfinished.replace(path)
    with np.load(path) as stored:
        movie, (fields, shares, error) = stored["movie"], json.loads(stored["facts"].item())
    problem = Problem(**{key: tuple(v) if isinstance(v, list) else v for key, v in fields.items()})
    u, coefficients = _in_arbitrary_units(problem, movie, np.random.default_rng(seed))
    truth = (None, None) if problem.rival else (kind, coefficients)
    return Case(name, seed, u, *truth, shares, error, problem)


def _first_that_qualifies(kind, index, seed):
    from testbed.reference.solutions import discretise, solve, solver_error

    def qualifies(shares):
        return all(s >= (LEAST_RIVAL_SHARE if term == "rival" else LEAST_SHARE) for term, s in shares.items())

    rival = kind if kind in RIVALS else None
    setting = SETTINGS[0 if rival == "fourth order" else index % len(SETTINGS)]
    for attempt in range(100):
        rng = np.random.default_rng([seed, attempt])
        number = int(rng.choice(RIVALS[rival][1])) if rival else kind
        problem = draw_problem(rng, number, rival, *setting)
        coarse_space = discretise(problem, coarse=True)
        with np.errstate(all="ignore"):  # A rival may blow up; its shares are then NaN.
            coarse = solve(problem, coarse_space)
            if not qualifies(term_shares(problem, coarse)):
                continue
            movie = solve(problem, discretise(problem))
            shares = term_shares(problem, movie)
        if qualifies(shares) and (error := solver_error(problem, movie, coarse_space, coarse)) < 0.1:
            return problem, movie, shares, error
    raise RuntimeError(f"No draw of {kind}/{index} had large enough shares.")


def _in_arbitrary_units(problem, movie, rng):
    length, time, gain = (log_uniform(rng, 1e-3, 1e3) for _ in range(3))
    values = gain * (movie.astype(float) + rng.choice([0, 1]) * rng.uniform(-3, 10))
    if problem.rival == "opposite signs":
        values = values[::-1]
    x, y = problem.grid
    coords = {"t": time * np.linspace(0, problem.duration, problem.frames), "x": length * x, "y": length * y}
    u = xr.DataArray(np.broadcast_to(values, (problem.frames, *problem.points)).copy(), coords, name="u")
    scaled = {
        "e": problem.e * time**2,
        "d": problem.d * time,
        "c": length**2,
        "bx": problem.bx * length,
        "by": problem.by * length,
    }
    leading = next(value for value in scaled.values() if value)
    return u, {name: value / leading for name, value in scaled.items()}


@cache
def _cache_folder():
    """Named after the generator's code, so that a change to it never meets stale fields."""
    sources = [
        p for p in sorted(Path(__file__).parent.glob("*.py")) if not p.stem.startswith(("camera", "test"))
    ]
    code = "".join(ast.dump(ast.parse(path.read_bytes())) for path in sources)
    folder = Path(tempfile.gettempdir(), f"pdeid-reference-{hashlib.sha256(code.encode()).hexdigest()[:12]}")
    folder.mkdir(exist_ok=True)
    return folder
