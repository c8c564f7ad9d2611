"""A test on rows that were repeated to stand for weights (Rao and Scott 1981, first order)."""

from typing import NamedTuple

import numpy as np

from andrey.compiled import implements
from andrey.independence.chi_square import ChiSquareTest, Engine, log_tail, statistic


class Discounted(NamedTuple):
    engine: Engine
    worth: float  # of one row, in independent rows


def discounted(test: ChiSquareTest, worth: float) -> ChiSquareTest:
    if worth == 1:
        return test
    return ChiSquareTest(lambda: Discounted(test.new_engine(), worth), test.effort)


@implements(statistic, Discounted)
def _statistic(e: Discounted, x: int, y: int, given: np.ndarray) -> tuple[float, float, float]:
    value, freedom, log_p = statistic(e.engine, x, y, given)
    if freedom == 0 or not np.isfinite(log_p):
        return value, freedom, log_p
    # The test's own p-value allows for sparse cells, and a discount can only raise it.
    return value * e.worth, freedom, max(log_p, log_tail(value * e.worth, freedom))
