"""A compiled first look at a table, which names the few columns that deserve a second."""

import math
from typing import NamedTuple

import numpy as np

from andrey.compiled import routine, table_kernel
from andrey.tables.profile import Profile
from andrey.tables.table import Table
from andrey.tables.types import gather_codes
from andrey.tables.words import MOST_CODES

FEWEST_VALUES = 10
TOTAL_ROUNDING = 0.005
MANY_REPEATS = 0.1

STRONG_SKEW = 2.5  # an exponential distribution has 2
HEAVY_TAILS = 20.0
FAR_OUT = 10.0  # standard deviations of the other values
_LOST_IN_ROUNDING = 1e-4
_SERIAL = 0.3
_COLUMNS_HASHED = 8
_SLOTS_PER_ROW = 16


class Suspects(NamedTuple):
    """Positions of columns. A search leaves out or has as categories some of those listed."""

    no_variable: list[int]  # nearly empty, constant or whole numbers
    total: list[int]  # an extreme is half of the sum
    impossible: list[int]  # an extreme may be a code for a gap, or is infinite
    skewed: list[int]
    outlying: list[int]
    serial: list[int]
    repeating: list[int]  # the columns on which many rows agree
    few_valued: list[int]  # whole numbers, or few enough values for codes


_NO_VARIABLE, _TOTAL, _IMPOSSIBLE, _SKEWED, _OUTLYING, _IN_SEQUENCE, _REPEATING, _FEW = range(8)


def screen(table: Table, profile: Profile) -> Suspects:
    found: list[list[int]] = [[] for _ in Suspects._fields]
    flags = _screen(table.values, profile, serial_limit(table.rows))
    for place in flags.ravel().nonzero()[0].tolist():
        kind, j = divmod(place, len(table.names))
        found[kind].append(j)
    return Suspects(*found)


def serial_limit(rows: int) -> float:
    return max(_SERIAL, 6 / math.sqrt(rows))


@table_kernel
def _screen(values: np.ndarray, p: Profile, serial_limit: float) -> np.ndarray:
    rows, width = values.shape
    flags = np.zeros((_FEW + 1, width), np.bool_)
    keys, hashed, codes = np.zeros(rows, np.uint64), 0, np.empty(MOST_CODES)
    for j in range(width):
        is_sparse = p.seen[j] < min(FEWEST_VALUES, rows / 2)
        flags[_NO_VARIABLE, j] = is_sparse or p.span[j] == 0 or p.fraction[j] == 0
        if is_sparse or p.span[j] == 0:
            continue
        flags[_FEW, j] = p.fraction[j] == 0 or gather_codes(values[:, j], codes, 0) <= MOST_CODES
        half = p.mean[j] * p.seen[j] / 2
        extreme = p.high[j] if half > 0 else p.low[j]
        flags[_TOTAL, j] = abs(extreme - half) < TOTAL_ROUNDING * abs(half)
        is_varied = p.fraction[j] > 0 or p.span[j] > 2 * MOST_CODES
        flags[_IMPOSSIBLE, j] = (
            p.span[j] == np.inf
            or _may_be_code(values[:, j], p.low[j], p.next_low[j], p.span[j], is_varied)
            or _may_be_code(values[:, j], p.high[j], p.next_high[j], p.span[j], is_varied)
        )
        distance, skewness, kurtosis = shape_of_rest(p, j)
        flags[_SKEWED, j] = skewness > STRONG_SKEW
        flags[_OUTLYING, j] = skewness <= STRONG_SKEW and (
            distance > FAR_OUT or kurtosis > HEAVY_TAILS
        )
        flags[_IN_SEQUENCE, j] = abs(p.serial[j]) > serial_limit
        if hashed < _COLUMNS_HASHED and (p.fraction[j] > 0 or p.span[j] + 1 < p.seen[j]):
            flags[_REPEATING, j], hashed, scale = True, hashed + 1, 2.0**40 / p.span[j]
            for i in range(rows):
                place = (values[i, j] - p.low[j]) * scale
                keys[i] += np.uint64(np.int64(place if place >= 0 else -1.0))
                keys[i] *= np.uint64(0x9E3779B97F4A7C15)
    is_taken, repeats = np.zeros(_SLOTS_PER_ROW * rows, np.bool_), 0
    for key in keys:
        slot = (key >> np.uint64(32)) * np.uint64(len(is_taken)) >> np.uint64(32)
        repeats += is_taken[slot]
        is_taken[slot] = True
    for j in range(width):
        flags[_REPEATING, j] &= repeats >= MANY_REPEATS * rows
    return flags


@routine
def _may_be_code(
    column: np.ndarray, extreme: float, nearest: float, span: float, is_varied: bool
) -> bool:
    """Nines may be. So may any far value that recurs, if the column can have many others."""
    size = abs(extreme)
    if size >= 9 and 10.0 ** math.ceil(math.log10(size)) - size <= 3:
        return True
    if not (is_varied and abs(extreme - nearest) > span / 2):
        return False
    count = 0
    for value in column:
        count += value == extreme
    return count > 1


@routine
def shape_of_rest(p: Profile, j: int) -> tuple[float, float, float]:
    """One far value skews any column, so it is set aside. Return how far out it is in deviations
    of the others, and their absolute skewness and their kurtosis."""
    rows = p.seen[j]
    above, below = (p.high[j] - p.mean[j]) / p.deviation[j], (p.low[j] - p.mean[j]) / p.deviation[j]
    z = above if above > -below else below
    shift, squares = -z / (rows - 1), (rows - z * z) / (rows - 1)
    variance = squares - shift * shift
    if variance < _LOST_IN_ROUNDING:
        return np.inf, 0.0, 0.0
    cubes, fourths = (rows * p.skewness[j] - z**3), (rows * p.kurtosis[j] - z**4)
    cubes, fourths = cubes / (rows - 1), fourths / (rows - 1)
    fourths += 6 * shift**2 * squares - 4 * shift * cubes - 3 * shift**4
    cubes += 2 * shift**3 - 3 * shift * squares
    return abs(z) / math.sqrt(variance), abs(cubes) / variance**1.5, fourths / variance**2
