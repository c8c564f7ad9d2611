"""Marks as one dictionary per node, for the rules of ancestral graphs, which walk along paths."""

import numpy as np

from andrey.graphs.marks import ARROW, NONE, TAIL, positions

# `m[a][b]` is the mark at a on the edge to b. The keys of `m[a]` are the neighbours of a.
Mixed = list[dict[int, int]]


def to_mixed(marks: np.ndarray) -> Mixed:
    m: Mixed = [{} for _ in range(len(marks))]
    rows, columns = positions(marks != NONE)
    for a, b, mark in zip(
        rows.tolist(), columns.tolist(), marks[rows, columns].tolist(), strict=True
    ):
        m[a][b] = mark
    return m


def to_matrix(m: Mixed) -> np.ndarray:
    d = len(m)
    marks = np.zeros(d * d, np.int8)
    marks[[a * d + b for a in range(d) for b in m[a]]] = [
        mark for row in m for mark in row.values()
    ]
    return marks.reshape(d, d)


def is_parent(m: Mixed, a: int, b: int) -> bool:
    return m[a].get(b) == TAIL and m[b][a] == ARROW


def parents(m: Mixed, v: int) -> list[int]:
    return [u for u, mark in m[v].items() if mark == ARROW and m[u][v] == TAIL]


def spouses(m: Mixed, v: int) -> list[int]:
    return [u for u, mark in m[v].items() if mark == ARROW and m[u][v] == ARROW]


def ends_collider_path(m: Mixed, start: int, child: int) -> int | None:
    """A node not adjacent to `child`, from which a path runs into `start` through colliders that
    are all parents of `child`. The nearest such node, or None."""
    queue, seen = [start], {start, child}
    for v in queue:
        for u, mark in m[v].items():
            if mark == ARROW and u not in seen:
                if u not in m[child]:
                    return u
                if m[u][v] == ARROW and is_parent(m, u, child):
                    seen.add(u)
                    queue.append(u)
    return None
