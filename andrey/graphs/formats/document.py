"""The JSON form of a result, the only one that keeps its metadata."""

import json
import sys
from typing import Any

from andrey.errors import InputError
from andrey.graphs.formats.content import Content
from andrey.graphs.structure import GraphStructure

FORMAT_VERSION = 1


def write(content: Content) -> str:
    document = to_document(content.graph, content.metadata)
    for edge in document["edges"]:
        if (weight := content.weights.get((edge["source"], edge["target"]))) is not None:
            edge["weight"] = weight
    return json.dumps(document, indent=1) + "\n"


def to_document(graph: GraphStructure, metadata: dict[str, Any]) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "kind": graph.kind,
        "nodes": list(graph.labels),
        "edges": [{"source": a, "target": b, "mark": mark} for a, mark, b in graph.edges()],
        "metadata": metadata,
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
    # The textbook collider rule can produce a cycle. Such a result says so, and must open again.
    declares_conflicts = kind == "pdag" and metadata.get("conflicts")
    graph = GraphStructure.from_edges(
        triples, kind=kind, labels=nodes, validate=not declares_conflicts
    )
    weights = {
        (b, a) if mark == "<--" else (a, b): _weight(edge["weight"])
        for (a, mark, b), edge in zip(triples, edges, strict=True)
        if "weight" in edge
    }
    return Content(graph, weights, metadata=metadata)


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
