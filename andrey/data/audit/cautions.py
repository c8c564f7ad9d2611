"""What does not stop a fit but weakens it: skew, outliers, repeated rows and rows in sequence."""

from collections.abc import Sequence

import numpy as np

from andrey.advice import option
from andrey.data.audit.screening import MANY_REPEATS, serial_limit
from andrey.errors import quoted
from andrey.notes import Note, Topic, note
from andrey.statistics.bits import scramble
from andrey.tables.profile import Profile
from andrey.tables.table import Table

_ROWS_SCREENED = 100_000


def outliers(table: Table, p: Profile, columns: list[int]) -> list[Note]:
    values, rows = [], []
    for j in columns[:4]:
        value = p.high[j] if p.high[j] - p.mean[j] > p.mean[j] - p.low[j] else p.low[j]
        values.append(float(value))
        rows.append(int((table.values[:, j] == value).argmax()) + 1)
    return [_far_outliers([table.names[j] for j in columns[:4]], values, rows)] if columns else []


@note(Topic.OUTLIERS)
def _far_outliers(columns: list[str], values: list[float], rows: list[int]) -> str:
    places = [
        f"{name!r} ({value:.4g} in data row {row})"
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


def repeated_rows(values: np.ndarray) -> list[Note]:
    """A note if there are many, and far more than coarse values give by chance."""

    def count(is_shuffled: bool) -> int:
        keys, rng = np.zeros(len(values), np.uint64), np.random.default_rng(0)
        for column in values.T:
            bits = (column + 0.0).view(np.uint64)
            keys = scramble(keys ^ (rng.permutation(np.sort(bits)) if is_shuffled else bits))
        keys.sort()
        return int(np.count_nonzero(keys[1:] == keys[:-1]))

    repeats = count(False)
    if repeats < MANY_REPEATS * len(values) or repeats < 20 * count(True):
        return []
    return [_repeated_rows(repeats, len(values))]


@note(Topic.DEPENDENT_ROWS)
def _repeated_rows(repeats: int, rows: int) -> str:
    return (
        f"{repeats:,} of the {rows:,} rows repeat another exactly. Copies count as fresh "
        "evidence, which adds false edges. Remove them unless each was observed."
    )


def serial_rows(table: Table, profile: Profile, columns: list[int]) -> list[Note]:
    if not columns or not (names := _serial_beyond_sorting(table, profile, np.array(columns))):
        return []
    return [_serial_rows(names)]


@note(Topic.DEPENDENT_ROWS)
def _serial_rows(columns: list[str]) -> str:
    return (
        f"Neighbouring rows are correlated in {quoted(columns, 5)}, as in a time series or in "
        "groups. Every method takes rows as independent, so expect false edges. Differences "
        "between rows, or rows far apart, are safer."
    )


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
