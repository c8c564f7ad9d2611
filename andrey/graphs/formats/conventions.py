"""What the numbers of an adjacency matrix mean, by the package that wrote it."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from andrey.advice import is_offered, option
from andrey.errors import InputError
from andrey.graphs.formats.assembly import assemble
from andrey.graphs.formats.content import Content
from andrey.graphs.marks import (
    ARROW,
    CIRCLE,
    NONE,
    SYMBOL_OF_ENDS,
    TAIL,
    Edge,
    index_pairs,
)
from andrey.graphs.peers import CAUSAL_LEARN_CODES
from andrey.messages import say

_OWN_CODES = {mark: mark for mark in (NONE, TAIL, ARROW, CIRCLE)}
_PCALG_CODES = {NONE: 0, CIRCLE: 1, ARROW: 2, TAIL: 3}

Names = Sequence[str]


def from_unknown(cells: np.ndarray, names: Names) -> Content:
    """Nothing in such a matrix tells its direction, so this says which it takes."""
    if _holds_marks(cells):
        a, b = index_pairs((cells != 0) & ((cells != 1) | (cells.T != 1)))[0]
        raise InputError(
            f"{names[a]!r} and {names[b]!r} have the entries {cells[a, b]:g} and {cells[b, a]:g}, "
            f"which look like the marks at an edge's ends. Say whose they are, with "
            f"{_advice('pcalg', 'causal-learn')}. If they are those of Andrey's to_numpy(), "
            "write 'marks' in the top left corner."
        )
    content = from_arrows(cells, names)
    arrow = next((edge for edge in content.graph.edges() if edge.mark == "-->"), None)
    if arrow:
        say(
            f"Note: The matrix was read from row to column, so {arrow.source!r} --> "
            f"{arrow.target!r}. Those of pcalg and lingam run the other way, and need "
            f"{_advice('pcalg', 'lingam')}."
        )
    return content


def from_arrows(cells: np.ndarray, names: Names, kind: str | None = None) -> Content:
    """`cells[i, j]` is 1 or the weight of i --> j, and 1 both ways is an undirected edge."""
    pairs = index_pairs(cells != 0)
    if len(names) > 1 and cells.diagonal().all() and np.allclose(cells, cells.T):
        raise InputError("This matrix is symmetric with a full diagonal, as correlations are.")
    if all(cells[pair] == 1 for pair in pairs):
        marks = ("---" if cells[b, a] and a != b else "-->" for a, b in pairs)
        edges = [Edge(names[a], m, names[b]) for (a, b), m in zip(pairs, marks, strict=True)]
        return assemble(edges, names, kind=kind)
    weights = {(names[a], names[b]): float(cells[a, b]) for a, b in pairs}
    return assemble([Edge(a, "-->", b) for a, b in weights], names, kind=kind, weights=weights)


def from_marks(
    cells: np.ndarray,
    names: Names,
    kind: str | None = None,
    codes: Mapping[int, int] = _OWN_CODES,
) -> Content:
    """`cells[i, j]` is the code of the mark at i, on the edge to j."""
    mark_of = {float(code): mark for mark, code in codes.items() if mark != NONE}
    edges = []
    for a, b in index_pairs(np.triu((cells != 0) | (cells.T != 0))):
        near, far = cells[a, b], cells[b, a]
        if a == b or near not in mark_of or far not in mark_of:
            raise InputError(
                f"{names[a]!r} and {names[b]!r} have the entries {near:g} and {far:g}, which are "
                f"no edge. Here each end must be {codes[TAIL]} (a tail), {codes[ARROW]} (an "
                f"arrowhead) or {codes[CIRCLE]} (a circle)."
            )
        edges.append(Edge(names[a], SYMBOL_OF_ENDS[mark_of[near], mark_of[far]], names[b]))
    return assemble(edges, names, kind=kind)


def _from_pcalg(cells: np.ndarray, names: Names) -> Content:
    """`amat.pag` holds the mark at the column, and `amat.cpdag` runs from column to row."""
    if _holds_marks(cells):
        return from_marks(cells.T, names, "pag", _PCALG_CODES)
    if cells.any() and np.array_equal(cells, cells.T):
        say("Note: The matrix was read as a CPDAG. As a PAG, all its edges would be o-o.")
    return from_arrows(cells.T, names)


def _from_causal_learn(cells: np.ndarray, names: Names) -> Content:
    return from_marks(cells, names, codes=CAUSAL_LEARN_CODES)


def _from_lingam(cells: np.ndarray, names: Names) -> Content:
    """The column is the cause. NaN stands between a pair that may share a hidden cause."""
    is_open = np.isnan(cells) | np.isnan(cells.T)
    weights = {
        (names[a], names[b]): float(cells[b, a]) for a, b in index_pairs((cells.T != 0) & ~is_open)
    }
    edges = [Edge(a, "-->", b) for a, b in weights]
    edges += [Edge(names[a], "o-o", names[b]) for a, b in index_pairs(is_open)]
    return assemble(edges, names, weights=weights)


CONVENTIONS: dict[str, Callable[[np.ndarray, Names], Content]] = {
    "pcalg": _from_pcalg,
    "causal-learn": _from_causal_learn,
    "lingam": _from_lingam,
    "row-to-column": from_arrows,
}


def _holds_marks(cells: np.ndarray) -> bool:
    """Whether each edge has a small code at both its ends, and not all of those are 1."""
    present = cells != 0
    codes = set(cells[present].tolist())
    return np.array_equal(present, present.T) and codes <= {-1, 1, 2, 3} and bool(codes - {1})


def _advice(*conventions: str) -> str:
    named = " or ".join(option("convention", name) for name in conventions)
    return named if is_offered("convention") else f"{named} in a conversion by andrey draw"
