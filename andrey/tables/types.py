"""Turning numbers into categories, and back."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from andrey.compiled import routine, table_kernel
from andrey.errors import InputError
from andrey.tables.profile import profile_of
from andrey.tables.table import Table
from andrey.tables.words import MOST_CODES, is_number, recode, spelling_of

ROWS_PER_CODE = 5  # a numeric column whose values repeat less often is continuous
_ROWS_AT_ONCE = 64  # so few stay in the cache, whether rows or columns are contiguous


def infer_types(table: Table) -> tuple[Table, list[str]]:
    """Turn numeric codes into categories. Also return the names of the columns so turned."""
    is_open = [
        levels is None and name not in table.settled
        for name, levels in zip(table.names, table.levels, strict=True)
    ]
    profile = profile_of(table)
    # Once every whole number in its range has occurred, a column can show nothing new.
    most = np.where(profile.fraction == 0, np.fmin(profile.span, MOST_CODES), MOST_CODES) + 1
    found, counts = _few_values(table.values, most.astype(int) * is_open)
    coded = counts.nonzero()[0].tolist()
    if not coded:
        return table, []
    found.sort(axis=1)
    levels = list(table.levels)
    for j in coded:
        levels[j] = _spelt(found[j, : counts[j]])
    typed = replace(table, values=_encoded(table.values, found, counts).T, levels=tuple(levels))
    return typed, [table.names[j] for j in coded]


def as_categories(table: Table, columns: Iterable[int]) -> Table:
    """Make each distinct number of these columns a level."""
    numeric = [j for j in columns if table.levels[j] is None]
    distinct = {j: np.unique(table.values[:, j]) for j in numeric}
    return _with_levels(table, {j: values[~np.isnan(values)] for j, values in distinct.items()})


def all_as_categories(table: Table, user: str) -> Table:
    """For a test or score that only counts. Measurements are refused, not counted."""
    if table.covariance is not None:
        raise InputError(f"{user} counts rows, and a covariance matrix has none.")
    numeric = [
        j for j, levels in enumerate(table.levels) if not levels and np.ptp(table.values[:, j]) != 0
    ]
    for j in numeric:
        if table.names[j] in table.settled or (table.values[:, j] % 1 > 0).any():
            raise InputError(f"{user} needs categories, but {table.names[j]!r} is continuous.")
    return as_categories(table, numeric)


def as_numbers(table: Table, columns: Iterable[int]) -> Table:
    changed = {}
    for j in columns:
        if levels := table.levels[j]:
            words = [{"false": "0", "true": "1"}.get(level, level) for level in levels]
            for word in words:
                if not is_number(word):
                    raise InputError(f"{table.names[j]!r} cannot be continuous: it holds {word!r}.")
            changed[j] = recode(table.values[:, j], np.array([*map(float, words)])), None
    return table.with_columns(changed)


def _with_levels(table: Table, distinct: dict[int, np.ndarray]) -> Table:
    if not distinct:
        return table
    # First the levels and then the codes, so that no second copy of the table is held.
    typed = table.with_columns({j: (0.0, _spelt(xs) or None) for j, xs in distinct.items()})
    for j, numbers in distinct.items():
        column = table.values[:, j]
        typed.values[:, j] = np.where(np.isnan(column), np.nan, np.searchsorted(numbers, column))
    return typed


def _spelt(numbers: np.ndarray) -> tuple[str, ...]:
    return tuple(map(spelling_of, numbers.tolist()))


@table_kernel
def _few_values(values: np.ndarray, most: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values of each column of codes, then NaN; their count, or 0 for others.

    The reading of a column ends when it has shown the `most` values that matter.
    """
    rows, width = values.shape
    found, counts = np.full((width, MOST_CODES), np.nan), np.zeros(width, np.int64)
    buffer = np.empty(_ROWS_AT_ONCE)
    for start in range(0, rows, _ROWS_AT_ONCE):
        part = buffer[: rows - start]
        for j in range(width):
            if counts[j] < most[j]:
                for i in range(len(part)):
                    part[i] = values[np.uint64(start + i), j]
                # Counting vectorises, and after the first rows it seldom leaves any to gather.
                known = 0
                for number in found[j, : counts[j]]:
                    for i in range(len(part)):
                        known += part[i] == number
                if known < len(part):
                    counts[j] = gather_codes(part, found[j], counts[j])
    for j in range(width):
        low, high = np.inf, -np.inf
        for value in found[j, : counts[j]]:
            low, high = min(low, value), max(high, value)
        varies = high - low > 1e-14 * max(high, -low)
        if not varies or counts[j] > min(MOST_CODES, rows // ROWS_PER_CODE):
            counts[j] = 0
    return found, counts


@routine
def gather_codes(column: np.ndarray, found: np.ndarray, count: int) -> int:
    """Add new values to `found[:count]` and count them, stopping at one too many for codes."""
    for value in column:
        is_known = np.isnan(value)
        for k in range(count):
            is_known |= found[k] == value
        if not is_known:
            if count == MOST_CODES or not np.isfinite(value):
                return MOST_CODES + 1
            found[count] = value
            count += 1
    return count


@table_kernel
def _encoded(values: np.ndarray, found: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The transposed table, with each code replaced by its place in the sorted `found`."""
    rows, width = values.shape
    columns, numbers = np.empty((width, rows)), np.empty(_ROWS_AT_ONCE)
    for start in range(0, rows, _ROWS_AT_ONCE):
        for j in range(width):
            part = columns[j, start : start + _ROWS_AT_ONCE]
            for i in range(len(part)):
                numbers[i] = part[i] = values[np.uint64(start + i), j]
            for k in range(counts[j]):
                number = found[j, k]
                if number != k:
                    for i in range(len(part)):
                        part[i] = k if numbers[i] == number else part[i]
    return columns
