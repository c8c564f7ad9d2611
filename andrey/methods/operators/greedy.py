"""Taking the best move until none is left."""

import numpy as np

from andrey.compiled import kernel
from andrey.graphs.adjacency import Graph
from andrey.methods.operators.editing import make_move
from andrey.methods.operators.rating import rate
from andrey.methods.operators.state import Search
from andrey.scores.interface import TIE, Score, family_cost
from andrey.workers import Worker, must_stop


@kernel
def best_move(
    s: Search, score: Score, kinds: int, by_kind: bool, floor: float, worker: Worker
) -> tuple[int, int]:
    """The kind and target of the best move, freshly rated. The kind is -1 if there is none.

    With `by_kind`, any move of an earlier kind is better than all of a later one.
    """
    moves = s.moves
    last_rated = -1
    while not must_stop(worker.stop):
        best_kind, best_y, best_gain = -1, -1, floor
        for kind in range(3):
            for y in range(len(moves.stale)):
                if moves.stale[y]:
                    rate(s, score, y, kinds, floor, worker)
                    last_rated = y
                if moves.gain[kind, y] > best_gain + TIE:
                    best_kind, best_y, best_gain = kind, y, moves.gain[kind, y]
            if by_kind and best_kind >= 0:
                break
        if best_kind < 0 or best_y == last_rated:
            return (-1, -1) if must_stop(worker.stop) else (best_kind, best_y)
        # New paths may have made it invalid, and rating it again also recovers its clique.
        moves.stale[best_y] = True
    return -1, -1


@kernel
def climb(s: Search, score: Score, kinds: int, by_kind: bool, worker: Worker) -> float:
    """Make improving moves while there are any, and return the total gain."""
    total = floor = 0.0
    steps = 0
    while True:
        kind, y = best_move(s, score, kinds, by_kind, floor, worker)
        if kind < 0:
            return total
        gain = s.moves.gain[kind, y]
        if make_move(s, kind, y):
            total += gain
            worker.done[0] += 1
            steps += 1
            # On nearly singular data, rounding can make each move of a cycle look like a gain. A
            # floor that keeps rising after more steps than a search needs breaks any such cycle.
            if steps % (50 * len(s.merits)) == 0:
                floor = 10 * (floor + TIE)


@kernel
def dag_cost(g: Graph, order: np.ndarray, score: Score) -> float:
    """The cost of the DAG that `order` makes of the skeleton of `g`."""
    is_placed = np.zeros(len(order), np.bool_)
    family = np.empty(len(order), np.int64)
    total = 0.0
    for y in order:
        size = 0
        for x in g.neighbours[: g.degree[y], y]:
            family[size] = x
            size += 1 if is_placed[x] else 0
        total += family_cost(score, y, family[:size])
        is_placed[y] = True
    return total
