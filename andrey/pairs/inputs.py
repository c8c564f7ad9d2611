"""From a user's series or table to two columns of finite numbers."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from andrey.advice import option
from andrey.analysis.inputs import require_observations
from andrey.data.audit import audited
from andrey.errors import InputError
from andrey.tables.checks import is_number
from andrey.tables.conversion import as_table
from andrey.tables.table import Table

FEWEST_ROWS = 20
_WILD = 3  # how far a wild value lies outside the middle 98%, in widths of that range


class Pair(NamedTuple):
    """The rows in which both variables are known. Neither is constant."""

    names: tuple[str, str]
    x: np.ndarray
    y: np.ndarray
    notes: tuple[str, ...] = ()


def pair_of_series(x: Any, y: Any) -> Pair:
    """Values are matched by position. A pandas Series lends its name."""
    columns = [_column("x", x), _column("y", y)]
    if len(columns[0]) != len(columns[1]):
        raise InputError(f"x and y differ in length: {len(columns[0])} and {len(columns[1])}.")
    if any(column.dtype.kind not in "fiu" for column in columns):
        columns = [column.astype(object) for column in columns]
    names: tuple[Any, ...] = tuple(getattr(series, "name", None) for series in (x, y))
    if not all(isinstance(name, str) for name in names) or names[0] == names[1]:
        names = ("x", "y")
    return pair_of_columns(replace(as_table(np.ma.column_stack(columns)), names=names), 0, 1)


def pair_of_columns(table: Table, first: int, second: int) -> Pair:
    names = table.names[first], table.names[second]
    x, y = numbers_of(table, first), numbers_of(table, second)
    is_known = ~(np.isnan(x) | np.isnan(y))
    if is_known.sum() < FEWEST_ROWS:
        raise InputError(
            f"{names[0]!r} and {names[1]!r} are both known in {is_known.sum()} rows; "
            f"at least {FEWEST_ROWS} are needed."
        )
    notes = (
        () if is_known.all() else (f"Rows left out for a missing value: {(~is_known).sum():,}.",)
    )
    pair = Pair(names, x[is_known], y[is_known], (*map(str, table.notes), *notes))
    for name, values in zip(names, (pair.x, pair.y), strict=True):
        if is_constant(values):
            raise InputError(f"{name!r} is constant in the rows where both variables are known.")
    return pair


def without_wild_rows(pair: Pair) -> Pair:
    """One typing error or missing-value code would otherwise decide most coefficients."""
    is_wild = _is_wild(pair.x) | _is_wild(pair.y)
    x, y = pair.x[~is_wild], pair.y[~is_wild]
    if not is_wild.any() or is_constant(x) or is_constant(y):
        return pair
    note = f"Rows left out for a value far from all the others: {is_wild.sum():,}."
    return Pair(pair.names, x, y, (*pair.notes, note))


def _is_wild(values: np.ndarray) -> np.ndarray:
    scaled, tail = values / np.abs(values).max(), max(len(values) // 100, 1)
    low, high = np.sort(scaled)[[tail, -1 - tail]]
    reach = (_WILD + 1e-6) * (high - low) or np.inf  # not whole, so that counts never lie on it
    return (scaled < low - reach) | (scaled > high + reach)


def checked_table(data: Any) -> Table:
    """Audited as for a search, but numbers with few distinct values stay numbers."""
    table = as_table(data)
    if table.timing is not None or table.lags:
        raise InputError("Pairs take the rows as independent. For series, use the default method.")
    require_observations(table, "A cause-effect pair")
    if table.weights is not None:
        raise InputError(f"The methods for pairs do not take {option('weights')}.")
    # The audit's own notes advise on the linear searches; its refusals hold here too.
    return replace(audited(table, finds_codes=False), notes=table.notes)


def numbers_of(table: Table, column: int) -> np.ndarray:
    """NaN where missing. Two categories are 0 and 1; numbers taken as categories are numbers."""
    name, values, levels = table.names[column], table.values[:, column], table.levels[column]
    if name in table.left_out:
        raise InputError(f"{name!r} is not taken as a variable ({table.left_out[name]}).")
    if levels and len(levels) > 2:
        if word := next((level for level in levels if not is_number(level)), None):
            raise InputError(
                f"{name!r} holds text, such as {word[:60]!r}. A pair needs numbers, or a column of "
                "two categories."
            )
        values = np.array([*map(float, levels), np.nan])[np.nan_to_num(values, nan=-1).astype(int)]
    if np.isinf(values).any():
        raise InputError(f"{name!r} is infinite in data row {np.isinf(values).argmax() + 1}.")
    return values


def is_constant(values: np.ndarray) -> bool:
    """Or different in the last digits alone."""
    low, high = float(values.min()), float(values.max())
    return high - low <= 1e-14 * max(high, -low)


def _column(name: str, series: Any) -> np.ndarray:
    try:
        array = np.asanyarray(series)
    except ValueError:
        raise InputError(f"{name} must be one series of values, not nested lists.") from None
    if array.ndim == 0 or array.shape[1:] not in [(), (1,)]:
        raise InputError(f"{name} must be one series of values, not of the shape {array.shape}.")
    return array.reshape(len(array))
