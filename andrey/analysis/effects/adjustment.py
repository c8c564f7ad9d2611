"""Which variables to adjust for, so that a regression gives an effect."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from andrey.errors import InputError
from andrey.graphs.adjacency import graph_of
from andrey.graphs.cycles import reach
from andrey.graphs.marks import ARROW, CIRCLE, NONE, TAIL
from andrey.graphs.mixed import Mixed, ends_collider_path, is_parent, parents, to_mixed
from andrey.graphs.separation import connected_nodes
from andrey.graphs.structure import GraphStructure

MOST_CASES = 1024

Arrows = tuple[tuple[int, int], ...]


class Case(NamedTuple):
    """Some of the graphs of a class, in which the effect is found in one way."""

    assumed: Arrows  # the directions of open edges that single out those graphs
    has_path: bool
    # Without a path, the set that would serve if a weak one had been missed; None if there is
    # none, because an edge or the knowledge rules the effect out.
    adjustment: tuple[int, ...] | None


class UnidentifiableError(Exception):
    """No adjustment gives the effect. The message says why."""


class Members:
    """The graphs that one graph stands for, in the forms that every search of them reads."""

    def __init__(self, graph: GraphStructure) -> None:
        self.graph = graph

    @cached_property
    def closed(self) -> GraphStructure:
        """With every arrow that they share."""
        return self.graph.apply_meek_rules()

    @cached_property
    def marks(self) -> Mixed:
        return to_mixed(self.closed.to_numpy())

    @cached_property
    def one_dag(self) -> Mixed:
        return to_mixed(self.closed.to_dag().to_numpy())

    def with_arrow(self, a: int, b: int) -> "Members":
        marks = self.closed.to_numpy()
        marks[a, b], marks[b, a] = TAIL, ARROW
        return Members(GraphStructure(marks, "pdag", self.graph.labels))


@dataclass(frozen=True)
class Search:
    """For the ways to the effect of x on y, in any graph over the same columns."""

    x: int
    y: int
    is_direct: bool = False
    is_learnt: bool = False  # the graphs come from data, and not from the user
    # What the knowledge says.
    is_ruled_out: bool = False  # y comes before x
    earlier: tuple[int, ...] = ()  # to adjust for, whatever edges they have
    later: frozenset[int] = frozenset()  # these may carry the effect, and cannot confound it

    def cases(self, members: Members) -> list[Case]:
        """One, unless open edges matter to the effect."""
        graph = members.graph
        if graph.kind in ("mag", "pag"):
            self._refuse_a_guessed_zero(graph)
            find = _direct_ancestral_case if self.is_direct else _ancestral_case
            return [find(graph, self)]
        cases = []
        for case in _split(members, self, ()):
            cases.append(case)
            if len(cases) > MOST_CASES:
                at = graph.labels[self.y if self.is_direct else self.x]
                raise UnidentifiableError(
                    f"The open edges at {at!r} allow more than {MOST_CASES:,} different effects. "
                    "Give some of them a direction, as knowledge."
                )
        return cases

    def with_earlier(self, given: Iterable[int]) -> tuple[int, ...]:
        return tuple(sorted({*given, *self.earlier}))

    def _refuse_a_guessed_zero(self, graph: GraphStructure) -> None:
        """Paths that nearly cancel draw false arrowheads, in every resample alike."""
        marks = graph.to_numpy()
        if self.is_learnt and marks[self.x, self.y] == ARROW:
            cause, outcome = graph.labels[self.x], graph.labels[self.y]
            is_one_way = marks[self.y, self.x] != ARROW
            reverse = f", or to {outcome!r} causing {cause!r}" if is_one_way else ""
            raise UnidentifiableError(
                "The graph puts the link between the two down to a hidden common cause"
                f"{reverse}. That would make the effect 0, but it rests on one arrowhead, and no "
                "adjustment can check it."
            )


def descendants(m: Mixed, start: int) -> set[int]:
    """Those that arrows lead to."""
    return reach([start], lambda v: (u for u in m[v] if is_parent(m, v, u))) - {start}


def _split(members: Members, search: Search, assumed: Arrows) -> Iterator[Case]:
    """Direct only the edges that matter, the nearest to y first (Guo and Perković 2021)."""
    m, labels, x, y = members.marks, members.graph.labels, search.x, search.y
    if search.is_direct:
        is_settled = x in descendants(m, y)
        at, distances = y, {v: 1 + (v != x) for v in _open_neighbours(m, y) if not is_settled}
    else:
        at, distances = x, {v: _distance(m, x, v, y) or 0 for v in _open_neighbours(m, x)}
    if not (ranked := [(far, labels[v], v) for v, far in distances.items() if far]):
        if search.is_direct:
            yield _direct_case(m, search, assumed)
        else:
            yield _optimal_case(m, members.one_dag, search, assumed)
        return
    v = min(ranked)[-1]
    for a, b in ((at, v), (v, at)):
        yield from _split(members.with_arrow(a, b), search, (*assumed, (a, b)))


def _open_neighbours(m: Mixed, v: int) -> list[int]:
    return [u for u in m[v] if m[v][u] == m[u][v] == TAIL]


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


def _optimal_case(m: Mixed, dag: Mixed, search: Search, assumed: Arrows) -> Case:
    """The other parents of the nodes on causal paths (Henckel, Perković and Maathuis 2022).

    No valid set gives a lower variance, and every DAG of the case has the same.
    """
    x, y = search.x, search.y
    below, own_parents = descendants(dag, x), set(parents(m, x))
    if y in own_parents:
        return Case(assumed, False, None)
    if y in below:
        on_paths = reach([y], lambda v: below.intersection(parents(dag, v)))
        given = {u for v in on_paths for u in parents(dag, v)} - on_paths - {x}
    else:
        given = own_parents.union(parents(m, y))
    if not search.later.isdisjoint(given):
        # A missed edge from x would make one of these a mediator. The parents of x do their job.
        given = (given - search.later) | own_parents
    return Case(assumed, y in below, search.with_earlier(given))


def _direct_case(m: Mixed, search: Search, assumed: Arrows) -> Case:
    """Every edge at y has a direction. Its other parents are held fixed."""
    if search.x in descendants(m, search.y):
        return Case(assumed, False, None)
    causes = set(parents(m, search.y))
    return Case(assumed, search.x in causes, search.with_earlier(causes - {search.x}))


def _direct_ancestral_case(graph: GraphStructure, search: Search) -> Case:
    """Holding a mediator fixed is safe only if nothing hidden links it to the outcome."""
    m, y = _without_selection(graph), search.y
    if m[search.x].get(y) == ARROW:
        return Case((), False, None)
    for v in sorted(m[y], key=graph.labels.__getitem__):
        if not is_parent(m, y, v) and not _is_visible(m, v, y):
            raise UnidentifiableError(
                f"The edge between {graph.labels[v]!r} and {graph.labels[y]!r} may hide a common "
                "cause, which holding other columns fixed would turn into a bias."
            )
    return _direct_case(m, search, ())


def _ancestral_case(graph: GraphStructure, search: Search) -> Case:
    """The generalised adjustment criterion (Perković, Textor, Kalisch and Maathuis 2018)."""
    m, labels, x, y = _without_selection(graph), graph.labels, search.x, search.y

    def upwards(v: int) -> list[int]:
        return [u for u in m[v] if m[u][v] != ARROW]

    leading_to_y = reach([y], lambda v: (u for u in upwards(v) if u != x))
    firsts = [v for v in m[x] if m[x][v] != ARROW and v in leading_to_y]
    if not firsts and y in m[x]:
        return Case((), False, None)
    for v in sorted(firsts, key=labels.__getitem__):
        if not _is_visible(m, x, v):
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
    marks = mag.copy()
    marks[x, firsts] = marks[firsts, x] = NONE
    back_doors = graph_of(marks)
    is_x, is_y = np.arange(len(m)) == x, np.arange(len(m)) == y
    if connected_nodes(back_doors, is_y, given)[x]:
        raise UnidentifiableError(
            f"A hidden common cause may open a path between {labels[x]!r} and {labels[y]!r} that "
            "no measured variable blocks."
        )
    for v in sorted(search.earlier, key=labels.__getitem__):
        # Even an earlier column can be a collider between two hidden causes.
        widened = given | (np.arange(len(m)) == v)
        if not connected_nodes(back_doors, is_y, widened)[x]:
            given = widened
    # Members that say nothing of y, given the rest, would only add variance.
    is_useful = connected_nodes(graph_of(mag), is_y, given | is_x)
    is_useful[list(search.earlier)] = True
    if not firsts:
        is_useful[list(m[x])] = True  # they would confound a link that was missed
    return Case((), bool(firsts), tuple(np.flatnonzero(given & is_useful).tolist()))


def _without_selection(graph: GraphStructure) -> Mixed:
    marks = graph.to_numpy()
    if ((marks == TAIL) & (marks.T != ARROW)).any():
        raise UnidentifiableError("The graph says that the rows were selected, which biases it.")
    return to_mixed(marks)


def _is_visible(m: Mixed, a: int, b: int) -> bool:
    """Whether a --> b, and that arrow can hide no common cause."""
    return is_parent(m, a, b) and ends_collider_path(m, a, b) is not None
