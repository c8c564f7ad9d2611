"""What a picture shows, before anything has a place."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from andrey.graphs.marks import Edge

INK, FILL, MUTED = "#334155", "#eef2f7", "#64748b"
RIGHT = "#94a3b8"  # an edge that the truth has too
Point = tuple[float, float]


@dataclass
class Node:
    label: str
    fill: str = FILL
    ink: str = "#0f172a"
    is_dashed: bool = False
    is_bold: bool = False
    is_target: bool = False  # of an experiment
    shape: str = "box"
    roles: tuple[str, ...] = ()
    caption: str = ""  # in brackets, under the label


@dataclass
class Line:
    edge: Edge
    color: str = INK
    width: float = 1.2
    style: str = "solid"
    label: str = ""
    remark: str = ""  # shown with the edge when the pointer rests on it
    is_missing: bool = False  # an edge of the truth that the graph lacks
    open_mark: str = ""  # drawn in place of the edge's own, if that is not sure
    numbers: dict[str, float] = field(default_factory=dict)  # for whoever reads the DOT back

    @property
    def mark(self) -> str:
        """As it is drawn."""
        return self.open_mark or self.edge.mark


@dataclass
class Scene:
    nodes: dict[str, Node]
    lines: list[Line]
    title: str = ""
    legend: list[list[tuple[str, str]]] = field(default_factory=list)  # rows of (text, colour)
    tiers: list[list[str]] = field(default_factory=list)
    positions: Mapping[str, Point] = field(default_factory=dict)
    is_layered: bool = True
    kind: str = ""  # of the graph, for whoever reads the DOT back
