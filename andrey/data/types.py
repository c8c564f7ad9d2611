"""Choosing columns, and deciding which of them are categorical."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from andrey.compiled import kernel
from andrey.data.checks import is_number
from andrey.data.table import Table, check_width
from andrey.errors import InputError, quoted, suggestion

MOST_CODES = 10  # a numeric column with more distinct values is continuous
ROWS_PER_CODE = 5  # and so is one whose values hardly repeat

Names = Iterable[str] | None

_NO_LETTERS = re.compile(r"[\W_]*\d[\W\d_]*")


def select(
    table: Table,
    *,
    columns: Names = None,
    exclude: Names = None,
    categorical: Names = None,
    continuous: Names = None,
) -> Table:
    """Keep `columns` less `exclude`, and fix the type of the columns named in the other two."""
    kept = _positions(table, "columns", columns) or range(len(table.names))
    dropped = set(_positions(table, "exclude", exclude))
    as_levels = _positions(table, "categorical", categorical)
    as_numbers = _positions(table, "continuous", continuous)
    if both := [table.names[j] for j in as_levels if j in as_numbers]:
        raise InputError(f"{quoted(both)} cannot be both categorical and continuous.")
    settled = table.settled.union(table.names[j] for j in as_levels + as_numbers)
    table = replace(_as_numbers(as_categories(table, as_levels), as_numbers), settled=settled)
    kept = [j for j in kept if j not in dropped]
    check_width(len(kept))
    return table if kept == list(range(len(table.names))) else table.take(kept)


def infer_types(table: Table) -> tuple[Table, list[str]]:
    """Turn numeric codes into categories. Also return the names of the columns so turned."""
    refuse_doubtful_text(table)
    found, counts = _few_values(table.values)
    if not counts.any():
        return table, []
    coded = {
        j: np.sort(found[j, :count])
        for j, count in enumerate(counts.tolist())
        if count and table.levels[j] is None and table.names[j] not in table.settled
    }
    return _with_levels(table, coded), [table.names[j] for j in coded]


def as_categories(table: Table, columns: Iterable[int]) -> Table:
    """Make each distinct number of these columns a level."""
    numeric = [j for j in columns if table.levels[j] is None]
    distinct = {j: np.unique(table.values[:, j]) for j in numeric}
    return _with_levels(table, {j: values[~np.isnan(values)] for j, values in distinct.items()})


def all_as_categories(table: Table, user: str) -> Table:
    """For a test or score that only counts. Measurements are refused, not counted."""
    table, _ = infer_types(table)
    numeric = [j for j, levels in enumerate(table.levels) if levels is None]
    for j in numeric:
        values = table.values[:, j]
        is_constant = np.ptp(values) == 0
        if table.names[j] in table.settled or not (is_constant or (values % 1 > 0).sum() == 0):
            raise InputError(f"{user} needs categories, but {table.names[j]!r} is continuous.")
    return as_categories(table, numeric)


def refuse_doubtful_text(table: Table) -> None:
    """Numbers with a stray word, or in a foreign format, must not pass for categories."""
    if not any(table.levels):
        return
    for j, (name, levels) in enumerate(zip(table.names, table.levels, strict=True)):
        if not levels or name in table.settled:
            continue
        codes = table.values[:, j]
        is_numeric = np.array([is_number(level) for level in levels])
        figures = is_numeric | [bool(_NO_LETTERS.fullmatch(level)) for level in levels]
        has_stray = is_numeric.any() and np.isin(codes, np.flatnonzero(is_numeric)).mean() >= 0.9
        if figures.sum() > MOST_CODES or (has_stray and not is_numeric.all()):
            row = int(np.isin(codes, np.flatnonzero(~is_numeric)).argmax())
            word = "" if np.isnan(codes[row]) else levels[int(codes[row])]
            raise InputError(
                f"Column {name!r} looks like numbers but is text: data row {row + 1} of {name!r} "
                f"holds {word[:60]!r}. Correct the cells, or name the column under --exclude or "
                "--categorical."
            )


def _positions(table: Table, keyword: str, names: Names) -> list[int]:
    index = {name: j for j, name in enumerate(table.names)}
    wanted = [] if names is None else [names] if isinstance(names, str) else list(map(str, names))
    for name in wanted:
        if name not in index:
            raise InputError(f"{keyword}: there is no column {name!r}{suggestion(name, index)}.")
    return [index[name] for name in dict.fromkeys(wanted)]


def _with_levels(table: Table, distinct: dict[int, np.ndarray]) -> Table:
    if not distinct:
        return table
    values, levels = np.array(table.values, order="F"), list(table.levels)
    for j, numbers in distinct.items():
        column = values[:, j]
        values[:, j] = np.where(np.isnan(column), np.nan, np.searchsorted(numbers, column))
        levels[j] = tuple(repr(number).removesuffix(".0") for number in numbers.tolist())
    return replace(table, values=values, levels=tuple(levels))


def _as_numbers(table: Table, columns: list[int]) -> Table:
    textual = [j for j in columns if table.levels[j]]
    if not textual:
        return table
    values, levels = np.array(table.values, order="F"), list(table.levels)
    for j in textual:
        words = [{"false": "0", "true": "1"}.get(level, level) for level in levels[j] or ()]
        for word in words:
            if not is_number(word):
                raise InputError(f"{table.names[j]!r} cannot be continuous: it holds {word!r}.")
        numbers = np.array([*map(float, words), np.nan])
        values[:, j], levels[j] = numbers[np.nan_to_num(values[:, j], nan=-1).astype(int)], None
    return replace(table, values=values, levels=tuple(levels))


@kernel
def _few_values(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values of each column of codes, and their count; 0 for any other column."""
    rows, width = values.shape
    found, counts = np.empty((width, MOST_CODES + 1)), np.empty(width, np.int64)
    for j in range(width):
        count, low, high = 0, np.inf, -np.inf
        for i in range(rows):
            value, is_known = values[i, j], False
            for k in range(count):
                is_known |= found[j, k] == value
            if not is_known:
                found[j, count] = value
                low, high = min(low, value), max(high, value)
                count += 1 if np.isfinite(value) else MOST_CODES + 1
                if count > MOST_CODES:
                    break
        varies = high - low > 1e-14 * max(high, -low)
        counts[j] = count if varies and count <= min(MOST_CODES, rows // ROWS_PER_CODE) else 0
    return found, counts
