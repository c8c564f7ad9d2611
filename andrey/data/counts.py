"""Contingency tables of categorical columns. Only occupied cells are ever stored.

Small tables are counted on bit masks, 64 rows to a word. Large ones are counted on the rows sorted
by stratum, in time linear in the rows however many levels there are.
"""

from typing import Any, NamedTuple

import numba
import numpy as np
from numba.extending import intrinsic

from andrey.compiled import kernel, routine
from andrey.data.checks import refuse_non_finite
from andrey.data.table import Table

_MOST_MASKED_LEVELS = 16
_MOST_GROUPS = 256
_MOST_MASK_PASSES = 400  # one pass over the rows costs about this many over a mask

# Columns of `Tally.cells` and `Tally.groups`.
STRATUM, Y_LEVEL, COUNT, X_LEVEL = 0, 1, 2, 3
# Entries of `Tally.state`.
_GIVEN, _TARGET, _MASKED, _SIDE, _SORTED = range(5)


class Counts(NamedTuple):
    """The rows. After the real variables comes a constant one, for tables without an x."""

    codes: np.ndarray  # [variable, row]
    levels: np.ndarray  # per variable; all of them occur
    first_mask: np.ndarray  # per variable: the row of `masks` for level 0, or -1 if it has none
    masks: np.ndarray  # the rows at one level of one variable, as bits

    def take(self, order: np.ndarray) -> "Counts":
        order = np.append(order, len(order))
        return Counts(self.codes[order], self.levels[order], self.first_mask[order], self.masks)


class Tally(NamedTuple):
    """One thread's working space. It holds the rows grouped by some given variables and a y."""

    counts: Counts
    cells: np.ndarray  # the result of `tabulate`, sorted by stratum
    given: np.ndarray
    # How many are given, y, the number of masked groups (-1: too many), which side of the double
    # buffers holds them, and the number of sorted groups (-1: not sorted yet).
    state: np.ndarray
    masks: np.ndarray  # [side, group]
    groups: np.ndarray  # [side, group]
    rows: np.ndarray  # two buffers for sorting; the second ends up sorted
    sorted_groups: np.ndarray
    margins: np.ndarray  # two rows of counts by level, all zero between uses


def count_table(table: Table, columns: np.ndarray) -> Counts:
    rows = len(table.values)
    codes = np.zeros((len(columns) + 1, rows), np.int32)
    levels = np.ones(len(columns) + 1, int)
    for v, j in enumerate(columns.tolist()):
        column = table.values[:, j]
        if np.isnan(column.sum()):
            refuse_non_finite(table, j)
        codes[v], levels[v] = column, len(table.levels[j] or ())
    sizes = np.where(levels <= _MOST_MASKED_LEVELS, levels, 0)
    first_mask = np.where(sizes > 0, sizes.cumsum() - sizes, -1)
    counts = Counts(codes, levels, first_mask, np.zeros((sizes.sum(), -(-rows // 64)), np.uint64))
    _fill_masks(counts)
    return counts


def new_tally(counts: Counts) -> Tally:
    variables, rows = counts.codes.shape
    return Tally(
        counts,
        cells=np.empty((rows, 4), int),
        given=np.empty(variables, int),
        state=np.full(5, -1),
        masks=np.empty((2, _MOST_GROUPS + 1, counts.masks.shape[1]), np.uint64),
        groups=np.empty((2, _MOST_GROUPS + 1, 3), int),
        rows=np.empty((2, rows), np.int32),
        sorted_groups=np.empty((rows, 3), int),
        margins=np.zeros((2, counts.levels.max() + 1), int),
    )


def canonical_order(counts: Counts, names: list[str]) -> np.ndarray:
    """An order of the variables that does not depend on their positions or their levels' names."""
    keys = _concentrations(new_tally(counts)).tolist()
    return np.array(sorted(range(len(names)), key=lambda v: (keys[v], names[v])), int)


@kernel
def _concentrations(t: Tally) -> np.ndarray:
    """For each variable, the squared counts of its tables with every variable, summed exactly."""
    d = len(t.counts.levels) - 1
    sums = np.zeros(d, np.int64)
    for y in range(d):
        for x in range(y + 1):
            for cell in range(tabulate(t, t.given[:0], y, x)):
                sums[y] += t.cells[cell, COUNT] ** 2
                sums[x] += t.cells[cell, COUNT] ** 2
    return sums


@kernel
def _fill_masks(counts: Counts) -> None:
    for v in range(len(counts.codes)):
        if counts.first_mask[v] >= 0:
            for row in range(counts.codes.shape[1]):
                mask = counts.first_mask[v] + counts.codes[v, row]
                counts.masks[mask, row >> 6] |= np.uint64(1) << np.uint64(row & 63)


@routine
def tabulate(t: Tally, given: np.ndarray, y: int, x: int) -> int:
    """List the occupied cells of y by x, within each stratum of `given`. Return their number.

    Asking for another x with the same `given` and y reuses the grouping.
    """
    is_held = t.state[_GIVEN] == len(given) and t.state[_TARGET] == y
    for k in range(len(given)):
        is_held &= t.given[k] == given[k]
        t.given[k] = given[k]
    if not is_held:
        t.state[_GIVEN], t.state[_TARGET], t.state[_SORTED] = len(given), y, -1
        t.state[_MASKED] = _mask_groups(t, given, y)
    passes = t.state[_MASKED] * (t.counts.levels[x] - 1)
    if t.state[_MASKED] >= 0 and t.counts.first_mask[x] >= 0 and passes <= _MOST_MASK_PASSES:
        return _count_masks(t, x)
    if t.state[_SORTED] < 0:
        t.state[_SORTED] = _sort_groups(t, given, y)
    return _count_rows(t, x)


@routine
def stratum_end(t: Tally, start: int, count: int) -> int:
    """The first of `count` cells that lies beyond the stratum of cell `start`."""
    end = start
    while end < count and t.cells[end, STRATUM] == t.cells[start, STRATUM]:
        end += 1
    return end


@routine
def _mask_groups(t: Tally, given: np.ndarray, y: int) -> int:
    counts = t.counts
    everyone, first = counts.masks[counts.first_mask[-1]], t.masks[0, 0]
    for word in range(len(first)):
        first[word] = everyone[word]
    side, groups = 0, 1
    for k in range(len(given) + 1):
        v = given[k] if k < len(given) else y
        if counts.first_mask[v] < 0:
            return -1
        made = 0
        for group in range(groups):
            for level in range(counts.levels[v]):
                old, new = t.masks[side, group], t.masks[1 - side, made]
                mask, size = counts.masks[counts.first_mask[v] + level], 0
                for word in range(len(new)):
                    new[word] = old[word] & mask[word]
                    size += _bits(new[word])
                entry = t.groups[1 - side, made]
                entry[STRATUM], entry[Y_LEVEL], entry[COUNT] = group, level, size
                made += size > 0
                if made > _MOST_GROUPS:
                    return -1
        side, groups = 1 - side, made
    t.state[_SIDE] = side
    return groups


@routine
def _count_masks(t: Tally, x: int) -> int:
    side, last, made = t.state[_SIDE], t.counts.levels[x] - 1, 0
    for group in range(t.state[_MASKED]):
        entry, rows = t.groups[side, group], t.masks[side, group]
        left = entry[COUNT]
        for level in range(last + 1):
            size = left
            if level < last and left > 0:
                mask, size = t.counts.masks[t.counts.first_mask[x] + level], 0
                for word in range(len(rows)):
                    size += _bits(rows[word] & mask[word])
            if size > 0:
                cell = t.cells[made]
                cell[STRATUM], cell[Y_LEVEL] = entry[STRATUM], entry[Y_LEVEL]
                cell[X_LEVEL], cell[COUNT] = level, size
                made += 1
                left -= size
    return made


@routine
def _sort_groups(t: Tally, given: np.ndarray, y: int) -> int:
    """Sort the rows by stratum and then y, least significant variable first. List the runs."""
    codes, starts, order, unsorted = t.counts.codes, t.margins[0], t.rows[1], t.rows[0]
    for row in range(len(order)):
        order[row] = row
    for k in range(len(given) + 1):
        v = given[k - 1] if k else y
        for place in range(len(order)):
            unsorted[place] = order[place]
            starts[codes[v, place] + 1] += 1
        for level in range(t.counts.levels[v]):
            starts[level + 1] += starts[level]
        for row in unsorted:
            order[starts[codes[v, row]]] = row
            starts[codes[v, row]] += 1
        for level in range(t.counts.levels[v] + 1):
            starts[level] = 0
    made = stratum = 0
    for place in range(len(order)):
        row, before = order[place], order[place - 1]
        is_new_stratum = place == 0
        for v in given:
            is_new_stratum |= codes[v, row] != codes[v, before]
        stratum += is_new_stratum
        if is_new_stratum or codes[y, row] != codes[y, before]:
            entry = t.sorted_groups[made]
            entry[STRATUM], entry[Y_LEVEL], entry[COUNT] = stratum, codes[y, row], 0
            made += 1
        t.sorted_groups[made - 1, COUNT] += 1
    return made


@routine
def _count_rows(t: Tally, x: int) -> int:
    codes, sizes, order = t.counts.codes[x], t.margins[0], t.rows[1]
    made = start = 0
    for group in range(t.state[_SORTED]):
        entry, first_cell = t.sorted_groups[group], made
        for row in order[start : start + entry[COUNT]]:
            if sizes[codes[row]] == 0:
                t.cells[made, X_LEVEL] = codes[row]
                made += 1
            sizes[codes[row]] += 1
        start += entry[COUNT]
        for place in range(first_cell, made):
            cell = t.cells[place]
            cell[STRATUM], cell[Y_LEVEL] = entry[STRATUM], entry[Y_LEVEL]
            cell[COUNT], sizes[cell[X_LEVEL]] = sizes[cell[X_LEVEL]], 0
    return made


@intrinsic
def _bits(typing_context: Any, word: Any) -> Any:
    """The number of bits set, by the processor's own instruction."""
    return numba.int64(word), lambda context, builder, signature, values: builder.ctpop(values[0])
