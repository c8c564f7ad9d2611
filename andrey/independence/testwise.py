"""Gaussian and mixed tests on the rows that are complete in their own variables.

That is valid if cells are missing completely at random, and often beyond (Strobl, Visweswaran and
Spirtes 2018).
"""

import math
from typing import NamedTuple

import numpy as np

from andrey.compiled import implements, routine
from andrey.independence.chi_square import ChiSquareTest, log_tail, statistic
from andrey.independence.verdict import NO_VERDICT, are_too_few
from andrey.statistics.bits import bit_count, lowest_bit, pack_rows
from andrey.statistics.embedding import CONTRAST_NOISE, Embedding, log_residual, with_own_space

_NO_VARIANCE = 1e-12


class CompleteRows(NamedTuple):
    values: np.ndarray  # [row, column], standardised, 0 in a gap; the last column is all 1
    products: np.ndarray  # of those columns, summed over all rows
    seen: np.ndarray  # [variable]: the rows where it has a value, as bits; last, every row
    first: np.ndarray  # the columns of variable v are `first[v] : first[v + 1]`
    damping: np.ndarray  # per column; see `andrey.statistics.embedding`
    is_fisher_z: bool
    # Working space: the embedding of one test's variables, its columns, and 0, 1, 2...
    own: Embedding
    columns: np.ndarray
    numbers: np.ndarray
    kept: np.ndarray


def testwise_test(
    standard: np.ndarray, first: np.ndarray, is_contrast: np.ndarray, *, is_fisher_z: bool
) -> ChiSquareTest:
    rows, width = standard.shape
    values = np.ones((rows, width + 1))
    values[:, :width] = np.nan_to_num(standard)
    seen = pack_rows(~np.isnan(np.vstack([standard.T[first[:-1]], np.ones(rows)])))
    shared = values, values.T @ values, seen, first
    damping = np.where(is_contrast, (1 + CONTRAST_NOISE) ** -0.5, 1.0)

    def new_engine() -> CompleteRows:
        own = with_own_space(Embedding(shared[1], first.copy(), float(rows), first, values))
        size = len(own.members) + 1
        own = own._replace(correlation=np.empty((size, size)))
        space = np.empty(size, int), np.arange(len(first)), seen[0].copy()
        return CompleteRows(*shared, damping, is_fisher_z, own, *space)

    return ChiSquareTest(new_engine, effort=100 + rows / 4)


@implements(statistic, CompleteRows)
def _statistic(e: CompleteRows, x: int, y: int, given: np.ndarray) -> tuple[float, float, float]:
    k, own = len(given), e.own
    for word in range(len(e.kept)):
        e.kept[word] = e.seen[-1, word]
    count = 0
    for place in range(k + 2):
        v = given[place] if place < k else y if place == k else x
        for word in range(len(e.kept)):
            e.kept[word] &= e.seen[v, word]
        for column in range(e.first[v], e.first[v + 1]):
            e.columns[min(count, len(own.members))] = column
            count += 1
        own.first[place + 1] = count
    rows = 0
    for word in range(len(e.kept)):
        rows += bit_count(e.kept[word])
    if count > len(own.members) or are_too_few(rows, count, len(e.values)):
        return NO_VERDICT

    _correlate(e, count, rows)
    if not (_varies(e, k, count) and _varies(e, k + 1, count)):
        return NO_VERDICT
    complete = Embedding(own.correlation, own.first, float(rows), own.members, own.factor)
    others = e.numbers[:k]
    if not e.is_fisher_z:
        return statistic(complete, k + 1, k, others)
    fall = log_residual(complete, k, others, -1) - log_residual(complete, k, others, k + 1)
    r = math.sqrt(min(max(-math.expm1(-fall), 0.0), 1 - 1e-15))
    value = (rows - k - 3) * math.atanh(r) ** 2
    return value, 1.0, log_tail(value, 1.0)


@routine
def _varies(e: CompleteRows, place: int, count: int) -> bool:
    """Whether the variable at this place of the test has two values in the rows just correlated."""
    for column in range(e.own.first[place], e.own.first[place + 1]):
        if e.own.correlation[column, count] > 0:
            return True
    return False


@routine
def _correlate(e: CompleteRows, count: int, rows: int) -> None:
    """Over the rows `e.kept`: add those up, or if the others are fewer, subtract them."""
    sums, columns = e.own.correlation, e.columns
    columns[count] = len(e.products) - 1
    subtracts = 2 * rows > len(e.values)
    for a in range(count + 1):
        for b in range(a + 1):
            sums[a, b] = e.products[columns[a], columns[b]] if subtracts else 0.0
    for word in range(len(e.kept)):
        bits = e.kept[word] ^ e.seen[-1, word] if subtracts else e.kept[word]
        while bits:
            row = e.values[64 * word + lowest_bit(bits)]
            bits &= bits - np.uint64(1)
            for a in range(count + 1):
                weight = -row[columns[a]] if subtracts else row[columns[a]]
                for b in range(a + 1):
                    sums[a, b] += weight * row[columns[b]]
    for a in range(count):
        variance = sums[a, a] - sums[count, a] ** 2 / rows
        varies = variance > _NO_VARIANCE * len(e.values)
        sums[a, count] = e.damping[columns[a]] / math.sqrt(variance) if varies else 0.0
        for b in range(a):
            covariance = sums[a, b] - sums[count, a] * sums[count, b] / rows
            sums[a, b] = sums[b, a] = covariance * sums[a, count] * sums[b, count]
