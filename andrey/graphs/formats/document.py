"""The JSON form of a result, the only one that keeps its metadata."""

import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from andrey.errors import InputError
from andrey.graphs.formats.assembly import check_but_for_feedback
from andrey.graphs.formats.content import Content, PerEdge
from andrey.graphs.structure import GraphStructure

FORMAT_VERSION = 1
_FIXED_FIELDS = ("source", "target", "mark", "weight")


def write(content: Content) -> str:
    return json.dumps(to_document(content), indent=1) + "\n"


def to_document(content: Content) -> dict[str, Any]:
    graph, attributes = content.graph, {"weight": content.weights, **content.attributes}
    edges = [
        {"source": a, "target": b, "mark": mark}
        | {name: values[a, b] for name, values in attributes.items() if (a, b) in values}
        for a, mark, b in graph.edges()
    ]
    return {
        "format_version": FORMAT_VERSION,
        "kind": graph.kind,
        "nodes": list(graph.labels),
        "edges": edges,
        "metadata": content.metadata,
    }


def read(text: str) -> Content:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"This is not JSON: {error}.") from None
    match document:
        case {"format_version": int(version)} if version > FORMAT_VERSION:
            raise InputError(f"This has format {version}, which needs a newer Andrey.")
        case {"format_version": 1, "kind": str(kind), "nodes": list(nodes), "edges": list(edges)}:
            triples = [_triple(edge) for edge in edges]
        case _:
            raise InputError("This is no graph: it needs format_version, kind, nodes and edges.")
    metadata = document.get("metadata", {})
    _check_metadata(metadata)
    graph = GraphStructure.from_edges(triples, kind=kind, labels=nodes, validate=False)
    # The textbook collider rule can produce a cycle. Such a result says so, and has no feedback.
    if not (kind == "pdag" and metadata.get("conflicts")):
        metadata = check_but_for_feedback(graph) | metadata
    weights = {
        (b, a) if mark == "<--" else (a, b): _weight(edge["weight"])
        for (a, mark, b), edge in zip(triples, edges, strict=True)
        if "weight" in edge
    }
    return Content(graph, weights, _attributes(graph, edges, metadata), metadata)


def _attributes(
    graph: GraphStructure, edges: list[dict[str, Any]], metadata: dict[str, Any]
) -> dict[str, PerEdge]:
    written = {frozenset((a, b)): (a, b) for a, _, b in graph.edges()}
    found: dict[str, dict[tuple[str, str], Any]] = defaultdict(dict)
    for edge in [*_stability_in_metadata(metadata), *edges]:
        pair = written.get(frozenset((edge["source"], edge["target"])))
        for name, value in edge.items():
            is_plain = isinstance(value, str | float) or (type(value) is int and abs(value) < 2**53)
            if pair and is_plain and name not in _FIXED_FIELDS:
                found[name][pair] = value if isinstance(value, str) else float(value)
    return dict(found)


def _stability_in_metadata(metadata: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Where version 0.1 kept it, before edges had attributes."""
    match metadata:
        case {"stability": {"edges": list(records)}}:
            for record in records:
                match record:
                    case {"source": str(a), "target": str(b), "adjacency": float(share)}:
                        yield {"source": a, "target": b, "stability": share}


def _triple(edge: object) -> tuple[str, str, str]:
    match edge:
        case {"source": str(source), "target": str(target), "mark": str(mark)}:
            return source, mark, target
    raise InputError(f"In this form, an edge needs a source, a target and a mark; found {edge!r}.")


def _weight(value: object) -> float:
    if not (isinstance(value, int | float) and abs(value) <= sys.float_info.max):
        raise InputError(f"A weight must be a number; found {value!r}.")
    return float(value)


def _check_metadata(metadata: Any) -> None:
    """Only the entries that printing a result reads."""
    if not isinstance(metadata, dict):
        raise InputError("The metadata must be an object.")
    for key, kind in {"algorithm": str, "params": dict, "notes": list, "reversible": list}.items():
        if key in metadata and not isinstance(metadata[key], kind):
            raise InputError(f"In the metadata, {key} cannot be {metadata[key]!r}.")
