"""The covariances of columns with gaps, by expectation-maximisation (Dempster et al. 1977).

The estimate is consistent if whether a cell is missing depends only on cells that are not.
"""

import math
from typing import NamedTuple

import numpy as np

from andrey.compiled import kernel, routine
from andrey.messages import say
from andrey.statistics.products import products_of
from andrey.statistics.sums import dot
from andrey.workers import Progress

# The most rounds, and a share of the sampling error: rounds end once no estimate moves by more.
_FINE, _ROUGH = (200, 0.02), (12, 0.3)
_LEAST_RIDGE = 1e-11
_ROWS_PER_COLUMN = 3  # with fewer, the regressions that fill the gaps would fit noise
_WORK_PER_BLOCK = 2**26


def expected_covariance(
    standard: np.ndarray, start: np.ndarray | None = None, *, is_rough: bool = False
) -> np.ndarray:
    """`standard` has columns of about mean 0 and variance 1, with NaN in the gaps. Rounds begin at
    the covariances `start`, or else at none."""
    most_rounds, share_of_error = _ROUGH if is_rough else _FINE
    rows, d = standard.shape
    gaps = _gaps_of(standard)
    seen_products, seen_sums = products_of(gaps.values.T), gaps.values.sum(axis=0)
    step = _WORK_PER_BLOCK // (d * d + int(np.diff(gaps.first).max()) ** 3) + 16
    seen = rows - len(gaps.columns) / d
    ridge = max(_LEAST_RIDGE, 0.1 * (_ROWS_PER_COLUMN * d / seen - 1))
    ridges = ridge * np.eye(d)
    counts = np.bincount(gaps.columns, minlength=d)

    mean, spreads, fills = np.zeros(d), None, np.empty(len(gaps.columns))
    covariance = np.eye(d) if start is None else start
    progress = Progress()
    for number in range(most_rounds):
        is_blank = number == 0 and start is None
        precision = covariance / (1 + ridge) if is_blank else np.linalg.inv(covariance + ridges)
        added = np.diag(-ridge / 2 * counts)
        for first in range(0, rows, step):
            _expect(gaps, first, min(first + step, rows), mean, precision, fills, added)
            if progress.is_due():
                say(f"Estimating covariances across the gaps: round {number + 1}")
        mean, before = (seen_sums + np.bincount(gaps.columns, fills, d)) / rows, covariance
        covariance = (seen_products + (added + added.T)) / rows - np.outer(mean, mean)
        # A column that the others explain well is judged by the little that they leave.
        spreads, old_spreads = np.log(np.abs(precision.diagonal())), spreads
        shift = spreads if old_spreads is None else spreads - old_spreads
        change = max(np.abs(covariance - before).max(), np.abs(shift).max() / 10)
        if change < share_of_error / math.sqrt(rows):
            break
    return covariance


def with_expected_gaps(centred: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """The same rows, with each gap's expectation, given the rest of its row, in its place."""
    gaps, d = _gaps_of(centred), len(covariance)
    fills, precision = np.empty(len(gaps.columns)), np.linalg.inv(covariance)
    _expect(gaps, 0, len(centred), np.zeros(d), precision, fills, np.zeros((d, d)))
    np.put(gaps.values, gaps.cells, fills)
    return gaps.values


class _Gaps(NamedTuple):
    values: np.ndarray  # with 0 in the gaps
    cells: np.ndarray  # of the gaps in `values`, row by row
    columns: np.ndarray  # of those cells
    first: np.ndarray  # the gaps of row i are `first[i] : first[i + 1]`


def _gaps_of(table: np.ndarray) -> _Gaps:
    values, (rows, d) = np.array(table, float, order="C"), table.shape
    cells = np.flatnonzero(np.isnan(values))
    np.put(values, cells, 0.0)
    return _Gaps(values, cells, cells % d, cells.searchsorted(d * np.arange(rows + 1)))


@kernel
def _expect(
    gaps: _Gaps,
    start: int,
    stop: int,
    mean: np.ndarray,
    precision: np.ndarray,
    fills: np.ndarray,
    added: np.ndarray,
) -> None:
    """Put the expectations of these rows' gaps in `fills`. What the gaps are expected to add to the
    columns' products goes to `added`, of which that is the sum with its transpose."""
    d = len(mean)
    pulls, at_mean, space = np.empty(d), np.empty(d), np.empty((d, d))
    for j in range(d):
        at_mean[j] = dot(precision[j], mean)
    for i in range(start, stop):
        own = gaps.columns[gaps.first[i] : gaps.first[i + 1]]
        row, filled = gaps.values[i], fills[gaps.first[i] : gaps.first[i + 1]]
        for a in range(len(own)):
            weights = precision[own[a]]
            pulls[a] = at_mean[own[a]] - dot(weights, row)
            for b in range(len(own)):
                space[a, b] = weights[own[b]]
        _invert(space, len(own))
        for a in range(len(own)):
            filled[a] = dot(space[a, : len(own)], pulls)
        for a in range(len(own)):
            products, fill = added[own[a]], filled[a]
            for j in range(d):
                products[j] += fill * row[j]
            for b in range(len(own)):
                products[own[b]] += (space[a, b] + fill * filled[b]) / 2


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
