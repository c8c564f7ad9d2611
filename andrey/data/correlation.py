"""The correlation matrix of a table, whatever its units and offsets."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from andrey.data.checks import require_continuous, require_finite, require_rows
from andrey.data.table import Table

# Values this close, relative to their size, differ only as 0.1 + 0.2 differs from 0.3.
_ROUNDING = 16 * np.finfo(float).eps
_CELLS_PER_BLOCK = 2**18
_ROWS_PER_BLOCK_AT_MOST = 4096


class Correlation(NamedTuple):
    """The columns of a table that vary, and their correlations."""

    matrix: np.ndarray
    columns: np.ndarray  # the position in the table of each row of `matrix`
    deviations: np.ndarray  # the standard deviation of each, in the table's units

    def take(self, order: np.ndarray) -> "Correlation":
        matrix = self.matrix.take(order, 0).take(order, 1)
        return Correlation(matrix, self.columns[order], self.deviations[order])


def correlate(table: Table) -> Correlation:
    require_rows(table)
    require_continuous(table)
    values = table.values
    rows, width = values.shape
    with np.errstate(all="ignore"):
        lowest, highest = values.min(axis=0), values.max(axis=0)
        require_finite(table, lowest, highest)
    span = highest - lowest
    varies = span > _ROUNDING * np.maximum(highest, -lowest)
    span[~varies] = 1.0

    matrix = _centred_products(values, lowest + span / 2, span)
    columns = np.flatnonzero(varies)
    if len(columns) < width:
        matrix = matrix.take(columns, 0).take(columns, 1)
    norms = _scale_to_unit_diagonal(matrix)
    return Correlation(matrix, columns, norms / np.sqrt(rows) * span[columns])


def _centred_products(values: np.ndarray, middle: np.ndarray, span: np.ndarray) -> np.ndarray:
    """Sums of products about the means, in units of `span` so that no square overflows.

    Blocks of rows are centred on their own means and then pooled, so the table is never copied.
    """
    rows, width = values.shape
    step = max(_CELLS_PER_BLOCK // width, min(4 * width, _ROWS_PER_BLOCK_AT_MOST))
    buffer = np.empty_like(values[:step])
    sizes, means = [], []
    for start in range(0, rows, step):
        block = np.subtract(values[start : start + step], middle, out=buffer[: rows - start])
        block /= span
        mean = np.ones(len(block)) @ block / len(block)
        block -= mean
        if start == 0:
            products = block.T @ block
        else:
            products += block.T @ block
        sizes.append(len(block))
        means.append(mean)
    if len(sizes) > 1:
        between = (means - np.average(means, axis=0, weights=sizes)) * np.sqrt(sizes)[:, None]
        products += between.T @ between
    return products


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
        upper += high.T @ high
        mixed += high.T @ low
        lower += low.T @ low
    small = lower - np.outer(totals, totals) / len(values)
    matrix = upper * 2.0**32 + ((mixed + mixed.T) * 2.0**16 + small)
    _scale_to_unit_diagonal(matrix)
    return correlation._replace(matrix=matrix)


def _scale_to_unit_diagonal(products: np.ndarray) -> np.ndarray:
    norms = np.sqrt(products.diagonal())
    products /= norms[:, None] * norms
    np.fill_diagonal(products, 1.0)
    return norms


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
        shape = np.mean(np.abs(scaled - scaled.mean()) ** 3).round(8)
        return strength[v], shape, table.names[column]

    tied = set(ranked[1:][ranked[1:] == ranked[:-1]])
    keys = [tie_break(v) if s in tied else (s,) for v, s in enumerate(strength)]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), int)
