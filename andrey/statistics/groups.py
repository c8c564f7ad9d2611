"""Categories of many levels, allowed for in full without a column for each level.

Regressing on all their levels leaves the same as subtracting each level's mean (Frisch and Waugh
1933). So the other columns' correlations are computed once within each set of such categories.
"""

from itertools import chain, combinations, islice
from typing import NamedTuple

import numpy as np

from andrey.compiled import routine
from andrey.errors import InputError, quoted
from andrey.statistics.embedding import (
    MOST_LEVELS,
    Embedding,
    contrasts_of,
    correlate_blocks,
    standard_blocks,
)
from andrey.tables.table import Table

_MOST_WIDE = 62  # one bit each
_MOST_SETS = 64  # all sets of up to six such categories, or the smallest sets of more
_FEW_LEVELS = 200
_MOST_SWEEPS = 300
_SETTLED = 1e-7
_NOTHING_LEFT = 1e-10


class Groups(NamedTuple):
    """Set 0 is the empty one."""

    bit: np.ndarray  # per variable: its bit if it has many levels, or else 0
    sets: np.ndarray  # as bits
    within: np.ndarray  # [set]: the correlations of the blocks, less the means of those levels
    log_shares: np.ndarray  # [set, column]: ln of the share of its variance that is left
    used: np.ndarray  # per set: the degrees of freedom that its levels take


def groups_of(table: Table, columns: np.ndarray, e: Embedding) -> Groups:
    wide = [v for v, j in enumerate(columns) if len(table.levels[j] or ()) > MOST_LEVELS]
    if len(wide) > _MOST_WIDE:
        raise InputError(
            f"Beside numbers, {_MOST_WIDE} columns can have over {MOST_LEVELS} levels, but "
            f"{quoted(table.names[columns[v]] for v in wide)} do. Merge levels, or leave some out."
        )
    bit = np.zeros(len(columns), np.int64)
    bit[wide] = 1 << np.arange(len(wide))
    by_size = chain.from_iterable(combinations(wide, size + 1) for size in range(len(wide)))
    sets = [(), *islice(by_size, _MOST_SETS - 1)]
    within, log_shares, used = [e.correlation], [np.zeros(len(e.correlation))], [0]
    if wide:
        values, is_contrast = standard_blocks(table, columns), contrasts_of(table, columns, e.first)
        # A gap in the category is one more level.
        codes = {v: np.nan_to_num(table.values[:, columns[v]] + 1).astype(int) for v in wide}
        for members in sets[1:]:
            left, shares = less_means(values, [codes[v] for v in members], table.weights)
            within.append(correlate_blocks(left, table.weights, is_contrast))
            log_shares.append(np.log(shares))
            used.append(_freedom([codes[v] for v in members]))
    masks = np.array([bit[list(members)].sum() for members in sets], np.int64)
    return Groups(bit, masks, np.array(within), np.array(log_shares), np.array(used, float))


def less_means(
    values: np.ndarray,
    groupings: list[np.ndarray],
    weights: np.ndarray | None,
    sweeps: int = _MOST_SWEEPS,
) -> tuple[np.ndarray, np.ndarray]:
    """Each column less the means of the groups, and the share of its variance that this leaves."""
    levels = sum(int(codes.max()) + 1 for codes in groupings)
    if levels <= min(values.shape[1], _FEW_LEVELS) and not np.isnan(values.sum()):
        return _less_indicators(values, groupings, weights)
    left, shares = np.array(values, order="F"), np.empty(values.shape[1])
    for k, column in enumerate(left.T):
        is_seen = ~np.isnan(column)
        mass = is_seen * (1.0 if weights is None else weights)
        rest = np.nan_to_num(column)
        before = mass @ (rest - np.average(rest, weights=mass)) ** 2
        sizes = [np.maximum(np.bincount(codes, mass), 1e-300) for codes in groupings]
        # Alternating projections, which one grouping needs only once.
        for _ in range(sweeps if len(groupings) > 1 else 1):
            change = 0.0
            for codes, size in zip(groupings, sizes, strict=True):
                means = np.bincount(codes, mass * rest) / size
                rest -= means[codes]
                change = max(change, np.abs(means).max())
            if change < _SETTLED:
                break
        shares[k] = max(mass @ rest**2 / before, _NOTHING_LEFT)
        column[is_seen] = rest[is_seen] if shares[k] > _NOTHING_LEFT else 0.0
    return left, shares


def _less_indicators(
    values: np.ndarray, groupings: list[np.ndarray], weights: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """The same by one regression, which is quicker where the columns outnumber the levels."""
    mass = np.ones(len(values)) if weights is None else weights
    indicators = np.vstack([codes == np.arange(codes.max() + 1)[:, None] for codes in groupings])
    left = values.T - (mass @ values / mass.sum())[:, None]
    before, weighted = np.einsum("ij,ij,j->i", left, left, mass), indicators * mass
    inverse = np.linalg.pinv(weighted @ indicators.T, _NOTHING_LEFT, hermitian=True)
    left -= (left @ weighted.T @ inverse) @ indicators
    shares = np.maximum(np.einsum("ij,ij,j->i", left, left, mass) / before, _NOTHING_LEFT)
    left[~(shares > _NOTHING_LEFT)] = 0.0
    return left.T, shares


def _freedom(groupings: list[np.ndarray]) -> int:
    """A grouping that another one splits further, as towns do counties, takes none."""
    counted: list[np.ndarray] = []
    for codes in sorted(groupings, key=lambda codes: -codes.max()):
        if all(_levels(finer * (codes.max() + 1) + codes) > _levels(finer) for finer in counted):
            counted.append(codes)
    return sum(_levels(codes) - 1 for codes in counted)


def _levels(codes: np.ndarray) -> int:
    return len(np.unique(codes))


@routine
def bits_of(g: Groups, variables: np.ndarray) -> int:
    bits = 0
    for v in variables:
        bits |= g.bit[v]
    return bits


@routine
def set_of(g: Groups, bits: int) -> int:
    """Its number, or -1 if it was not computed."""
    for number in range(len(g.sets)):
        if g.sets[number] == bits:
            return number
    return -1
