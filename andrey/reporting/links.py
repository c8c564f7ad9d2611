"""All that a report knows of each edge, and the one rule by which it calls an edge sure."""

from dataclasses import replace
from typing import NamedTuple

from andrey.analysis.checking.result import Evidence, GraphCheck
from andrey.graphs.marks import MIRROR, Edge
from andrey.graphs.structure import GraphStructure
from andrey.knowledge import FORBIDDEN, Knowledge
from andrey.listing import SURE, has_leaning
from andrey.result import StructureOutput

_DOUBTFUL = 0.25


class Reruns(NamedTuple):
    """Shares of the resamples."""

    found: float  # with any edge between the two
    same: float  # with this one
    opposite: float | None  # with its reverse, if it has one


class Link(NamedTuple):
    id: str  # of its group in the picture
    best: Edge  # the best estimate
    edge: Edge  # as it is shown: with an open mark, unless its own is sure
    confidence: float | None  # in the link. None if nothing has checked it
    direction: float | None  # the confidence in the best estimate's mark
    grounds: str | None  # the shape that directs it, if one does
    reruns: Reruns | None
    evidence: Evidence | None
    weight: float | None
    is_dictated: bool  # the knowledge forbids the reverse

    @property
    def pair(self) -> frozenset[str]:
        return frozenset(self.edge[::2])

    @property
    def is_sure(self) -> bool:
        """Whether the two are linked, whatever the direction."""
        return self.confidence is None or self.confidence >= SURE

    @property
    def is_doubtful(self) -> bool:
        """The best graph can have a link that few plausible graphs do."""
        return self.confidence is not None and self.confidence < _DOUBTFUL

    @property
    def leans(self) -> bool:
        if self.direction is None or self.edge == self.best:
            return False
        return has_leaning(self.direction, self.confidence or 1.0)

    @property
    def clarity(self) -> float:
        """The test statistic in standard deviations, which compares where p-values underflow."""
        if (test := self.evidence) is None or not test.dof:
            return 0.0
        return (test.statistic - test.dof) / (2 * test.dof) ** 0.5

    def other(self, name: str) -> str:
        return self.edge.target if self.edge.source == name else self.edge.source


def with_sureness(result: StructureOutput, graph: GraphStructure) -> StructureOutput:
    """The result on this graph. If the method gives no confidences, its reruns stand in."""
    shown = replace(result, structure=graph, weighted_adjacency=None, attributes={})
    directed = [edge for edge in graph.edges() if ">" in edge.mark]
    known = dict(result.attributes)
    if "link" not in known and result.resampled:
        known["link"] = result.edge_stability()
        known["direction"] = {(a, b): result.frequency(a, b, mark) for a, mark, b in directed}
    if direction := known.get("direction"):
        known["direction"] = {e[::2]: direction.get(e[::2]) for e in directed}
    for name, values in known.items():
        shown = shown.with_attribute(name, values)
    return shown


def links_of(
    result: StructureOutput,
    shown: StructureOutput,
    drawn: list[Edge],
    check: GraphCheck | None,
    knowledge: Knowledge | None,
) -> list[Link]:
    """One for each edge that the picture has: the sure ones first, and of those the clearest."""
    graph, weights = shown.structure, result.edge_weights()
    evidence = {frozenset((e.source, e.target)): e for e in (check.edges if check else ())}
    index = {name: j for j, name in enumerate(graph.labels)}
    rules = knowledge.rules(graph.labels) if knowledge else None
    as_shown, links = dict(zip(graph.edges(), shown.shown_edges(), strict=True)), []
    for k, best in enumerate(drawn):
        (a, mark, b), edge = best, as_shown[best]
        link, direction, grounds = (
            shown.attributes.get(key, {}).get((a, b)) for key in ("link", "direction", "grounds")
        )
        is_one_way = mark in ("-->", "o->")
        is_dictated = is_one_way and rules is not None and rules[index[b], index[a]] == FORBIDDEN
        reruns = None
        if result.resampled:
            opposite = result.frequency(a, b, MIRROR[mark]) if is_one_way else None
            reruns = Reruns(result.frequency(a, b), result.frequency(a, b, mark), opposite)
        test, weight = evidence.get(frozenset((a, b))), weights.get((a, b))
        links.append(
            Link(f"e{k}", best, edge, link, direction, grounds, reruns, test, weight, is_dictated)
        )
    return sorted(links, key=lambda link: (-min(link.confidence or 0, SURE), -link.clarity))
