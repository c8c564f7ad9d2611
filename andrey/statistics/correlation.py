"""The correlation matrix of a table, whatever its units and offsets."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from andrey.compiled import kernel, table_kernel
from andrey.statistics.incomplete import expected_covariance
from andrey.statistics.products import products_of
from andrey.statistics.weights import repeated
from andrey.tables.checks import refuse_non_finite, require_continuous
from andrey.tables.profile import profile_of
from andrey.tables.table import Table

_TILE = 128  # working in tiles keeps the cache warm, whether rows or columns are contiguous
_CELLS_PER_BLOCK = 2**18
_ROWS_PER_BLOCK_AT_MOST = 4096


class Correlation(NamedTuple):
    """The columns of a table that vary, and their correlations."""

    matrix: np.ndarray
    columns: np.ndarray  # the position in the table of each row of `matrix`
    deviations: np.ndarray  # the standard deviation of each, in the table's units

    def rearranged(self, order: np.ndarray) -> "Correlation":
        """This reuses the matrix, a band at a time, since a second one might not fit in memory."""
        bands = [slice(start, start + _TILE) for start in range(0, len(order), _TILE)]
        for band in bands:
            self.matrix[band] = self.matrix[band].take(order, 1)
        for band in bands:
            self.matrix[:, band] = self.matrix[order, band]
        return Correlation(self.matrix, self.columns[order], self.deviations[order])


def correlate(table: Table) -> Correlation:
    """Of the rows; with gaps, their estimate; or of the covariances that stand for the rows."""
    require_continuous(table)
    if table.covariance is not None:
        columns = np.flatnonzero(table.covariance.matrix.diagonal())
        matrix = table.covariance.matrix[np.ix_(columns, columns)]
        return Correlation(matrix, columns, _normalise(matrix, 1))
    if not table.names:
        return Correlation(np.empty((0, 0)), np.empty(0, int), np.empty(0))
    profile, values, rows = profile_of(table), table.values, table.rows
    if profile.span[widest := int(profile.span.argmax())] == np.inf:
        refuse_non_finite(table, widest)
    columns = profile.span.nonzero()[0]
    means, spans = profile.mean[columns], profile.span[columns]
    if table.weights is not None and not profile.is_complete:
        return correlate(repeated(table))
    if table.weights is not None:
        matrix = np.atleast_2d(np.cov(standardise(table, columns).T, aweights=table.weights))
        return Correlation(matrix, columns, _normalise(matrix, 1) * profile.deviation[columns])
    if not profile.is_complete:
        matrix = expected_covariance(standardise(table, columns))
        return Correlation(matrix, columns, _normalise(matrix, 1) * profile.deviation[columns])

    # Block by block, so that the table is never copied.
    d = len(columns)
    step = max(_CELLS_PER_BLOCK // max(d, 1), min(4 * d, _ROWS_PER_BLOCK_AT_MOST))
    buffer = np.empty((min(step, rows), d))
    for start in range(0, rows, step):
        block = buffer[: rows - start]
        _centre(values, start, columns, means, spans, block)
        if start == 0:
            matrix = products_of(block.T)
        else:
            matrix += products_of(block.T)
    return Correlation(matrix, columns, _normalise(matrix, rows) * spans)


def standardise(table: Table, columns: np.ndarray) -> np.ndarray:
    """A copy of these columns with mean 0 and variance 1. Gaps stay."""
    profile, standard = profile_of(table), np.empty((table.rows, len(columns)))
    _centre(table.values, 0, columns, profile.mean[columns], profile.deviation[columns], standard)
    return standard


@table_kernel
def _centre(
    values: np.ndarray,
    start: int,
    columns: np.ndarray,
    means: np.ndarray,
    spans: np.ndarray,
    out: np.ndarray,
) -> None:
    """Rows from `start` on, about their means and in units of their ranges: no square overflows."""
    for tile in range(0, len(columns), _TILE):
        for i in range(len(out)):
            for k in range(tile, min(tile + _TILE, len(columns))):
                j = np.uint64(k)
                out[i, j] = (values[start + i, np.uint64(columns[j])] - means[j]) / spans[j]


@kernel
def _normalise(products: np.ndarray, rows: int) -> np.ndarray:
    """Turn sums of products into correlations, and return the standard deviations."""
    d = len(products)
    scales, deviations = np.empty(d), np.empty(d)
    for i in range(d):
        scales[i], deviations[i] = 1 / math.sqrt(products[i, i]), math.sqrt(products[i, i] / rows)
    for i in range(d):
        for j in range(d):
            products[i, j] *= scales[i] * scales[j]
        products[i, i] = 1.0
    return deviations


def without_rounding(table: Table, correlation: Correlation) -> Correlation:
    """The same correlations, to the last bit the same for any order of rows, columns and threads.

    Where columns nearly determine each other, that last bit can steer a search. So each value goes
    to a grid of 2³² steps, which also absorbs a change of units, and is split into two halves
    whose products floating point adds up exactly.
    """
    values, columns = table.values, correlation.columns
    lowest, highest = values.min(axis=0)[columns], values.max(axis=0)[columns]
    middle, span = lowest / 2 + highest / 2, highest - lowest

    def blocks() -> Iterator[np.ndarray]:
        for start in range(0, len(values), _ROWS_PER_BLOCK_AT_MOST):
            block = values[start : start + _ROWS_PER_BLOCK_AT_MOST, columns]
            yield np.rint((block - middle) / span * 2.0**32)

    totals = np.sum([block.sum(axis=0) for block in blocks()], axis=0)
    centre = np.rint(totals / len(values))
    totals -= centre * len(values)
    upper, mixed, lower = np.zeros((3, len(columns), len(columns)))
    for block in blocks():
        high = np.rint((block - centre) / 2**16)
        low = block - centre - high * 2**16
        upper += products_of(high.T)
        mixed += high.T @ low
        lower += products_of(low.T)
    small = lower - np.outer(totals, totals) / len(values)
    matrix = upper * 2.0**32 + ((mixed + mixed.T) * 2.0**16 + small)
    _normalise(matrix, len(values))
    return correlation._replace(matrix=matrix)


def canonical_order(table: Table, correlation: Correlation) -> np.ndarray:
    """An order of the columns that their data fix, whatever their positions, names and units.

    Searches run in this order, so their ties fall the same way in any order of the columns.
    """
    matrix = correlation.matrix
    # Rounded, because the last digits of a sum depend on the order of its terms.
    strength = np.einsum("ij,ij->i", matrix, matrix).round(8)
    order = strength.argsort()
    ranked = strength[order]
    if (ranked[1:] > ranked[:-1]).all():
        return order

    def tie_break(v: int) -> tuple[float, float, str]:
        column = correlation.columns[v]
        scaled = table.values[:, column] / correlation.deviations[v]
        shape = np.nanmean(np.abs(scaled - np.nanmean(scaled)) ** 3).round(8) if len(scaled) else 0
        return strength[v], shape, table.names[column]

    tied = set(ranked[1:][ranked[1:] == ranked[:-1]])
    keys = [tie_break(v) if s in tied else (s,) for v, s in enumerate(strength)]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), int)
