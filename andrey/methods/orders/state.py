"""An order of the variables with its DAG, and the fitting of one family to its predecessors."""

import functools
from typing import NamedTuple

import numpy as np

from andrey.compiled import lean_kernel, routine, summing
from andrey.knowledge import FORBIDDEN, REQUIRED
from andrey.models.problem import Problem
from andrey.scores.interface import TIE, Score, family_cost, scan_additions, scan_removals
from andrey.scores.screened import Candidates, everyone
from andrey.statistics.residuals import causal_order

NOBODY = -1

# A run of places that all give a moving variable the same DAG; see `relocation`.
_STRETCH = np.dtype(
    [
        ("low", int),
        ("high", int),
        ("change", float),  # in the total cost
        ("weight_so_far", float),
        ("previous", int),  # the stretch from which the variable came
        ("passed", int),  # the variable whose family changes on the way from there, or NOBODY
        ("passed_size", int),
        ("passed_cost", float),
        ("own", int),  # the stretch that has the moving variable's own new family, or NOBODY
        ("own_size", int),
        ("own_cost", float),
    ],
    align=True,
)


class Ordering(NamedTuple):
    order: np.ndarray  # the variable at each place
    place: np.ndarray  # the inverse of `order`
    parents: np.ndarray  # `parents[y, :size[y]]` all come before y; the width is the parent limit
    size: np.ndarray
    cost: np.ndarray
    candidates: Candidates  # a variable's parents and children are among these
    # [y, x], for a candidate x: it would lower the cost of y as one more parent. A change of order
    # matters to y only if it takes away a parent or brings a helpful variable, which is rare.
    helpful: np.ndarray
    stamp: np.ndarray  # per variable, a random number that changes whenever its family does
    awake: np.ndarray  # per variable: a family near it has changed since it was last moved
    rules: np.ndarray  # see andrey.knowledge
    tiers: np.ndarray  # `order` follows these; see `Problem.path_tiers`
    is_given: np.ndarray  # the past of a series, which comes first, never moves and has no parents
    first_free: int  # the place after those
    random: np.ndarray  # the generator's one word of state
    # Working space.
    ratings: np.ndarray  # what a scan of the score gives
    stretches: np.ndarray
    families: np.ndarray  # two for each stretch. Those of the first are spare, for any trial
    flags: np.ndarray  # per variable
    listed: np.ndarray  # up to d whole numbers


class Saved(NamedTuple):
    """Copies of an `Ordering` to go back to. The first index is the copy."""

    order: np.ndarray
    parents: np.ndarray
    size: np.ndarray
    stamp: np.ndarray
    cost: np.ndarray  # the total


def new_ordering(problem: Problem, max_parents: int, seed: int, chain: int = 0) -> Ordering:
    """Room for a search. Each `chain` has its own random numbers."""
    d = len(problem.rules)
    return Ordering(
        order=np.arange(d),
        place=np.arange(d),
        parents=np.empty((d, max_parents), int),
        size=np.zeros(d, int),
        cost=np.zeros(d),
        candidates=everyone(d),
        helpful=np.zeros((d, d), bool),
        stamp=np.zeros(d, int),
        awake=np.ones(d, bool),
        rules=problem.rules,
        tiers=problem.path_tiers(),
        is_given=problem.is_given,
        first_free=int(np.count_nonzero(problem.is_given)),
        random=_first_word(seed, chain).copy(),
        ratings=np.empty(d),
        stretches=np.empty(d + 1, _STRETCH),
        families=np.empty((d + 1, 2, max_parents), int),
        flags=np.zeros(d, bool),
        listed=np.empty(d, int),
    )


def ordering_of(dag: list[list[int]], problem: Problem, max_parents: int) -> Ordering:
    """The order and the families alone, for a search to start from. The DAG obeys the rules."""
    s = new_ordering(problem, max_parents, 0)
    s.order[:] = sorted(causal_order(dag), key=lambda v: not s.is_given[v])
    s.place[:] = s.order.argsort()
    for y, parents in enumerate(dag):
        kept = sorted(parents, key=lambda x: s.rules[x, y] != REQUIRED)[:max_parents]
        s.parents[y, : len(kept)], s.size[y] = kept, len(kept)
    return s


def edges_of(s: Ordering) -> np.ndarray:
    """A row for each parent and its child."""
    children, slots = np.nonzero(np.arange(s.size.max(initial=0)) < s.size[:, None])
    return np.column_stack([s.parents[children, slots], children])


def families_of(s: Ordering) -> list[list[int]]:
    """The parents of each variable."""
    return [s.parents[y, :size].tolist() for y, size in enumerate(s.size.tolist())]


@functools.lru_cache
def _first_word(seed: int, chain: int) -> np.ndarray:
    """Kept, since seeding takes longer than the search of a small table."""
    return np.random.SeedSequence([seed, chain]).generate_state(1, np.uint64)


def new_saved(s: Ordering, copies: int) -> Saved:
    order, size, stamp = np.full((3, copies, len(s.order)), -1)
    return Saved(order, np.empty((copies, *s.parents.shape), int), size, stamp, np.empty(copies))


@routine
def draw(random: np.ndarray, bound: int) -> int:
    """A number below `bound`, from the high bits of a linear congruential generator (Knuth's)."""
    random[0] = random[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64(random[0] >> np.uint64(16)) % bound  # type: ignore[return-value]


@summing
def total_cost(s: Ordering) -> float:
    total = 0.0
    for y in range(len(s.cost)):
        total += s.cost[y]
    return total


@routine
def copy_family(source: np.ndarray, target: np.ndarray, without: int) -> int:
    size = 0
    for member in source:
        if member != without:
            target[size] = member
            size += 1
    return size


@lean_kernel
def grow_shrink(
    s: Ordering, score: Score, y: int, family: np.ndarray, size: int, before: int, barred: int
) -> tuple[int, float]:
    """Improve `family[:size]` with variables placed before `before`, except `barred`.

    Add the best parent while one helps, then drop the worst likewise. Return the size and cost.
    """
    gains = s.ratings
    while size < len(family):
        best = _best_addition(s, score, y, family[:size], before, barred)
        if best == NOBODY:
            break
        family[size] = best
        size += 1
    while True:
        cost = scan_removals(score, y, family[:size], gains)
        worst, best_gain = NOBODY, 0.0
        for i in range(size):
            if gains[i] > best_gain + TIE and s.rules[family[i], y] != REQUIRED:
                worst, best_gain = family[i], gains[i]
        if worst == NOBODY:
            return size, cost
        size = copy_family(family[:size], family, worst)


@routine
def _best_addition(
    s: Ordering, score: Score, y: int, family: np.ndarray, before: int, barred: int
) -> int:
    """The candidate placed before `before` that would help `y` the most, or NOBODY."""
    merits, place, (members, bounds) = s.ratings, s.place, s.candidates
    scan_additions(score, y, family, merits)
    if not is_screened(s, y):
        # Counting vectorises, unlike choosing, and mostly there is nothing to choose from.
        count = 0
        for x in range(len(merits)):
            count += (merits[x] > 0) & (place[x] < before) & (x != barred)
        if count == 0:
            return NOBODY
    best, best_merit = NOBODY, 0.0
    for x in members[bounds[y, 0] : bounds[y, 1]]:
        if merits[x] > best_merit and place[x] < before:
            if x != barred and s.rules[x, y] != FORBIDDEN:
                best, best_merit = x, merits[x]
    return best


@routine
def flag_helpful(s: Ordering, score: Score, y: int, family: np.ndarray, flags: np.ndarray) -> None:
    merits, (members, bounds) = s.ratings, s.candidates
    scan_additions(score, y, family, merits)
    if is_screened(s, y):
        for x in members[bounds[y, 0] : bounds[y, 1]]:
            flags[x] = merits[x] > 0
    else:  # the same, in a loop that vectorises
        for x in range(len(flags)):
            flags[x] = merits[x] > 0


@routine
def is_screened(s: Ordering, y: int) -> bool:
    return s.candidates.bounds[y, 1] - s.candidates.bounds[y, 0] < len(s.order)


@lean_kernel
def set_family(s: Ordering, score: Score, y: int, family: np.ndarray, cost: float) -> None:
    s.awake[y] = True
    for parent in s.parents[y, : s.size[y]]:
        s.awake[parent] = True
    for parent in family:
        s.awake[parent] = True
    s.size[y] = copy_family(family, s.parents[y], y)
    s.cost[y] = cost
    s.stamp[y] = draw(s.random, 2**47)
    if not s.is_given[y]:
        flag_helpful(s, score, y, family, s.helpful[y])


@routine
def refit(s: Ordering, score: Score, y: int) -> None:
    """Fit the family of `y` to the present order, starting from the parents that it can keep."""
    if s.is_given[y]:
        return
    family, size = s.families[0, 0], 0
    for parent in s.parents[y, : s.size[y]]:
        if s.place[parent] < s.place[y]:
            family[size] = parent
            size += 1
    size, cost = grow_shrink(s, score, y, family, size, s.place[y], y)
    set_family(s, score, y, family[:size], cost)


@lean_kernel
def save(s: Ordering, saved: Saved, copy: int) -> None:
    saved.cost[copy] = total_cost(s)
    for place in range(len(s.order)):
        saved.order[copy, place] = s.order[place]
    for y in range(len(s.order)):
        if saved.stamp[copy, y] != s.stamp[y]:
            saved.stamp[copy, y] = s.stamp[y]
            saved.size[copy, y] = copy_family(s.parents[y, : s.size[y]], saved.parents[copy, y], y)


@lean_kernel
def restore(s: Ordering, score: Score, saved: Saved, copy: int) -> None:
    for place in range(len(s.order)):
        v = saved.order[copy, place]
        if s.order[place] != v:
            s.order[place], s.place[v] = v, place
    for y in range(len(s.order)):
        if saved.stamp[copy, y] != s.stamp[y]:
            family = saved.parents[copy, y, : saved.size[copy, y]]
            set_family(s, score, y, family, family_cost(score, y, family))
            s.stamp[y] = saved.stamp[copy, y]
