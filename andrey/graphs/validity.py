"""Why a matrix of marks is not a graph of the kind it claims."""

import numpy as np

from andrey.graphs.cycles import ancestor_bits, find_cycle
from andrey.graphs.equivalence import is_cpdag
from andrey.graphs.mag import missing_edge
from andrey.graphs.marks import (
    ARROW,
    CIRCLE,
    ENDS,
    NONE,
    SYMBOLS_OF_KIND,
    TAIL,
    positions,
    write_edge,
)
from andrey.graphs.mixed import to_mixed


def plainest_kind(marks: np.ndarray) -> str:
    """The kind that these marks suggest, where nobody has named one."""
    if ((marks == CIRCLE) | (marks + marks.T == 2 * ARROW)).any():
        return "pag"
    if not ((marks == TAIL) & (marks.T == TAIL)).any():
        return "dag"
    return "cpdag" if is_cpdag(marks) else "pdag"


def find_defect(marks: np.ndarray, kind: str, labels: tuple[str, ...]) -> str | None:
    """A clause that says what is wrong, or None."""
    rows, columns = positions(marks != NONE)
    near, far = marks[rows, columns], marks[columns, rows]

    def pairs(which: np.ndarray) -> list[tuple[int, int]]:
        return list(zip(rows[which].tolist(), columns[which].tolist(), strict=True))

    allowed = np.zeros((4, 4), bool)
    for left, right in map(ENDS.__getitem__, SYMBOLS_OF_KIND[kind]):
        allowed[left, right] = allowed[right, left] = True
    if foreign := pairs(~allowed[near, far]):
        edge = write_edge(marks, labels, *foreign[0])
        return f"a {kind} cannot hold the edge {edge.source!r} {edge.mark} {edge.target!r}"

    arrows = pairs((near == TAIL) & (far == ARROW))
    if cycle := find_cycle(arrows):
        return "it has the cycle " + " --> ".join(repr(labels[v]) for v in cycle)
    if kind == "cpdag" and not is_cpdag(marks):
        return "its arrows are not those that the DAGs of one equivalence class share"
    if kind in ("mag", "pag"):
        ancestors = ancestor_bits(arrows, len(labels))
        for a, b in pairs((near == ARROW) & (far == ARROW)):
            if ancestors[b] >> a & 1:
                return f"{labels[a]!r} <-> {labels[b]!r}, yet the first is a cause of the second"
    if kind == "mag":
        for a, b in pairs((near == TAIL) & (far == TAIL)):
            if ARROW in marks[a]:
                return f"{labels[a]!r} --- {labels[b]!r}, yet the first has an arrowhead"
        if pair := missing_edge(to_mixed(marks)):
            a, b = pair
            return f"nothing separates {labels[a]!r} and {labels[b]!r}, yet no edge joins them"
    return None
