"""What does not stop a fit but weakens it: skew, outliers, repeated rows and rows in sequence."""

from collections.abc import Iterable

import numpy as np

from andrey.data.audit.screening import MANY_REPEATS, serial_limit
from andrey.data.bits import scramble
from andrey.data.profile import Profile
from andrey.data.table import Table
from andrey.errors import quoted

_ROWS_SCREENED = 100_000


def outliers(table: Table, p: Profile, columns: list[int]) -> list[str]:
    places = []
    for j in columns[:4]:
        value = p.high[j] if p.high[j] - p.mean[j] > p.mean[j] - p.low[j] else p.low[j]
        row = (table.values[:, j] == value).argmax()
        places.append(f"{table.names[j]!r} ({value:.4g} in data row {row + 1})")
    if not places:
        return []
    return [
        f"Far outliers in {', '.join(places)}. A few such rows can make or hide an edge. Check "
        "them, or limit their pull with --transform rank."
    ]


def skew_note(names: Iterable[str]) -> str:
    return (
        f"Strong skew in {quoted(names, 5)}. The Gaussian tests and scores then lean on a few "
        "large values, and may miss or invent edges. --transform rank removes the skew."
    )


def repeated_rows(values: np.ndarray) -> list[str]:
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
    return [
        f"{repeats:,} of the {len(values):,} rows repeat another exactly. Copies count as fresh "
        "evidence, which adds false edges. Remove them unless each was observed."
    ]


def serial_rows(table: Table, profile: Profile, columns: list[int]) -> list[str]:
    if not columns or not (names := _serial_beyond_sorting(table, profile, np.array(columns))):
        return []
    return [
        f"Neighbouring rows are correlated in {quoted(names, 5)}, as in a time series or in "
        "groups. Every method takes rows as independent, so expect false edges. Differences "
        "between rows, or rows far apart, are safer."
    ]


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
