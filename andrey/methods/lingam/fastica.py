"""Symmetric FastICA (Hyvärinen 1999), damped so that it also converges on few rows."""

from typing import NamedTuple

import numpy as np

from andrey.messages import say
from andrey.workers import Progress

_TOLERANCE = 1e-4  # on one minus the cosine of each component's last turn
_DAMPING = 0.5  # the weight of the old position in a step, against the mean Newton weight
_PATIENCE = 100  # after this many iterations the contrasts stay fixed, and the damping grows
_TANH_WEIGHT = 4  # makes its steps about as long as those of the cube

# Values are rounded to this, far below sampling error. The iteration can magnify the last digits,
# which depend on the table's units and order, into another local optimum.
_GRID = 2.0**-10


class Rotation(NamedTuple):
    matrix: np.ndarray  # orthogonal; its rows turn the whitened series into components
    iterations: int
    converged: bool


def canonical_rows(whitened: np.ndarray) -> np.ndarray:
    """The series in single precision, bit for bit the same for any order and signs of the rows."""
    steps = np.rint(whitened / _GRID).astype(np.int64)
    keys = np.random.default_rng(0).integers(1, 2**28, len(steps)) @ steps
    steps *= np.where(keys < 0, -1, 1)
    return steps.take(np.abs(keys).argsort(), axis=1).astype(np.float32) * np.float32(_GRID)


def fastica(whitened: np.ndarray, start: np.ndarray, max_iter: int) -> Rotation:
    """Turn `start` to the nearest most non-Gaussian components.

    A component with light tails is judged by its fourth moment, and one with heavy tails by
    ln cosh, which outliers do not sway.
    """
    rows = whitened.shape[1]
    matrix = _nearest_orthogonal(np.rint(_nearest_orthogonal(start) / _GRID))
    progress = Progress()
    for iteration in range(max_iter):
        components = matrix.astype(np.float32) @ whitened
        scores = components * components
        if iteration < _PATIENCE:
            is_heavy = np.einsum("ij,ij->i", scores, scores) > 3 * rows
        scores *= components
        tanh = np.tanh(components[is_heavy])
        scores[is_heavy] = _TANH_WEIGHT * tanh
        mean_slopes = np.full(len(matrix), 3.0)
        mean_slopes[is_heavy] = _TANH_WEIGHT * (1 - np.einsum("ij,ij->i", tanh, tanh) / rows)

        step = (scores @ components.T).astype(float) / rows
        curvatures = step.diagonal() - mean_slopes
        step *= np.sign(curvatures)[:, None]
        damping = _DAMPING * max(1, iteration / _PATIENCE) * np.abs(curvatures).mean()
        np.fill_diagonal(step, np.abs(curvatures) + damping)
        turn = _nearest_orthogonal(step)
        matrix = turn @ matrix
        # Damping shortens the steps, so their tolerance must shrink with it.
        if 1 - turn.diagonal().min() < _TOLERANCE / max(1, iteration / _PATIENCE) ** 2:
            return Rotation(matrix, iteration + 1, True)
        if progress.is_due():
            say(f"FastICA: iteration {iteration + 1:,} of at most {max_iter:,}.")
    return Rotation(matrix, max_iter, False)


def _nearest_orthogonal(matrix: np.ndarray) -> np.ndarray:
    left, _, right = np.linalg.svd(matrix)
    return left @ right
