"""The likelihood-ratio test between two blocks of a mixed table, with Bartlett's correction."""

import numpy as np

from andrey.compiled import implements
from andrey.independence.chi_square import ChiSquareTest, log_tail, statistic
from andrey.independence.verdict import NO_VERDICT
from andrey.statistics.embedding import Embedding, log_residual, width, with_own_space


def mixed_test(embedding: Embedding) -> ChiSquareTest:
    return ChiSquareTest(lambda: with_own_space(embedding), effort=300)


@implements(statistic, Embedding)
def _statistic(e: Embedding, x: int, y: int, given: np.ndarray) -> tuple[float, float, float]:
    of_x, of_y = e.first[x + 1] - e.first[x], e.first[y + 1] - e.first[y]
    rows = e.rows - 1 - width(e, given) - (of_x + of_y + 1) / 2
    fall = log_residual(e, y, given, -1) - log_residual(e, y, given, x)
    if np.isnan(fall):
        return NO_VERDICT
    value, freedom = max(rows * fall, 0.0), float(of_x * of_y)
    return value, freedom, log_tail(value, freedom)
