"""Ranking variables by the directions that setting each would settle."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from andrey.analysis.experiments.members import Member, members_of, nodes_in
from andrey.analysis.experiments.result import Candidate, NextExperiment
from andrey.analysis.inputs import claimed
from andrey.errors import InputError, suggestion
from andrey.graphs.adjacency import Graph, graph_of
from andrey.graphs.equivalence import extension_order
from andrey.graphs.marks import ARROW, CIRCLE, NONE, TAIL, index_pairs
from andrey.graphs.meek import apply_meek_rules
from andrey.parameters import check_parameters
from andrey.result import GraphLike, as_result

_MOST_BRANCHES = 200  # in the search for a smallest set


def next_experiment(result: GraphLike, *, exclude: Iterable[str] | None = None) -> NextExperiment:
    """Rank the variables by how many open or unsure directions setting each would settle.

    Setting a variable shows the direction of its own edges, and others follow from those. How many
    follow depends on which DAG is true, so each has a worst case, an average over the DAGs that the
    graph allows, and a best case. An arrow of confidence under 0.9 counts as open.

    Parameters
    ----------
    result : result or graph
        A CPDAG, a PDAG or a DAG. Its links are taken as right.
    exclude : list of str, optional
        Variables that cannot be set.

    Returns
    -------
    NextExperiment
        `ranking` goes by the worst case and then by the average. `smallest_set` settles every
        direction, whichever DAG is true.

    Raises
    ------
    InputError
        If the graph allows for hidden causes, or no DAG has its edges.

    References
    ----------
    Hauser and Bühlmann (2014). Two optimal strategies for active learning of causal models from
    interventional data. International Journal of Approximate Reasoning 55.

    Examples
    --------
    >>> edges = [("rain", "-->", "soil"), ("soil", "-->", "crop")]
    >>> graph = andrey.GraphStructure.from_edges(edges)
    >>> andrey.next_experiment(graph.to_cpdag()).smallest_set
    ('soil',)
    """
    names, marks = _open_graph(result)
    is_settable = ~np.isin(names, _known_names(exclude, names))
    is_open = _is_open(marks)
    ranking, is_exact = [], True
    for part in _parts(is_open):
        g = _graph(marks[np.ix_(part, part)])
        members, is_complete = members_of(g)
        is_exact &= is_complete
        for v in np.flatnonzero(is_settable[part]).tolist():
            ranking.append(Candidate(names[part[v]], *_settled_by(v, g, members)))
    ranking.sort(key=lambda c: (-c.worst, -round(c.average, 9), c.name))

    edges = [(names[a], names[b]) for a, b in index_pairs(np.triu(is_open))]
    ranked = [candidate.name for candidate in ranking]
    out_of_reach = [edge for edge in edges if set(ranked).isdisjoint(edge)]
    chosen, is_smallest = _smallest_cover(ranked, sorted(set(edges) - set(out_of_reach)))
    found = tuple(ranking), tuple(chosen), tuple(edges), tuple(out_of_reach)
    return NextExperiment(*found, is_exact and is_smallest)


def _open_graph(graph: GraphLike) -> tuple[list[str], np.ndarray]:
    """In the order of the names, with unsure arrows open.

    Where an arrow is unsure, so is whether it meets a neighbour's in a collider. Circles join the
    pairs that may do so, although they have no edge.
    """
    result = replace(as_result(graph), structure=claimed(graph))
    if (structure := result.structure).kind in ("mag", "pag"):
        raise InputError(
            "Choosing an experiment needs a graph without hidden causes, and this is a "
            f"{structure.kind.upper()}. Setting a variable would settle the circles at its own end."
        )
    names = sorted(structure.labels)
    order = sorted(range(len(names)), key=structure.labels.__getitem__)
    number, marks = {name: v for v, name in enumerate(names)}, structure.to_numpy()
    marks = marks[np.ix_(order, order)]
    is_edge = marks != NONE
    for best, shown in zip(structure.edges(), result.shown_edges(), strict=True):
        if best.mark != shown.mark:
            a, b = number[best.source], number[best.target]
            marks[b, a] = TAIL
            for end, middle in ((a, b), (b, a)):
                others = is_edge[middle] & ~is_edge[end] & (np.arange(len(names)) != end)
                marks[end, others] = marks[others, end] = CIRCLE
    g = _graph(marks)
    if extension_order(g) is None:
        raise InputError(
            "No DAG has this graph's edges without a cycle or a further collider, so the outcomes "
            "of an experiment cannot be listed. The default method always gives a graph that has."
        )
    apply_meek_rules(g)
    return names, g.marks


def _graph(marks: np.ndarray) -> Graph:
    """Pairs with circles count as adjacent, which lets them meet, but are no one's neighbours."""
    g = graph_of(np.where(marks == CIRCLE, NONE, marks))
    g.marks[:] = marks
    return g


def _is_open(marks: np.ndarray) -> np.ndarray:
    return (marks == TAIL) & (marks.T == TAIL)


def _known_names(exclude: Iterable[str] | None, names: list[str]) -> list[str]:
    check_parameters(exclude=[exclude] if isinstance(exclude, str) else exclude)
    listed = [exclude] if isinstance(exclude, str) else list(map(str, exclude or ()))
    for name in listed:
        if name not in names:
            raise InputError(f"exclude: the graph has no node {name!r}{suggestion(name, names)}.")
    return listed


def _parts(is_open: np.ndarray) -> Iterator[np.ndarray]:
    """The groups that open edges join. An experiment in one tells nothing of another."""
    from scipy.sparse.csgraph import connected_components

    groups = connected_components(is_open)[1]
    for group in np.flatnonzero(np.bincount(groups) > 1):
        yield np.flatnonzero(groups == group)


def _settled_by(v: int, g: Graph, members: list[Member]) -> tuple[int, float, int]:
    """At worst, on average and at best. An outcome is a set of parents of v."""
    is_open = _is_open(g.marks)
    neighbours, before = np.flatnonzero(is_open[v]), np.count_nonzero(g.marks == ARROW)
    outcomes, settled = Counter(member[v] for member in members), []
    for parents in outcomes:
        seen = g._replace(marks=g.marks.copy())
        is_parent = np.isin(neighbours, list(nodes_in(parents)))
        seen.marks[v, neighbours[is_parent]] = seen.marks[neighbours[~is_parent], v] = ARROW
        apply_meek_rules(seen)
        settled.append(int(np.count_nonzero(seen.marks == ARROW) - before))
    return min(settled), float(np.average(settled, weights=list(outcomes.values()))), max(settled)


def _smallest_cover(names: list[str], edges: list[tuple[str, str]]) -> tuple[list[str], bool]:
    """The fewest names that touch every edge, and whether that is proved.

    Nothing less will do: for each open edge, two of the DAGs differ in that edge alone.
    """
    from scipy.optimize import LinearConstraint, milp
    from scipy.sparse import coo_matrix

    if not edges:
        return [], True
    number = {name: v for v, name in enumerate(names)}
    cells = [(k, number[end]) for k, edge in enumerate(edges) for end in edge if end in number]
    touches = coo_matrix((np.ones(len(cells)), np.transpose(cells)), (len(edges), len(names)))
    covers = LinearConstraint(touches, lb=1)
    ones, limit = np.ones(len(names)), {"node_limit": _MOST_BRANCHES}
    found = milp(ones, integrality=ones, bounds=(0, 1), constraints=covers, options=limit)
    return [names[v] for v in np.flatnonzero(found.x > 0.5)], bool(found.success)
