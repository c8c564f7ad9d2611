"""Forward selection in a regression, for a quick look at many candidates."""

import math
from collections.abc import Sequence

import numpy as np

_LEAST_VARIANCE = 1e-9
_MOST_CHOSEN = 30


def correlations_of(blocks: Sequence[np.ndarray]) -> np.ndarray:
    """Of the columns of blocks that are centred already. A gap counts as the mean."""
    columns = np.hstack(blocks)
    columns[np.isnan(columns)] = 0.0
    products = columns.T @ columns
    sizes = np.sqrt(products.diagonal())
    sizes[sizes == 0] = np.inf
    return products / sizes / sizes[:, None]


def select_forward(
    correlation: np.ndarray, y: int, rows: int, penalties: np.ndarray, given: Sequence[int] = ()
) -> list[int]:
    """`given`, and then each predictor of `y` that most exceeds its penalty, while any does."""
    variances, shared = correlation.diagonal().copy(), correlation[y].copy()
    chosen: list[int] = []
    factor = np.empty((_MOST_CHOSEN, len(shared)))
    while len(chosen) < min(_MOST_CHOSEN, rows // 3) and variances[y] > _LEAST_VARIANCE:
        k = len(chosen)
        if k < len(given):
            x = given[k]
        else:
            squares = shared**2 / (np.maximum(variances, _LEAST_VARIANCE) * variances[y])
            gains = -(rows - k) * np.log1p(-np.minimum(squares, 1 - 1e-15)) - penalties
            x = int(np.where(variances > _LEAST_VARIANCE, gains, -np.inf).argmax())
            if gains[x] <= 0 or variances[x] <= _LEAST_VARIANCE:
                break
        factor[k] = correlation[x] - factor[:k, x] @ factor[:k]
        factor[k] /= math.sqrt(max(variances[x], _LEAST_VARIANCE))
        variances -= factor[k] ** 2
        shared -= factor[k] * factor[k, y]
        chosen.append(x)
    return chosen


def gain_of(correlation: np.ndarray, y: int, rows: int, x: int, given: Sequence[int]) -> float:
    """Twice the log-likelihood that `x` adds to the regression of `y` on `given`, with the sign of
    its coefficient."""
    members = [y, x, *given]
    precision = np.linalg.pinv(correlation[np.ix_(members, members)], hermitian=True)
    square = precision[0, 1] ** 2 / max(precision[0, 0] * precision[1, 1], 1e-300)
    gain = (rows - len(given)) * math.log1p(-min(square, 1 - 1e-15))
    return math.copysign(gain, -precision[0, 1])


def partial_out(correlation: np.ndarray, given: slice) -> np.ndarray:
    """The covariances that are left once these columns are regressed out of all."""
    from scipy.linalg import cholesky, solve_triangular

    block = correlation[given, given]
    lower = cholesky(block + _LEAST_VARIANCE * np.eye(len(block)), lower=True)
    shared = solve_triangular(lower, correlation[given], lower=True)
    return correlation - shared.T @ shared
