"""Turning numbers into categories, and back."""

from collections.abc import Iterable

import numpy as np

from andrey.compiled import kernel, routine
from andrey.data.table import Table
from andrey.data.words import MOST_CODES, is_number, recode
from andrey.errors import InputError

ROWS_PER_CODE = 5  # a numeric column whose values repeat less often is continuous


def infer_types(table: Table) -> tuple[Table, list[str]]:
    """Turn numeric codes into categories. Also return the names of the columns so turned."""
    is_open = [
        levels is None and name not in table.settled
        for name, levels in zip(table.names, table.levels, strict=True)
    ]
    found, counts = _few_values(table.values, np.array(is_open))
    coded = {j: np.sort(found[j, : counts[j]]) for j in counts.nonzero()[0].tolist()}
    return _with_levels(table, coded), [table.names[j] for j in coded]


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
    names = {j: [repr(x).removesuffix(".0") for x in xs.tolist()] for j, xs in distinct.items()}
    typed = table.with_columns({j: (0.0, tuple(names[j]) or None) for j in distinct})
    for j, numbers in distinct.items():
        column = table.values[:, j]
        typed.values[:, j] = np.where(np.isnan(column), np.nan, np.searchsorted(numbers, column))
    return typed


@kernel
def _few_values(values: np.ndarray, is_open: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values of each open column of codes, and their count; 0 for any other."""
    rows, width = values.shape
    found, counts = np.empty((width, MOST_CODES)), np.empty(width, np.int64)
    for j in range(width):
        counts[j] = gather_codes(values[:, j], found[j]) if is_open[j] else 0
        if counts[j] > rows // ROWS_PER_CODE:
            counts[j] = 0
    return found, counts


@routine
def gather_codes(column: np.ndarray, found: np.ndarray) -> int:
    """Gather the distinct values in `found`, and count them; 0 if they cannot be codes."""
    count, low, high = 0, np.inf, -np.inf
    for value in column:
        is_known = np.isnan(value)
        for k in range(count):
            is_known |= found[k] == value
        if not is_known:
            if count == MOST_CODES or not np.isfinite(value):
                return 0
            found[count] = value
            low, high = min(low, value), max(high, value)
            count += 1
    return count if high - low > 1e-14 * max(high, -low) else 0
