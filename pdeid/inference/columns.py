"""Some of a problem's columns, and the noise that any sum of them has in each row."""

import numpy as np

from pdeid.inference.problem import Problem

# Terms whose noise cancels in a row do not make it exact, since its neighbours' noise leaks in.
LEAK = 0.1


class Columns:
    """Some of a problem's terms."""

    def __init__(self, problem: Problem, places: np.ndarray) -> None:
        self.problem, self.places, self.columns = problem, places, problem.columns[places]
        self.noises = [block.noise(places) for block in problem.blocks]

    def covariance(self, pairs: np.ndarray) -> np.ndarray:
        """Each row's, for two sums of the columns, given the products (term, term) of their coefficients."""
        each = zip(self.problem.blocks, self.noises, strict=True)
        return np.concatenate(
            [noise.of_product(of @ pairs @ of.T).ravel()[block.rows] for block, (noise, of) in each]
        )

    def shared_with(self, coefficients: np.ndarray) -> np.ndarray:
        """Each column's covariance with a sum of the columns: (term, row)."""
        each = zip(self.problem.blocks, self.noises, strict=True)
        return np.hstack(
            [
                of.T @ np.take(noise.shared_with(of @ coefficients).reshape(len(of), -1), block.rows, axis=1)
                for block, (noise, of) in each
            ]
        )

    def precisions(self, coefficients: np.ndarray) -> np.ndarray:
        """One over the variance that the noise gives each row of this sum."""
        apart = coefficients**2 @ self.problem.variances[self.places]
        return 1 / (self.covariance(np.outer(coefficients, coefficients)).clip(0) + LEAK * apart + 1e-300)

    def usefulness(self, coefficients: np.ndarray) -> np.ndarray:
        """The share of signal in each row of this sum's terms. Without any, a row only adds chance."""
        problem = self.problem
        signal, noise = (coefficients**2 @ own[self.places] for own in (problem.signals, problem.variances))
        return np.maximum(signal / (signal + problem.level * noise + 1e-300), problem.smoothest)

    def sums(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """G, and the part of it that is expected from the noise."""
        each = zip(self.problem.blocks, self.noises, np.split(weights, self.problem.cuts), strict=True)
        scatter = sum(of.T @ noise.summed(block.on_grid(own)) @ of for block, (noise, of), own in each)
        return self.columns * weights @ self.columns.T, np.asarray(scatter)
