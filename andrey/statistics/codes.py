"""Categorical columns as small integers, and as a bit mask for each level."""

from typing import NamedTuple

import numpy as np

from andrey.compiled import kernel
from andrey.tables.table import Table

GAP = -1  # the code of a missing cell; a table counts the rows complete in its own variables

_MOST_MASKED_LEVELS = 16


class Counts(NamedTuple):
    """The rows. After the real variables comes a constant one, for tables without an x."""

    codes: np.ndarray  # [variable, row]
    levels: np.ndarray  # per variable; all of them occur
    has_gaps: np.ndarray  # per variable
    first_mask: np.ndarray  # per variable: the row of `masks` for level 0, or -1 if it has none
    masks: np.ndarray  # the rows at one level of one variable, as bits

    def take(self, order: np.ndarray) -> "Counts":
        order = np.append(order, len(order))
        return Counts(
            self.codes[order],
            self.levels[order],
            self.has_gaps[order],
            self.first_mask[order],
            self.masks,
        )


def count_table(table: Table, columns: np.ndarray) -> Counts:
    rows = len(table.values)
    codes = np.zeros((len(columns) + 1, rows), np.int32)
    levels = np.ones(len(columns) + 1, int)
    for v, j in enumerate(columns.tolist()):
        column = table.values[:, j]
        codes[v] = np.nan_to_num(column, nan=GAP) if np.isnan(column.sum()) else column
        levels[v] = len(table.levels[j] or ())
    return count_codes(codes, levels)


def count_codes(codes: np.ndarray, levels: np.ndarray) -> Counts:
    sizes = np.where(levels <= _MOST_MASKED_LEVELS, levels, 0)
    first_mask = np.where(sizes > 0, sizes.cumsum() - sizes, -1)
    masks = np.zeros((sizes.sum(), -(-codes.shape[1] // 64)), np.uint64)
    counts = Counts(codes, levels, codes.min(axis=1) == GAP, first_mask, masks)
    _fill_masks(counts)
    return counts


@kernel
def _fill_masks(counts: Counts) -> None:
    for v in range(len(counts.codes)):
        if counts.first_mask[v] >= 0:
            for row in range(counts.codes.shape[1]):
                if counts.codes[v, row] != GAP:
                    mask = counts.first_mask[v] + counts.codes[v, row]
                    counts.masks[mask, row >> 6] |= np.uint64(1) << np.uint64(row & 63)
