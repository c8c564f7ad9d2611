"""Why a matrix of marks is not a graph of the kind it claims."""

from collections.abc import Hashable, Iterable
from graphlib import CycleError, TopologicalSorter
from typing import TypeVar

import numpy as np

from andrey.graphs.equivalence import is_cpdag
from andrey.graphs.marks import ARROW, CIRCLE, TAIL, positions, write_edge

Node = TypeVar("Node", bound=Hashable)


def find_defect(marks: np.ndarray, kind: str, labels: tuple[str, ...]) -> str | None:
    """A clause that says what is wrong, or None."""
    rows, columns = positions(marks != 0)
    near, far = marks[rows, columns], marks[columns, rows]
    foreign = (near == CIRCLE) | ((near == far) & ((near == ARROW) | (kind == "dag")))
    if kind != "pag" and foreign.any():
        edge = write_edge(marks, labels, rows[foreign][0], columns[foreign][0])
        return f"a {kind} cannot hold the edge {edge.source!r} {edge.mark} {edge.target!r}"

    directed = (near == TAIL) & (far == ARROW)
    arrows = list(zip(rows[directed].tolist(), columns[directed].tolist(), strict=True))
    if cycle := find_cycle(arrows):
        return "it has the cycle " + " --> ".join(repr(labels[v]) for v in cycle)
    if kind == "cpdag" and not is_cpdag(marks):
        return "its arrows are not those that the DAGs of one equivalence class share"
    if kind == "pag":
        bidirected = (near == ARROW) & (far == ARROW)
        ancestors = ancestor_bits(arrows, len(labels))
        for a, b in zip(rows[bidirected].tolist(), columns[bidirected].tolist(), strict=True):
            if ancestors[b] >> a & 1:
                return f"{labels[a]!r} <-> {labels[b]!r}, yet the first is a cause of the second"
    return None


def find_cycle(arrows: Iterable[tuple[Node, Node]]) -> list[Node] | None:
    """The nodes along one directed cycle, the first repeated at the end, or None."""
    sorter: TopologicalSorter[Node] = TopologicalSorter()
    for cause, effect in arrows:
        sorter.add(effect, cause)
    try:
        sorter.prepare()
    except CycleError as error:
        return error.args[1]
    return None


def ancestor_bits(arrows: Iterable[tuple[int, int]], d: int) -> list[int]:
    """For each node of an acyclic graph, an integer with the bits of its proper ancestors set."""
    parents: dict[int, list[int]] = {}
    for cause, effect in arrows:
        parents.setdefault(effect, []).append(cause)
    ancestors = [0] * d
    for v in TopologicalSorter(parents).static_order():
        for parent in parents.get(v, ()):
            ancestors[v] |= ancestors[parent] | 1 << parent
    return ancestors
