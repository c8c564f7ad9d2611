"""What every method returns, as an object, as text and as a file."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from andrey.errors import InputError
from andrey.files import StrPath, write_atomically
from andrey.graphs.formats import read_document, to_document
from andrey.graphs.structure import GraphStructure

_ASSUMPTION = "if no common cause is unmeasured"
_MEANINGS = {
    "dag": {"-->": f"a is a direct cause of b, {_ASSUMPTION}"},
    "cpdag": {
        "-->": f"a is a direct cause of b, {_ASSUMPTION}",
        "---": f"one is a direct cause of the other, {_ASSUMPTION}; the data cannot tell which",
    },
    "pag": {
        "-->": "a is a cause of b, perhaps an indirect one. Ruled out: b causes a",
        "<->": "they share an unmeasured cause. Ruled out: either causes the other",
        "o->": "a causes b, or they share an unmeasured cause, or both. Ruled out: b causes a",
        "o-o": "either causes the other, or they share an unmeasured cause. Nothing is ruled out",
        "o--": "b is a cause of a, or of which rows were selected",
        "---": "both bear on which rows were selected",
    },
}
_MEANINGS["mag"] = _MEANINGS["pag"]
_MEANINGS["pdag"] = _MEANINGS["cpdag"]


@dataclass(frozen=True, eq=False, repr=False)
class StructureOutput:
    """A graph, and how it was found. `print` it for the edges and what they mean."""

    structure: GraphStructure
    weighted_adjacency: np.ndarray | None  # [i, j]: the coefficient of i --> j, in the data's units
    metadata: dict[str, Any]

    def to_json(self) -> str:
        document = to_document(self.structure, self.metadata)
        if self.weighted_adjacency is not None:
            index = {name: i for i, name in enumerate(self.structure.labels)}
            for edge in (edge for edge in document["edges"] if edge["mark"] == "-->"):
                edge["weight"] = self.weighted_adjacency[
                    index[edge["source"]], index[edge["target"]]
                ]
        return json.dumps(document, indent=1) + "\n"

    def save(self, path: StrPath) -> None:
        """Write the JSON form, which `andrey.load` reads back."""
        write_atomically(path, self.to_json())

    def __str__(self) -> str:
        return "\n".join([self.describe(), *(f"Note: {n}" for n in self.metadata.get("notes", []))])

    def describe(self) -> str:
        """The edges, what their marks mean, and the settings. `str` adds the notes."""
        graph = self.structure
        edges = graph.edges()
        lines = [f"{graph.kind.upper()}: {len(graph.labels)} variables, {len(edges)} edges", ""]
        width = min(40, max((len(printable(edge.source)) for edge in edges), default=0))
        lines += [f"  {printable(a):>{width}} {mark} {printable(b)}" for a, mark, b in edges]
        linked = {name for a, _, b in edges for name in (a, b)}
        if alone := [printable(name) for name in graph.labels if name not in linked]:
            lines.append(f"  No edges: {', '.join(alone)}")
        lines.append("")
        used = {edge.mark for edge in edges}
        lines += [f"a {m} b: {text}." for m, text in _MEANINGS[graph.kind].items() if m in used]
        if self.metadata.get("reversible"):
            lines.append(
                f"{len(self.metadata['reversible'])} of these arrows point the other way in a DAG "
                "that fits just as well. They are under 'reversible' in the metadata."
            )
        if "algorithm" in self.metadata:
            params = self.metadata.get("params", {})
            settings = [_setting(*item) for item in params.items() if item[1] is not None]
            lines.append(f"Method: {', '.join([self.metadata['algorithm'], *settings])}")
        if "search" in self.metadata:
            lines.append(f"Search: {self.metadata['search']}")
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<StructureOutput of {self.metadata.get('algorithm')}: {self.structure!r}>"


GraphLike = GraphStructure | StructureOutput


def structure_of(graph: GraphLike) -> GraphStructure:
    if isinstance(graph, StructureOutput):
        return graph.structure
    if not isinstance(graph, GraphStructure):
        raise InputError(f"Expected a GraphStructure or a result, not {type(graph).__name__}.")
    return graph


def load(path: StrPath) -> StructureOutput:
    """Read a result that `save` or `andrey fit --out` wrote."""
    graph, document = read_document(path)
    weighted = [edge for edge in document["edges"] if "weight" in edge]
    weights = np.zeros((len(graph.labels),) * 2) if weighted else None
    index = {name: i for i, name in enumerate(graph.labels)}
    for edge in weighted:
        if weights is None or not isinstance(edge["weight"], int | float):
            raise InputError(f"In {path}, a weight must be a number; found {edge['weight']!r}.")
        weights[index[edge["source"]], index[edge["target"]]] = edge["weight"]
    return StructureOutput(graph, weights, document["metadata"])


def printable(name: str) -> str:
    """A name for the terminal: line breaks and escape codes are shown, not obeyed."""
    return name if name.isprintable() else repr(name)


def _setting(name: str, value: object) -> str:
    if isinstance(value, dict | list):
        return f"with {name}"
    return f"{name}={value:.3g}" if isinstance(value, float) else f"{name}={value}"
