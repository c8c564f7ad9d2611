"""Many tests at once between the columns of a window."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from andrey.compiled import inlined, kernel
from andrey.independence.base import Given, IndependenceTest, Pair
from andrey.messages import say
from andrey.statistics.cholesky import FLOOR
from andrey.statistics.sums import dot
from andrey.workers import Progress

NOTHING = -1  # fills up the rows of conditioning sets
_MANY, _NEAR = 100, 0.1  # degrees of freedom, and a share of alpha


class Answers(NamedTuple):
    p_values: np.ndarray  # 0 where the rows allow no verdict, so that the link stays
    strengths: np.ndarray  # the larger in size, the more dependent


# From `xs`, `ys` and a row of conditions for each pair, all as positions in the window.
Tests = Callable[[np.ndarray, np.ndarray, np.ndarray], Answers]


def partial_correlation_tests(
    correlation: np.ndarray, variables: np.ndarray, rows: int, alpha: float
) -> Tests:
    """Student's t test. `variables` has each column's place in `correlation`, or `NOTHING`."""
    from scipy.special import ndtr, stdtr

    def tests(xs: np.ndarray, ys: np.ndarray, given: np.ndarray) -> Answers:
        r, sizes = _partial_correlations(correlation, variables, xs, ys, given)
        freedom = np.maximum(rows - sizes - 2, 1)
        squares = np.minimum(r * r, 1 - 1e-15)
        # Student's tail is slow to compute, so a close normal form serves wherever it surely can.
        p_values = 2 * ndtr(-np.sqrt((0.5 - freedom) * np.log1p(-squares)))
        near = np.flatnonzero((np.abs(p_values - alpha) < _NEAR * alpha) | (freedom < _MANY))
        t = np.sqrt(freedom[near] * squares[near] / (1 - squares[near]))
        p_values[near] = 2 * stdtr(freedom[near], -t)
        return Answers(np.where(rows > sizes + 2, p_values, 0.0), r)

    return tests


def one_by_one(test: IndependenceTest, variables: np.ndarray) -> Tests:
    progress, done = Progress(), 0

    def tests(xs: np.ndarray, ys: np.ndarray, given: np.ndarray) -> Answers:
        nonlocal done
        log_ps = np.zeros(len(xs))
        asked: dict[Given, dict[int, Pair]] = {}  # by set, since a test may share work among those
        for k, (x, y) in enumerate(
            zip(variables[xs].tolist(), variables[ys].tolist(), strict=True)
        ):
            members = set(variables[given[k][given[k] != NOTHING]].tolist()) - {x, y, NOTHING}
            if NOTHING in (x, y):
                continue
            if len(members) > test.max_size:
                log_ps[k] = math.nan
            else:
                asked.setdefault(tuple(sorted(members)), {})[k] = x, y
        for conditions, pairs in asked.items():
            for k, log_p in zip(pairs, test.log_ps([*pairs.values()], conditions), strict=True):
                log_ps[k], done = log_p, done + 1
                if progress.is_due():
                    say(f"PCMCI+: {done:,} tests are done.")
        log_ps[np.isnan(log_ps)] = -math.inf
        return Answers(np.exp(log_ps), -log_ps)

    return tests


class _Factor(NamedTuple):
    """A Cholesky factor, with a row for every variable. Dates are the numbers of tests."""

    members: np.ndarray  # by place
    scales: np.ndarray  # by place: one over what is left of the member's deviation, or 0
    since: np.ndarray  # by place: the date at which the member came
    rows: np.ndarray  # [v, place]
    left: np.ndarray  # [v, size]: what so many members leave of its variance
    lengths: np.ndarray  # per variable: how far its row was computed
    dates: np.ndarray  # and when. It holds for the members that have not changed since


@kernel
def _partial_correlations(
    correlation: np.ndarray,
    variables: np.ndarray,
    xs: np.ndarray,
    ys: np.ndarray,
    given: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """And the size of each set, which is without any repeats, constants, `x` and `y`.

    A test keeps as much of the last one's Cholesky factor as their sets begin alike.
    """
    found, sizes = np.zeros(len(xs)), np.zeros(len(xs), np.int64)
    d, width = len(correlation), given.shape[1] + 1
    members, scales, since = np.empty(width, np.int64), np.empty(width), np.empty(width, np.int64)
    rows, left = np.empty((d, width)), np.empty((d, width))
    lengths, dates = np.zeros(d, np.int64), np.zeros(d, np.int64)
    factor = _Factor(members, scales, since, rows, left, lengths, dates)
    last_seen, standing = np.full(d, -1), 0
    for k in range(len(xs)):
        x, y, size = variables[xs[k]], variables[ys[k]], 0
        if x == NOTHING or y == NOTHING:
            continue
        last_seen[x] = last_seen[y] = k
        for column in given[k]:
            v = NOTHING if column == NOTHING else variables[column]
            if v == NOTHING or last_seen[v] == k:
                continue
            if size >= standing or members[size] != v:
                own = _extend_row(correlation, factor, v, size, k)
                members[size], since[size], standing = v, k, size + 1
                scales[size] = 1 / math.sqrt(own) if own > FLOOR else 0.0
            last_seen[v], size = k, size + 1
        of_x = _extend_row(correlation, factor, x, size, k)
        of_y = _extend_row(correlation, factor, y, size, k)
        if of_x > FLOOR:
            shared = (correlation[x, y] - dot(rows[x, :size], rows[y])) / math.sqrt(of_x)
            found[k] = shared / math.sqrt(max(of_y, shared * shared + FLOOR))
        sizes[k] = size
    return found, sizes


@inlined
def _extend_row(correlation: np.ndarray, f: _Factor, v: int, size: int, date: int) -> float:
    """Bring the row of v up to the first `size` members. Return the variance that they leave."""
    valid = min(f.lengths[v], size)
    while valid and f.since[valid - 1] > f.dates[v]:
        valid -= 1
    row, left = f.rows[v], f.left[v]
    left[0] = 1.0
    for j in range(valid, size):
        member = f.members[j]
        row[j] = (correlation[v, member] - dot(row[:j], f.rows[member])) * f.scales[j]
        left[j + 1] = left[j] - row[j] ** 2
    f.lengths[v], f.dates[v] = size, date
    return left[size]
