"""Checking the names, edges and marks that a caller gives for a graph."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from andrey.errors import InputError, quoted, suggestion
from andrey.graphs.marks import CIRCLE, ENDS, MAX_NODES, NONE, Edge, positions

_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")  # JSON can spell one, but no file can hold it


def check_node(name: str, labels: Collection[str]) -> None:
    if name not in labels:
        raise InputError(f"The graph has no node {name!r}{suggestion(name, labels)}.")


def position_of(name: str, index: dict[str, int]) -> int:
    check_node(name, index)
    return index[name]


def checked_labels(labels: Iterable[object]) -> tuple[str, ...]:
    names = tuple(map(str, labels))
    if len(names) > MAX_NODES:
        raise InputError(f"A graph can have {MAX_NODES:,} nodes at most, not {len(names):,}.")
    if broken := list(filter(_HALF_A_CHARACTER.search, names)):
        raise InputError(f"The label {broken[0]!r} is not Unicode text.")
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"Labels must be unique; repeated: {quoted(repeated)}.")
    return names


def checked_edge(edge: Sequence[object]) -> Edge:
    if not isinstance(edge, tuple | list) or len(edge) != 3 or str(edge[1]) not in ENDS:
        raise InputError(f"An edge is (a, mark, b) with a mark of {quoted(ENDS, 9)}, not {edge!r}.")
    return Edge(*map(str, edge))


def check_marks(matrix: np.ndarray, labels: tuple[str, ...]) -> None:
    present = matrix != NONE
    if not np.isin(matrix[present], range(CIRCLE + 1)).all():
        raise InputError("Marks must be 0 (none), 1 (tail), 2 (arrowhead) or 3 (circle).")
    for i, j in zip(*positions(present), strict=True):
        if i == j:
            raise InputError(f"{labels[i]!r} has an edge to itself.")
        if not present[j, i]:
            raise InputError(
                f"The edge between {labels[i]!r} and {labels[j]!r} has a mark at one end only. "
                "This is not an adjacency matrix: i --> j is M[i, j] = 1 and M[j, i] = 2."
            )
