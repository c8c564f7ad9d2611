"""The roles `time` and `unit`: which step each row is, and whose."""

from dataclasses import replace
from typing import Any

import numpy as np

from andrey.advice import option
from andrey.data.series.dates import Reading, readings_of_numbers, readings_of_words, seconds_of
from andrey.data.series.spacing import RepeatedTime, spacing_of
from andrey.errors import InputError, suggestion
from andrey.tables.conversion import column_table
from andrey.tables.table import Table, Timing
from andrey.tables.words import tidy

_TIME_WORDS = frozenset(
    "time date datetime timestamp t year month week day quarter period step wave visit".split()
)


def with_timing(table: Table, time: str | None, unit: str | None, lags: int | str | None) -> Table:
    """`time` and `unit` name columns, which are taken out, or levels of a DataFrame's index."""
    lags = table.lags if lags is None else lags if isinstance(lags, str) else int(lags)
    if time is not None and time == unit:
        raise InputError(f"{time!r} cannot be both the time and the unit.")
    named = {"time": time, "unit": unit}
    columns = {role: _column(table, role, name) for role, name in named.items() if name is not None}
    if columns and table.timing is not None:
        raise InputError("This table has its time and unit already. Give both in one call.")
    roles = [column.names[0] for column in columns.values()]
    rest = table.take([j for j, name in enumerate(table.names) if name not in roles])
    rest = replace(rest if roles else table, lags=lags)
    if lags == 0:
        return replace(rest, timing=None)
    require_own_rows(table)
    if not columns:
        return rest
    columns = _index_columns(table, exclude=roles) | columns
    return replace(rest, timing=_timing(table, columns.get("time"), columns.get("unit")))


def require_own_rows(table: Table) -> None:
    if table.covariance is not None or table.weights is not None or table.is_counted:
        raise InputError("A series needs its own rows: not covariances, counts or weights.")
    if table.environments is not None:
        raise InputError(
            f"Lags cannot be combined with {option('environment')}. For series from several "
            f"sites or runs, use {option('unit')}."
        )


def timing_of(table: Table) -> Timing:
    """As it was given, or else by a DataFrame's index, or else by the order of the rows."""
    if table.timing is not None:
        return table.timing
    columns = _index_columns(table, exclude=[])
    return _timing(table, columns.get("time"), columns.get("unit"))


def has_time_index(table: Table) -> bool:
    return table.index is not None and any(map(_is_time, _index_levels(table).values()))


def is_named_as_time(name: object) -> bool:
    return str(name).lower().replace("_", " ").rsplit(" ")[-1] in _TIME_WORDS


def _index_levels(table: Table) -> dict[str, Any]:
    if table.index is None:
        return {}
    index = table.index if table.row_numbers is None else table.index[table.row_numbers - 1]
    return {
        f"index{k or ''}" if name is None else str(name): index.get_level_values(k)
        for k, name in enumerate(index.names)
    }


def _is_time(level: Any) -> bool:
    return (
        level.dtype.kind in "Mm" or hasattr(level, "to_timestamp") or is_named_as_time(level.name)
    )


def _index_columns(table: Table, exclude: list[str]) -> dict[str, Table]:
    """The time is the level that looks like one. Of two levels, it is otherwise the second."""
    levels = _index_levels(table)
    times = [name for name, level in levels.items() if _is_time(level)]
    if len(levels) == 2 and len(times) < 2:
        time = times[0] if times else list(levels)[1]
        roles = {"time": time, "unit": next(name for name in levels if name != time)}
    else:
        roles = {"time": times[0]} if len(levels) == len(times) == 1 else {}
    return {role: _of_level(v, levels[v]) for role, v in roles.items() if v not in exclude}


def _of_level(name: str, level: Any) -> Table:
    if hasattr(level, "to_timestamp"):
        level = level.to_timestamp()
    if level.dtype.kind != "M":
        return column_table(name, level.to_series())
    # Declared, which marks the numbers as seconds.
    seconds = seconds_of(level.tz_localize(None) if (level == level.normalize()).all() else level)
    return Table((name,), seconds[:, None], (None,), frozenset([name]))


def _column(table: Table, role: str, name: str) -> Table:
    for spelling in (name, tidy(name)):
        if spelling in table.names:
            return replace(table.take([table.names.index(spelling)]), settled=frozenset())
    levels = _index_levels(table)
    if name not in levels:
        hint = suggestion(name, [*table.names, *levels])
        raise InputError(f"{role}: there is no column {name!r}{hint}.")
    return _of_level(name, levels[name])


def _timing(table: Table, time: Table | None, unit: Table | None) -> Timing:
    numbers = np.arange(1, table.rows + 1) if table.row_numbers is None else table.row_numbers
    for role, column in (("time", time), ("unit", unit)):
        if column and (is_gap := ~np.isfinite(column.values[:, 0])).any():
            rows = numbers[is_gap][:8].tolist()
            raise InputError(
                f"{role}: {column.names[0]!r} has no value in data row {rows[0]}. Fill it in, or "
                f"leave such rows out with {option('drop_rows', rows)}."
            )
    units, unit_name = np.zeros(table.rows, int), None
    if unit is not None:
        units, unit_name = _sorted_codes(unit), unit.names[0]
    if time is None:
        return Timing(_places_in_units(numbers, units), units, None, unit_name, "row")

    def describe(row: int) -> str:
        return f"{_cell(time, row)} (data row {numbers[row]})"

    try:
        steps, step = spacing_of(time.names[0], _readings(time), units, describe)
    except RepeatedTime as repeat:
        first, second = repeat.args
        advice = f"If the rows are of several units, name their column with {option('unit')}."
        if unit is not None:
            advice = f"Both are of the unit {_cell(unit, first)}. Remove one, or average them."
        raise InputError(
            f"time: {_cell(time, first)} is repeated in {time.names[0]!r}, in data rows "
            f"{numbers[first]} and {numbers[second]}. {advice}"
        ) from None
    return Timing(steps, units, time.names[0], unit_name, step)


def _sorted_codes(unit: Table) -> np.ndarray:
    """The units are numbered by name, so that the order of the rows does not matter."""
    values = unit.values[:, 0]
    if levels := unit.levels[0]:
        values = np.argsort(np.argsort(levels))[values.astype(int)]
    return np.unique(values, return_inverse=True)[1]


def _places_in_units(numbers: np.ndarray, units: np.ndarray) -> np.ndarray:
    """A row that was dropped from a block of one unit's rows leaves a hole."""
    order = np.argsort(units, kind="stable")
    is_in_blocks = np.count_nonzero(np.diff(units)) == units.max()
    places = numbers[order] if is_in_blocks else np.arange(len(units))
    steps = np.empty(len(units), int)
    steps[order] = places - places[np.searchsorted(units[order], units[order])]
    return steps


def _readings(time: Table) -> list[Reading]:
    values, levels = time.values[:, 0], time.levels[0]
    if time.settled:
        return [Reading(values, True)]
    if levels is None:
        return readings_of_numbers(values)
    codes = values.astype(int)
    return [r._replace(times=r.times[codes]) for r in readings_of_words(time.names[0], levels)]


def _cell(column: Table, row: int) -> str:
    value, levels = column.values[row, 0], column.levels[0]
    if column.settled:
        return str(np.datetime64(round(value), "s")).removesuffix("T00:00:00")
    return repr(levels[int(value)][:60]) if levels else f"{value:.15g}"
