"""The Cholesky factor of a few variables' correlations, a row at a time."""

import math

import numpy as np

from andrey.compiled import routine

# Correlations cannot resolve a residual variance below this.
FLOOR = 1e-15


@routine
def add_row(correlation: np.ndarray, earlier: np.ndarray, v: int, lower: np.ndarray) -> float:
    """Extend the factor of `earlier` by v. Return the share of its variance that they leave.

    The diagonal of `lower` holds reciprocals, and 0 for a variable that the earlier ones determine.
    """
    i, left = len(earlier), 1.0
    for j in range(i):
        entry = correlation[v, earlier[j]]
        for m in range(j):
            entry -= lower[i, m] * lower[j, m]
        lower[i, j] = entry * lower[j, j]
        left -= lower[i, j] ** 2
    lower[i, i] = 1 / math.sqrt(left) if left > FLOOR else 0.0
    return max(left, FLOOR)
