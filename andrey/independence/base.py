"""What a search asks of an independence test, answered one conditioning set at a time."""

import functools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations
from numbers import Real

import numpy as np

from andrey.compiled import kernel
from andrey.errors import InputError
from andrey.independence.skeleton import (
    ADJACENT,
    DISTANT,
    Skeleton,
    Survey,
    gather_pool,
    gather_surveyed,
    record_test,
)
from andrey.independence.verdict import MUCH_FEWER, is_verdict, kept_share, would_show
from andrey.knowledge import REQUIRED
from andrey.workers import Worker

Pair = tuple[int, int]
Given = tuple[int, ...]  # in ascending order
TestFunction = Callable[[int, int, tuple[int, ...]], float]


class IndependenceTest(ABC):
    """A test need only give `log_p`. A compiled one also overrides the two passes."""

    is_compiled = False  # whether its passes release the GIL and split their work among workers
    effort = 1.0  # the time of one test, as a multiple of a compiled Fisher z
    budget = 500_000  # the tests that a default search spends on the neighbours of one variable
    max_size = DISTANT - 1  # the largest conditioning set it can use

    @abstractmethod
    def log_p(self, x: int, y: int, given: Sequence[int]) -> float:
        """The logarithm of the p-value for: x and y are independent, given `given`.

        It is NaN where the rows allow no verdict.
        """

    def measure(self, x: int, y: int, given: Sequence[int]) -> tuple[float, float, float]:
        """A chi-square statistic, its degrees of freedom, and `log_p`."""
        raise NotImplementedError

    def log_ps(
        self, pairs: Sequence[Pair], given: Given, alpha: float | None = None
    ) -> Iterable[float]:
        """`log_p` for each pair. With `alpha`, any value on the same side of ln alpha will do."""
        return (self.log_p(x, y, given) for x, y in pairs)

    def weighed_log_p(
        self, skeleton: Skeleton, x: int, y: int, given: Sequence[int], alpha: float
    ) -> float:
        """`log_p`, but no verdict where a dependence may only have gone with the rows that the gaps
        in `given` cost."""
        return self._weighed(skeleton, x, y, given, self.log_p(x, y, given), alpha)

    def _weighed(
        self, skeleton: Skeleton, x: int, y: int, given: Sequence[int], log_p: float, alpha: float
    ) -> float:
        if skeleton.seen.size and log_p > math.log(alpha):
            share = kept_share(skeleton.seen, x, y, np.array(given, int))
            if share < MUCH_FEWER and not would_show(self.measure(x, y, ()), share):
                return math.nan
        return log_p

    def as_textbook(self) -> "IndependenceTest":
        """The test without any refinement of its p-value that other packages lack."""
        return self

    def remove_edges(self, skeleton: Skeleton, size: int, alpha: float, worker: Worker) -> None:
        """Remove each edge whose ends are separated by `size` neighbours of one of them."""
        removed_at = skeleton.removed_at
        is_required = skeleton.rules == REQUIRED
        is_open = (removed_at == ADJACENT) & ~is_required & ~is_required.T
        for given, ends in _sets_of_pass(skeleton, size):
            others = is_open[ends] & (removed_at[ends] == ADJACENT)
            others[:, given] = False
            places, ys = others.nonzero()
            if not len(ys):
                continue
            listed = zip(ends[places].tolist(), ys.tolist(), strict=True)
            pairs = sorted({(x, y) if x < y else (y, x) for x, y in listed})
            for (x, y), log_p in zip(pairs, self.log_ps(pairs, given, alpha), strict=True):
                worker.done[0] += 1
                log_p = self._weighed(skeleton, x, y, given, log_p, alpha)
                record_test(skeleton, x, y, given, log_p, math.log(alpha))

    def separator(self, skeleton: Skeleton, x: int, y: int, alpha: float) -> tuple[int, ...]:
        """The best set of the pass that separated x and y. No subset of it separates them."""
        sets = _surveyed_sets(skeleton, x, y, -1)
        log_ps = {given: self.weighed_log_p(skeleton, x, y, given, alpha) for given in sets}
        return max((given for given in log_ps if is_verdict(log_ps[given])), key=log_ps.__getitem__)

    def survey(
        self,
        skeleton: Skeleton,
        triples: np.ndarray,
        largest: np.ndarray,
        alpha: float,
        survey: Survey,
        worker: Worker,
    ) -> None:
        """Fill in `survey` for triples (x, z, y), sorted so that those of one pair are together.

        The sets tried are those of the pass that separated the pair, and all sets of up to
        `largest[t]` neighbours that x, or y, still has.
        """
        asked: dict[Given, list[int]] = {}
        rows = triples.tolist()
        for t, (x, _, y) in enumerate(rows):
            for given in _surveyed_sets(skeleton, x, y, largest[t]):
                asked.setdefault(given, []).append(t)
        for given, places in asked.items():
            pairs = sorted({(rows[t][0], rows[t][2]) for t in places})
            found = {}
            for (x, y), log_p in zip(pairs, self.log_ps(pairs, given), strict=True):
                worker.done[0] += 1
                found[x, y] = self._weighed(skeleton, x, y, given, log_p, alpha)
            for t in places:
                x, z, y = rows[t]
                side = int(z in given)
                survey.best_log_p[t, side] = max(survey.best_log_p[t, side], found[x, y])
                survey.separating[t, side] += found[x, y] > math.log(alpha)


def _sets_of_pass(skeleton: Skeleton, size: int) -> Iterator[tuple[Given, np.ndarray]]:
    """Each set of this size once, with the variables among whose neighbours it lies.

    The last variables are tried first. Canonical order puts a hub there, which parts many pairs.
    """
    d = len(skeleton.rules)
    if size == 0:
        yield (), np.arange(d)
        return
    pools = [_pool(skeleton, x, x, size).tolist() for x in range(d)]
    holders: list[set[int]] = [set() for _ in range(d)]
    for x, pool in enumerate(pools):
        for v in pool:
            holders[v].add(x)
    for x, pool in enumerate(pools):
        for members in combinations(pool[::-1], size):
            ends = set.intersection(*(holders[v] for v in members))
            if x == min(ends):
                yield members[::-1], np.array(list(ends))


@kernel
def _pool(skeleton: Skeleton, x: int, partner: int, size: int) -> np.ndarray:
    """For the sets of `size` in a pass, where the partner is x itself, or else in a survey."""
    pool = np.empty(len(skeleton.rules), np.int64)
    if partner == x:
        return pool[: gather_pool(skeleton, x, x, size, pool)]
    return pool[: gather_surveyed(skeleton, x, partner, size, pool)]


def _surveyed_sets(skeleton: Skeleton, x: int, y: int, largest: int) -> Iterator[tuple[int, ...]]:
    level = int(skeleton.removed_at[x, y])
    for end, partner in ((x, y), (y, x)):
        for size in range(max(level, largest) + 1):
            if size == level or size <= largest:
                yield from combinations(_pool(skeleton, end, partner, size).tolist(), size)


class UserTest(IndependenceTest):
    """A user's function of the table's column positions."""

    def __init__(self, function: TestFunction, columns: np.ndarray) -> None:
        self._function = function
        self._columns = columns.tolist()
        self._remembered = functools.lru_cache(maxsize=2**18)(self._ask)

    def log_p(self, x: int, y: int, given: Sequence[int]) -> float:
        return self._remembered(min(x, y), max(x, y), tuple(given))

    def _ask(self, x: int, y: int, given: tuple[int, ...]) -> float:
        question = self._columns[x], self._columns[y], tuple(self._columns[v] for v in given)
        p = self._function(*question)
        if not isinstance(p, Real | np.bool_) or not 0 <= float(p) <= 1:
            raise InputError(f"indep_test{question} returned {p!r}, which is no p-value.")
        return math.log(p) if p > 0 else -1000.0  # below any other float's, yet comparable
