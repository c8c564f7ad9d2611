"""Graphs and confidences as short texts, so that a record can keep what a fit returned."""

import base64
import json
import zlib
from typing import Any, NamedTuple

import numpy as np

from andrey.errors import InputError
from andrey.graphs.marks import NONE, positions
from andrey.graphs.structure import GraphStructure


class Confidence(NamedTuple):
    """Of a pair of columns, by their positions."""

    source: int
    target: int
    link: float  # that they are adjacent
    direction: float | None  # that the arrow runs from the source, if they are


def pack_graph(graph: GraphStructure) -> str:
    marks = graph.to_numpy()
    rows, columns = positions(np.triu(marks != NONE))
    ends = [np.diff(rows, prepend=0), columns, marks[rows, columns], marks[columns, rows]]
    return _pack([graph.kind, graph.labels, *(part.tolist() for part in ends)])


def unpack_graph(text: str) -> GraphStructure:
    kind, labels, row_steps, columns, near, far = _unpack(text)
    rows = np.cumsum(row_steps, dtype=int)
    marks = np.zeros((len(labels), len(labels)), np.int8)
    marks[rows, columns], marks[columns, rows] = near, far
    return GraphStructure.from_numpy(marks, kind=kind, labels=labels, validate=False)


def pack_confidences(confidences: list[Confidence]) -> str:
    return _pack(list(zip(*confidences, strict=True)))


def unpack_confidences(text: str) -> list[Confidence]:
    return [Confidence(*row) for row in zip(*_unpack(text), strict=True)]


def _pack(content: Any) -> str:
    return base64.b64encode(
        zlib.compress(json.dumps(content, separators=(",", ":")).encode())
    ).decode()


def _unpack(text: str) -> Any:
    try:
        return json.loads(zlib.decompress(base64.b64decode(text)))
    except (ValueError, zlib.error):
        raise InputError("A record's graph is damaged.") from None
