"""Whether a constant equation leaves reason to try a map. It takes a few milliseconds at most."""

import numpy as np

from pdeid.inference.candidate import Candidate
from pdeid.inference.verdict import Verdict
from pdeid.weak_form.system import Block

CLEAR_MISFIT = 0.01  # Other solvers' errors seldom leave more.
LONG = 4  # groups beyond the eight, with which the library can mimic a map
SMOOTH_MODES = (3, 8, 19, 49)
SURPRISE = 3.0  # standard deviations
EXPLAINED = 0.8  # of what is surely not noise


def calls_for_a_map(verdict: Verdict) -> bool:
    """Not if a law beyond the library explains the field with a few numbers."""
    if verdict.witness and verdict.witness.misfit < CLEAR_MISFIT:
        return False
    return is_doubtful(verdict.best) or _hints_at_a_source(verdict)


def is_doubtful(best: Candidate) -> bool:
    # On a coarse grid, the sampling's own error leaves more.
    clear = max(CLEAR_MISFIT, best.solution.possible_error / best.solution.largest * best.is_one_of_eight)
    return best.misfit > clear or may_mimic(best) or not best.is_lawful


def may_mimic(best: Candidate) -> bool:
    """It is long, or has ∇²u_t and more, as a law's operator has if applied twice, which squares a misfit."""
    return len(best.chosen) >= (2 if "viscosity" in best.reported else LONG)


def _hints_at_a_source(verdict: Verdict) -> bool:
    """Whether diffusion leaves a steady pattern and little else, which the whole cost can hide."""
    best = verdict.best
    usual = {"convection", "1", verdict.search.catalogue.library.field}
    return best.reported - usual == {"u_t", "diffusion"} and _source_explains(best)


def _source_explains(fit: Candidate) -> bool:
    """A score test. A steady source adds to the rows of a space mode as their means over time."""
    solution, problem = fit.solution, fit.solution.problem
    means, modes = np.hstack([_means_and_modes(block) for block in problem.blocks])
    sources = (modes == np.unique(modes)[: max(SMOOTH_MODES), None]) * means
    root, own = np.sqrt(solution.weights), fit.span[:, 1:].T @ problem.columns
    columns, residual = np.vstack([own, sources]) * root, solution.coefficients @ problem.columns * root
    columns /= np.linalg.norm(columns, axis=1, keepdims=True) + 1e-300
    # What each column explains beyond those before it.
    lower = np.linalg.cholesky(columns @ columns.T + 1e-9 * np.eye(len(columns)))
    gains = np.cumsum(np.linalg.solve(lower, columns @ residual)[len(own) :] ** 2)
    counts = np.minimum(SMOOTH_MODES, len(gains))
    # The cube root of a χ² is nearly normal.
    surprise = (np.cbrt(gains[counts - 1] / counts / problem.noise) - 1) / np.sqrt(2 / 9 / counts)
    beyond_noise = gains[-1] > (CLEAR_MISFIT * solution.largest) ** 2
    return bool(surprise.max() > SURPRISE and beyond_noise and gains[-1] > EXPLAINED * solution.excess)


def _means_and_modes(block: Block) -> np.ndarray:
    times, modes = np.divmod(block.rows, block.shape[1])
    return np.array([block.form.basis.time[0].sum(axis=1)[times], modes])
