"""Telling, untold, that rows are a series.

Rows that are sorted, or stacked by class, also resemble their neighbours. But they resemble the
third next row just as much, whereas a series drifts further away with every step.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from andrey.data.series.rows import Timeline
from andrey.data.series.timing import is_named_as_time, timing_of, with_timing
from andrey.errors import InputError
from andrey.tables.table import Table

_FAR = 3  # steps
_LEAST_DRIFT = 1.12  # that of a series whose neighbours have a correlation of about 0.3
_STRONG_DRIFT = 1.25
_BEYOND_CHANCE = 2.2  # over the root of the rows, which is about four standard errors
_LEAST_SHARE = 0.3  # of the columns of numbers
_SORTED = 0.9  # the share of a column's moves that go one way
_QUICK = 0.45  # a move, in deviations, at which neighbours have a correlation of 0.9
_TOGETHER = 0.35  # the usual correlation of two columns' moves
_LEAPS = 4.5  # a kurtosis
_FEWEST_PAIRS = 20
_MOST_ROWS = 5000
_ROWS_PER_UNIT, _ROWS_PER_PERIOD = 2.5, 5
_MOST_TRIED = 3


def as_found_series(table: Table, checked: Table) -> Table | None:
    """The table with its time and unit, if it is a series. `checked` is the same, audited."""
    numbers = [
        name
        for name, levels in zip(checked.names, checked.levels, strict=True)
        if not levels and name not in checked.left_out
    ]
    if getattr(table.index, "nlevels", 0) == 2:
        indexed = replace(table, timing=timing_of(table))
        return indexed if _drifts(indexed, numbers, _LEAST_DRIFT) else None
    table, blocks = replace(table, index=None), _block_columns(table)
    if timed := next(_by_a_column_of_times(table, checked, blocks), None):
        return timed if _drifts(timed, numbers, _LEAST_DRIFT) else None
    if _comes_in_runs(table, numbers):
        return None
    if not blocks or len(table.names) < 3:
        return table if _drifts(table, numbers, _LEAST_DRIFT) else None
    # Within a group, rows are often listed like with like. With no times, that needs more proof.
    grouped = with_timing(table, None, blocks[0], None)
    if not _drifts(grouped, numbers, _STRONG_DRIFT):
        return None
    return grouped if not is_named_as_time(blocks[0]) and _restarts(grouped, numbers) else table


def _comes_in_runs(table: Table, numbers: list[str]) -> bool:
    """Like is listed with like, in runs that no column names: now and then all columns leap at
    once, and as far as between any two rows."""
    columns = [j for j, name in enumerate(table.names) if name in set(numbers)]
    values = table.values[:_MOST_ROWS, columns]
    moves = np.nan_to_num(np.diff(values, axis=0))
    sizes = np.sqrt(np.mean(moves**2, axis=0))
    is_quick = sizes > _QUICK * np.nanstd(values, axis=0)
    if is_quick.sum() < max(2, len(columns) / 2):
        return False
    moves = moves[:, is_quick] / sizes[is_quick]
    strengths, directions = np.linalg.eigh(moves.T @ moves / len(moves))
    common = moves @ directions[:, -1]
    is_together = (strengths[-1] - 1) / (len(strengths) - 1) > _TOGETHER
    return bool(is_together and np.mean(common**4) > _LEAPS * np.mean(common**2) ** 2)


def _block_columns(table: Table) -> list[str]:
    """Those whose values each fill one stretch of rows, the finest first."""
    counts = {}
    for name, values in zip(table.names, table.values.T, strict=True):
        runs = np.count_nonzero(np.diff(values)) + 1
        size = _ROWS_PER_PERIOD if is_named_as_time(name) else _ROWS_PER_UNIT
        if 1 < runs <= table.rows / size and runs == len(np.unique(values)):
            counts[name] = runs
    return sorted(counts, key=lambda name: (-counts[name], name))


def _by_a_column_of_times(table: Table, checked: Table, blocks: list[str]) -> Iterator[Table]:
    """Each reading in which a row mostly has the next step beside it, or else the next unit."""
    dates = [name for name, role in checked.left_out.items() if role == "dates"]
    named = sorted(name for name in table.names if is_named_as_time(name) and name not in dates)
    for time in [*sorted(dates), *named][:_MOST_TRIED]:
        labels = sorted(v for v, levels in zip(table.names, table.levels, strict=True) if levels)
        for unit in labels if time in blocks else [None, *blocks[:_MOST_TRIED]]:
            if unit in dates or is_named_as_time(unit) or len(table.names) < 3 + bool(unit):
                continue
            try:
                timed = with_timing(table, time, unit, None)
            except InputError:
                continue
            if time in blocks or np.mean(np.abs(np.diff(timing_of(timed).steps)) == 1) > 0.5:
                yield timed


def _drifts(table: Table, numbers: list[str], least: float) -> bool:
    timing = timing_of(table)
    order = np.lexsort((timing.steps, timing.units))[:_MOST_ROWS]
    rows = Timeline(timing.steps[order], timing.units[order]).rows_with_past(_FAR)
    columns = [j for j, name in enumerate(table.names) if name in set(numbers)]
    # Beside a column of times, steady growth is no sign of sorting.
    most = _SORTED if timing.time is None else 1.0
    ratios = [r for j in columns if (r := _drift(table.values[order, j], rows, most)) is not None]
    bar = max(least, 1 + _BEYOND_CHANCE / math.sqrt(max(len(rows), 1)))
    return sum(ratio > bar for ratio in ratios) >= max(2, _LEAST_SHARE * len(ratios))


def _drift(values: np.ndarray, rows: np.ndarray, most_one_way: float) -> float | None:
    """How much further a column moves in a few steps than in one. None if it is sorted."""
    near, far = values[rows] - values[rows - 1], values[rows] - values[rows - _FAR]
    is_seen = ~np.isnan(near + far)
    near, far = near[is_seen], far[is_seen]
    rises, falls = np.count_nonzero(near > 0), np.count_nonzero(near < 0)
    if rises + falls < _FEWEST_PAIRS or max(rises, falls) > most_one_way * (rises + falls):
        return None
    # Capped, so that the few great jumps between classes count for little.
    sizes = np.abs(np.concatenate([near, far]))
    cap = np.quantile(sizes[sizes > 0], 0.8)
    return float(np.minimum(np.abs(far), cap).sum() / np.minimum(np.abs(near), cap).sum())


def _restarts(grouped: Table, numbers: list[str]) -> bool:
    """Whether the series jump between the groups. If not, those are periods of one series."""
    columns = [j for j, name in enumerate(grouped.names) if name in set(numbers)]
    moves = np.abs(np.diff(grouped.values[:, columns], axis=0))
    is_between = np.diff(timing_of(grouped).units) != 0
    return bool(np.mean(moves[is_between] > np.nanmedian(moves[~is_between], axis=0)) > 0.6)
