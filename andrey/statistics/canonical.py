"""Orders of the variables, rows and levels of a categorical table that its data alone fix."""

import numpy as np

from andrey.compiled import kernel
from andrey.statistics.bits import scramble
from andrey.statistics.codes import GAP, Counts, count_codes
from andrey.statistics.counts import COUNT, Tally, new_tally, tabulate

_REFINEMENTS = 2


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


def canonical_codes(counts: Counts) -> np.ndarray:
    """The codes, with rows and levels in an order that ignores their positions and names.

    Each level is coloured by the rows that have it, and each row by its levels, in turns. Equal
    rows end up side by side.
    """
    codes, rows = counts.codes, np.zeros(counts.codes.shape[1], np.uint64)
    for _ in range(_REFINEMENTS):
        weights = (rows >> np.uint64(40)) + 1.0  # small enough to add up exactly
        colours = [
            np.bincount(column - GAP, weights, size - GAP).astype(np.uint64)
            for column, size in zip(codes, counts.levels.tolist(), strict=True)
        ]
        for v, colour in enumerate(colours):
            colour[0] = 0  # the gaps
            rows += scramble(colour * np.uint64(len(codes)) + np.uint64(v))[codes[v] - GAP]
        rows = scramble(rows)
    order, ordered = rows.argsort(), np.empty_like(codes)
    for v, colour in enumerate(colours):
        ranks = np.append(colour[1:].argsort(kind="stable").argsort(), GAP)
        ordered[v] = ranks[codes[v, order]]
    return ordered


def thinned(counts: Counts, rows: int) -> Counts:
    """Evenly spaced rows of the canonical order. A rare level may be lacking from them."""
    chosen = np.arange(rows) * counts.codes.shape[1] // rows
    return count_codes(np.ascontiguousarray(canonical_codes(counts)[:, chosen]), counts.levels)
