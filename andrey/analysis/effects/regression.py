"""The coefficients of a cause in the regression of an outcome, with their standard errors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from andrey.errors import InputError, quoted
from andrey.statistics.correlation import correlate
from andrey.tables.table import Table

_MOST_CELLS = 2 * 10**8
_NEGLIGIBLE = 1e-10  # as a share of a column's length


class Slopes(NamedTuple):
    """One entry for a continuous cause, and otherwise one for each level after the first."""

    values: np.ndarray
    errors: np.ndarray
    rows: int
    freedom: int


def regress(table: Table, x: int, y: int, given: Sequence[int], rows: np.ndarray | None) -> Slopes:
    """Least squares on those of `rows`, or of all, that are complete in these columns.

    The errors are HC3 (MacKinnon and White 1985), which allow for noise of uneven size.
    """
    columns = [x, y, *given]
    if table.covariance is not None:
        return _from_covariances(table, columns)
    values = table.values[:, columns] if rows is None else table.values[rows[:, None], columns]
    values = values[~np.isnan(values).any(axis=1)]
    names = [table.names[j] for j in columns]
    if not np.isfinite(values).all():
        raise InputError(f"There are infinite values among {quoted(names)}.")
    widths = [len(table.levels[j] or "  ") - 1 for j in columns]
    if len(values) < sum(widths) + 3 or len(values) * sum(widths) > _MOST_CELLS:
        raise InputError(
            f"{len(values):,} complete rows of {quoted(names)} do not suit a regression with "
            f"{sum(widths):,} coefficients."
        )
    causes, outcome, *covariates = (
        _standardised(column[:, None] == np.arange(1, width + 1) if table.levels[j] else column)
        for j, column, width in zip(columns, values.T, widths, strict=True)
    )

    constant = np.full((len(values), 1), len(values) ** -0.5)
    basis, sizes, _ = np.linalg.svd(np.hstack([constant, *(c.unit for c in covariates)]), False)
    basis = basis[:, sizes > _NEGLIGIBLE]
    own, sizes, turn = np.linalg.svd(causes.unit - basis @ (basis.T @ causes.unit), False)
    if not len(sizes) or sizes.min() <= _NEGLIGIBLE:
        fault = f"does not vary once {quoted(names[2:])} are fixed" if given else "does not vary"
        raise InputError(f"In the rows where {names[1]!r} is known, {names[0]!r} {fault}.")
    weights = own / sizes @ turn  # the slopes are these sums of the outcome
    basis = np.hstack([basis, own])
    residuals = outcome.unit[:, 0] - basis @ (basis.T @ outcome.unit[:, 0])
    freedom = len(values) - basis.shape[1]
    free = 1 - (basis**2).sum(axis=1)
    # A row that is alone in its level is fitted exactly, so it borrows the others' noise.
    is_alone = free < 1e-8
    noise = np.where(
        is_alone, residuals @ residuals / freedom, (residuals / np.where(is_alone, 1, free)) ** 2
    )
    units = outcome.length / causes.length
    slopes, errors = outcome.unit[:, 0] @ weights, np.sqrt(noise @ weights**2)
    return Slopes(slopes * units, errors * units, len(values), freedom)


class _Standardised(NamedTuple):
    unit: np.ndarray  # centred columns of length 1, or 0 for a constant
    length: np.ndarray


def _standardised(block: np.ndarray) -> _Standardised:
    block = block.reshape(len(block), -1).astype(float)
    block -= block[0].copy()
    span = np.abs(block).max(axis=0)
    block /= np.where(span > 0, span, 1)  # or the squares could overflow
    block -= block.mean(axis=0)
    length = np.linalg.norm(block, axis=0)
    return _Standardised(block / np.where(length > 0, length, 1), length * span)


def _from_covariances(table: Table, columns: list[int]) -> Slopes:
    """Without rows, the error is the textbook's, for noise of one size."""
    correlation = correlate(table)
    place = {column: k for k, column in enumerate(correlation.columns.tolist())}
    if constant := [table.names[j] for j in columns if j not in place]:
        raise InputError(f"{quoted(constant)} must vary.")
    x, y, *given = (place[j] for j in columns)
    inverse = np.linalg.inv(correlation.matrix[np.ix_([x, *given], [x, *given])])
    shared = correlation.matrix[y, [x, *given]]
    freedom = table.rows - len(columns)
    error = np.sqrt(inverse[0, :1] * max(1 - shared @ inverse @ shared, 0) / freedom)
    units = correlation.deviations[y] / correlation.deviations[x]
    return Slopes(inverse[:1] @ shared * units, error * units, table.rows, freedom)
