"""Rows whose levels occur nowhere else, such as a repeated header or a line of level counts.

Each gives many columns one more level, which every edge must then pay for, and links them all.
"""

import math

import numpy as np

from andrey.errors import quoted
from andrey.notes import Note, Topic, note
from andrey.tables.table import Table

_ROWS_SCREENED = 1024
_CLEAR_LEAD = 3  # times as many strange cells as any other row has
_CHANCE = 3e-3


def find(table: Table) -> tuple[np.ndarray, list[Note]]:
    """Their positions in a table whose codes are categories, and a note if there are any."""
    nothing: tuple[np.ndarray, list[Note]] = np.empty(0, int), []
    few = min(max(table.rows // 30, 1), max(10, table.rows // 1000))
    categorical = sum(len(levels or ()) > 1 for levels in table.levels)
    # All of two or three columns, a quarter of a few dozen, an eighth of hundreds.
    needed = min(max(3, math.ceil(categorical / 4)), 8 + categorical // 8, max(categorical, 2))
    # Without its stray level a column must still vary. The rare level of a flag is its meaning.
    columns = [j for j, levels in enumerate(table.levels) if len(levels or ()) > 2]
    head = table.values[:: table.rows // _ROWS_SCREENED + 1]
    for values in (head, table.values):
        if len(columns) < needed:
            return nothing
        sizes = {j: _level_sizes(values[:, j], len(table.levels[j] or ())) for j in columns}
        columns = [j for j in columns if sizes[j].min() <= few]
    is_rare = {
        j: np.isin(table.values[:, j], np.flatnonzero(sizes[j] <= few))
        for j in columns
        if np.count_nonzero(sizes[j] > few) > 1
    }
    # A column with a long tail of rare levels finds nothing strange in one more.
    is_rare = {j: flags for j, flags in is_rare.items() if flags.sum() <= 3 * few}
    if len(is_rare) < needed:
        return nothing
    strange = np.sum(list(is_rare.values()), axis=0)
    rows = _far_ahead(strange, few, needed)
    if not len(rows):
        return nothing
    is_other = np.ones(table.rows, bool)
    is_other[rows] = False
    is_new = {
        j: flags[rows] & ~np.isin(table.values[rows, j], table.values[is_other & flags, j])
        for j, flags in is_rare.items()
    }
    if np.sum(list(is_new.values()), axis=0).min() < needed:
        return nothing
    names = [table.names[j] for j, flags in is_new.items() if flags.any()]
    return rows, [_alien_rows(names, (rows + 1).tolist())]


def _level_sizes(codes: np.ndarray, levels: int) -> np.ndarray:
    return np.bincount(np.fmin(codes, levels).astype(int), minlength=levels + 1)[:levels]


def _far_ahead(strange: np.ndarray, few: int, needed: int) -> np.ndarray:
    """Up to `few` rows with far more strange cells than the rest, and than chance would give."""
    order = np.argsort(-strange, kind="stable")[: few + 1]
    for count in range(len(order) - 1, 0, -1):
        least, next_most = int(strange[order[count - 1]]), strange[order[count]]
        if least >= max(needed, _CLEAR_LEAD * next_most):
            # At most this is the chance that a Poisson count reaches `least` in so many rows.
            log_of_one = math.log(len(strange)) + least * math.log(strange.mean())
            log_of_one -= math.lgamma(least + 1)
            if count * log_of_one - math.lgamma(count + 1) < math.log(_CHANCE):
                return np.sort(order[:count])
    return order[:0]


@note(Topic.OUTLIERS)
def _alien_rows(columns: list[str], rows: list[int]) -> str:
    which = f"Data rows {quoted(rows, 10)} were" if rows[1:] else f"Data row {rows[0]} was"
    return (
        f"{which} left out, for holding levels that no other row has in {quoted(columns, 4)}. "
        "Such a row is seldom an observation, and would distort the whole graph."
    )
