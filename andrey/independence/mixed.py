"""Tests in a table of numbers and categories.

Among categories alone the test counts them. With a number it is the likelihood ratio between two
blocks of columns, with Bartlett's correction.
"""

from typing import NamedTuple

import numpy as np

from andrey.compiled import implements, routine
from andrey.independence.chi_square import ChiSquareTest, Engine, log_tail, statistic
from andrey.independence.verdict import NO_VERDICT
from andrey.statistics.embedding import Embedding, log_residual, width, with_own_space
from andrey.statistics.groups import Groups, bits_of, set_of

_WORTH_A_CORRECTION = -3.0  # as ln p


class Mixed(NamedTuple):
    blocks: Engine
    counts: Engine
    code: np.ndarray  # per variable: its number in `counts`, or -1 for a number
    categories: np.ndarray  # working space: those among the given, as variables and as codes


class Blocks(NamedTuple):
    embedding: Embedding
    groups: Groups


def mixed_test(blocks: ChiSquareTest, counts: ChiSquareTest, code: np.ndarray) -> ChiSquareTest:
    def new_engine() -> Mixed:
        return Mixed(blocks.new_engine(), counts.new_engine(), code, np.empty((2, len(code)), int))

    return ChiSquareTest(new_engine, max(blocks.effort, counts.effort))


def blocks_test(embedding: Embedding, groups: Groups) -> ChiSquareTest:
    return ChiSquareTest(lambda: Blocks(with_own_space(embedding), groups), effort=300)


@implements(statistic, Mixed)
def _of_mixed(e: Mixed, x: int, y: int, given: np.ndarray) -> tuple[float, float, float]:
    if e.code[x] < 0 or e.code[y] < 0:
        return statistic(e.blocks, x, y, given)
    count = 0
    for v in given:
        if e.code[v] >= 0:
            e.categories[0, count], e.categories[1, count] = v, e.code[v]
            count += 1
    counted = statistic(e.counts, e.code[x], e.code[y], e.categories[1, :count])
    if count == len(given):
        return counted
    # Blocks overstate the evidence of rare levels. Without the numbers, counts show by how much.
    value, freedom, log_p = statistic(e.blocks, x, y, given)
    overstated = statistic(e.blocks, x, y, e.categories[0, :count])[2]
    if overstated < min(counted[2], _WORTH_A_CORRECTION) and value > freedom:
        value = freedom + (value - freedom) * counted[2] / overstated
        return value, freedom, log_tail(value, freedom)
    return value, freedom, log_p


@implements(statistic, Blocks)
def _of_blocks(b: Blocks, x: int, y: int, given: np.ndarray) -> tuple[float, float, float]:
    e, g = b
    bits = bits_of(g, given)
    without, within = set_of(g, bits), set_of(g, bits | g.bit[x] | g.bit[y])
    if min(without, within) < 0 or (g.bit[x] and g.bit[y]):
        return NO_VERDICT
    if without == within:
        rows = e.rows - g.used[within]
        return statistic(
            Embedding(g.within[within], e.first, rows, e.members, e.factor), x, y, given
        )
    narrow = y if g.bit[x] else x
    levels, columns = g.used[within] - g.used[without], e.first[narrow + 1] - e.first[narrow]
    rows = e.rows - 1 - width(e, given) - g.used[without]
    fall = _log_left(b, without, narrow, given) - _log_left(b, within, narrow, given)
    if np.isnan(fall) or rows - levels <= columns:
        return NO_VERDICT
    value = max((rows - (levels + columns + 1) / 2) * fall, 0.0)
    return value, levels * columns, log_tail(value, levels * columns)


@routine
def _log_left(b: Blocks, number: int, y: int, given: np.ndarray) -> float:
    e, g = b
    total = log_residual(
        Embedding(g.within[number], e.first, e.rows, e.members, e.factor), y, given, -1
    )
    for column in range(e.first[y], e.first[y + 1]):
        total += g.log_shares[number, column]
    return total


@implements(statistic, Embedding)
def _statistic(e: Embedding, x: int, y: int, given: np.ndarray) -> tuple[float, float, float]:
    of_x, of_y = e.first[x + 1] - e.first[x], e.first[y + 1] - e.first[y]
    rows = e.rows - 1 - width(e, given) - (of_x + of_y + 1) / 2
    fall = log_residual(e, y, given, -1) - log_residual(e, y, given, x)
    if np.isnan(fall) or rows <= 0:
        return NO_VERDICT
    value, freedom = max(rows * fall, 0.0), float(of_x * of_y)
    return value, freedom, log_tail(value, freedom)
