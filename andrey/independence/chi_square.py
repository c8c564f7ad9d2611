"""Compiled passes for any test whose statistic has a chi-square distribution."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from andrey.compiled import inlined, kernel, lean_kernel, routine
from andrey.independence.base import IndependenceTest
from andrey.independence.skeleton import (
    ADJACENT,
    Skeleton,
    Survey,
    gather_pool,
    gather_surveyed,
    is_in_pool,
    is_surveyed,
    next_subset,
    put_best_first,
    record_test,
)
from andrey.independence.verdict import MUCH_FEWER, kept_share, would_show
from andrey.knowledge import REQUIRED
from andrey.workers import Worker, must_stop

Engine = Any  # a named tuple of arrays, working space included, that implements `statistic`


def statistic(engine: Engine, x: int, y: int, given: np.ndarray) -> tuple[float, float, float]:
    """The statistic, its degrees of freedom and ln p, or `NO_VERDICT`.

    Calls in a row often differ in y alone.
    """
    raise NotImplementedError


class ChiSquareTest(IndependenceTest):
    is_compiled = True

    def __init__(self, new_engine: Callable[[], Engine], effort: float) -> None:
        self.effort = effort
        self.new_engine = new_engine
        self._engines: dict[int, Engine] = {}

    def measure(self, x: int, y: int, given: Sequence[int]) -> tuple[float, float, float]:
        return _measure(self._engine(0), x, y, np.array(given, int))

    def log_p(self, x: int, y: int, given: Sequence[int]) -> float:
        return self.measure(x, y, given)[2]

    def remove_edges(self, skeleton: Skeleton, size: int, alpha: float, worker: Worker) -> None:
        _remove_edges(self._engine(worker.number), skeleton, size, math.log(alpha), worker)

    def survey(
        self,
        skeleton: Skeleton,
        triples: np.ndarray,
        largest: np.ndarray,
        alpha: float,
        survey: Survey,
        worker: Worker,
    ) -> None:
        engine = self._engine(worker.number)
        _survey(engine, skeleton, triples, largest, math.log(alpha), survey, worker)

    def _engine(self, worker: int) -> Engine:
        if worker not in self._engines:
            self._engines[worker] = self.new_engine()
        return self._engines[worker]


@lean_kernel
def _measure(engine: Engine, x: int, y: int, given: np.ndarray) -> tuple[float, float, float]:
    return statistic(engine, x, y, given)


@kernel
def _remove_edges(
    engine: Engine, skeleton: Skeleton, size: int, log_alpha: float, worker: Worker
) -> None:
    removed_at, rules = skeleton.removed_at, skeleton.rules
    pool, chosen, given = (
        np.empty(len(rules), np.int64),
        np.empty(size, np.int64),
        np.empty(size, np.int64),
    )
    pairs_parted = np.zeros(len(rules), np.int64)
    turn = 0
    for x in range(len(rules)):
        # Workers take turns by variable, and then by set: most large sets belong to a few hubs.
        if size < 2 and x % worker.team != worker.number:
            continue
        pool_size = gather_pool(skeleton, x, x, size, pool)
        if size == 1:
            put_best_first(pool[:pool_size], pairs_parted)
        for place in range(size):
            chosen[place] = place
        has_next = size <= pool_size
        while has_next:
            for place in range(size):
                given[place] = pool[chosen[place]]
            has_next, turn = next_subset(chosen, size, pool_size, 1) >= 0, turn + 1
            if size >= 2 and turn % worker.team != worker.number:
                continue
            for y in range(x + 1 if size == 0 else 0, len(rules)):
                is_open = removed_at[x, y] == ADJACENT
                is_left_to_y = y < x  # a set in the pools of both ends is tested from one
                for member in given:
                    is_open &= member != y
                    is_left_to_y &= is_in_pool(skeleton, y, int(member), size)
                is_open &= not is_left_to_y
                if is_open and rules[x, y] != REQUIRED and rules[y, x] != REQUIRED:
                    if must_stop(worker.stop):
                        return
                    worker.done[0] += 1
                    log_p = _weighed_log_p(engine, skeleton, x, y, given, log_alpha)
                    record_test(skeleton, x, y, given, log_p, log_alpha)
                    for member in given:
                        pairs_parted[member] += log_p > log_alpha


@kernel
def _survey(
    engine: Engine,
    skeleton: Skeleton,
    triples: np.ndarray,
    largest: np.ndarray,
    log_alpha: float,
    survey: Survey,
    worker: Worker,
) -> None:
    d = len(skeleton.rules)
    pool, chosen, given = np.empty(d, np.int64), np.empty(d, np.int64), np.empty(d, np.int64)
    pairs = stop = 0
    while stop < len(triples):
        # The triples of one pair lie together, and share their tests.
        t, x, y = stop, triples[stop, 0], triples[stop, 2]
        while stop < len(triples) and triples[stop, 0] == x and triples[stop, 2] == y:
            stop += 1
        pairs += 1
        if pairs % worker.team != worker.number:
            continue
        level = skeleton.removed_at[x, y]
        for end, partner in ((x, y), (y, x)):
            for size in range(max(level, largest[t]) + 1):
                count = gather_surveyed(skeleton, end, partner, size, pool)
                has_next = size <= count and (size == level or size <= largest[t])
                for place in range(min(size, count)):
                    chosen[place] = place
                while has_next and not must_stop(worker.stop):
                    for place in range(size):
                        given[place] = pool[chosen[place]]
                    has_next = next_subset(chosen, size, count, 1) >= 0
                    # A set that both ends offer is tested once, and counts twice.
                    is_shared = is_surveyed(skeleton, partner, end, given[:size])
                    if is_shared and end == y:
                        continue
                    log_p = _weighed_log_p(engine, skeleton, x, y, given[:size], log_alpha)
                    for own in range(t, stop):
                        side = 0
                        for place in range(size):
                            side += given[place] == triples[own, 1]
                        if log_p > survey.best_log_p[own, side]:
                            survey.best_log_p[own, side] = log_p
                        survey.separating[own, side] += (log_p > log_alpha) * (1 + is_shared)
                    worker.done[0] += 1 + is_shared


@inlined
def _weighed_log_p(
    engine: Engine, skeleton: Skeleton, x: int, y: int, given: np.ndarray, log_alpha: float
) -> float:
    """The compiled `IndependenceTest.weighed_log_p`."""
    log_p = _measure(engine, x, y, given)[2]
    if log_p > log_alpha and skeleton.seen.size:
        share = kept_share(skeleton.seen, x, y, given)
        if share < MUCH_FEWER and not would_show(_measure(engine, x, y, given[:0]), share):
            return math.nan
    return log_p


@routine
def log_tail(value: float, freedom: float) -> float:
    """ln P(chi-square > value), by the series or the continued fraction of the gamma integral.

    The value is rounded first, so that the order of a sum cannot break a tie.
    """
    a, x = freedom / 2, np.rint(value * 2**24) / 2**25
    if a <= 0 or x <= 0:
        return 0.0
    if freedom == 1 and x < 500:
        return math.log(math.erfc(math.sqrt(x)))
    scale = a * math.log(x) - x - math.lgamma(a)
    step = 0
    if x < a + 1:
        term = total = 1 / a
        while term > 1e-16 * total:
            step += 1
            term *= x / (a + step)
            total += term
        return math.log1p(-min(total * math.exp(scale), 1 - 1e-16))
    # Lentz's method.
    denominator = x + 1 - a
    upper, lower = np.inf, 1 / denominator
    fraction, change = lower, 0.0
    while abs(change - 1) > 1e-14 and step < 100_000:
        step += 1
        numerator, denominator = -step * (step - a), denominator + 2
        lower, upper = 1 / (denominator + numerator * lower), denominator + numerator / upper
        change = upper * lower
        fraction *= change
    return scale + math.log(fraction)
