"""Graphs with lags, in which the node `x[t-2]` is the series `x` two steps earlier.

The lag is part of the name, so such a graph is an ordinary one to every format and every reader.
No arrow enters the past, and no edge joins two of its nodes.
"""

import functools
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from andrey.graphs.marks import Edge
from andrey.graphs.structure import GraphStructure

_LAGGED = re.compile(r"(.*)\[t-([1-9][0-9]{0,3})\]", re.DOTALL)

Past = dict[str, tuple[str, int]]  # for each node of the past, its series and its lag


class Link(NamedTuple):
    """An edge between series. `edge` is the same, by the names of the graph's nodes."""

    source: str
    mark: str
    target: str
    lag: int
    edge: Edge


class SummaryEdge(NamedTuple):
    """All the links from one series to another, or to itself."""

    source: str
    mark: str
    target: str
    lags: tuple[int, ...]


def lagged_name(name: str, lag: int) -> str:
    return f"{name}[t-{lag}]" if lag else name


def window_labels(names: Sequence[str], lags: int) -> tuple[str, ...]:
    return tuple(lagged_name(name, lag) for lag in range(lags + 1) for name in names)


@functools.lru_cache(maxsize=2**16)
def split_name(label: str) -> tuple[str, int]:
    found = _LAGGED.fullmatch(label) if label.endswith("]") else None
    return (found[1], int(found[2])) if found else (label, 0)


def past_of(labels: Iterable[str]) -> Past:
    """Empty for a graph without lags."""
    return {label: parts for label in labels if (parts := split_name(label))[1]}


def series_names(labels: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(split_name(label)[0] for label in labels))


def depth_of(labels: Iterable[str]) -> int:
    return max((lag for _, lag in past_of(labels).values()), default=0)


def links_of(graph: GraphStructure) -> list[Link]:
    """In the order of `graph.edges()`."""
    links = []
    for edge in graph.edges():
        (source, lag), (target, later) = split_name(edge.source), split_name(edge.target)
        links.append(Link(source, edge.mark, target, lag - later, edge))
    return links


def summary_of(graph: GraphStructure) -> list[SummaryEdge]:
    """It may have feedback. An open edge within a step stays apart from the pair's arrows."""
    lags: dict[tuple[str, str, str], list[int]] = {}
    for link in links_of(graph):
        lags.setdefault((link.source, link.mark, link.target), []).append(link.lag)
    return [SummaryEdge(*edge, tuple(sorted(own))) for edge, own in lags.items()]


def with_depth(graph: GraphStructure, names: Sequence[str], lags: int) -> GraphStructure:
    """The same edges, over every one of these series at every lag up to `lags`."""
    labels = window_labels(names, lags)
    return GraphStructure.from_edges(graph.edges(), kind=graph.kind, labels=labels, validate=False)


def is_of_series(graph: GraphStructure) -> bool:
    """Whether it has a past, from which only arrows to the present lead."""
    past = past_of(graph.labels)
    return bool(past) and all(
        b not in past and (a not in past or mark == "-->") for a, mark, b in graph.edges()
    )


def summary_graph(graph: GraphStructure) -> GraphStructure:
    """Over the series alone. A pair holds one edge, so links both ways make an open one."""
    marks: dict[tuple[str, str], set[str]] = {}
    for a, mark, b, _ in summary_of(graph):
        if a != b:
            marks.setdefault((a, b), set()).add(mark)
    edges = [
        (a, "-->" if own == {"-->"} and (b, a) not in marks else "---", b)
        for (a, b), own in marks.items()
    ]
    kind = "pdag" if any(mark == "---" for _, mark, _ in edges) else "dag"
    labels = series_names(graph.labels)
    return GraphStructure.from_edges(edges, kind=kind, labels=labels, validate=False)
