"""Making a move, and working out which ratings it outdates."""

import numpy as np

from andrey.compiled import kernel, routine
from andrey.graphs.adjacency import (
    Graph,
    add_arrow,
    adjacent,
    copy_graph,
    direct,
    is_directed,
    is_undirected,
    remove_edge,
)
from andrey.graphs.equivalence import find_extension, find_tiered_extension, mark_class
from andrey.graphs.interventions import mark_experiments
from andrey.graphs.marks import TAIL
from andrey.knowledge import FORBIDDEN
from andrey.methods.operators.state import DELETE, INSERT, Search
from andrey.scores.interface import TIE


@kernel
def make_move(s: Search, kind: int, y: int) -> bool:
    """Make the best move of this kind into `y`, which must be the variable last rated.

    If no DAG of the resulting class obeys the knowledge, pass the move over and return False.
    """
    g, x = s.graph, s.moves.partner[kind, y]
    for member in s.moves.clique[kind]:
        if member < 0:
            break
        direct(g, member, y)
    if kind == DELETE:
        # Chickering's H: the common neighbours outside the clique become children of both ends.
        for v in g.neighbours[: g.degree[y], y]:
            if is_undirected(g, y, v) and adjacent(g, x, v):
                direct(g, y, v)
                direct(g, x, v)
        remove_edge(g, x, y)
    elif kind == INSERT:
        add_arrow(g, x, y)
    else:
        direct(g, x, y)

    order = np.empty(len(g.degree), np.int64)
    if s.is_class:
        find_extension(g, order)
        is_obedient = mark_searched_class(s, order)
    else:
        is_obedient = not s.has_rules or find_tiered_extension(g, s.tiers, order)
    if not is_obedient:
        copy_graph(s.rated, g)
        s.moves.ceiling[kind, y] = s.moves.gain[kind, y] - TIE
        s.moves.stale[y] = True
        return False
    outdate_ratings(s)
    return True


@kernel
def mark_searched_class(s: Search, order: np.ndarray) -> bool:
    """Mark the class of the DAG that `order` gives. False if no DAG of it obeys the knowledge."""
    mark_class(s.graph, order)
    if len(s.signatures):
        mark_experiments(s.graph, order, s.signatures)
    if not s.has_rules:
        return True
    is_obedient = find_obedient_order(s.graph, s.rules, s.tiers, order)
    if is_obedient and len(s.signatures):
        mark_experiments(s.graph, order, s.signatures)
    return is_obedient


@kernel
def find_obedient_order(g: Graph, rules: np.ndarray, tiers: np.ndarray, order: np.ndarray) -> bool:
    """Find a DAG of the class `g` that obeys the knowledge. If there is none, `g` is spoilt."""
    for y in range(len(order)):
        for x in g.neighbours[: g.degree[y], y]:
            if rules[y, x] == FORBIDDEN and not is_directed(g, x, y):
                if is_directed(g, y, x):
                    return False
                for other in g.neighbours[: g.degree[y], y]:
                    if is_directed(g, other, y) and not adjacent(g, other, x):
                        return False
                direct(g, x, y)
    if not find_tiered_extension(g, tiers, order):
        return False
    mark_class(g, order)
    return True


@routine
def outdate_ratings(s: Search) -> None:
    """Mark as stale each variable to which a change since `s.rated` may offer a better move."""
    new, old, moves = s.graph, s.rated, s.moves
    for v in range(len(new.degree)):
        has_changed, has_lost_path = new.degree[v] != old.degree[v], False
        for slot in range(old.degree[v]):
            u = old.neighbours[slot, v]
            has_changed |= new.marks[v, u] != old.marks[v, u] or new.marks[u, v] != old.marks[u, v]
            has_lost_path |= old.marks[v, u] == TAIL and new.marks[v, u] != TAIL
        if has_changed:
            outdate(s, v)
            for u in new.neighbours[: new.degree[v], v]:
                outdate(s, u)
        if has_lost_path:
            for y in range(len(new.degree)):
                if moves.watched[y, v]:
                    outdate(s, y)
    copy_graph(new, old)


@routine
def outdate(s: Search, y: int) -> None:
    s.moves.stale[y] = True
    for kind in range(3):
        s.moves.ceiling[kind, y] = np.inf


@routine
def set_frozen(s: Search, x: int, y: int, kinds: int) -> None:
    s.frozen[x, y] = s.frozen[y, x] = kinds
    s.moves.stale[x] = s.moves.stale[y] = True
