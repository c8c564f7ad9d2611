"""Columns that are no series of their own: the unit, the calendar or another column fixes them."""

import numpy as np

from andrey.data.series.rows import Timeline
from andrey.tables.table import Table

PER_UNIT, CALENDAR = "the same within each unit", "fixed by the calendar"

_CALENDAR_WORDS = frozenset(
    "year yr month mnth day weekday dayofweek dow hour hr minute quarter week season".split()
)
_ROWS_LOOKED_AT, _ROWS_SORTED = 2000, 200
_ROWS_PER_VALUE = 3
_ROWS_GLANCED_AT, _FEWEST_COMPARED = 32, 10
_SAME, _ALIKE = 0.99995, 0.999  # correlations. Only rounding keeps the first from 1
_FARTHEST_COPY = 12


def fixed_columns(table: Table, line: Timeline) -> dict[str, str]:
    """What each such column is. The table's rows are those of `line`."""
    rows, found = line.rows_with_past(1), {}
    for j in _suspects(table.values[:_ROWS_LOOKED_AT]):
        name, values = table.names[j], table.values[:, j]
        before, after = values[rows - 1], values[rows]
        is_seen = ~np.isnan(before + after)
        before, after, steps = before[is_seen], after[is_seen], line.steps[rows[is_seen]]
        if name in table.left_out or np.nanmax(values) == np.nanmin(values):
            continue
        if len(after) < _ROWS_PER_VALUE:
            found[name] = "never seen at two steps in a row"
        elif (before == after).all():
            found[name] = PER_UNIT if line.unit_count > 1 else CALENDAR
        elif _follows_a_rule(before, after, steps) or _is_named_by_calendar(name, after):
            found[name] = CALENDAR
    return found


def echoes(table: Table, line: Timeline, unused: set[str]) -> dict[str, str]:
    """Columns that would be in the window twice: lags made by hand, and the sums of changes."""
    columns = [j for j, name in enumerate(table.names) if not (table.levels[j] or name in unused)]
    depth = min(_FARTHEST_COPY, max(int(line.length) // 4, 1))
    rows = line.rows_with_past(depth)
    if len(rows) < _FEWEST_COMPARED or not columns:
        return {}
    now, forms = _forms(table.values, rows[:: len(rows) // _ROWS_GLANCED_AT + 1], columns, depth)
    # A gap costs some likeness, so this first look does without such rows if it can.
    is_complete = ~np.isnan(now + forms[:depth].sum(axis=0)).any(axis=1)
    if is_complete.sum() >= _FEWEST_COMPARED:
        now, forms = now[is_complete], forms[:, is_complete]
    likeness = np.abs(_unit(now).T @ _unit(forms))
    names, found = [table.names[j] for j in columns], {}
    for form, a, b in np.argwhere(likeness > _ALIKE).tolist():
        if a != b and names[a] not in found:
            now, forms = _forms(table.values, rows, [columns[a], columns[b]], depth)
            if not _are_the_same(now[:, 0], forms[form, :, 1]):
                continue
            if form < depth:
                found[names[a]] = f"a lag of {names[b]!r}"
            else:
                found.setdefault(names[b], f"its changes are {names[a]!r}")
    return found


def is_shared(values: np.ndarray, line: Timeline) -> np.ndarray:
    """For each column, whether all units have the same value at each step."""
    order = np.argsort(line.steps, kind="stable")
    is_same_step = np.diff(line.steps[order]) == 0
    return ~(np.abs(np.diff(values[order], axis=0)[is_same_step]) > 0).any(axis=0)


def _suspects(values: np.ndarray) -> list[int]:
    """Those with gaps, with many ties, or with evenly spaced values."""
    count = min(_ROWS_SORTED, len(values))
    gaps = np.diff(np.sort(np.partition(values.T, count - 1, axis=1)[:, :count], axis=1), axis=1)
    is_even = np.abs(gaps - gaps[:, [gaps.shape[1] // 2]]) <= 1e-6 * gaps
    is_plain = (gaps > 0) & ~is_even
    return np.flatnonzero((is_plain.mean(axis=1) < 0.7) | np.isnan(values).any(axis=0)).tolist()


def _forms(
    values: np.ndarray, rows: np.ndarray, columns: list[int], depth: int
) -> tuple[np.ndarray, np.ndarray]:
    """The columns; and their lags, followed by their changes in three forms."""
    at = values[(rows - np.arange(depth + 1)[:, None])[:, :, None], columns]
    with np.errstate(all="ignore"):
        ratios = at[0] / at[1]
        return at[0], np.concatenate([at[1:], [at[0] - at[1], ratios, np.log(ratios)]])


def _unit(values: np.ndarray) -> np.ndarray:
    """Centred columns of length 1, with 0 in any gap."""
    is_seen = np.isfinite(values)
    values = np.where(is_seen, values, 0.0)
    counts = np.maximum(is_seen.sum(axis=-2, keepdims=True), 1)
    values -= is_seen * (values.sum(axis=-2, keepdims=True) / counts)
    values /= np.abs(values).max(axis=-2, keepdims=True) + 1e-300
    return values / (np.sqrt((values * values).sum(axis=-2, keepdims=True)) + 1e-300)


def _are_the_same(one: np.ndarray, other: np.ndarray) -> bool:
    """In some units. Any two steady trends are nearly so, so their bends must match too."""
    pair = np.column_stack([one, other])[np.isfinite(one + other)]
    if len(pair) < _FEWEST_COMPARED:
        return False
    values, bends = _unit(pair).T, _unit(np.diff(pair, 2, axis=0)).T
    return bool(abs(values[0] @ values[1]) > _SAME and abs(bends[0] @ bends[1]) > _ALIKE)


def _follows_a_rule(before: np.ndarray, after: np.ndarray, steps: np.ndarray) -> bool:
    """It counts the steps, or goes round and round."""
    changes = after - before
    if np.ptp(changes) <= 1e-9 * np.abs(changes).max():
        return True
    # What all units share at a step is one observation.
    sample = np.unique(np.column_stack([before, steps])[:_ROWS_LOOKED_AT], axis=0)[:, 0]
    if len(np.unique(sample)) * _ROWS_PER_VALUE > len(sample):
        return False
    _, first, codes = np.unique(before, return_index=True, return_inverse=True)
    return bool((after == after[first][codes]).all())


def _is_named_by_calendar(name: str, values: np.ndarray) -> bool:
    return name.lower().replace("_", "") in _CALENDAR_WORDS and not (values % 1).any()
