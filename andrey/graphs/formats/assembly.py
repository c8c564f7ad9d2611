"""From the edges that a reader found to a graph, which unlike a search's may have feedback."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from andrey.errors import InputError, quoted
from andrey.graphs.cycles import find_cycle
from andrey.graphs.formats.confidences import Stated, as_attributes
from andrey.graphs.formats.content import Content
from andrey.graphs.marks import MIRROR, MIRRORED_SYMBOLS, SYMBOLS_OF_KIND, Edge
from andrey.graphs.roles import Roles, roles_as_metadata
from andrey.graphs.structure import GraphStructure
from andrey.messages import say

_SERIAL_NUMBER = re.compile(r"(n|v|node)?\d+", re.IGNORECASE)


def assemble(
    edges: Iterable[Edge],
    labels: Iterable[str],
    *,
    kind: str | None = None,
    roles: Roles | None = None,
    weights: Mapping[tuple[str, str], float] | None = None,
    stated: Stated | None = None,
    has_all_nodes: bool = True,
) -> Content:
    """A pair holds one edge, so arrows both ways become `---`, and a loop on a node is left out."""
    edges = [_turned(edge) if edge.mark in MIRRORED_SYMBOLS.values() else edge for edge in edges]
    arrows = {(a, b): None for a, mark, b in edges if mark == "-->"}
    if loops := [a for a, b in arrows if a == b]:
        say(f"Note: The arrow from a node to itself is left out, at {quoted(loops)}.")
    if mutual := [(a, b) for a, b in arrows if a < b and (b, a) in arrows]:
        say(f"Note: Arrows run both ways between {_pairs(mutual)}, and are kept as the edge ---.")
        kind = None if kind in ("dag", "cpdag") else kind
    joined = [edge for edge in _joined(edges) if edge.source != edge.target]
    graph = GraphStructure.from_edges(joined, kind=kind, labels=labels, validate=False)
    metadata = roles_as_metadata(roles or {}) | check_but_for_feedback(graph)
    if mutual:
        metadata["feedback"] = [*mutual[0], mutual[0][0]]
    directed = {(a, b) for a, mark, b in joined if mark == "-->"}
    kept = {pair: weight for pair, weight in (weights or {}).items() if pair in directed}
    return Content(graph, kept, as_attributes(stated or {}, graph), metadata, has_all_nodes)


def check_but_for_feedback(graph: GraphStructure) -> dict[str, Any]:
    """Refuse a graph that is not of its kind, unless for a cycle. Give that as metadata."""
    if not graph.defect:
        return {}
    edges = graph.edges()
    cycle = find_cycle((a, b) for a, mark, b in edges if mark == "-->")
    if cycle and all(edge.mark in SYMBOLS_OF_KIND[graph.kind] for edge in edges):
        return {"feedback": cycle}
    raise InputError(f"This is not a valid {graph.kind}: {graph.defect}.")


def edges_of_arcs(arcs: Iterable[Edge]) -> list[Edge]:
    """For a form that has no other way to write `---` than as two opposite arcs."""
    arcs = list(arcs)
    edges = _joined(arcs)
    if both := [(a, b) for (a, mark, b), arc in zip(edges, arcs, strict=True) if mark != arc.mark]:
        shown = _pairs([(a, b) for a, b in both if a < b])
        say(f"Note: Arcs both ways were read as an edge without a direction, between {shown}.")
    return edges


def names_of(labels: Mapping[str, str | None]) -> dict[str, str]:
    """Each node's name by its id. Many programs number the nodes, and put the names in labels."""
    named = {node: label or node for node, label in labels.items()}
    is_numbered = all(map(_SERIAL_NUMBER.fullmatch, named))
    if is_numbered and len(set(named.values())) == len(named):
        return named
    return {node: node for node in named}


def refuse_names(names: Iterable[str], unfit: re.Pattern[str], form: str) -> None:
    for name in names:
        if found := unfit.search(name):
            raise InputError(f"{form} cannot hold the {found[0]!r} in {name!r}. Rename that node.")


def _joined(edges: list[Edge]) -> list[Edge]:
    arrows = {(a, b) for a, mark, b in edges if mark == "-->" and a != b}
    return [Edge(a, "---" if m == "-->" and (b, a) in arrows else m, b) for a, m, b in edges]


def _turned(edge: Edge) -> Edge:
    return Edge(edge.target, MIRROR[edge.mark], edge.source)


def _pairs(pairs: list[tuple[str, str]]) -> str:
    others = len(pairs) - 1
    return quoted(pairs[0]) + (f", and in {others} more pair{'s' * (others > 1)}" if others else "")
