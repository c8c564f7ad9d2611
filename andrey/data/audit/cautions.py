"""What does not stop a fit but weakens it: skew, outliers, repeated rows and rows in sequence."""

import math
from collections.abc import Sequence

import numpy as np

from andrey.advice import option
from andrey.data.audit.screening import (
    FAR_OUT,
    HEAVY_TAILS,
    MANY_REPEATS,
    Suspects,
    serial_limit,
    shape_of_rest,
)
from andrey.errors import quoted
from andrey.listing import figure
from andrey.notes import Note, Topic, note
from andrey.statistics.bits import scramble
from andrey.tables.profile import Profile
from andrey.tables.table import Table

_ROWS_SCREENED = 100_000
_FALSE_ALARMS = 0.005
_SKEWED_BY_CHANCE = 0.07  # the share of exponential columns, at most
_SPIKY = 6.0  # kurtosis


def notes_on(
    table: Table, p: Profile, suspects: Suspects, measured: set[int], row_numbers: Sequence[int]
) -> list[Note]:
    """`measured` are the columns that a search reads as numbers."""
    notes = _outliers(table, p, [j for j in suspects.outlying if j in measured], row_numbers)
    if table.is_counted:
        return notes
    if table.timing is None:
        notes += _rows_in_sequence(table, p, [j for j in suspects.serial if j in measured])
    if suspects.repeating and measured:  # rows of categories alone repeat of themselves
        notes += _repeats(table.values)
    return notes


def skewed(table: Table, p: Profile, suspects: list[int]) -> tuple[str, ...]:
    """The suspects, unless exponential columns might have looked as skewed by chance."""
    width = len(table.names)

    def is_beyond_doubt(j: int) -> bool:
        error = min(7 / math.sqrt(p.seen[j]), 0.6)  # of an exponential's skewness, which is 2
        return shape_of_rest(p, j)[1] > 2 + error * math.sqrt(2 * _log_odds(width))

    if len(suspects) < 3 + _SKEWED_BY_CHANCE * width and not any(map(is_beyond_doubt, suspects)):
        return ()
    return tuple(table.names[j] for j in suspects)


def _outliers(
    table: Table, p: Profile, suspects: list[int], row_numbers: Sequence[int]
) -> list[Note]:
    columns = [j for j in suspects if _is_beyond_chance(p, j, len(table.names))]
    values, rows = [], []
    for j in columns[:4]:
        value = p.high[j] if p.high[j] - p.mean[j] > p.mean[j] - p.low[j] else p.low[j]
        values.append(float(value))
        rows.append(int(row_numbers[(table.values[:, j] == value).argmax()]))
    return [_far_outliers([table.names[j] for j in columns[:4]], values, rows)] if columns else []


def _is_beyond_chance(p: Profile, j: int, width: int) -> bool:
    """An exponential tail reaches farther in more cells, and few rows understate its deviation."""
    if p.next_low[j] == p.high[j]:
        return False  # a flag
    distance, skewness, kurtosis = shape_of_rest(p, j)
    reach = max(FAR_OUT, _log_odds(p.seen[j] * width) * min(skewness / 1.5, 1.1))
    limit = reach * (1 + 3 * _log_odds(width) / max(p.seen[j] - 3, 1))
    return distance > limit or kurtosis > HEAVY_TAILS


def _log_odds(tries: float) -> float:
    """How rare an event must be, as a logarithm, for so many tries to give no false alarm."""
    return math.log(tries / _FALSE_ALARMS)


@note(Topic.OUTLIERS)
def _far_outliers(columns: list[str], values: list[float], rows: list[int]) -> str:
    places = [
        f"{name!r} ({figure(value, 4)} in data row {row})"
        for name, value, row in zip(columns, values, rows, strict=True)
    ]
    return (
        f"Far outliers in {', '.join(places)}. A few such rows can make or hide an edge. Check "
        f"them, or limit their pull with {option('transform', 'rank')}."
    )


@note(Topic.SHAPE)
def strong_skew(columns: Sequence[str]) -> str:
    return (
        f"Strong skew in {quoted(columns, 5)}. The Gaussian tests and scores then lean on a few "
        f"large values, and may miss or invent edges. {option('transform', 'rank')} removes the "
        "skew."
    )


def _repeats(values: np.ndarray) -> list[Note]:
    """A note if there are many, and far more than coarse values give by chance."""

    def count(is_shuffled: bool) -> int:
        keys, rng = np.zeros(len(values), np.uint64), np.random.default_rng(0)
        for column in values.T:
            bits = (column + 0.0).view(np.uint64)
            keys = scramble(keys ^ (rng.permutation(np.sort(bits)) if is_shuffled else bits))
        keys.sort()
        return int(np.count_nonzero(keys[1:] == keys[:-1]))

    repeats = count(False)
    if repeats < MANY_REPEATS * len(values) or repeats < 20 * max(count(True), 0.5):
        return []
    return [_repeated_rows(repeats, len(values))]


@note(Topic.DEPENDENT_ROWS)
def _repeated_rows(repeats: int, rows: int) -> str:
    return (
        f"{repeats:,} of the {rows:,} rows repeat another exactly. Copies count as fresh "
        "evidence, which adds false edges. Remove them unless each was observed."
    )


def _rows_in_sequence(table: Table, profile: Profile, columns: list[int]) -> list[Note]:
    columns = [j for j in columns if profile.kurtosis[j] < _SPIKY or _has_runs(table, j)]
    if not columns or not (names := _serial_beyond_sorting(table, profile, np.array(columns))):
        return []
    return [_serial_rows(names)]


@note(Topic.DEPENDENT_ROWS)
def _serial_rows(columns: list[str]) -> str:
    return (
        f"Neighbouring rows are correlated in {quoted(columns, 5)}, as in a time series or in "
        "groups. This fit takes the rows as independent, so expect false edges. If they are in "
        f"time order, the default method models that, given {option('lags', 'auto')}."
    )


def _has_runs(table: Table, j: int) -> bool:
    """Two spikes side by side correlate any column with itself, but not its ups and downs."""
    values = table.values[:_ROWS_SCREENED, j]
    values = values[~np.isnan(values)]
    if len(values) < 2:
        return False
    sides = np.sign(values - np.median(values))
    sides -= sides.mean()
    return bool(abs(sides[1:] @ sides[:-1]) > 0.6 * serial_limit(table.rows) * (sides @ sides))


def _serial_beyond_sorting(table: Table, profile: Profile, serial: np.ndarray) -> list[str]:
    """Sorting by a variable makes its relatives serial too, and does no harm."""
    values, limit = table.values[:_ROWS_SCREENED], serial_limit(table.rows)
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
