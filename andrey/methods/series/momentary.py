"""The two skeleton phases of PCMCI+ (Runge 2020, algorithms 1 and 2).

Column `lag * d + i` of the window is series i, so many steps earlier.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, combinations, islice
from typing import NamedTuple

import numpy as np

from andrey.graphs.marks import index_pairs
from andrey.knowledge import FORBIDDEN, REQUIRED
from andrey.messages import say
from andrey.methods.series.testing import NOTHING, Answers, Tests
from andrey.workers import Progress

Question = tuple[int, int, tuple[int, ...]]  # x, y, and the conditions within the step
_MOST_AT_ONCE = 20_000


class Batch(NamedTuple):
    """Questions, field by field."""

    xs: np.ndarray
    ys: np.ndarray
    sets: tuple[tuple[int, ...], ...]


@dataclass(frozen=True, eq=False)
class Limits:
    """How large the sets of each series' neighbours within the step may be."""

    reach: np.ndarray
    budget: float  # the tests for one series in one phase. Single neighbours are tried regardless

    def fit(self, y: int, neighbours: int, askers: int) -> None:
        """Lower the reach of y to what the budget allows, if so many pairs need each set."""
        spent = 0
        for size in range(2, min(neighbours, self.reach[y]) + 1):
            spent += askers * math.comb(neighbours, size)
            if spent > self.budget:
                self.reach[y] = size - 1
                return


@dataclass(frozen=True, eq=False)
class Momentary:
    """Tests given the lagged parents of both ends, which takes their autocorrelation out."""

    tests: Tests
    parents: np.ndarray  # a row for each series, filled up with `NOTHING`
    progress: Progress = field(default_factory=Progress)

    def ask(self, xs: np.ndarray, ys: np.ndarray, within: np.ndarray) -> Answers:
        series = xs % len(self.parents)
        own = self.parents[series]
        shifted = np.where(own == NOTHING, NOTHING, own + (xs - series)[:, None])
        return self.tests(xs, ys, np.hstack([self.parents[ys], shifted, within]))

    def ask_each(
        self, questions: Iterable[Question], stage: str
    ) -> Iterator[tuple[Batch, Answers]]:
        """A batch at a time, since a hub has millions."""
        waiting, done = iter(questions), 0
        while batch := list(islice(waiting, _MOST_AT_ONCE)):
            xs, ys, sets = zip(*batch, strict=True)
            sizes = np.fromiter(map(len, sets), int)
            within = np.full((len(batch), sizes.max()), NOTHING)
            within[np.arange(sizes.max()) < sizes[:, None]] = np.fromiter(chain(*sets), int)
            asked = Batch(np.array(xs), np.array(ys), sets)
            yield asked, self.ask(asked.xs, asked.ys, within)
            done += len(batch)
            if self.progress.is_due():
                say(f"PCMCI+: {done:,} tests {stage}")


def lagged_parents(tests: Tests, rules: np.ndarray, alpha: float) -> np.ndarray:
    """A superset of each series' parents in the past, the strongest first.

    `rules` is the knowledge, from each column to each series. A candidate is tested given the
    strongest others only, and one more of those in each round.
    """
    d = rules.shape[1]
    ys, xs = np.nonzero(rules[d:].T != FORBIDDEN)
    xs, least, size = xs + d, np.full(len(xs), np.inf), 0
    while True:
        counts = np.bincount(ys, minlength=d)
        starts = (counts.cumsum() - counts)[ys]
        ranks = np.arange(len(xs)) - starts
        if not len(asked := np.flatnonzero(counts[ys] > size)):
            break
        others = np.arange(size) + (np.arange(size) >= ranks[asked, None])
        p_values, strengths = tests(xs[asked], ys[asked], xs[starts[asked, None] + others])
        least[asked] = np.minimum(least[asked], np.abs(strengths))
        is_kept = rules[xs, ys] == REQUIRED
        is_kept[counts[ys] <= size] = True
        is_kept[asked] |= p_values <= alpha
        xs, ys, least = xs[is_kept], ys[is_kept], least[is_kept]
        order = np.lexsort((-least, ys))
        xs, ys, least, size = xs[order], ys[order], least[order], size + 1
    parents = np.full((d, counts.max(initial=0)), NOTHING)
    parents[ys, ranks] = xs
    return parents


@dataclass(frozen=True, eq=False)
class Links:
    """Each matrix is `[x, y]`, from a column to a series, and symmetric within the step."""

    is_linked: np.ndarray
    p_values: np.ndarray  # the highest of the pair's tests
    strengths: np.ndarray  # in that test

    def neighbours(self) -> list[list[int]]:
        """Those of each series within the step."""
        d = self.is_linked.shape[1]
        found: list[list[int]] = [[] for _ in range(d)]
        for x, y in index_pairs(self.is_linked[:d]):
            found[x].append(y)
        return found

    def record(self, xs: np.ndarray, ys: np.ndarray, answers: Answers) -> None:
        d = self.is_linked.shape[1]
        is_within = xs < d
        xs, ys = np.append(xs, ys[is_within]), np.append(ys, xs[is_within])
        p_values, strengths = (np.append(values, values[is_within]) for values in answers)
        np.maximum.at(self.p_values, (xs, ys), p_values)
        is_highest = p_values == self.p_values[xs, ys]
        self.strengths[xs[is_highest], ys[is_highest]] = strengths[is_highest]


def skeleton(momentary: Momentary, rules: np.ndarray, alpha: float, limits: Limits) -> Links:
    """Test each link given every set of the effect's neighbours, by size, within the limits."""
    d, parents = rules.shape[1], momentary.parents
    links = Links(np.zeros(rules.shape, bool), np.zeros(rules.shape), np.zeros(rules.shape))
    is_linked, is_required = links.is_linked, rules == REQUIRED
    is_linked[parents[parents != NOTHING], np.nonzero(parents != NOTHING)[0]] = True
    is_linked[:d] = (rules[:d] != FORBIDDEN) | (rules[:d].T != FORBIDDEN)
    np.fill_diagonal(is_linked, False)
    is_required[:d] |= is_required[:d].T.copy()

    ys, xs = np.nonzero(is_linked.T)
    xs, ys = xs[xs > ys], ys[xs > ys]
    links.record(xs, ys, momentary.ask(xs, ys, np.empty((len(xs), 0), int)))
    is_linked &= (links.p_values <= alpha) | is_required
    spent = np.zeros(d)
    for size in range(1, limits.reach.max() + 1):
        neighbours, asked = links.neighbours(), np.argwhere(is_linked.T).tolist()
        if size > 1:
            spent += is_linked.sum(axis=0) * [
                float(math.comb(len(own), size)) for own in neighbours
            ]
            limits.reach[(spent > limits.budget) & (limits.reach >= size)] = size - 1
        pools = [own if size <= limits.reach[y] else [] for y, own in enumerate(neighbours)]
        if max(map(len, pools)) < size:
            break
        questions = (
            (x, y, given)
            for y, x in asked
            for given in combinations(pools[y], size)
            if x not in given
        )
        for batch, answers in momentary.ask_each(questions, f"given {size} of the same step"):
            links.record(batch.xs, batch.ys, answers)
        is_linked &= (links.p_values <= alpha) | is_required
    return links
