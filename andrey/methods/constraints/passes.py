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
_MOST_SETS_OF_A_PASS = 30  # for one pair; see `Passes.survey`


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
        """Try each pair's smallest separating sets, and any of up to `extra` more neighbours.

        Where the smallest are among many, as they are for the children of a hub, they are only
        looked for if no set of the remaining neighbours separates the pair. Chance would also put
        wrong ones among so many.
        """
        largest, of_pass, counts = _plan_survey(
            skeleton, triples, -ADJACENT if extra is None else extra, self.max_size
        )
        is_dear = of_pass > _MOST_SETS_OF_A_PASS
        if extra is None or not is_dear.any():
            return self._survey(skeleton, triples, largest, counts.sum() + of_pass.sum())
        is_adjacent = skeleton.removed_at == ADJACENT
        remaining = skeleton._replace(removed_at=np.where(is_adjacent, ADJACENT, np.int8(EXCLUDED)))
        survey = Survey.blank(len(triples))
        survey.best_log_p[is_dear], survey.separating[is_dear] = self._survey(
            remaining, triples[is_dear], largest[is_dear], counts[is_dear].sum()
        )
        rest = ~survey.separating.any(axis=1)
        survey.best_log_p[rest], survey.separating[rest] = self._survey(
            skeleton, triples[rest], largest[rest], (counts + of_pass)[rest].sum()
        )
        return survey

    def _survey(
        self, skeleton: Skeleton, triples: np.ndarray, largest: np.ndarray, count: float
    ) -> Survey:
        survey = Survey.blank(len(triples))
        self._run(
            lambda worker: self.test.survey(skeleton, triples, largest, self.alpha, survey, worker),
            "to decide colliders",
            count,
            f"a lower alpha or {option('max_depth')}",
            work=count + len(triples) * len(skeleton.rules) / 8,  # each pair lists its neighbours
        )
        return survey

    def _pass(self, skeleton: Skeleton, size: int, count: float) -> None:
        remedy = f"a lower alpha or {option('max_depth', size - 1)}"
        self._run(
            lambda worker: self.test.remove_edges(skeleton, size, self.alpha, worker),
            f"given {size} variable{'s' * (size != 1)}",
            count,
            remedy if size else "fewer columns",
            work=count * max(size, 1),
        )

    def _run(
        self, task: Callable[[Worker], None], what: str, count: float, remedy: str, work: float
    ) -> None:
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
        neighbours = pool = 0
        for v in range(len(skeleton.rules)):
            if skeleton.removed_at[x, v] == ADJACENT:
                neighbours += 1
                pool += skeleton.rules[v, x] != FORBIDDEN
        sets = _binomial(pool, size) if size <= skeleton.reach[x] else 0.0
        counts[x] = sets * (neighbours / 2 if size == 0 else neighbours - size)
    return counts


@kernel
def _plan_survey(
    skeleton: Skeleton, triples: np.ndarray, extra: int, max_size: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each triple: the largest set of remaining neighbours to try, the count of the sets of the
    pass that parted its ends, and the count of the sets of remaining neighbours."""
    d = len(skeleton.rules)
    largest = np.empty(len(triples), np.int64)
    of_pass, counts = np.zeros(len(triples)), np.zeros(len(triples))
    pools = np.zeros((d, ADJACENT + 1), np.int64)  # [x, k]: the size of its pool in pass k
    for x in range(d):
        for v in range(d):
            if skeleton.removed_at[x, v] > 0 and skeleton.rules[v, x] != FORBIDDEN:
                pools[x, skeleton.removed_at[x, v]] += 1
        for level in range(ADJACENT - 1, 0, -1):
            pools[x, level] += pools[x, level + 1]
    for t in range(len(triples)):
        x, y = triples[t, 0], triples[t, 2]
        level = skeleton.removed_at[x, y]
        # Knowledge removes a pair untested, so any set may be the one that separates it.
        wanted = max_size if level == EXCLUDED else min(level + extra, max_size)
        largest[t] = max(min(wanted, max(pools[x, ADJACENT], pools[y, ADJACENT])), -1)
        for end in (x, y):
            for size in range(min(largest[t], skeleton.reach[end]) + 1):
                counts[t] += _binomial(pools[end, ADJACENT], size)
            if 0 <= level <= skeleton.reach[end]:
                of_pass[t] += _binomial(pools[end, level] - 1, level)
    return largest, of_pass, counts


@routine
def _binomial(n: int, k: int) -> float:
    value = 1.0
    for i in range(k):
        value = value * max(n - i, 0) / (i + 1)
    return value
