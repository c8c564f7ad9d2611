"""Fisher's z test of zero partial correlation.

Both passes walk the subsets of a pool in lexicographic order, and keep a Cholesky factor of the
current subset. Neighbouring subsets share all but their last member, so each costs one new row.
"""

import functools
import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from andrey.compiled import kernel, routine
from andrey.independence.base import IndependenceTest
from andrey.independence.skeleton import (
    ADJACENT,
    Skeleton,
    Survey,
    gather_pool,
    gather_surveyed,
    next_subset,
)
from andrey.knowledge import FORBIDDEN, REQUIRED
from andrey.statistics.cholesky import add_row
from andrey.workers import Worker, must_stop, run_briefly

# With less of its variance left than this, a variable is fixed by the conditioning set, and the
# test would only compare rounding errors.
_DETERMINED = 1e-14


class FisherZ(IndependenceTest):
    is_compiled = True
    budget = 30_000_000

    def __init__(self, correlation: np.ndarray, rows: int) -> None:
        self.correlation = correlation
        self.rows = rows
        self.max_size = min(self.max_size, rows - 4)
        self._walks: dict[int, _Walk] = {}

    def log_p(self, x: int, y: int, given: Sequence[int]) -> float:
        return _measure(self.correlation, self.rows, np.array([*given, x, y]))[1]

    def measure(self, x: int, y: int, given: Sequence[int]) -> tuple[float, float, float]:
        z, log_p = _measure(self.correlation, self.rows, np.array([*given, x, y]))
        return z * z, 1.0, log_p

    def remove_edges(self, skeleton: Skeleton, size: int, alpha: float, worker: Worker) -> None:
        limit = math.tanh(_critical(alpha) / math.sqrt(self.rows - size - 3)) ** 2
        walk = self._walk(worker.number)
        _remove_edges(self.correlation, skeleton, size, limit, walk, worker)

    def separator(self, skeleton: Skeleton, x: int, y: int, alpha: float) -> tuple[int, ...]:
        size = int(skeleton.removed_at[x, y])
        walk = self._walk(0)
        question = np.array([[x, x, y]]), np.array([-1]), 0.0, Survey.blank(1), walk
        run_briefly(
            lambda worker: _survey(self.correlation, self.rows, skeleton, *question, worker)
        )
        return tuple(walk.best[:size].tolist())

    def survey(
        self,
        skeleton: Skeleton,
        triples: np.ndarray,
        largest: np.ndarray,
        alpha: float,
        survey: Survey,
        worker: Worker,
    ) -> None:
        walk = self._walk(worker.number)
        critical = _critical(alpha)
        _survey(
            self.correlation, self.rows, skeleton, triples, largest, critical, survey, walk, worker
        )

    def _walk(self, worker: int) -> "_Walk":
        if worker not in self._walks:
            d = len(self.correlation)
            sizes = min(d, ADJACENT) + 1
            indices = np.empty(d, int), np.empty(sizes, int), np.zeros(sizes, int)
            self._walks[worker] = _Walk(*indices, *(np.empty((sizes, d)) for _ in range(3)))
        return self._walks[worker]


@functools.lru_cache
def _critical(alpha: float) -> float:
    return -NormalDist().inv_cdf(max(alpha / 2, 5e-324))


class _Walk(NamedTuple):
    """Working space. Row k of each matrix holds for the first k chosen members."""

    nodes: np.ndarray  # the pool, then the other variables tested, and last of all x
    chosen: np.ndarray  # the current subset, as ascending places in `nodes`
    best: np.ndarray  # the variables of the best set so far for the pair being surveyed
    factor: np.ndarray  # [k, j]: the Cholesky entry of nodes[j] under chosen member k
    variance: np.ndarray  # [k, j]: what is left of the variance of nodes[j]
    covariance: np.ndarray  # [k, j]: what is left of the covariance of nodes[j] with x


@routine
def _begin(walk: _Walk, correlation: np.ndarray, count: int, size: int, first: int) -> None:
    x = walk.nodes[count - 1]
    for j in range(count):
        walk.variance[0, j] = 1.0
        walk.covariance[0, j] = correlation[x, walk.nodes[j]]
    for place in range(size):
        walk.chosen[place] = first + place


@routine
def _condition(walk: _Walk, correlation: np.ndarray, k: int, start: int, count: int) -> None:
    """Regress chosen member k out of `nodes[start:count]`, giving row k + 1."""
    member = walk.chosen[k]
    left = walk.variance[k, member]
    scale = 1.0 / math.sqrt(left) if left > _DETERMINED else 0.0
    loading_of_x = walk.covariance[k, member] * scale
    # Slices start at 0, which spares every access a test for a negative index.
    nodes, row = walk.nodes[start:count], walk.factor[k, start:count]
    of_member = correlation[walk.nodes[member]]
    for j in range(len(row)):
        row[j] = of_member[np.uint64(nodes[j])]
    for earlier in range(k):
        weight, earlier_row = walk.factor[earlier, member], walk.factor[earlier, start:count]
        for j in range(len(row)):
            row[j] -= weight * earlier_row[j]
    variance, new_variance = walk.variance[k, start:count], walk.variance[k + 1, start:count]
    shared, new_shared = walk.covariance[k, start:count], walk.covariance[k + 1, start:count]
    for j in range(len(row)):
        row[j] *= scale
        new_variance[j] = variance[j] - row[j] * row[j]
        new_shared[j] = shared[j] - row[j] * loading_of_x


@kernel
def _remove_edges(
    correlation: np.ndarray,
    skeleton: Skeleton,
    size: int,
    limit: float,
    walk: _Walk,
    worker: Worker,
) -> None:
    """One subset tests all neighbours of x at once: an r² below `limit` separates."""
    removed_at, nodes = skeleton.removed_at, walk.nodes
    for x in range(len(correlation)):
        first = (x + worker.number) % worker.team
        if size == 0 and first > 0:
            continue
        pool_size = count = gather_pool(skeleton, x, x, size, nodes)
        if first + size > pool_size:
            continue
        for y in range(len(correlation)):
            if removed_at[x, y] >= size and skeleton.rules[y, x] == FORBIDDEN:
                nodes[count] = y
                count += 1
        if count <= size:
            continue
        nodes[count] = x
        _begin(walk, correlation, count + 1, size, first)
        changed = 0
        while changed >= 0 and not must_stop(worker.stop):
            for k in range(changed, size):
                _condition(walk, correlation, k, 0, count + 1)
            _remove_separated(skeleton, walk, size, count, limit)
            worker.done[0] += count - size
            changed = next_subset(walk.chosen, size, pool_size, worker.team)


@routine
def _remove_separated(skeleton: Skeleton, walk: _Walk, size: int, count: int, limit: float) -> None:
    x, variance, covariance = walk.nodes[count], walk.variance[size], walk.covariance[size]
    if variance[count] <= _DETERMINED:
        return
    bound = limit * variance[count]
    for k in range(size):
        variance[walk.chosen[k]] = 0.0  # members of the set are not tested
    for j in range(count):
        if covariance[j] ** 2 < bound * variance[j] and variance[j] > _DETERMINED:
            y = walk.nodes[j]
            if skeleton.rules[x, y] != REQUIRED and skeleton.rules[y, x] != REQUIRED:
                # Workers may race here, but all of them write the same value.
                skeleton.removed_at[x, y] = skeleton.removed_at[y, x] = size


@kernel
def _survey(
    correlation: np.ndarray,
    rows: int,
    skeleton: Skeleton,
    triples: np.ndarray,
    largest: np.ndarray,
    critical: float,
    survey: Survey,
    walk: _Walk,
    worker: Worker,
) -> None:
    start = pairs = 0
    while start < len(triples):
        x, y = triples[start, 0], triples[start, 2]
        stop = start + 1
        while stop < len(triples) and triples[stop, 0] == x and triples[stop, 2] == y:
            stop += 1
        if pairs % worker.team == worker.number:
            # Until the pair is done, `best_log_p` holds minus the statistic, which ranks alike.
            tally = Survey(survey.best_log_p[start:stop], survey.separating[start:stop])
            level = int(skeleton.removed_at[x, y])
            for end, partner in ((x, y), (y, x)):
                for size in range(max(level, largest[start]) + 1):
                    if size != level and size > largest[start]:
                        continue
                    count = gather_surveyed(skeleton, end, partner, size, walk.nodes) if size else 0
                    walk.nodes[count], walk.nodes[count + 1] = partner, end
                    if size <= count:
                        middles = triples[start:stop, 1]
                        _try_sets(
                            correlation, rows, walk, count, size, middles, critical, tally, worker
                        )
            for t in range(start, stop):
                for side in range(2):
                    survey.best_log_p[t, side] = _log_tail(-survey.best_log_p[t, side])
        start = stop
        pairs += 1


@routine
def _try_sets(
    correlation: np.ndarray,
    rows: int,
    walk: _Walk,
    pool_size: int,
    size: int,
    middles: np.ndarray,
    critical: float,
    tally: Survey,
    worker: Worker,
) -> None:
    """Test the two variables that follow the pool in `walk.nodes`, given each subset of `size`."""
    _begin(walk, correlation, pool_size + 2, size, 0)
    changed = 0
    while changed >= 0 and not must_stop(worker.stop):
        for k in range(changed, size):
            start = pool_size if k == size - 1 else walk.chosen[k] + 1
            _condition(walk, correlation, k, start, pool_size + 2)
        of_y, of_x = walk.variance[size, pool_size], walk.variance[size, pool_size + 1]
        if min(of_x, of_y) > _DETERMINED:
            z = _statistic(walk.covariance[size, pool_size] ** 2 / (of_x * of_y), rows, size)
            if -z > max(tally.best_log_p[0, 0], tally.best_log_p[0, 1]):
                for k in range(size):
                    walk.best[k] = walk.nodes[walk.chosen[k]]
            for t in range(len(middles)):
                side = 0
                for k in range(size):
                    side += walk.nodes[walk.chosen[k]] == middles[t]
                tally.best_log_p[t, side] = max(tally.best_log_p[t, side], -z)
                tally.separating[t, side] += z < critical
        worker.done[0] += 1
        changed = next_subset(walk.chosen, size, pool_size, 1)


@kernel
def _measure(correlation: np.ndarray, rows: int, members: np.ndarray) -> tuple[float, float]:
    """z and ln p for the last two members, given the others."""
    lower = np.empty((len(members), len(members)))
    z = z_of_last_two(correlation, max(rows, len(members) + 1), members, lower)
    for i in range(len(members)):
        if lower[i, i] == 0:
            return 1e3, -np.inf  # some member is determined, so no independence can be shown
    return z, _log_tail(z)


@routine
def z_of_last_two(
    correlation: np.ndarray, rows: int, members: np.ndarray, lower: np.ndarray
) -> float:
    """Given the other members. `lower` is left with their factor; see `add_row`."""
    count, own = len(members), 1.0
    for i in range(count):
        own = add_row(correlation, members[:i], members[i], lower)
    shared = lower[count - 1, count - 2] ** 2
    return _statistic(shared / (shared + own), rows, count - 2)


@routine
def _statistic(r_squared: float, rows: int, size: int) -> float:
    r = math.sqrt(min(r_squared, 1 - 1e-15))
    return math.sqrt(rows - size - 3) * math.log((1 + r) / (1 - r)) / 2  # quicker than `atanh`


@routine
def _log_tail(z: float) -> float:
    """ln P(|N(0, 1)| > z), continued by its asymptote where the probability would underflow."""
    if z < 35.0:
        return math.log(math.erfc(z / math.sqrt(2.0)))
    return -z * z / 2 - math.log(z * math.sqrt(math.pi / 2)) - 1 / (z * z)
