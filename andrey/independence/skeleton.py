"""The state that a test-based search shares with its test, and walks over conditioning sets."""

from typing import Any, NamedTuple

import numpy as np

from andrey.compiled import inlined, routine
from andrey.independence.verdict import is_verdict
from andrey.knowledge import FORBIDDEN

ADJACENT = 127  # in `Skeleton.removed_at`; also bounds the size of a conditioning set
DISTANT = ADJACENT - 1  # adjacent in every pass, and then separated by a set that the search holds
EXCLUDED = -1  # kept apart by knowledge
SETTLED = -2  # separated before the passes, by a set that the search holds


class Skeleton(NamedTuple):
    # int8, symmetric: the size of the smallest sets that separated the pair, or one of the
    # constants above. So `removed_at >= k` is the graph as pass k found it, also while that
    # pass runs, and no separating set needs to be stored.
    removed_at: np.ndarray
    rules: np.ndarray  # see andrey.knowledge
    # Symmetric: some test of the pair had too few rows. Pass 0 parts such a pair without evidence,
    # and later passes leave it adjacent.
    lacks_verdict: np.ndarray
    reach: np.ndarray  # per variable: the largest sets that may be drawn from its neighbours
    seen: np.ndarray  # per variable: its rows with a value, as bits; no bits if there are no gaps


class Survey(NamedTuple):
    """What the conditioning sets of x and y say, for each triple (x, z, y).

    Column 0 speaks of the sets without z, column 1 of those with it.
    """

    best_log_p: np.ndarray  # the highest among those sets; -inf if there were none
    separating: np.ndarray  # how many of them separate x and y

    @classmethod
    def blank(cls, triples: int) -> "Survey":
        return cls(np.full((triples, 2), -np.inf), np.zeros((triples, 2), int))


@routine
def gather_pool(skeleton: Skeleton, x: int, partner: int, level: int, pool: np.ndarray) -> int:
    """List in `pool` the neighbours of x at pass `level` that could be its parents; count them.

    If two variables can be separated at all, the parents of one of them will do.
    """
    count = 0
    for v in range(len(skeleton.rules)):
        if v != partner and is_in_pool(skeleton, x, v, level):
            pool[count] = v
            count += 1
    return count


@routine
def gather_surveyed(skeleton: Skeleton, x: int, partner: int, size: int, pool: np.ndarray) -> int:
    """The pool for a survey's sets of `size`: that of the pair's own pass, or else what is left."""
    if size > skeleton.reach[x]:
        return 0
    return gather_pool(skeleton, x, partner, _surveyed_level(skeleton, x, partner, size), pool)


@inlined
def is_surveyed(skeleton: Skeleton, x: int, partner: int, given: np.ndarray) -> bool:
    """Whether a set, which lacks the partner, lies in the pool of `gather_surveyed`."""
    level = _surveyed_level(skeleton, x, partner, len(given))
    is_inside = len(given) <= skeleton.reach[x]
    for v in given:
        is_inside &= is_in_pool(skeleton, x, v, level)
    return is_inside


@routine
def _surveyed_level(skeleton: Skeleton, x: int, partner: int, size: int) -> int:
    return size if size == skeleton.removed_at[x, partner] else ADJACENT


@routine
def put_best_first(pool: np.ndarray, merits: np.ndarray) -> None:
    """A hub parts all its children, so trying it first spares them every other test of a pass."""
    for place in range(1, len(pool)):
        if merits[pool[place]] > merits[pool[0]]:
            pool[0], pool[place] = pool[place], pool[0]


@routine
def is_in_pool(skeleton: Skeleton, x: int, v: int, level: int) -> bool:
    if skeleton.reach[x] < level < ADJACENT:
        return False
    return skeleton.removed_at[x, v] >= level and skeleton.rules[v, x] != FORBIDDEN


@inlined
def record_test(
    skeleton: Skeleton, x: int, y: int, given: Any, log_p: float, log_alpha: float
) -> None:
    """Workers may race here, but all of them write the same values."""
    size = len(given)
    if log_p > log_alpha or (size == 0 and not is_verdict(log_p)):
        skeleton.removed_at[x, y] = skeleton.removed_at[y, x] = size
    if is_verdict(log_p):
        return
    for a in given:
        if is_untested(skeleton, a, x) or is_untested(skeleton, a, y):
            return  # that pair is the one to name
        for b in given:
            if is_untested(skeleton, a, b):
                return
    skeleton.lacks_verdict[x, y] = skeleton.lacks_verdict[y, x] = True


@routine
def is_untested(skeleton: Skeleton, x: int, y: int) -> bool:
    """Whether the two are apart only because no test of them could be made."""
    return skeleton.removed_at[x, y] == 0 and skeleton.lacks_verdict[x, y]


@routine
def next_subset(chosen: np.ndarray, size: int, pool_size: int, first_step: int) -> int:
    """Advance `chosen[:size]` in lexicographic order. Return the first place changed, or -1.

    The first member moves `first_step` at a time, which deals the subsets out to workers.
    """
    for place in range(size - 1, -1, -1):
        chosen[place] += first_step if place == 0 else 1
        if chosen[place] + size - place <= pool_size:
            for later in range(place + 1, size):
                chosen[later] = chosen[later - 1] + 1
            return place
    return -1
