"""Which variables to adjust for, so that a regression gives a total effect."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from andrey.errors import InputError
from andrey.graphs.adjacency import graph_of
from andrey.graphs.cycles import reach
from andrey.graphs.marks import ARROW, CIRCLE, NONE, TAIL
from andrey.graphs.meek import apply_meek_rules
from andrey.graphs.mixed import Mixed, ends_collider_path, is_parent, parents, to_mixed
from andrey.graphs.separation import connected_nodes
from andrey.graphs.structure import GraphStructure

MOST_CASES = 1024

Arrows = tuple[tuple[int, int], ...]


class Case(NamedTuple):
    """Some of the graphs of a class, in which the effect is found in one way."""

    assumed: Arrows  # the directions of open edges that single out those graphs
    has_path: bool  # if not, the effect is zero
    # Without a path, the set that would serve if a weak one had been missed; None if there is
    # none, because the outcome is a direct cause of the cause.
    adjustment: tuple[int, ...] | None


class UnidentifiableError(Exception):
    """No adjustment gives the effect. The message says why."""


def cases_of(graph: GraphStructure, x: int, y: int) -> list[Case]:
    """The ways to the effect of x on y: one, unless open edges matter to it."""
    if graph.kind in ("mag", "pag"):
        return [_ancestral_case(graph, x, y)]
    cases = []
    for case in _split(graph.apply_meek_rules(), x, y, ()):
        cases.append(case)
        if len(cases) > MOST_CASES:
            raise UnidentifiableError(
                f"The open edges at {graph.labels[x]!r} allow more than {MOST_CASES:,} different "
                "effects. Give some of them a direction, as knowledge."
            )
    return cases


def _split(pdag: GraphStructure, x: int, y: int, assumed: Arrows) -> Iterator[Case]:
    """Direct only the edges that matter, the nearest to y first (Guo and Perković 2021)."""
    marks = pdag.to_numpy()
    m = to_mixed(marks)
    distances = {v: _distance(m, x, v, y) for v in m[x] if m[x][v] == m[v][x] == TAIL}
    if not (ranked := [(far, pdag.labels[v], v) for v, far in distances.items() if far]):
        yield _optimal_case(m, to_mixed(pdag.to_dag().to_numpy()), x, y, assumed)
        return
    v = min(ranked)[-1]
    for a, b in ((x, v), (v, x)):
        marks[a, b], marks[b, a] = TAIL, ARROW
        g = graph_of(marks)
        apply_meek_rules(g)
        yield from _split(GraphStructure(g.marks, "pdag", pdag.labels), x, y, (*assumed, (a, b)))


def _distance(m: Mixed, x: int, first: int, y: int) -> int | None:
    """The edges on a shortest path x --- first ... y that some DAG directs, or None.

    Past `first` it has no shortcut. That is enough for a path without a backward arrow to be
    possibly causal (Perković, Kalisch and Maathuis 2017), if none of its nodes points at x.
    """
    queue, seen = [(first, first, 1)], set()
    for before, v, length in queue:
        if v == y:
            return length
        for u, mark in m[v].items():
            is_onward = before == v or (u != before and u not in m[before])
            if mark == TAIL and is_onward and u != x and m[x].get(u) != ARROW:
                if (v, u) not in seen:
                    seen.add((v, u))
                    queue.append((v, u, length + 1))
    return None


def _optimal_case(m: Mixed, dag: Mixed, x: int, y: int, assumed: Arrows) -> Case:
    """The other parents of the nodes on causal paths (Henckel, Perković and Maathuis 2022).

    No valid set gives a lower variance, and every DAG of the case has the same.
    """
    below = reach([x], lambda v: (u for u in dag[v] if is_parent(dag, v, u))) - {x}
    if y not in below:
        known = parents(m, x)
        return Case(assumed, False, None if y in known else tuple(known))
    on_paths = reach([y], lambda v: below.intersection(parents(dag, v)))
    adjustment = {u for v in on_paths for u in parents(dag, v)} - on_paths - {x}
    return Case(assumed, True, tuple(sorted(adjustment)))


def _ancestral_case(graph: GraphStructure, x: int, y: int) -> Case:
    """The generalised adjustment criterion (Perković, Textor, Kalisch and Maathuis 2018)."""
    marks, labels = graph.to_numpy(), graph.labels
    m = to_mixed(marks)
    if ((marks == TAIL) & (marks.T != ARROW)).any():
        raise UnidentifiableError("The graph says that the rows were selected, which biases it.")

    def upwards(v: int) -> list[int]:
        return [u for u in m[v] if m[u][v] != ARROW]

    leading_to_y = reach([y], lambda v: (u for u in upwards(v) if u != x))
    firsts = [v for v in m[x] if m[x][v] != ARROW and v in leading_to_y]
    if not firsts:
        before = tuple(v for v, mark in m[x].items() if mark == ARROW)
        return Case((), False, None if y in before else before)
    for v in sorted(firsts, key=labels.__getitem__):
        if not is_parent(m, x, v) or ends_collider_path(m, x, v) is None:
            fault = "may have no part in it" if m[x][v] == CIRCLE else "may hide a common cause"
            raise UnidentifiableError(
                f"The edge between {labels[x]!r} and {labels[v]!r} may carry the effect, or "
                f"{fault}, and the graph cannot tell which."
            )

    forbidden = reach(firsts, lambda v: (u for u, mark in m[v].items() if mark != ARROW))
    # If any set is valid, this one is.
    given = np.isin(range(len(m)), list(reach([x, y], upwards) - forbidden - {x, y}))
    try:
        mag = graph.to_mag().to_numpy()
    except InputError as error:
        raise UnidentifiableError(str(error)) from None
    back_doors = mag.copy()
    back_doors[x, firsts] = back_doors[firsts, x] = NONE
    is_x, is_y = np.arange(len(m)) == x, np.arange(len(m)) == y
    if connected_nodes(graph_of(back_doors), is_y, given)[x]:
        raise UnidentifiableError(
            f"A hidden common cause may open a path between {labels[x]!r} and {labels[y]!r} that "
            "no measured variable blocks."
        )
    # Members that say nothing of y, given the rest, would only add variance.
    useful = given & connected_nodes(graph_of(mag), is_y, given | is_x)
    return Case((), True, tuple(np.flatnonzero(useful).tolist()))
