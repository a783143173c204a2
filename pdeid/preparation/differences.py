"""Divided differences of high order, which pass little of a smooth field."""

import numpy as np


def stencils(points: np.ndarray, order: int, starts: np.ndarray | None = None) -> np.ndarray:
    """(stencil, point), each of unit length, so that white noise keeps its variance."""
    starts = np.arange(len(points) - order) if starts is None else starts
    index = starts[:, None] + np.arange(order + 1)
    near = (points[index] - points[0]) / (np.ptp(points) or 1)
    own = 1 / (near[:, :, None] - near[:, None, :] + np.eye(order + 1)).prod(axis=2)
    weights = np.zeros((len(starts), len(points)))
    np.put_along_axis(weights, index, own / np.linalg.norm(own, axis=1, keepdims=True), axis=1)
    return weights
