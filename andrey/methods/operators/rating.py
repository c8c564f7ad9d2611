"""Finding the best valid moves into one variable y.

Chickering (2002) starts from x. NA is then the set of y's undirected neighbours that are adjacent
to x, and each operator picks a subset T or H of the neighbours. This module starts from the
`clique` C that results, since one scan of the score then rates every x at once.

| Operator        | C      | Valid if                                              | y's parents  |
| --------------- | ------ | ----------------------------------------------------- | ------------ |
| Insert(x, y, T) | NA + T | 1. C is a clique                                      | Pa + C + x   |
|                 |        | 2. every semi-directed path from y to x meets C       |              |
| Delete(x, y, H) | NA - H | 1. C is a clique                                      | Pa + C - x   |

A deletion's `clique` also holds x itself, if that edge is undirected.
"""

import numpy as np

from andrey.compiled import routine
from andrey.graphs.adjacency import Graph, adjacent, is_directed, is_undirected
from andrey.graphs.marks import TAIL
from andrey.knowledge import FORBIDDEN, REQUIRED
from andrey.methods.operators.state import (
    DELETE,
    DELETES,
    INSERT,
    INSERTS,
    REVERSE,
    REVERSES,
    Search,
)
from andrey.scores.derived import insert_sorted
from andrey.scores.interface import TIE, Score, family_cost, is_among, scan_additions
from andrey.workers import Worker, must_stop

# Rows of `Search.nodes`.
_POOL, _PICKED, _CLIQUE, _FAMILY, _TRIAL, _QUEUE = range(6)
_NOBODY = -1


@routine
def rate(s: Search, score: Score, y: int, kinds: int, floor: float, worker: Worker) -> None:
    """Record the best move of each of `kinds` that gains more than `floor`, or else -inf."""
    g, moves = s.graph, s.moves
    pool, picked, family = s.nodes[_POOL], s.nodes[_PICKED], s.nodes[_FAMILY]
    moves.stale[y] = False
    for kind in range(3):
        moves.gain[kind, y] = -np.inf
    watched = moves.watched[y]
    for v in range(len(watched)):
        watched[v] = False
    pool_size = 0
    for v in g.neighbours[: g.degree[y], y]:
        if is_undirected(g, v, y) and s.rules[v, y] != FORBIDDEN:
            pool_size = insert_sorted(pool, pool_size, v)

    count = 0  # condition 1: only cliques of the pool are visited, the empty one first
    while count >= 0 and not must_stop(worker.stop):
        clique = s.nodes[_CLIQUE, :count]
        size = parents_of(g, y, _NOBODY, family)
        for i in range(count):
            clique[i] = pool[picked[i]]
            size = insert_sorted(family, size, clique[i])
        if not s.has_rules or _leaves_no_forbidden_child(s, y, clique):
            cost = family_cost(score, y, family[:size])
            if kinds & DELETES:
                _rate_deletions(s, score, y, family[:size], cost, clique, floor)
            if kinds & (INSERTS | REVERSES) and size < s.max_parents:
                reached = _reach(s, y, clique)
                if kinds & INSERTS:
                    _rate_insertions(s, score, y, family[:size], cost, clique, floor)
                if kinds & REVERSES:
                    _rate_reversals(s, score, y, family[:size], cost, clique, floor)
                for v in s.nodes[_QUEUE, :reached]:
                    s.reached[v], watched[v] = False, True
        count = _next_clique(g, pool[:pool_size], picked, count)


@routine
def _rate_deletions(
    s: Search,
    score: Score,
    y: int,
    family: np.ndarray,
    cost: float,
    clique: np.ndarray,
    floor: float,
) -> None:
    """Valid for any x in the family: the rest of the clique is adjacent to it, and so within NA."""
    trial = s.nodes[_TRIAL, : len(family) - 1]
    for out in range(len(family)):
        x = family[out]
        if s.rules[x, y] != REQUIRED and not s.frozen[y, x] & DELETES:
            for i in range(len(trial)):
                trial[i] = family[i + (i >= out)]
            _offer(s, DELETE, x, y, cost - family_cost(score, y, trial), clique, floor)


@routine
def _rate_insertions(
    s: Search,
    score: Score,
    y: int,
    family: np.ndarray,
    cost: float,
    clique: np.ndarray,
    floor: float,
) -> None:
    """Condition 2 holds for each x that is not `reached`.

    It also makes the clique hold all of NA, since any other member would be on a path from y to x.
    """
    merits = s.merits
    scan_additions(score, y, family, merits)
    while True:
        best, best_merit = _NOBODY, 0.0 if floor >= 0 else -np.inf
        for x in range(len(merits)):
            if merits[x] > best_merit and not s.reached[x] and not adjacent(s.graph, y, x):
                if s.rules[x, y] != FORBIDDEN and not s.frozen[y, x] & INSERTS:
                    best, best_merit = x, merits[x]
        if best == _NOBODY:
            return
        gain = cost - _cost_with(s, score, y, family, best)
        if _offer(s, INSERT, best, y, gain, clique, floor):
            return
        merits[best] = -np.inf


@routine
def _rate_reversals(
    s: Search,
    score: Score,
    y: int,
    family: np.ndarray,
    cost: float,
    clique: np.ndarray,
    floor: float,
) -> None:
    """Valid for a child x if every other semi-directed path from y to x meets the clique."""
    g, trial = s.graph, s.nodes[_TRIAL]
    for x in g.neighbours[: g.degree[y], y]:
        if not is_directed(g, y, x) or s.rules[x, y] == FORBIDDEN or s.frozen[y, x] & REVERSES:
            continue
        others = trial[: parents_of(g, x, y, trial)]
        is_valid = True
        for other in others:
            is_valid &= not s.reached[other]
        if is_valid:
            gain = cost - family_cost(score, x, others)
            gain += family_cost(score, x, trial[: insert_sorted(trial, len(others), y)])
            _offer(s, REVERSE, x, y, gain - _cost_with(s, score, y, family, x), clique, floor)


@routine
def _offer(
    s: Search, kind: int, x: int, y: int, gain: float, clique: np.ndarray, floor: float
) -> bool:
    """Keep this move if it is the best so far. Return whether it is under the ceiling."""
    moves = s.moves
    if gain >= moves.ceiling[kind, y]:
        return False
    if gain > max(floor, moves.gain[kind, y] + TIE):
        moves.gain[kind, y], moves.partner[kind, y] = gain, x
        for i in range(len(clique)):
            moves.clique[kind, i] = clique[i]
        moves.clique[kind, len(clique)] = _NOBODY
    return True


@routine
def _reach(s: Search, y: int, clique: np.ndarray) -> int:
    """Flag and queue the ends of the semi-directed paths from y that avoid `clique`. Count them."""
    g, reached, queue = s.graph, s.reached, s.nodes[_QUEUE]
    for v in clique:
        reached[v] = True
    queue[0], reached[y] = y, True
    head, size = 0, 1
    while head < size:
        v = queue[head]
        head += 1
        for u in g.neighbours[: g.degree[v], v]:
            if not reached[u] and g.marks[v, u] == TAIL:
                queue[size], reached[u] = u, True
                size += 1
    for v in clique:
        reached[v] = False
    return size


@routine
def _next_clique(g: Graph, pool: np.ndarray, picked: np.ndarray, count: int) -> int:
    """Advance the places `picked[:count]` depth first. Return the new count, or -1 at the end."""
    candidate = picked[count - 1] + 1 if count else 0
    while True:
        for place in range(candidate, len(pool)):
            fits = True
            for member in picked[:count]:
                fits &= adjacent(g, pool[place], pool[member])
            if fits:
                picked[count] = place
                return count + 1
        count -= 1
        if count < 0:
            return count
        candidate = picked[count] + 1


@routine
def _leaves_no_forbidden_child(s: Search, y: int, clique: np.ndarray) -> bool:
    """The undirected neighbours outside the clique become children of y."""
    for v in s.graph.neighbours[: s.graph.degree[y], y]:
        if is_undirected(s.graph, v, y) and s.rules[y, v] == FORBIDDEN and not is_among(v, clique):
            return False
    return True


@routine
def parents_of(g: Graph, y: int, without: int, family: np.ndarray) -> int:
    """List the parents of y, sorted so that the rounding of a cost depends on the set alone."""
    size = 0
    for v in g.neighbours[: g.degree[y], y]:
        if v != without and is_directed(g, v, y):
            size = insert_sorted(family, size, v)
    return size


@routine
def _cost_with(s: Search, score: Score, y: int, family: np.ndarray, x: int) -> float:
    trial = s.nodes[_TRIAL]
    for i in range(len(family)):
        trial[i] = family[i]
    return family_cost(score, y, trial[: insert_sorted(trial, len(family), x)])
