"""Covariance matrices. Without rows, only their digits tell how small a variance differs from 0."""

import math
from dataclasses import replace

import numpy as np

from andrey.data.audit.dependence import BLURRED, explain_dependence, fewest_members
from andrey.errors import InputError, quoted
from andrey.notes import Topic, note
from andrey.statistics.correlation import Correlation, correlate
from andrey.tables.checks import SPARE_ROWS
from andrey.tables.table import Table

# Variances, of a weighted sum of standardised columns whose squared weights add up to 1.
_COARSE = 2e-3  # rounding that hides more than this cannot tell a total from a strong cause
_MOST_ROUNDING = 1e-2
_SINGULAR = 1e-9


def checked_matrix(table: Table) -> Table:
    """Raise unless data can have this matrix. If only rounding says otherwise, mend it."""
    assert table.covariance is not None
    correlation, given = correlate(table), table.covariance.matrix
    matrix = correlation.matrix
    if len(matrix) < 2:
        return table
    places = next((k for k in range(13) if np.array_equal(given.round(k), given)), math.inf)
    steps = (10.0 ** (-places / 2) / correlation.deviations) ** 2

    def least(members: np.ndarray) -> tuple[float, np.ndarray, float]:
        """The least variance of a weighted sum, its squared weights, and what rounding hides."""
        variances, directions = np.linalg.eigh(matrix[np.ix_(members, members)])
        squares = directions[:, 0] ** 2
        step = max(min(squares @ steps[members], _MOST_ROUNDING), BLURRED)
        # Errors in many entries add up, as in the spectrum of a random matrix.
        return variances[0], squares, step * max(1.0, math.sqrt(len(members)) * 0.6)

    def is_impossible(members: np.ndarray) -> bool:
        variance, _, hidden = least(members)
        return variance < -hidden

    def is_doubtful(members: np.ndarray) -> bool:
        variance, _, hidden = least(members)
        return variance < hidden

    members = _closest_pair(matrix)
    is_copy = abs(matrix[members[0], members[1]]) >= 1
    if table.rows >= len(matrix) + SPARE_ROWS and not is_copy:
        members = np.arange(len(matrix))
    variance, squares, hidden = least(members)
    if variance >= hidden:
        return table
    if variance < -hidden:
        names = _names(table, correlation, fewest_members(members, squares, is_impossible))
        raise InputError(
            f"No data can have these covariances among {quoted(names)}: the matrix is not positive "
            "definite. Look for a slip, or for pairs of columns that were correlated on different "
            "rows."
        )
    few = fewest_members(members, squares, is_doubtful)
    own_variance, _, own_hidden = least(few)
    is_exact = abs(own_variance) < _SINGULAR
    if is_exact or (own_hidden < _COARSE and own_variance < own_hidden):
        raise InputError(explain_dependence(table, np.sort(correlation.columns[few]), is_exact))
    # More columns than rows make any matrix singular, and the searches allow for that.
    is_mended = variance < hidden / 20 and len(members) == len(matrix)
    said = _dependent_within_rounding(_names(table, correlation, few), bool(is_mended))
    table = _with_floor(table, correlation, hidden / 4) if is_mended else table
    return replace(table, notes=(*table.notes, said))


def _closest_pair(matrix: np.ndarray) -> np.ndarray:
    pair = np.array(divmod(int(np.abs(np.triu(matrix, 1)).argmax()), len(matrix)))
    return pair if pair[0] != pair[1] else np.arange(2)


def _names(table: Table, correlation: Correlation, members: np.ndarray) -> list[str]:
    return [table.names[j] for j in np.sort(correlation.columns[members])]


def _with_floor(table: Table, correlation: Correlation, floor: float) -> Table:
    """The nearest matrix in which every weighted sum has at least this variance."""
    assert table.covariance is not None
    variances, directions = np.linalg.eigh(correlation.matrix)
    lifted = (directions * np.maximum(variances, floor)) @ directions.T
    scales = correlation.deviations / np.sqrt(lifted.diagonal())
    matrix = table.covariance.matrix.copy()
    lifted = (lifted + lifted.T) / 2 * np.outer(scales, scales)
    matrix[np.ix_(correlation.columns, correlation.columns)] = lifted
    return replace(table, covariance=table.covariance._replace(matrix=matrix))


@note(Topic.TABLE)
def _dependent_within_rounding(columns: list[str], is_mended: bool) -> str:
    mended = " The nearest valid matrix was used." if is_mended else ""
    return (
        f"The matrix has too few digits to tell whether {quoted(columns)} are linearly dependent, "
        f"so the edges among them are unreliable. If one is a total, remove it.{mended}"
    )
