"""The confidences that a file gives its edges, so that an unsure arrow stays unsure."""

from collections.abc import Mapping
from typing import Any

from andrey.graphs.formats.content import Content, PerEdge
from andrey.graphs.formats.sheet import as_number
from andrey.graphs.marks import Edge
from andrey.graphs.structure import GraphStructure

CONFIDENCES = ("link", "direction")
READ_BACK = (*CONFIDENCES, "strength", "stability")

Stated = Mapping[tuple[str, str], Mapping[str, Any]]  # by an edge's ends, what the file says of it


def confidences_of(content: Content, edge: Edge) -> dict[str, float]:
    known = {name: content.attributes.get(name, {}).get(edge[::2]) for name in CONFIDENCES}
    return {name: value for name, value in known.items() if isinstance(value, float)}


def as_attributes(stated: Stated, graph: GraphStructure) -> dict[str, PerEdge]:
    """Other programs use these names for other things, which are told by not being shares."""
    if not any(stated.values()):
        return {}
    found: dict[str, PerEdge] = {}
    for name in READ_BACK:
        cells = {
            (a, b): str(stated.get((a, b), stated.get((b, a), {})).get(name, ""))
            for a, mark, b in graph.edges()
            if name != "direction" or ">" in mark
        }
        values = {pair: as_number(cell) for pair, cell in cells.items() if cell}
        are_numbers = None not in values.values()
        if values and are_numbers and (name == "strength" or all(map(_is_share, values.values()))):
            found[name] = values
    if "link" not in found:
        return {name: found[name] for name in found if name == "stability"}
    return found


def _is_share(value: Any) -> bool:
    return 0 <= value <= 1
