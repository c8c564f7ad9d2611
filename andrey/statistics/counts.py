"""Contingency tables of categorical columns. Only occupied cells are ever stored.

Small tables are counted on bit masks, 64 rows to a word. Larger ones are counted in one pass
over the rows, and the largest on the rows sorted by stratum, however many levels there are.
"""

from typing import NamedTuple

import numpy as np

from andrey.compiled import routine
from andrey.statistics.bits import count_common, room_for_masks
from andrey.statistics.codes import GAP, Counts

_MOST_GROUPS = 256
_MOST_MASK_PASSES = 500  # one pass over the rows costs about this many over a mask
_MOST_BUCKETS = 2**15
_PLACES_PER_ROW = 4  # a table with more takes longer to clear than the rows do to sort

# Columns of `Tally.cells`, `Tally.groups` and `Tally.runs`.
STRATUM, Y_LEVEL, COUNT, X_LEVEL = 0, 1, 2, 3
# Entries of `Tally.state`.
_GIVEN, _TARGET, _MASKED, SIDE, _SORTED, _KEYED, _OCCUPIED = range(7)
_NOT_YET = -2


class Tally(NamedTuple):
    """One thread's working space. It holds the rows grouped by some given variables and a y."""

    counts: Counts
    cells: np.ndarray  # the result of `tabulate`, sorted by stratum
    given: np.ndarray
    # How many are given, y, the number of masked groups (-1: too many), which side of the double
    # buffers holds them, and the numbers of sorted groups, of buckets, and of those occupied.
    state: np.ndarray
    masks: np.ndarray  # [side, group]
    groups: np.ndarray  # [side, group]
    rows: np.ndarray  # two buffers for sorting; the second ends up sorted
    runs: np.ndarray  # the occupied groups, in the order of the sorted rows
    buckets: np.ndarray  # the result of `fill_buckets`, and a row of working space
    margins: np.ndarray  # two rows of counts by level, all zero between uses


def new_tally(counts: Counts) -> Tally:
    variables, rows = counts.codes.shape
    return Tally(
        counts,
        cells=np.empty((rows + 1, 4), np.int32),
        given=np.empty(variables, int),
        state=np.full(7, -1),
        masks=room_for_masks((2, _MOST_GROUPS + 1), rows),
        groups=np.empty((2, _MOST_GROUPS + 1, 3), int),
        rows=np.empty((2, rows), np.int32),
        runs=np.empty((rows + 1, 3), np.int32),
        buckets=np.empty((2, _MOST_BUCKETS + 1), np.int32),
        margins=np.zeros((2, counts.levels.max() + 1), int),
    )


def entropy_terms(rows: int, worth: float, grid: float) -> np.ndarray:
    """At each count c, 2 c ln c times `worth`. On a `grid`, they add up exactly in any order."""
    sizes = np.arange(rows + 1.0)
    return np.rint(2 * worth * sizes * np.log(np.maximum(sizes, 1)) / grid) * grid


@routine
def tabulate(t: Tally, given: np.ndarray, y: int, x: int) -> int:
    """List the occupied cells of y by x, within each stratum of `given`. Return their number.

    Asking for another x with the same `given` and y reuses the grouping.
    """
    if suits_masks(t.counts, mask_groups(t, given, y), x):
        return _count_masks(t, x)
    buckets = fill_buckets(t, given, y)
    places = (buckets + 1) * (t.counts.levels[x] + 1)
    if buckets and places <= min(_MOST_BUCKETS, _PLACES_PER_ROW * len(t.cells)):
        return _count_buckets(t, y, x)
    sort_rows(t, given, y)
    return _count_rows(t, x)


@routine
def mask_groups(t: Tally, given: np.ndarray, y: int) -> int:
    """Put the rows in masks by stratum and then y, and count those. -1 if they are too many.

    They are `t.masks[t.state[SIDE]]`, and `t.groups` describes them likewise.
    """
    _hold(t, given, y)
    if t.state[_MASKED] == _NOT_YET:
        t.state[_MASKED] = _split_masks(t, given, y)
    return t.state[_MASKED]


@routine
def suits_masks(counts: Counts, groups: int, x: int) -> bool:
    passes = groups * (counts.levels[x] - 1)
    return groups >= 0 and counts.first_mask[x] >= 0 and passes <= _MOST_MASK_PASSES


@routine
def sort_rows(t: Tally, given: np.ndarray, y: int) -> int:
    """Put the rows in `t.rows[1]` by stratum and then y. Count the runs, in `t.runs`."""
    _hold(t, given, y)
    if t.state[_SORTED] == _NOT_YET:
        if fill_buckets(t, given, y):
            t.state[_SORTED] = _sort_by_buckets(t)
        else:
            t.state[_SORTED] = _sort_by_variables(t, given, y)
    return t.state[_SORTED]


@routine
def fill_buckets(t: Tally, given: np.ndarray, y: int) -> int:
    """Count the whole table of `given` and then y, in C order, into `t.buckets[0]`.

    Return its size, or 0 if that is too large. One more bucket takes the rows with gaps.
    """
    _hold(t, given, y)
    if t.state[_KEYED] != _NOT_YET:
        return t.state[_KEYED]
    size = t.counts.levels[y]
    for v in given:
        size = min(size * t.counts.levels[v], _MOST_BUCKETS + 1)
    if size > min(_MOST_BUCKETS, t.rows.shape[1]):
        t.state[_KEYED] = 0
        return 0
    keys, sizes = t.rows[0], t.buckets[0]
    _number_buckets(t, given, y, size)
    for bucket in range(size + 1):
        sizes[bucket] = 0
    for row in range(len(keys)):
        sizes[np.uint32(keys[row])] += 1
    t.state[_KEYED], t.state[_OCCUPIED] = size, _list_occupied(t, y, size)
    return size


@routine
def _number_buckets(t: Tally, given: np.ndarray, y: int, for_gaps: int) -> None:
    """Put each row's bucket in `t.rows[0]`."""
    keys, has_gaps = t.rows[0], False
    for row in range(len(keys)):
        keys[row] = 0
    for k in range(len(given) + 1):
        v = given[k] if k < len(given) else y
        codes, levels = t.counts.codes[v], t.counts.levels[v]
        for row in range(len(keys)):
            keys[row] = keys[row] * levels + codes[row]
        has_gaps |= t.counts.has_gaps[v]
        if has_gaps:
            for row in range(len(keys)):
                keys[row] = for_gaps if codes[row] == GAP else min(keys[row], for_gaps)


@routine
def _list_occupied(t: Tally, y: int, buckets: int) -> int:
    made, levels = 0, t.counts.levels[y]
    for stratum in range(buckets // levels):
        for level in range(levels):
            entry, size = t.runs[np.uint64(made)], t.buckets[0, np.uint32(stratum * levels + level)]
            entry[STRATUM], entry[Y_LEVEL], entry[COUNT] = stratum, level, size
            made += size > 0
    return made


@routine
def _hold(t: Tally, given: np.ndarray, y: int) -> None:
    is_held = t.state[_GIVEN] == len(given) and t.state[_TARGET] == y
    for k in range(len(given)):
        is_held &= t.given[k] == given[k]
        t.given[k] = given[k]
    if not is_held:
        t.state[_GIVEN], t.state[_TARGET] = len(given), y
        t.state[_MASKED] = t.state[_SORTED] = t.state[_KEYED] = _NOT_YET


@routine
def stratum_end(t: Tally, start: int, count: int) -> int:
    """The first of `count` cells that lies beyond the stratum of cell `start`."""
    end = start
    while end < count and t.cells[end, STRATUM] == t.cells[start, STRATUM]:
        end += 1
    return end


@routine
def _split_masks(t: Tally, given: np.ndarray, y: int) -> int:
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
                size = count_common(old, counts.masks[counts.first_mask[v] + level], new)
                entry = t.groups[1 - side, made]
                entry[STRATUM], entry[Y_LEVEL], entry[COUNT] = group, level, size
                made += size > 0
                if made > _MOST_GROUPS:
                    return -1
        side, groups = 1 - side, made
    t.state[SIDE] = side
    return groups


@routine
def _count_masks(t: Tally, x: int) -> int:
    side, last, made = t.state[SIDE], t.counts.levels[x] - 1, 0
    for group in range(t.state[_MASKED]):
        entry, rows = t.groups[side, group], t.masks[side, group]
        left = entry[COUNT]
        for level in range(last + 1):
            size = left
            if level < last or t.counts.has_gaps[x]:
                size = count_common(rows, t.counts.masks[t.counts.first_mask[x] + level], None)
            made = _add_cell(t, made, entry[STRATUM], entry[Y_LEVEL], level, size)
            left -= size
    return made


@routine
def _count_buckets(t: Tally, y: int, x: int) -> int:
    """One pass, which needs no sorting. Each bucket has a place for x's gaps before its levels."""
    keys, codes, sizes = t.rows[0], t.counts.codes[x], t.buckets[1]
    buckets, width, made = t.state[_KEYED], t.counts.levels[x] - GAP, 0
    for place in range((buckets + 1) * width):
        sizes[place] = 0
    for row in range(len(keys)):
        sizes[np.uint32(keys[row] * width + codes[row] - GAP)] += 1
    for group in range(t.state[_OCCUPIED]):
        entry = t.runs[group]
        first = (entry[STRATUM] * t.counts.levels[y] + entry[Y_LEVEL]) * width - GAP
        for level in range(t.counts.levels[x]):
            size = sizes[np.uint32(first + level)]
            made = _add_cell(t, made, entry[STRATUM], entry[Y_LEVEL], level, size)
    return made


@routine
def _add_cell(t: Tally, made: int, stratum: int, y_level: int, x_level: int, size: int) -> int:
    """An empty one is written too, and then overwritten. A branch would often be mispredicted."""
    cell = t.cells[np.uint64(made)]
    cell[STRATUM], cell[Y_LEVEL], cell[X_LEVEL], cell[COUNT] = stratum, y_level, x_level, size
    return made + (size > 0)


@routine
def _sort_by_buckets(t: Tally) -> int:
    keys, order, starts, start = t.rows[0], t.rows[1], t.buckets[1], 0
    for bucket in range(t.state[_KEYED] + 1):
        starts[bucket] = start
        start += t.buckets[0, bucket]
    for row in range(len(keys)):
        key = np.uint32(keys[row])
        order[np.uint64(starts[key])] = row
        starts[key] += 1
    return t.state[_OCCUPIED]


@routine
def _sort_by_variables(t: Tally, given: np.ndarray, y: int) -> int:
    """A radix sort, least significant variable first, which drops the rows with gaps."""
    codes, starts, order, unsorted = t.counts.codes, t.margins[0], t.rows[1], t.rows[0]
    kept = len(order)
    for row in range(kept):
        order[row] = row
    for k in range(len(given) + 1):
        v, before, kept = given[k - 1] if k else y, kept, 0
        for row in order[:before]:
            if codes[v, row] != GAP:
                unsorted[kept] = row
                starts[codes[v, row] + 1] += 1
                kept += 1
        for level in range(t.counts.levels[v]):
            starts[level + 1] += starts[level]
        for row in unsorted[:kept]:
            order[starts[codes[v, row]]] = row
            starts[codes[v, row]] += 1
        for level in range(t.counts.levels[v] + 1):
            starts[level] = 0
    made = stratum = 0
    for place in range(kept):
        row, before = order[place], order[max(place - 1, 0)]
        is_new_stratum = place == 0
        for v in given:
            is_new_stratum |= codes[v, row] != codes[v, before]
        stratum += is_new_stratum
        if is_new_stratum or codes[y, row] != codes[y, before]:
            entry = t.runs[made]
            entry[STRATUM], entry[Y_LEVEL], entry[COUNT] = stratum, codes[y, row], 0
            made += 1
        t.runs[made - 1, COUNT] += 1
    return made


@routine
def _count_rows(t: Tally, x: int) -> int:
    codes, sizes, order = t.counts.codes[x], t.margins[0], t.rows[1]
    made = start = 0
    for group in range(t.state[_SORTED]):
        entry, first_cell = t.runs[group], made
        for row in order[start : start + entry[COUNT]]:
            if codes[row] == GAP:
                continue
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
