"""The two skeleton phases of PCMCI+ (Runge 2020, algorithms 1 and 2).

Column `lag * d + i` of the window is series i, so many steps earlier.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from andrey.knowledge import FORBIDDEN, REQUIRED
from andrey.methods.series.testing import NOTHING, Answers, Tests

Question = tuple[int, int, tuple[int, ...]]  # x, y, and the conditions within the step
_MOST_AT_ONCE = 20_000


@dataclass(frozen=True, eq=False)
class Momentary:
    """Tests given the lagged parents of both ends, which takes their autocorrelation out."""

    tests: Tests
    parents: np.ndarray  # a row for each series, filled up with `NOTHING`

    def ask(self, xs: np.ndarray, ys: np.ndarray, within: np.ndarray) -> Answers:
        series = xs % len(self.parents)
        own = self.parents[series]
        shifted = np.where(own == NOTHING, NOTHING, own + (xs - series)[:, None])
        return self.tests(xs, ys, np.hstack([within, self.parents[ys], shifted]))

    def ask_each(self, questions: list[Question]) -> Answers:
        width = max((len(given) for _, _, given in questions), default=0)
        filler, cells = (NOTHING,) * width, list[int]()
        for x, y, given in questions:
            cells += (x, y, *given, *filler)[: width + 2]
        table = np.array(cells, int).reshape(-1, width + 2)
        parts = np.array_split(table, len(table) // _MOST_AT_ONCE + 1)
        found = [self.ask(part[:, 0].copy(), part[:, 1].copy(), part[:, 2:]) for part in parts]
        return Answers(*map(np.concatenate, zip(*found, strict=True)))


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
        return [row.nonzero()[0].tolist() for row in self.is_linked[:d]]

    def record(self, xs: np.ndarray, ys: np.ndarray, answers: Answers) -> None:
        d = self.is_linked.shape[1]
        is_within = xs < d
        xs, ys = np.append(xs, ys[is_within]), np.append(ys, xs[is_within])
        p_values, strengths = (np.append(values, values[is_within]) for values in answers)
        np.maximum.at(self.p_values, (xs, ys), p_values)
        is_highest = p_values == self.p_values[xs, ys]
        self.strengths[xs[is_highest], ys[is_highest]] = strengths[is_highest]


def skeleton(momentary: Momentary, rules: np.ndarray, alpha: float, most: int) -> Links:
    """Test each link given every set of the effect's neighbours, of up to `most`, by size."""
    d, parents = rules.shape[1], momentary.parents
    links = Links(np.zeros(rules.shape, bool), np.zeros(rules.shape), np.zeros(rules.shape))
    is_linked, is_required = links.is_linked, rules == REQUIRED
    is_linked[parents[parents != NOTHING], np.nonzero(parents != NOTHING)[0]] = True
    is_linked[:d] = (rules[:d] != FORBIDDEN) | (rules[:d].T != FORBIDDEN)
    np.fill_diagonal(is_linked, False)
    is_required[:d] |= is_required[:d].T.copy()

    xs, ys = np.nonzero(is_linked)
    xs, ys = xs[xs > ys], ys[xs > ys]
    links.record(xs, ys, momentary.ask(xs, ys, np.empty((len(xs), 0), int)))
    is_linked &= (links.p_values <= alpha) | is_required
    for size in range(1, most + 1):
        neighbours = links.neighbours()
        questions = [
            (x, y, given)
            for x, y in np.argwhere(is_linked).tolist()
            for given in combinations([v for v in neighbours[y] if v != x], size)
        ]
        if not questions:
            break
        xs, ys = np.array([question[:2] for question in questions]).T
        links.record(xs, ys, momentary.ask_each(questions))
        is_linked &= (links.p_values <= alpha) | is_required
    return links
