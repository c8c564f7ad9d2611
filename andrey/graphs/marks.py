"""Endpoint marks: `marks[i, j]` is the mark at `i` on the edge between `i` and `j`."""

from typing import NamedTuple

import numpy as np

NONE, TAIL, ARROW, CIRCLE = 0, 1, 2, 3

MAX_NODES = 20_000

# How an edge is written, by its left and right mark. Any other pair is written from the far end.
SYMBOLS = {
    (TAIL, ARROW): "-->",
    (TAIL, TAIL): "---",
    (ARROW, ARROW): "<->",
    (CIRCLE, ARROW): "o->",
    (CIRCLE, CIRCLE): "o-o",
    (CIRCLE, TAIL): "o--",
}
MIRRORED_SYMBOLS = {(ARROW, TAIL): "<--", (ARROW, CIRCLE): "<-o", (TAIL, CIRCLE): "--o"}
SYMBOL_OF_ENDS = SYMBOLS | MIRRORED_SYMBOLS
ENDS = {symbol: ends for ends, symbol in SYMBOL_OF_ENDS.items()}
MIRROR = {symbol: SYMBOL_OF_ENDS[right, left] for symbol, (left, right) in ENDS.items()}

SYMBOLS_OF_KIND = {
    "dag": ("-->",),
    "cpdag": ("-->", "---"),
    "pdag": ("-->", "---"),
    "mag": ("-->", "<->", "---"),
    "pag": tuple(SYMBOLS.values()),
}


class Edge(NamedTuple):
    source: str
    mark: str
    target: str


def arcs(edge: Edge) -> list[Edge]:
    """An edge for tools that know only arcs: one if it has a lone arrowhead, or else both."""
    a, mark, b = edge
    if mark in ("-->", "o->"):
        return [edge]
    return [edge, Edge(b, "--o" if mark == "o--" else mark, a)]


def positions(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`np.nonzero` of a square Boolean matrix, several times faster on a sparse one."""
    return np.divmod(np.flatnonzero(mask), len(mask))


def index_pairs(mask: np.ndarray) -> list[tuple[int, int]]:
    """The same positions, as pairs of Python integers."""
    rows, columns = positions(mask)
    return list(zip(rows.tolist(), columns.tolist(), strict=True))


def write_edge(marks: np.ndarray, labels: tuple[str, ...], i: int, j: int) -> Edge:
    """The edge between `i` and `j`, turned so that a lone arrowhead is on the right."""
    if (marks[i, j], marks[j, i]) not in SYMBOLS:
        i, j = j, i
    return Edge(labels[i], SYMBOLS[marks[i, j], marks[j, i]], labels[j])
