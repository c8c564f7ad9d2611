"""A part of the rows that is the same in any order of the rows, and in any units."""

import numpy as np

from andrey.tables.profile import profile_of
from andrey.tables.table import Table

_GOLDEN = (5**0.5 - 1) / 2


def canonical_sample(table: Table, columns: np.ndarray, most: int) -> Table:
    """Up to `most` rows, evenly spread and in an order that their values fix.

    `columns` are those that vary, in canonical order.
    """
    p, keys = profile_of(table), np.zeros(table.rows)
    for v, j in enumerate(columns.tolist()):
        if table.levels[j]:  # a level is known by how common it is
            codes = np.nan_to_num(table.values[:, j] + 1).astype(int)
            sizes = (np.bincount(codes) / table.rows)[codes]
        else:
            sizes = np.abs(table.values[:, j] - p.mean[j]) / p.deviation[j]
        keys += (1 + v * _GOLDEN % 1) * np.fmax(sizes, -1)
    order = keys.round(8).argsort()
    if table.rows > most:
        order = order[(2 * np.arange(most) + 1) * table.rows // (2 * most)]
    return table.take_rows(order)


def series_of(table: Table, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Numbers are standardised, with their longer tail on top. Categories keep their codes.

    Also give -1 for each series that this turns upside down, and 1 for the others.
    """
    p, series = profile_of(table), table.values.T[columns]
    is_number = np.array([table.levels[j] is None for j in columns], bool)
    scales = np.where(p.skewness < -1e-9, -p.deviation, p.deviation)[columns]
    series -= np.where(is_number, p.mean[columns], 0)[:, None]
    series /= np.where(is_number & (p.span[columns] > 0), scales, 1)[:, None]
    return series, np.where(is_number & (scales < 0), -1.0, 1.0)
