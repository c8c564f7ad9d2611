"""What every method returns, as an object, as text and as a file."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from andrey.errors import InputError, printable, quoted
from andrey.files import StrPath, write_atomically
from andrey.graphs.formats import WRITERS, Content, document, read_content
from andrey.graphs.structure import GraphStructure
from andrey.suffixes import FORMATS, PICTURE_FORMATS, format_of

_ASSUMPTION = "if no common cause is unmeasured"
MEANINGS = {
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
MEANINGS["mag"] = MEANINGS["pag"]
MEANINGS["pdag"] = MEANINGS["cpdag"]


@dataclass(frozen=True, eq=False, repr=False)
class StructureOutput:
    """A graph, and how it was found. `print` it for the edges and what they mean."""

    structure: GraphStructure
    weighted_adjacency: np.ndarray | None  # [i, j]: the coefficient of i --> j, in the data's units
    metadata: dict[str, Any]

    def edge_weights(self) -> dict[tuple[str, str], float]:
        """The coefficient of each arrow, by cause and effect. Empty if the method gives none."""
        if self.weighted_adjacency is None:
            return {}
        index = {name: i for i, name in enumerate(self.structure.labels)}
        arrows = [(a, b) for a, mark, b in self.structure.edges() if mark == "-->"]
        return {(a, b): float(self.weighted_adjacency[index[a], index[b]]) for a, b in arrows}

    def edge_stability(self) -> dict[tuple[str, str], float]:
        """For each edge, the share of resamples that join its ends. Empty without a bootstrap."""
        shares = {}
        match self.metadata:
            case {"stability": {"edges": list(records)}}:
                for record in records:
                    match record:
                        case {"source": str(a), "target": str(b), "adjacency": float(share)}:
                            shares[a, b] = shares[b, a] = share
        return {(a, b): shares[a, b] for a, _, b in self.structure.edges() if (a, b) in shares}

    def to_json(self) -> str:
        """The saved form, which `andrey.load` reads."""
        return document.write(self._content())

    def render(self, format: str) -> bytes:
        """The content of a file in a format such as "json", "edges" or "svg"."""
        if format not in FORMATS:
            raise InputError(f"format must be one of {quoted(FORMATS, 99)}, not {format!r}.")
        if format in PICTURE_FORMATS:
            from andrey.viz.drawing import draw

            return draw(self).render(format)
        return (f"{self}\n" if format == "text" else WRITERS[format](self._content())).encode()

    def save(self, path: StrPath, *, format: str | None = None) -> None:
        """Write the format that the name's ending asks for. JSON alone keeps the metadata."""
        write_atomically(path, self.render(format or format_of(path, "json")))

    def _content(self) -> Content:
        return Content(self.structure, self.edge_weights(), self.edge_stability(), self.metadata)

    def _repr_svg_(self) -> str | None:
        """What a notebook shows."""
        from andrey.viz.drawing import inline

        return inline(self)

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
        lines += [f"a {m} b: {text}." for m, text in MEANINGS[graph.kind].items() if m in used]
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


def as_result(graph: GraphLike) -> StructureOutput:
    if isinstance(graph, StructureOutput):
        return graph
    return StructureOutput(structure_of(graph), None, {})


def load(path: StrPath) -> StructureOutput:
    """Read a JSON result, Tetrad text, an edge list or an adjacency matrix."""
    return from_content(read_content(path))


def from_content(content: Content) -> StructureOutput:
    index = {name: i for i, name in enumerate(content.graph.labels)}
    weights = np.zeros((len(index),) * 2) if content.weights else None
    if weights is not None:
        for (a, b), weight in content.weights.items():
            weights[index[a], index[b]] = weight
    return StructureOutput(content.graph, weights, content.metadata)


def percent(share: float) -> str:
    """Rounded down, so that 89.5% does not pass for stable."""
    return f"{int(100 * share + 1e-9)}%" if not 0 < share < 0.01 else "<1%"


def _setting(name: str, value: object) -> str:
    if isinstance(value, dict | list):
        return f"with {name}"
    return f"{name}={value:.3g}" if isinstance(value, float) else f"{name}={value}"
