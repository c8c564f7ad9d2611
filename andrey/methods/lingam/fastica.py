"""Symmetric FastICA (Hyvärinen 1999), damped so that it also converges on few rows."""

from typing import NamedTuple

import numpy as np

from andrey.messages import say
from andrey.workers import Progress

# On one minus the cosine of each component's last turn. Between these, it follows sampling error.
_LOOSEST, _TIGHTEST = 1e-4, 1e-6
_DAMPING = 0.5  # the weight of the old position in a step, against the mean Newton weight
_PATIENCE = 100  # after this many iterations the contrasts stay fixed, and the damping grows
_TANH_WEIGHT = 4  # makes its steps about as long as those of the cube

# The iteration can magnify last digits into another local optimum, and those depend on units, on
# the order of rows and on threads. So values are rounded to multiples of these, far below sampling
# error, which makes every sum of their products exact.
_SERIES_GRID, _MATRIX_GRID = 2.0**-10, 2.0**-14


class Rotation(NamedTuple):
    matrix: np.ndarray  # orthogonal; its rows turn the whitened series into components
    iterations: int
    converged: bool


def fastica(whitened: np.ndarray, start: np.ndarray, max_iter: int) -> Rotation:
    """Turn `start` to the nearest most non-Gaussian components.

    A component with light tails is judged by its fourth moment, and one with heavy tails by
    ln cosh, which outliers do not sway.
    """
    rows = whitened.shape[1]
    whitened = _rounded(whitened.copy(), _SERIES_GRID)
    matrix = _nearest_orthogonal(start)
    tolerance = min(max(0.1 / rows, _TIGHTEST), _LOOSEST)
    progress = Progress()
    for iteration in range(max_iter):
        position = _rounded(matrix.copy(), _MATRIX_GRID)
        components = _rounded(position @ whitened, _SERIES_GRID)
        scores = components * components
        if iteration < _PATIENCE:
            is_heavy = np.einsum("ij,ij->i", scores, scores) > 3 * rows
        scores *= components
        tanh = _rounded(np.tanh(components[is_heavy]), _SERIES_GRID)
        scores[is_heavy] = _TANH_WEIGHT * tanh
        mean_slopes = np.full(len(matrix), 3.0)
        mean_slopes[is_heavy] = _TANH_WEIGHT * (1 - np.einsum("ij,ij->i", tanh, tanh) / rows)

        step = _rounded(scores, _SERIES_GRID) @ components.T / rows
        curvatures = step.diagonal() - mean_slopes
        step *= np.sign(curvatures)[:, None]
        damping = _DAMPING * max(1, iteration / _PATIENCE) * np.abs(curvatures).mean()
        np.fill_diagonal(step, np.abs(curvatures) + damping)
        before, matrix = matrix, _nearest_orthogonal(step @ position)
        turn = 1 - np.einsum("ij,ij->i", before, matrix).min()
        # Damping shortens the steps, so their tolerance must shrink with it.
        if turn < tolerance / max(1, iteration / _PATIENCE) ** 2:
            return Rotation(matrix, iteration + 1, True)
        if progress.is_due():
            say(f"FastICA: iteration {iteration + 1:,} of at most {max_iter:,}.")
    return Rotation(matrix, max_iter, False)


def _rounded(values: np.ndarray, grid: float) -> np.ndarray:
    """In place. Beside a number this large, a double has no digits finer than the grid."""
    values += 1.5 * 2**52 * grid
    values -= 1.5 * 2**52 * grid
    return values


def _nearest_orthogonal(matrix: np.ndarray) -> np.ndarray:
    left, _, right = np.linalg.svd(matrix)
    return left @ right
