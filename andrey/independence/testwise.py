"""Gaussian and mixed tests on the rows that are complete in their own variables.

That is valid if cells are missing completely at random, and often beyond (Strobl, Visweswaran and
Spirtes 2018).
"""

import math
from typing import NamedTuple

import numpy as np

from andrey.compiled import implements, inlined
from andrey.independence.chi_square import ChiSquareTest, log_tail, statistic
from andrey.independence.fisher_z import z_of_last_two
from andrey.independence.verdict import NO_VERDICT, are_too_few
from andrey.statistics.bits import bit_count, lowest_bit, pack_rows
from andrey.statistics.embedding import CONTRAST_NOISE, Embedding, with_own_space
from andrey.statistics.products import products_of
from andrey.statistics.sums import add_products

_NO_VARIANCE = 1e-12
_AT_ONCE = 8  # bits


class _Rows(NamedTuple):
    values: np.ndarray  # [column, row], standardised, 0 in a gap; the last column is all 1
    products: np.ndarray  # of those columns, summed over all rows
    seen: np.ndarray  # [variable]: the rows where it has a value, as bits; last, every row
    first: np.ndarray  # the columns of variable v are `first[v] : first[v + 1]`
    damping: np.ndarray  # per column; see `andrey.statistics.embedding`
    # Working space: the embedding of one test's variables, its columns, and 0, 1, 2...
    own: Embedding
    columns: np.ndarray
    numbers: np.ndarray
    kept: np.ndarray  # its rows, as bits
    listed: np.ndarray  # those rows, or else the others, by number


class CompleteNumbers(NamedTuple):
    """Fisher's z."""

    rows: _Rows


class CompleteBlocks(NamedTuple):
    """The likelihood ratio of `andrey.independence.mixed`."""

    rows: _Rows


def testwise_test(
    standard: np.ndarray, first: np.ndarray, is_contrast: np.ndarray, *, is_fisher_z: bool
) -> ChiSquareTest:
    rows, width = standard.shape
    values = np.ones((width + 1, rows))
    values[:width] = standard.T
    is_gap = np.isnan(values)
    values[is_gap] = 0.0
    seen, products = pack_rows(~is_gap[first]), products_of(values)
    damping = np.where(is_contrast, (1 + CONTRAST_NOISE) ** -0.5, 1.0)

    def new_engine() -> CompleteNumbers | CompleteBlocks:
        own = with_own_space(Embedding(products, first.copy(), float(rows), first, values))
        size = len(own.members) + 1
        own = own._replace(correlation=np.empty((size, size)))
        columns, listed = np.empty(size, np.uint64), np.empty(rows + _AT_ONCE, np.uint64)
        space = own, columns, np.arange(len(first)), seen[0].copy(), listed
        engine = CompleteNumbers if is_fisher_z else CompleteBlocks
        return engine(_Rows(values, products, seen, first, damping, *space))

    return ChiSquareTest(new_engine, effort=50 + rows / 20)


@implements(statistic, CompleteNumbers)
def _of_numbers(
    e: CompleteNumbers, x: int, y: int, given: np.ndarray
) -> tuple[float, float, float]:
    rows, own = _correlate(e.rows, x, y, given), e.rows.own
    if not rows:
        return NO_VERDICT
    z = z_of_last_two(own.correlation, rows, e.rows.numbers[: len(given) + 2], own.factor)
    return z * z, 1.0, log_tail(z * z, 1.0)


@implements(statistic, CompleteBlocks)
def _of_blocks(e: CompleteBlocks, x: int, y: int, given: np.ndarray) -> tuple[float, float, float]:
    rows, own, k = _correlate(e.rows, x, y, given), e.rows.own, len(given)
    if not rows:
        return NO_VERDICT
    complete = Embedding(own.correlation, own.first, float(rows), own.members, own.factor)
    return statistic(complete, k + 1, k, e.rows.numbers[:k])


@inlined
def _correlate(e: _Rows, x: int, y: int, given: np.ndarray) -> int:
    """Embed `given`, y and x in `e.own`. Return their complete rows, or 0 if those tell nothing."""
    k, own = len(given), e.own
    count = 0
    for place in range(k + 2):
        v = given[place] if place < k else y if place == k else x
        for column in range(e.first[v], e.first[v + 1]):
            e.columns[min(count, len(own.members))] = column
            count += 1
        own.first[place + 1] = count
    rows = 0
    for word in range(len(e.kept)):
        bits = e.seen[x, word] & e.seen[y, word]
        for v in given:
            bits &= e.seen[v, word]
        e.kept[word] = bits
        rows += bit_count(bits)
    if count > len(own.members) or are_too_few(rows, count, e.values.shape[1]):
        return 0

    # Add up the complete rows, or if the others are fewer, subtract those from the totals.
    sums, columns, subtracts = own.correlation, e.columns, 2 * rows > e.values.shape[1]
    columns[count] = len(e.products) - 1
    for a in range(count + 1):
        for b in range(a + 1):
            sums[a, b] = e.products[columns[a], columns[b]] if subtracts else 0.0
    listed = 0
    for word in range(len(e.kept)):
        bits = e.kept[word] ^ e.seen[-1, word] if subtracts else e.kept[word]
        listed = _list_bits(bits, 64 * word, e.listed, listed)
    add_products(e.values, e.listed[:listed], columns[:count], -1.0 if subtracts else 1.0, sums)

    x_varies = y_varies = False
    for a in range(count):
        mean = sums[count, a] / rows
        variance = sums[a, a] - sums[count, a] * mean
        varies = variance > _NO_VARIANCE * e.values.shape[1]
        x_varies |= varies and a >= own.first[k + 1]
        y_varies |= varies and own.first[k] <= a < own.first[k + 1]
        sums[a, count] = e.damping[columns[a]] / math.sqrt(variance) if varies else 0.0
        for b in range(a):
            covariance = sums[a, b] - sums[count, b] * mean
            sums[a, b] = sums[b, a] = covariance * sums[a, count] * sums[b, count]
    return rows if x_varies and y_varies else 0


@inlined
def _list_bits(bits: np.uint64, offset: int, listed: np.ndarray, count: int) -> int:
    """Put their places after the first `count` entries, and return the new count.

    Writing a few too many costs far less than a branch on each bit, which cannot be foreseen.
    """
    total = count + bit_count(bits)
    while True:
        for k in range(_AT_ONCE):
            listed[np.uint64(count + k)] = offset + lowest_bit(bits)
            bits &= bits - np.uint64(1)
        count += _AT_ONCE
        if count >= total:
            return total
