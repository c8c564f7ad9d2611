"""What a search asks of an independence test, answered one p-value at a time."""

import functools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from numbers import Real

import numpy as np

from andrey.compiled import kernel
from andrey.errors import InputError
from andrey.graphs.marks import index_pairs
from andrey.independence.skeleton import (
    ADJACENT,
    Skeleton,
    Survey,
    gather_pool,
    gather_surveyed,
    record_test,
)
from andrey.independence.verdict import MUCH_FEWER, is_verdict, kept_share, would_show
from andrey.knowledge import REQUIRED
from andrey.workers import Worker

TestFunction = Callable[[int, int, tuple[int, ...]], float]


class IndependenceTest(ABC):
    """A test need only give `log_p`. A compiled one also overrides the two passes."""

    is_compiled = False  # whether its passes release the GIL and split their work among workers
    effort = 1.0  # the time of one test, as a multiple of a compiled Fisher z
    budget = 500_000  # the tests that a default search spends on the neighbours of one variable
    max_size = ADJACENT - 1  # the largest conditioning set it can use

    @abstractmethod
    def log_p(self, x: int, y: int, given: Sequence[int]) -> float:
        """The logarithm of the p-value for: x and y are independent, given `given`.

        It is NaN where the rows allow no verdict.
        """

    def measure(self, x: int, y: int, given: Sequence[int]) -> tuple[float, float, float]:
        """A chi-square statistic, its degrees of freedom, and `log_p`."""
        raise NotImplementedError

    def rough_log_p(self, x: int, y: int, given: Sequence[int], alpha: float) -> float:
        """Any value on the same side of ln alpha as `log_p`. That may be cheaper to find."""
        return self.log_p(x, y, given)

    def weighed_log_p(
        self, skeleton: Skeleton, x: int, y: int, given: Sequence[int], alpha: float
    ) -> float:
        """`log_p`, but no verdict where a dependence may only have gone with the rows that the gaps
        in `given` cost."""
        log_p = self.log_p(x, y, given)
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
        pools = functools.cache(lambda x: _pool(skeleton, x, x, size).tolist())
        for x, y in index_pairs(is_open if size else np.triu(is_open)):
            if removed_at[x, y] != ADJACENT:
                continue
            for given in combinations([v for v in pools(x) if v != y] if size else [], size):
                worker.done[0] += 1
                log_p = self.rough_log_p(x, y, given, alpha)
                if size and skeleton.seen.size and log_p > math.log(alpha):
                    log_p = self.weighed_log_p(skeleton, x, y, given, alpha)
                record_test(skeleton, x, y, given, log_p, math.log(alpha))
                if removed_at[x, y] != ADJACENT:
                    break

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
        for t, (x, z, y) in enumerate(triples.tolist()):
            for given in _surveyed_sets(skeleton, x, y, largest[t]):
                worker.done[0] += 1
                log_p, side = self.weighed_log_p(skeleton, x, y, given, alpha), int(z in given)
                survey.best_log_p[t, side] = max(survey.best_log_p[t, side], log_p)
                survey.separating[t, side] += log_p > math.log(alpha)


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
