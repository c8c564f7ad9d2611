"""The columns that knowledge puts before a cause, and that the data link to it or to the outcome.

A sparse graph drops weak edges, and many weak confounders add up. Adjusting for whatever is linked
to either end guards against that (Belloni, Chernozhukov and Hansen 2014).
"""

from collections.abc import Iterable

import numpy as np

from andrey.analysis.effects.question import Question
from andrey.analysis.effects.regression import MOST_DENSE_LEVELS
from andrey.analysis.span import lengths, orthonormal

_LEVEL = 0.1  # lenient, since a needless covariate costs only a little precision
_ROWS_PER_COEFFICIENT = 10
_ROWS_KEPT = 0.9  # the share that must stay complete
_BINS = 5


def linked_columns(question: Question, candidates: Iterable[int]) -> tuple[int, ...]:
    """Those linked to either end, the clearest first for as long as the rows suffice."""
    table = question.table
    usable = [j for j in candidates if table.names[j] not in table.left_out]
    chances = {j: _chance_of_link(question, j) for j in usable}
    is_complete = ~np.isnan(table.values[:, [question.x, question.y]]).any(axis=1)
    rows = int(is_complete.sum()) if table.covariance is None else table.rows
    room, chosen = rows // _ROWS_PER_COEFFICIENT, []
    for j in sorted(usable, key=lambda j: (float(f"{chances[j]:.6g}"), table.names[j])):
        levels = len(table.levels[j] or ())
        width = levels - 1 if 0 < levels <= MOST_DENSE_LEVELS else 1
        remaining = is_complete & ~np.isnan(table.values[:, j])
        is_affordable = width <= room and 2 * levels <= rows
        if chances[j] < _LEVEL and is_affordable:
            if table.covariance is not None or remaining.sum() >= _ROWS_KEPT * rows:
                chosen.append(j)
                room, is_complete = room - width, remaining
    return tuple(sorted(chosen))


def _chance_of_link(question: Question, j: int) -> float:
    from scipy.special import chdtrc

    table, ends = question.table, [question.x, question.y]
    if table.covariance is not None:
        matrix = table.covariance.matrix
        deviations = np.sqrt(matrix.diagonal())
        correlations = matrix[j, ends] / deviations[ends] / (deviations[j] or 1)
        return float(chdtrc(1, table.rows * (correlations**2).max()))
    column, is_category = table.values[:, j], bool(table.levels[j])
    return min(
        _chance(table.values[:, question.x], len(question.levels), column, is_category),
        _chance(question.outcomes, 0, column, is_category),
    )


def _chance(end: np.ndarray, levels: int, column: np.ndarray, is_category: bool) -> float:
    """The p-value of the end's means differing between the column's groups, or along its line."""
    from scipy.special import chdtrc

    is_seen = ~np.isnan(end) & ~np.isnan(column)
    end, column, rows = end[is_seen], column[is_seen], int(is_seen.sum())
    if rows < _ROWS_PER_COEFFICIENT or not (np.ptp(end) and np.ptp(column)):
        return 1.0
    targets = _centred_basis(end[:, None] == np.arange(levels) if levels else end[:, None])
    groups = column
    if not is_category:
        groups = np.quantile(column, np.linspace(0, 1, _BINS + 1)[1:-1]).searchsorted(column)
    _, places, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    between = sum(np.sum(np.bincount(places, target) ** 2 / sizes) for target in targets.T)
    chance = chdtrc(max(len(sizes) - 1, 1) * targets.shape[1], rows * between)
    if not is_category:
        along = np.sum((_centred_basis(column[:, None]).T @ targets) ** 2)
        chance = min(chance, chdtrc(targets.shape[1], rows * along))
    return float(chance)


def _centred_basis(columns: np.ndarray) -> np.ndarray:
    columns = columns.astype(float)
    columns = (columns - columns.min()) / np.ptp(columns)
    columns -= columns.mean(axis=0)
    return orthonormal(columns / lengths(columns))
