"""The textbook orientation, in which the first collider by column order wins a conflict.

Where verdicts conflict, the graph depends on details that the textbook leaves open. This rule
exists to reproduce causal-learn, so it settles them as that package does: the order of the steps,
and a guard against cycles that sees only some of the ancestors.
"""

import numpy as np

from andrey.compiled import kernel, routine
from andrey.graphs.adjacency import Graph, adjacent, direct, is_directed, is_undirected
from andrey.graphs.marks import ARROW, NONE, positions
from andrey.graphs.meek import rule_2, rule_3


def orient_by_textbook(g: Graph, colliders: np.ndarray, columns: np.ndarray) -> None:
    """Orient `g` in place. `columns` gives each node's position in the user's table."""
    x, z, y = colliders.T
    x, y = np.where(columns[x] < columns[y], [x, y], [y, x])
    order = np.lexsort((columns[y], columns[x], columns[z]))
    drawn = np.empty((2 * len(colliders), 2), int)
    count, last_repeat = _add_colliders(g, x[order], z[order], y[order], drawn)

    # Drawing an arrow again restarts the guard from the other arrows, last columns first.
    before = drawn[:last_repeat]
    before = before[(before != drawn[last_repeat : last_repeat + 1]).any(axis=1)]
    first, second = np.sort(columns[before], axis=1).T
    once = np.unique(first * (columns.max(initial=0) + 1) + second, return_index=True)[1]
    history = np.concatenate([before[once[::-1]], drawn[last_repeat:count]])

    a, b = positions(g.marks != NONE)
    order = np.lexsort((columns[a], columns[b], g.marks[b, a] == ARROW))
    _propagate(g, a[order], b[order], history, np.eye(len(columns), dtype=bool))


@kernel
def _add_colliders(
    g: Graph, x: np.ndarray, z: np.ndarray, y: np.ndarray, drawn: np.ndarray
) -> tuple[int, int]:
    """List the arrows in `drawn`. Return their count, and the place of the last repeated one."""
    count = last_repeat = 0
    for t in range(len(z)):
        if not is_directed(g, z[t], x[t]) and not is_directed(g, z[t], y[t]):
            for cause in (x[t], y[t]):
                if is_directed(g, cause, z[t]):
                    last_repeat = count
                direct(g, cause, z[t])
                drawn[count, 0], drawn[count, 1] = cause, z[t]
                count += 1
    return count, last_repeat


@kernel
def _propagate(
    g: Graph, starts: np.ndarray, ends: np.ndarray, history: np.ndarray, below: np.ndarray
) -> None:
    """Sweep Meek's rules 1, 2 and 3 over the edges in turn. `below[v]` flags ancestors of v."""
    for e in range(len(history)):
        _draw(g, history[e, 0], history[e, 1], below)
    changed = True
    while changed:
        changed = False
        for e in range(len(starts)):
            a, b = starts[e], ends[e]
            if is_directed(g, a, b):
                for c in g.neighbours[: g.degree[b], b]:
                    if is_undirected(g, b, c) and not adjacent(g, a, c) and not below[b, c]:
                        _draw(g, b, c, below)
                        changed = True
        for rule in (2, 3):
            for e in range(len(starts)):
                a, b = starts[e], ends[e]
                if is_undirected(g, a, b) and not below[a, b]:
                    if rule_2(g, a, b) if rule == 2 else rule_3(g, a, b):
                        _draw(g, a, b, below)
                        changed = True


@routine
def _draw(g: Graph, a: int, b: int, below: np.ndarray) -> None:
    """Draw `a --> b`. The ancestors of a reach b, but only a itself reaches what lies below b."""
    direct(g, a, b)
    for v in range(len(below)):
        below[b, v] |= below[a, v]
        below[v, a] |= below[v, b]
