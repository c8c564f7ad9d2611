"""The covariances of columns with gaps, by expectation-maximisation (Dempster et al. 1977).

The estimate is consistent if whether a cell is missing depends only on cells that are not.
"""

import math

import numpy as np

from andrey.compiled import kernel, routine
from andrey.messages import say
from andrey.workers import Progress

_MOST_ROUNDS = 200
_SHARE_OF_SAMPLING_ERROR = 0.02  # rounds end once no estimate moves by more
_LEAST_RIDGE = 1e-11
_ROWS_PER_COLUMN = 3  # with fewer, the regressions that fill the gaps would fit noise
_WORK_PER_BLOCK = 2**26


def expected_covariance(standard: np.ndarray, most_rounds: int = _MOST_ROUNDS) -> np.ndarray:
    """`standard` has columns of about mean 0 and variance 1, with NaN in the gaps."""
    rows, d = standard.shape
    is_gap = np.isnan(standard)
    gaps_in_row = is_gap.sum(axis=1)
    complete = standard[gaps_in_row == 0]
    fixed_products, fixed_sums = complete.T @ complete, complete.sum(axis=0)
    incomplete = np.flatnonzero(gaps_in_row)
    step = _WORK_PER_BLOCK // (d * d + int(gaps_in_row.max()) ** 3) + 16
    seen = rows - is_gap.sum() / d
    ridge = max(_LEAST_RIDGE, 0.1 * (_ROWS_PER_COLUMN * d / seen - 1))
    del complete, is_gap

    mean, covariance, spreads = np.zeros(d), np.eye(d), np.zeros(d)
    progress = Progress()
    for number in range(most_rounds):
        precision = np.linalg.inv(covariance + ridge * np.eye(d))
        products, sums = fixed_products.copy(), fixed_sums.copy()
        for start in range(0, len(incomplete), step):
            block = standard[incomplete[start : start + step]]
            _fill_gaps(block, mean, precision, ridge, products)
            products += block.T @ block
            sums += block.sum(axis=0)
            if progress.is_due():
                say(f"Estimating covariances across the gaps: round {number + 1}")
        mean, before = sums / rows, covariance
        covariance = (products + products.T) / (2 * rows) - np.outer(mean, mean)
        # A column that the others explain well is judged by the little that they leave.
        spreads, old_spreads = np.log(np.abs(precision.diagonal())), spreads
        change = max(np.abs(covariance - before).max(), np.abs(spreads - old_spreads).max() / 10)
        if change < _SHARE_OF_SAMPLING_ERROR / math.sqrt(rows):
            break
    return covariance


def with_expected_gaps(centred: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """The same rows, with each gap's expectation, given the rest of its row, in its place."""
    d = len(covariance)
    _fill_gaps(centred, np.zeros(d), np.linalg.inv(covariance), 0.0, np.zeros((d, d)))
    return centred


@kernel
def _fill_gaps(
    block: np.ndarray, mean: np.ndarray, precision: np.ndarray, ridge: float, products: np.ndarray
) -> None:
    """Put each gap's expectation in its place, and add the gaps' covariances to `products`."""
    d = len(mean)
    gaps, pulls, centred = np.empty(d, np.int64), np.empty(d), np.empty(d)
    space = np.empty((d, d))
    for row in block:
        count = 0
        for j in range(d):
            centred[j] = row[j] - mean[j]
            if np.isnan(row[j]):
                gaps[count], centred[j], row[j] = j, 0.0, mean[j]
                count += 1
        for a in range(count):
            weights, pull = precision[gaps[a]], 0.0
            for j in range(d):
                pull -= weights[j] * centred[j]
            pulls[a] = pull
            for b in range(count):
                space[a, b] = weights[gaps[b]]
        _invert(space, count)
        for a in range(count):
            for b in range(count):
                row[gaps[a]] += space[a, b] * pulls[b]
                products[gaps[a], gaps[b]] += space[a, b]
            products[gaps[a], gaps[a]] -= ridge


@routine
def _invert(space: np.ndarray, size: int) -> None:
    """Gauss-Jordan elimination in place. A positive definite matrix needs no pivoting."""
    for k in range(size):
        pivot_row = space[k, :size]
        scale, pivot_row[k] = 1 / pivot_row[k], 1.0
        for j in range(size):
            pivot_row[j] *= scale
        for i in range(size):
            if i != k:
                row = space[i, :size]
                weight, row[k] = row[k], 0.0
                for j in range(size):
                    row[j] -= weight * pivot_row[j]
