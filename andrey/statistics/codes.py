"""Categorical columns as small integers, and as a bit mask for each level."""

from typing import NamedTuple

import numpy as np

from andrey.compiled import kernel
from andrey.statistics.bits import room_for_masks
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
    masks = room_for_masks((sizes.sum(),), codes.shape[1])
    _fill_masks(codes, first_mask, sizes, masks)
    return Counts(codes, levels, codes.min(axis=1) == GAP, first_mask, masks)


@kernel
def _fill_masks(
    codes: np.ndarray, first_mask: np.ndarray, sizes: np.ndarray, masks: np.ndarray
) -> None:
    for v in range(len(codes)):
        for place in range(masks.shape[1]):
            part = codes[v, 64 * place : 64 * (place + 1)]
            for level in range(sizes[v]):
                word = np.uint64(0)
                for row in range(len(part)):
                    word |= np.uint64(part[row] == level) << np.uint64(row)
                masks[first_mask[v] + level, place] = word
