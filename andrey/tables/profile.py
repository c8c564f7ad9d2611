"""One pass over a table, for what the audit and the correlations need to know of each column."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from andrey.compiled import kernel, routine
from andrey.tables.table import Table

# Values this close, relative to their size, differ only as 0.1 + 0.2 differs from 0.3.
_ROUNDING = 16 * np.finfo(float).eps
_SAFE_SPAN = 1e60  # fourth powers of it, and of its reciprocal, are still floats

# The table is copied tile by tile, so that the loop over columns vectorises in any memory layout.
_COLUMNS, _ROWS = 64, 32
# Running totals, each a stretch of one array. Constant offsets show that they do not overlap.
(_ORIGIN, _SCALE, _SEEN, _LOW, _NEXT_LOW, _HIGH, _NEXT_HIGH, _FRACTION) = range(0, 8 * 64, 64)
(_SUM, _SQUARES, _CUBES, _FOURTHS, _STEPS, _LAST, _END) = range(8 * 64, 15 * 64, 64)


class Profile(NamedTuple):
    """Each field has one entry for each column, and speaks of the cells that are not missing."""

    seen: np.ndarray
    low: np.ndarray
    next_low: np.ndarray  # the least value above `low`
    high: np.ndarray
    next_high: np.ndarray
    span: np.ndarray  # 0 for a column that is constant or empty
    fraction: np.ndarray  # 0 if all values are whole numbers
    mean: np.ndarray
    deviation: np.ndarray
    skewness: np.ndarray
    kurtosis: np.ndarray
    serial: np.ndarray  # the correlation of each value with the one in the next row
    is_complete: bool  # of the whole table


def profile_of(table: Table) -> Profile:
    if table.profile is not None:
        return table.profile
    # Compiled for each layout, which makes it a third faster, but not again for a writable one.
    values = table.values.view()
    values.flags.writeable = False
    fields, is_complete = _summarise(values)
    return Profile._make([*fields, is_complete])


def remember_profile(table: Table, profile: Profile) -> Table:
    """For a table that the audit has just made, which nobody else can have changed."""
    object.__setattr__(table, "profile", profile)
    return table


def take_with_profile(table: Table, columns: Sequence[int]) -> Table:
    """These columns, with their part of any profile that the table remembers."""
    if table.profile is None:
        return table.take(columns)
    seen, *fields = (field[columns] for field in table.profile[:-1])
    part = Profile._make([seen, *fields, bool((seen == len(table.values)).all())])
    return remember_profile(table.take(columns), part)


@kernel
def _summarise(values: np.ndarray) -> tuple[np.ndarray, bool]:
    rows, width = values.shape
    fields, is_complete = np.empty((12, width)), True
    totals, tile = np.zeros(_END), np.zeros((_ROWS, _COLUMNS))
    for first in range(0, width, _COLUMNS):
        count = min(_COLUMNS, width - first)
        for j in range(count):
            totals[_SCALE + j] = 1.0
        for is_last_try in (False, True):
            _begin(values, first, count, totals)
            for start in range(0, rows, _ROWS):
                height = min(_ROWS, rows - start)
                for i in range(height):
                    for j in range(count):
                        tile[i, j] = values[np.uint64(start + i), np.uint64(first + j)]
                for i in range(height):
                    _add_row(tile[i], -(-count // 16) * 16, totals)  # whole vectors
            if is_last_try or not _rescale(count, totals):
                break
        for j in range(count):
            _finish(totals[j:], fields[:, first + j])
            is_complete &= totals[_SEEN + j] == rows
    return fields, is_complete


@routine
def _begin(values: np.ndarray, first: int, count: int, t: np.ndarray) -> None:
    for j in range(count):
        for place in range(_SEEN + j, _END, _COLUMNS):
            t[place] = 0.0
        t[_LOW + j] = t[_NEXT_LOW + j] = np.inf
        t[_HIGH + j] = t[_NEXT_HIGH + j] = -np.inf
        t[_ORIGIN + j] = 0.0
        for i in range(len(values)):
            if math.isfinite(values[i, first + j]):
                t[_ORIGIN + j] = values[i, first + j]
                break


@routine
def _add_row(row: np.ndarray, count: int, t: np.ndarray) -> None:
    """Every comparison with NaN is false, so a gap changes nothing."""
    for j in range(min(count, _COLUMNS)):
        value, low, high = row[j], t[_LOW + j], t[_HIGH + j]
        above = low if value < low else value if value > low else np.inf
        below = high if value > high else value if value < high else -np.inf
        t[_NEXT_LOW + j] = above if above < t[_NEXT_LOW + j] else t[_NEXT_LOW + j]
        t[_NEXT_HIGH + j] = below if below > t[_NEXT_HIGH + j] else t[_NEXT_HIGH + j]
        t[_LOW + j] = value if value < low else low
        t[_HIGH + j] = value if value > high else high
        is_seen = value == value
        t[_SEEN + j] += 1.0 if is_seen else 0.0
        t[_FRACTION + j] += 1.0 if value > np.floor(value) else 0.0
        u = (value - t[_ORIGIN + j]) * t[_SCALE + j]
        last = t[_LAST + j]
        step, u = (u - last, u) if is_seen else (0.0, 0.0)
        t[_SUM + j] += u
        t[_SQUARES + j] += u * u
        t[_CUBES + j] += u * u * u
        t[_FOURTHS + j] += (u * u) * (u * u)
        t[_STEPS + j] += step * step
        t[_LAST + j] = u if is_seen else last


@routine
def _rescale(count: int, t: np.ndarray) -> bool:
    """Whether the units of some column were so extreme that its sums must be made again."""
    is_extreme = False
    for j in range(count):
        span = t[_HIGH + j] - t[_LOW + j]
        if _SAFE_SPAN < span < np.inf or 0 < span < 1 / _SAFE_SPAN:
            t[_SCALE + j], is_extreme = min(1 / span, 1e308), True
    return is_extreme


@routine
def _finish(t: np.ndarray, out: np.ndarray) -> None:
    seen, span = t[_SEEN], t[_HIGH] - t[_LOW]
    mean, squares, cubes = t[_SUM] / seen, t[_SQUARES] / seen, t[_CUBES] / seen
    variance = squares - mean * mean
    fourths = t[_FOURTHS] / seen - 4 * mean * cubes + 6 * mean**2 * squares - 3 * mean**4
    out[0], out[1], out[2], out[3], out[4] = seen, t[_LOW], t[_NEXT_LOW], t[_HIGH], t[_NEXT_HIGH]
    out[5] = span if span >= _ROUNDING * max(t[_HIGH], -t[_LOW]) and seen > 0 else 0.0
    out[6], out[7] = t[_FRACTION] / seen, t[_ORIGIN] + mean / t[_SCALE]
    out[8] = math.sqrt(max(variance, 0.0)) / t[_SCALE]
    out[9] = (cubes - 3 * mean * squares + 2 * mean**3) / (variance * math.sqrt(abs(variance)))
    out[10], out[11] = fourths / variance**2, 1 - t[_STEPS] / (2 * (seen - 1) * variance)
