"""Columns that are no series of their own: the unit, the calendar or another column fixes them."""

import numpy as np

from andrey.data.series.rows import Timeline
from andrey.statistics.stepwise import correlations_of
from andrey.tables.table import Table

PER_UNIT, CALENDAR = "the same within each unit", "fixed by the calendar"

_CALENDAR_WORDS = frozenset(
    "year yr month mnth day weekday dayofweek dow hour hr minute quarter week season".split()
)
_ROWS_LOOKED_AT = 2000
_ROWS_PER_VALUE = 3
_ROWS_COMPARED, _FEWEST_COMPARED = 300, 10
_SAME = 0.99995  # a correlation that only rounding keeps from 1
_FARTHEST_COPY = 12


def fixed_columns(table: Table, line: Timeline) -> dict[str, str]:
    """What each such column is. The table's rows are those of `line`."""
    rows, found = line.rows_with_past(1), {}
    for name, values in zip(table.names, table.values.T, strict=True):
        before, after = values[rows - 1], values[rows]
        is_seen = ~np.isnan(before + after)
        before, after = before[is_seen], after[is_seen]
        if name in table.left_out or np.nanmax(values) == np.nanmin(values):
            continue
        if len(after) < _ROWS_PER_VALUE:
            found[name] = "never seen at two steps in a row"
        elif (before == after).all():
            found[name] = PER_UNIT if line.unit_count > 1 else CALENDAR
        elif _follows_a_rule(before, after) or _is_named_by_calendar(name, after):
            found[name] = CALENDAR
    return found


def echoes(table: Table, line: Timeline, unused: set[str]) -> dict[str, str]:
    """Columns that would be in the window twice: lags made by hand, and the sums of changes."""
    columns = [j for j, name in enumerate(table.names) if not (table.levels[j] or name in unused)]
    depth = min(_FARTHEST_COPY, max(int(line.length) // 4, 1))
    rows = line.rows_with_past(depth)
    rows = rows[:: len(rows) // _ROWS_COMPARED + 1]
    at = [table.values[rows - lag][:, columns] for lag in range(depth + 1)]
    is_complete = ~np.isnan(sum(at)).any(axis=1)
    if is_complete.sum() < _FEWEST_COMPARED:
        return {}
    now, *before = (block[is_complete] for block in at)
    names, found = [table.names[j] for j in columns], {}
    for block in before:
        # A steep and steady trend is nearly its own lag, so the changes must match too.
        for copy, j in _matches(now, block):
            if copy != j and _matches(np.diff(now[:, [copy]], 2, 0), np.diff(block[:, [j]], 2, 0)):
                found[names[copy]] = f"a lag of {names[j]!r}"
    with np.errstate(all="ignore"):
        ratios = now / before[0]
        for changes in (now - before[0], ratios, np.log(ratios)):
            for change, j in _matches(now, changes):
                if change != j and names[change] not in found:
                    found.setdefault(names[j], f"its changes are {names[change]!r}")
    return found


def _matches(left: np.ndarray, right: np.ndarray) -> list[list[int]]:
    """Pairs of columns that are the same in some units."""
    right = np.where(np.isfinite(right).all(axis=0), right, 0.0)
    d, blocks = left.shape[1], [block - block.mean(axis=0) for block in (left, right)]
    likeness = np.abs(correlations_of(blocks)[:d, d:])
    return np.argwhere(likeness > _SAME).tolist()


def is_shared(values: np.ndarray, line: Timeline) -> np.ndarray:
    """For each column, whether all units have the same value at each step."""
    order = np.argsort(line.steps, kind="stable")
    is_same_step = np.diff(line.steps[order]) == 0
    return ~(np.abs(np.diff(values[order], axis=0)[is_same_step]) > 0).any(axis=0)


def _follows_a_rule(before: np.ndarray, after: np.ndarray) -> bool:
    """It counts the steps, or goes round and round."""
    changes = after - before
    if np.ptp(changes) <= 1e-9 * np.abs(changes).max():
        return True
    if len(np.unique(before[:_ROWS_LOOKED_AT])) * _ROWS_PER_VALUE > min(
        len(before), _ROWS_LOOKED_AT
    ):
        return False
    _, first, codes = np.unique(before, return_index=True, return_inverse=True)
    return bool((after == after[first][codes]).all())


def _is_named_by_calendar(name: str, values: np.ndarray) -> bool:
    return name.lower().replace("_", "") in _CALENDAR_WORDS and not (values % 1).any()
