"""The textbook orientation, in which the first collider by column order wins a conflict.

Where verdicts conflict, the graph depends on details that the textbook leaves open. This rule
exists to reproduce causal-learn, so it settles them as that package does: the order of the steps,
and a guard against cycles that sees only some of the ancestors.
"""

import numpy as np

from andrey.compiled import kernel, routine
from andrey.graphs.adjacency import (
    Graph,
    adjacent,
    direct,
    graph_of,
    is_directed,
    is_undirected,
    undirect,
)
from andrey.graphs.meek import rule_2, rule_3


def orient_by_textbook(g: Graph, colliders: np.ndarray) -> None:
    """Orient `g`, whose nodes are in column order, given triples (x, z, y) sorted by x and y."""
    _orient(g, graph_of(g.marks), colliders[colliders[:, 1].argsort(kind="stable")])


@kernel
def _orient(g: Graph, rehearsal: Graph, colliders: np.ndarray) -> None:
    d = len(g.degree)
    below = np.zeros((d, d), np.bool_)  # the guard: `below[v]` flags known ancestors of v
    for v in range(d):
        below[v, v] = True
    last_repeat = _add_colliders(rehearsal, colliders, below, 2 * len(colliders))
    _add_colliders(g, colliders, below, last_repeat)

    changed = True
    while changed:
        changed = False
        for from_colliders in (False, True):
            for b in range(d):
                for a in g.neighbours[: g.degree[b], b]:
                    if is_directed(g, a, b) and is_directed(rehearsal, a, b) == from_colliders:
                        changed |= _apply_rule_1(g, a, b, below)
        for rule in (2, 3):
            for b in range(d):
                for a in g.neighbours[: g.degree[b], b]:
                    if is_undirected(g, a, b) and not below[a, b]:
                        if rule_2(g, a, b) if rule == 2 else rule_3(g, a, b):
                            _draw(g, a, b, below)
                            changed = True


@routine
def _add_colliders(g: Graph, colliders: np.ndarray, below: np.ndarray, guard_from: int) -> int:
    """Draw the colliders, and return the last step that drew an arrow again.

    Such a step starts the guard afresh from the other arrows, so only the last one matters.
    """
    last_repeat = 0
    for t in range(len(colliders)):
        x, z, y = colliders[t, 0], colliders[t, 1], colliders[t, 2]
        if is_directed(g, z, x) or is_directed(g, z, y):
            continue
        for step, cause in ((2 * t, x), (2 * t + 1, y)):
            if is_directed(g, cause, z):
                last_repeat = step
            if step == guard_from:
                undirect(g, cause, z)
                _start_guard(g, below)
            if step >= guard_from:
                _draw(g, cause, z, below)
            direct(g, cause, z)
    return last_repeat


@routine
def _start_guard(g: Graph, below: np.ndarray) -> None:
    """Tell the guard of each arrow once, last columns first."""
    for a in range(len(below) - 1, -1, -1):
        for slot in range(g.degree[a] - 1, -1, -1):
            b = g.neighbours[slot, a]
            if b > a and not is_undirected(g, a, b):
                cause, effect = (a, b) if is_directed(g, a, b) else (b, a)
                _draw(g, cause, effect, below)


@routine
def _apply_rule_1(g: Graph, a: int, b: int, below: np.ndarray) -> bool:
    changed = False
    for c in g.neighbours[: g.degree[b], b]:
        if is_undirected(g, b, c) and not adjacent(g, a, c) and not below[b, c]:
            _draw(g, b, c, below)
            changed = True
    return changed


@routine
def _draw(g: Graph, a: int, b: int, below: np.ndarray) -> None:
    """Draw `a --> b`. The ancestors of a reach b, but only a itself reaches what lies below b."""
    direct(g, a, b)
    for v in range(len(below)):
        below[b, v] |= below[a, v]
        below[v, a] |= below[v, b]
