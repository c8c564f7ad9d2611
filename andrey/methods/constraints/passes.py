"""The passes of tests: those that thin the skeleton, and the survey that decides colliders."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from andrey.advice import is_offered, option
from andrey.compiled import kernel, routine
from andrey.independence.base import IndependenceTest
from andrey.independence.skeleton import ADJACENT, EXCLUDED, Skeleton, Survey
from andrey.knowledge import FORBIDDEN
from andrey.messages import say
from andrey.workers import Worker, run_briefly, run_here, run_team

LONG_PASS = 10_000_000
_WORTH_THREADS = 300_000
_ALWAYS_TRIED = 1  # sets up to this size, whatever they cost


def complete_skeleton(rules: np.ndarray, seen: np.ndarray) -> Skeleton:
    """Every pair adjacent, but for those that the knowledge keeps apart."""
    d = len(rules)
    lacks_verdict, reach = np.zeros((d, d), bool), np.full(d, ADJACENT)
    return Skeleton(_possible_pairs(rules), rules, lacks_verdict, reach, seen)


@kernel
def _possible_pairs(rules: np.ndarray) -> np.ndarray:
    removed_at = np.empty((len(rules), len(rules)), np.int8)
    for x in range(len(rules)):
        for y in range(len(rules)):
            is_apart = x == y or (rules[x, y] == FORBIDDEN and rules[y, x] == FORBIDDEN)
            removed_at[x, y] = EXCLUDED if is_apart else ADJACENT
    return removed_at


@dataclass
class Passes:
    name: str  # of the method, for messages
    test: IndependenceTest
    alpha: float
    max_size: int
    threads: int
    is_exhaustive: bool  # whether a variable's neighbours may cost more than the test's budget
    tests: float = 0  # an upper bound on those done so far
    cut_short: bool = False  # whether `max_size` left conditioning sets untried

    def thin(self, skeleton: Skeleton) -> None:
        """Stable PC (Colombo and Maathuis 2014): pass k draws its sets from the graph it found."""
        size, spent = 0, np.zeros(len(skeleton.rules))
        while (counts := _count_tests(skeleton, size)).any():
            if size > self.max_size:
                self.cut_short = True
                break
            if size > _ALWAYS_TRIED and not self.is_exhaustive:
                spent += counts
                is_too_dear = (spent > self.test.budget) & (counts > 0)
                skeleton.reach[is_too_dear], counts[is_too_dear] = size - 1, 0
            self._pass(skeleton, size, counts.sum())
            size += 1

    def survey(self, skeleton: Skeleton, triples: np.ndarray, extra: int | None) -> Survey:
        """Try each pair's smallest separating sets, and any of up to `extra` more neighbours."""
        survey = Survey.blank(len(triples))
        largest, count = _plan_survey(
            skeleton, triples, -ADJACENT if extra is None else extra, self.max_size
        )
        self._run(
            lambda worker: self.test.survey(skeleton, triples, largest, self.alpha, survey, worker),
            "to decide colliders",
            count,
            f"a lower alpha or {option('max_depth')}",
            # Each pair also repeats its part of an earlier pass, and lists its neighbours.
            work=count + self.tests + len(triples) * len(skeleton.rules) / 8,
        )
        return survey

    def _pass(self, skeleton: Skeleton, size: int, count: float) -> None:
        remedy = f"a lower alpha or {option('max_depth', size - 1)}"
        self._run(
            lambda worker: self.test.remove_edges(skeleton, size, self.alpha, worker),
            f"given {size} variable{'s' * (size != 1)}",
            count,
            remedy if size else "fewer columns",
            work=count,
        )

    def _run(
        self, task: Callable[[Worker], None], what: str, count: float, remedy: str, work: float
    ) -> None:
        self.tests += count
        if count >= LONG_PASS:
            advice = f" For fewer, use {remedy}." if is_offered("max_depth") else ""
            say(f"{self.name} is about to run up to {count:,.0f} tests {what}.{advice}")

        def report(done: int) -> str:
            return f"{self.name}: {done:,} of about {count:,.0f} tests {what}"

        if not self.test.is_compiled:
            run_here(task, report, count)
        elif work * self.test.effort < _WORTH_THREADS:
            run_briefly(task)
        else:
            run_team(task, self.threads, report, total=count)


@kernel
def _count_tests(skeleton: Skeleton, size: int) -> np.ndarray:
    """Each variable's tests in the pass with sets of `size`, if it removed no edge early."""
    counts = np.empty(len(skeleton.rules))
    for x in range(len(skeleton.rules)):
        neighbours, pool = _neighbours_and_pool(skeleton, x)
        sets = _binomial(pool, size) if size <= skeleton.reach[x] else 0.0
        counts[x] = sets * (neighbours / 2 if size == 0 else neighbours - size)
    return counts


@kernel
def _plan_survey(
    skeleton: Skeleton, triples: np.ndarray, extra: int, max_size: int
) -> tuple[np.ndarray, float]:
    """For each triple the largest set of remaining neighbours to try, and the count of those."""
    largest = np.empty(len(triples), np.int64)
    pools = np.empty(len(skeleton.rules), np.int64)
    for x in range(len(pools)):
        pools[x] = _neighbours_and_pool(skeleton, x)[1]
    total = 0.0
    for t in range(len(triples)):
        x, y = triples[t, 0], triples[t, 2]
        level = skeleton.removed_at[x, y]
        # Knowledge removes a pair untested, so any set may be the one that separates it.
        wanted = max_size if level == EXCLUDED else min(level + extra, max_size)
        largest[t] = max(min(wanted, max(pools[x], pools[y])), -1)
        if t == 0 or x != triples[t - 1, 0] or y != triples[t - 1, 2]:
            for size in range(largest[t] + 1):
                for end in (x, y):
                    total += _binomial(pools[end], size) if size <= skeleton.reach[end] else 0.0
    return largest, total


@routine
def _neighbours_and_pool(skeleton: Skeleton, x: int) -> tuple[int, int]:
    neighbours = pool = 0
    for v in range(len(skeleton.rules)):
        if skeleton.removed_at[x, v] == ADJACENT:
            neighbours += 1
            pool += skeleton.rules[v, x] != FORBIDDEN
    return neighbours, pool


@routine
def _binomial(n: int, k: int) -> float:
    value = 1.0
    for i in range(k):
        value = value * max(n - i, 0) / (i + 1)
    return value
