"""What a graph file holds, in whichever format."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from andrey.graphs.structure import GraphStructure

PerEdge = Mapping[tuple[str, str], Any]  # by source and target, as `edges()` writes them


@dataclass(frozen=True)
class Content:
    graph: GraphStructure
    weights: PerEdge = field(default_factory=dict)
    attributes: Mapping[str, PerEdge] = field(default_factory=dict)  # numbers or words, by name
    metadata: dict[str, Any] = field(default_factory=dict)
    has_all_nodes: bool = True  # an edge list may leave out those without an edge

    def numbers(self) -> dict[str, PerEdge]:
        """The numbers that edges have, by the name of their column or attribute."""
        known = {"weight": self.weights, **self.attributes}
        return {
            name: values
            for name, values in known.items()
            if values and all(isinstance(value, float) for value in values.values())
        }

    def with_nodes(self, labels: Iterable[str]) -> "Content":
        """With these as its nodes, unless the file has named them all."""
        if self.has_all_nodes:
            return self
        edges, kind = self.graph.edges(), self.graph.kind
        graph = GraphStructure.from_edges(edges, kind=kind, labels=labels, validate=False)
        # An edge without a direction is written in the order of the nodes, which may now differ.
        turned = {(b, a): (a, b) for a, _, b in graph.edges()}
        attributes = {
            name: {turned.get(pair, pair): value for pair, value in values.items()}
            for name, values in self.attributes.items()
        }
        return replace(self, graph=graph, attributes=attributes)

    def hidden_kind(self) -> str | None:
        """The kind, if a reader could not tell it from the marks."""
        graph = self.graph
        implied = GraphStructure.from_numpy(graph.to_numpy(), kind=None, validate=False)
        return None if implied.kind == graph.kind else graph.kind
