"""The pairs that a search of a wide table considers, so that its work grows with the edges.

As in the sparse candidate algorithm (Friedman, Nachman and Pe'er 1999), the search alternates with
a check of each family against all variables, which adds the parents that the screen had missed.
"""

import weakref

import numpy as np

from andrey.compiled import kernel
from andrey.knowledge import REQUIRED
from andrey.methods.orders.state import (
    Ordering,
    copy_family,
    edges_of,
    grow_shrink,
    new_ordering,
)
from andrey.models import Model
from andrey.scores.bound import BoundScore, bind
from andrey.scores.interface import Score
from andrey.scores.screened import candidates_of, everyone, pairs_of
from andrey.workers import Clock, Worker, must_stop, run_team

_FEWEST_VARIABLES = 250
_MOST_IN_A_BLANKET = 30
_MOST_NEIGHBOURS = 60  # those of a larger hub are too many to pair with each other

# The default searches one model several times.
_SCREENS: weakref.WeakKeyDictionary[Model, np.ndarray] = weakref.WeakKeyDictionary()


def screen(model: Model, clock: Clock) -> np.ndarray | None:
    """The pairs to start with, or None if a search can afford all of them.

    Each variable is paired with those that a stepwise regression on all others selects. They
    estimate its Markov blanket: its parents, its children and their other parents.
    """
    problem, d = model.problem, len(model.problem.columns)
    if np.count_nonzero(~problem.is_given) < _FEWEST_VARIABLES or not model.can_be_screened:
        return None
    if model in _SCREENS:
        return _SCREENS[model]
    most = min(_MOST_IN_A_BLANKET, int(model.rows) // 4)
    s = new_ordering(problem.without_knowledge(), most, 0)
    score = bind(model.scores(model.settings({}), most)())
    run_team(
        lambda worker: _regress(s, score, np.full(d, d), np.arange(d), worker),
        1,
        lambda done: f"Screening the columns: {done / d:.0%}",
        clock=clock,
        total=d,
    )
    pairs = edges_of(s)
    if problem.knowledge is not None:
        pairs = np.concatenate([pairs, np.argwhere(problem.rules == REQUIRED)])
    if not clock.has_run_out():
        _SCREENS[model] = pairs
    return pairs


def nearby_pairs(edges: np.ndarray, d: int) -> np.ndarray:
    """The edges, and the pairs with a common neighbour, which reversing an edge may join."""
    skeleton = candidates_of(edges, d)
    ends, middles = pairs_of(skeleton).T
    first, last = skeleton.bounds[middles].T
    sizes = np.where(last - first <= _MOST_NEIGHBOURS, last - first, 0)
    # For each edge in turn, the places from `first` to `last`.
    slots = np.arange(sizes.sum()) + (last - sizes.cumsum()).repeat(sizes)
    pairs = np.column_stack([ends.repeat(sizes), skeleton.members[slots]])
    return np.concatenate([edges, pairs[pairs[:, 0] < pairs[:, 1]]])


def missed_pairs(s: Ordering, score: BoundScore, worker: Worker) -> np.ndarray:
    """The edges that the families would gain if every earlier variable were a candidate."""
    d = len(s.order)
    return _not_among(_refitted_edges(s, score, np.arange(d), worker), edges_of(s), d)


def missed_stand_ins(s: Ordering, score: BoundScore, worker: Worker) -> np.ndarray:
    """The pairs, not yet candidates, with which a family would make up for losing any one parent.

    A category may help only beside certain others, as a switch does between two sources. Then no
    scan of the present family shows it.
    """
    d, found = len(s.order), [np.empty((0, 2), int)]
    for slot in range(s.size.max(initial=0)):
        lost = np.where(s.size > slot, s.parents[:, slot], np.arange(d))
        found.append(_refitted_edges(s, score, lost, worker))
    return _not_among(np.concatenate(found), pairs_of(s.candidates), d)


def _refitted_edges(s: Ordering, score: BoundScore, lost: np.ndarray, worker: Worker) -> np.ndarray:
    """With all earlier variables as candidates, but for `lost[y]`. `s` keeps its own families."""
    candidates = everyone(len(s.order))
    trial = s._replace(candidates=candidates, parents=s.parents.copy(), size=s.size.copy())
    _regress(trial, score, s.place, lost, worker)
    return edges_of(trial)


def _not_among(pairs: np.ndarray, known: np.ndarray, d: int) -> np.ndarray:
    return pairs[~np.isin(pairs @ (d, 1), known @ (d, 1))]


@kernel
def _regress(
    s: Ordering, score: Score, before: np.ndarray, lost: np.ndarray, worker: Worker
) -> None:
    """Improve the family of each y with the variables placed before `before[y]`, and no more.

    It must do without `lost[y]`, which may be y itself.
    """
    for y in range(len(s.order)):
        if not s.is_given[y] and not must_stop(worker.stop):
            size = copy_family(s.parents[y, : s.size[y]], s.parents[y], lost[y])
            s.size[y], _ = grow_shrink(s, score, y, s.parents[y], size, before[y], lost[y])
        worker.done[0] += 1
