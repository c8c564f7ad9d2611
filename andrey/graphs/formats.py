"""Graph files: the JSON form of a result, and edge lists."""

import csv
import io
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from andrey.errors import InputError
from andrey.files import StrPath, read_text
from andrey.graphs.structure import GraphStructure

FORMAT_VERSION = 1


def to_document(graph: GraphStructure, metadata: dict[str, Any]) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "kind": graph.kind,
        "nodes": list(graph.labels),
        "edges": [{"source": a, "target": b, "mark": mark} for a, mark, b in graph.edges()],
        "metadata": metadata,
    }


def read_document(path: StrPath) -> tuple[GraphStructure, dict[str, Any]]:
    """The graph in a JSON file, and the whole parsed object."""
    try:
        document = json.loads(read_text(path))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}.") from None
    match document:
        case {"format_version": int(version)} if version > FORMAT_VERSION:
            raise InputError(f"{path} has format {version}, which needs a newer Andrey.")
        case {"format_version": 1, "kind": str(kind), "nodes": list(nodes), "edges": list(edges)}:
            triples = [_json_edge(edge, path) for edge in edges]
        case _:
            raise InputError(f"{path} is no graph: it needs format_version, kind, nodes and edges.")
    if not isinstance(document.setdefault("metadata", {}), dict):
        raise InputError(f"In {path}, metadata must be an object.")
    # The textbook collider rule can produce a cycle. Such a result says so, and must open again.
    declares_conflicts = kind == "pdag" and document["metadata"].get("conflicts")
    return _graph(path, triples, kind, nodes, validate=not declares_conflicts), document


def read_graph(path: StrPath, *, labels: Iterable[str] | None = None) -> GraphStructure:
    """Read a `.csv` edge list, or else JSON.

    An edge list has the columns `source`, `target` and optionally `mark`. Its marks decide its
    kind, and `labels` names all its nodes, those without an edge included.
    """
    if not is_edge_list(path):
        return read_document(path)[0]
    triples = _edge_list(path)
    symbols = {mark for _, mark, _ in triples} - {"-->", "<--"}
    if symbols - {"---"}:
        return _graph(path, triples, "pag", labels)
    graph = _graph(path, triples, "pdag" if symbols else "dag", labels)
    as_class = GraphStructure(graph.to_numpy(), "cpdag", graph.labels)
    return as_class if symbols and not as_class.defect else graph


def is_edge_list(path: StrPath) -> bool:
    return Path(path).suffix.lower() == ".csv"


def _edge_list(path: StrPath) -> list[tuple[str, str, str]]:
    reader = csv.reader(io.StringIO(read_text(path)), skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}.") from None
    rows = [(line, cells) for line, cells in rows if any(cells)]
    header = [cell.lower() for cell in rows[0][1]] if rows else []
    if not {"source", "target"} <= set(header):
        raise InputError(f"{path} must begin with the line source,target or source,target,mark.")
    triples = []
    for line, cells in rows[1:]:
        edge = dict(zip(header, cells, strict=False))
        if len(cells) != len(header) or not (edge["source"] and edge["target"]):
            raise InputError(f"{path}, line {line}: expected {','.join(header)}.")
        triples.append((edge["source"], edge.get("mark", "-->"), edge["target"]))
    return triples


def _json_edge(edge: object, path: StrPath) -> tuple[str, str, str]:
    match edge:
        case {"source": str(source), "target": str(target), "mark": str(mark)}:
            return source, mark, target
    raise InputError(f"In {path}, an edge needs a source, a target and a mark; found {edge!r}.")


def _graph(
    path: StrPath,
    triples: list[tuple[str, str, str]],
    kind: str,
    labels: Iterable[object] | None,
    validate: bool = True,
) -> GraphStructure:
    try:
        return GraphStructure.from_edges(triples, kind=kind, labels=labels, validate=validate)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
