"""What does not stop a fit but weakens it: skew, outliers, repeated rows and rows in sequence."""

import math
from collections.abc import Iterable

import numpy as np

from andrey.data.bits import scramble
from andrey.data.profile import Profile
from andrey.data.table import Table
from andrey.errors import quoted

_STRONG_SKEW = 2.5  # an exponential distribution has 2
_HEAVY_TAILS = 20.0
_FAR_OUT = 10.0  # standard deviations of the other values
_MANY_REPEATS = 0.1
_ROWS_SCREENED = 100_000
_SERIAL = 0.3


def shapes(
    table: Table, profile: Profile, is_continuous: np.ndarray
) -> tuple[tuple[str, ...], list[str]]:
    """The names of the skewed columns, and a note on outliers in the others."""
    p, rows = profile, profile.seen
    with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
        above, below = (p.high - p.mean) / p.deviation, (p.low - p.mean) / p.deviation
        z = np.where(above > -below, above, below)
        # One far value skews any column, so the rest are judged without it.
        shift = -z / (rows - 1)
        squares = (rows - z * z) / (rows - 1)
        variance = squares - shift * shift
        cubes = (rows * p.skewness - z**3) / (rows - 1) - 3 * shift * squares + 2 * shift**3
        is_skewed = (cubes * cubes > _STRONG_SKEW**2 * variance**3) & (variance > 1e-4)
        has_outlier = (z * z > _FAR_OUT**2 * variance) | (p.kurtosis > _HEAVY_TAILS)
    skewed = tuple(table.names[j] for j in np.flatnonzero(is_skewed & is_continuous))
    places = []
    for j in np.flatnonzero(has_outlier & ~is_skewed & is_continuous)[:4].tolist():
        value = p.high[j] if z[j] > 0 else p.low[j]
        row = int((table.values[:, j] == value).argmax())
        places.append(f"{table.names[j]!r} ({value:.4g} in data row {row + 1})")
    if not places:
        return skewed, []
    return skewed, [
        f"Far outliers in {', '.join(places)}. A few such rows can make or hide an edge. Check "
        "them, or limit their pull with --transform rank."
    ]


def skew_note(names: Iterable[str]) -> str:
    return (
        f"Strong skew in {quoted(names, 5)}. The Gaussian tests and scores then lean on a few "
        "large values, and may miss or invent edges. --transform rank removes the skew."
    )


def rows(
    table: Table, profile: Profile, is_variable: np.ndarray, is_continuous: np.ndarray
) -> list[str]:
    """Notes on rows that are not independent draws."""
    if not is_continuous.any():
        return []  # rows of categories repeat of themselves
    notes = []
    if repeats := _repeated_rows(table.values, is_variable):
        notes.append(
            f"{repeats:,} of the {table.rows:,} rows repeat another exactly. Copies count as fresh "
            "evidence, which adds false edges. Remove them unless each was observed."
        )
    limit = max(_SERIAL, 6 / math.sqrt(table.rows))
    serial = np.flatnonzero((np.abs(profile.serial) > limit) & is_continuous)
    if len(serial) and (names := _serial_beyond_sorting(table, profile, serial, limit)):
        notes.append(
            f"Neighbouring rows are correlated in {quoted(names, 5)}, as in a time series or in "
            "groups. Every method takes rows as independent, so expect false edges. Differences "
            "between rows, or rows far apart, are safer."
        )
    return notes


def _repeated_rows(values: np.ndarray, is_variable: np.ndarray) -> int:
    """Their number, if it is large and far above what coarse values give by chance."""
    column = np.sort(values[:, is_variable.argmax()])
    if np.count_nonzero(column[1:] > column[:-1]) > (1 - _MANY_REPEATS) * len(values):
        return 0

    def count(columns: np.ndarray, is_shuffled: bool) -> int:
        keys, rng = np.zeros(len(values), np.uint64), np.random.default_rng(0)
        for j in columns.tolist():
            bits = (values[:, j] + 0.0).view(np.uint64)
            keys ^= rng.permutation(np.sort(bits)) if is_shuffled else bits
            keys = scramble(keys)
        keys.sort()
        return int(np.count_nonzero(keys[1:] == keys[:-1]))

    variables, many = np.flatnonzero(is_variable), _MANY_REPEATS * len(values)
    if count(variables[:3], False) < many or (repeats := count(variables, False)) < many:
        return 0
    return repeats if repeats > 20 * count(variables, True) else 0


def _serial_beyond_sorting(
    table: Table, profile: Profile, serial: np.ndarray, limit: float
) -> list[str]:
    """Sorting by a variable makes its relatives serial too, and does no harm."""
    values = table.values[:_ROWS_SCREENED]
    keys = []
    for j in np.flatnonzero(profile.serial > 0.5).tolist():
        column = values[:, j]
        steps = np.diff(column[~np.isnan(column)])
        if table.levels[j] and 2 * np.count_nonzero(steps) < len(steps):
            if np.count_nonzero(steps) < len(table.levels[j] or ()) <= 50:
                keys += [column == code for code in range(len(table.levels[j] or ()))]
        elif ((steps >= 0).all() or (steps <= 0).all()) and not (np.abs(steps) == 1).all():
            keys.append(_standard(values, profile, j))
    if not keys:
        return [table.names[j] for j in serial]
    known = np.column_stack([np.ones(len(values)), *keys])
    series = np.column_stack([_standard(values, profile, j) for j in serial])
    left = series - known @ np.linalg.lstsq(known, series)[0]
    sizes = (left * left).sum(axis=0)
    stays = (np.abs((left[1:] * left[:-1]).sum(axis=0)) > limit * sizes) & (sizes > 1e-6)
    return [table.names[j] for j in serial[stays]]


def _standard(values: np.ndarray, profile: Profile, j: int) -> np.ndarray:
    return np.nan_to_num((values[:, j] - profile.mean[j]) / profile.deviation[j])
