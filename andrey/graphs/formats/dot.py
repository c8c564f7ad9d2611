"""Reading DOT, in which an edge's marks are the shapes at its ends. `andrey.viz` writes it."""

import re

from andrey.graphs.formats.assembly import assemble, edges_of_arcs, names_of
from andrey.graphs.formats.confidences import CONFIDENCES
from andrey.graphs.formats.content import Content
from andrey.graphs.graphviz import parse_dot
from andrey.graphs.marks import ARROW, CIRCLE, ENDS, SYMBOL_OF_ENDS, TAIL, Edge

_OPENING = re.compile(
    r'(?:\s|//.*|#.*|(?s:/\*.*?\*/))*+(strict\s+)?(di)?graph\b\s*("[^"]*"|[\w.]*)\s*\{',
    re.IGNORECASE,
)
_MARK_OF_SHAPE = {"none": TAIL, "odot": CIRCLE, "dot": CIRCLE}  # any other is an arrowhead
_ATTRIBUTES = ["label", "roles", "dir", "arrowtail", "arrowhead", "style", "missing", "estimate"]


def is_dot(text: str) -> bool:
    return bool(_OPENING.match(text))


def read(text: str) -> Content:
    graph = parse_dot(text, [*_ATTRIBUTES, *CONFIDENCES])
    nodes = {node: own for node, own in graph["nodes"].items() if _is_shown(own)}
    kind = graph["settings"].get("kind")
    labels = {node: None if kind else _label(own) for node, own in nodes.items()}
    name = {node: word.replace("\\\\", "\\") for node, word in names_of(labels).items()}
    arcs = [
        Edge(name[a], _mark(own, graph["is_directed"]), name[b])
        for a, b, own in graph["edges"]
        # A picture against a truth also shows the edges that the graph lacks.
        if a in name and b in name and _is_shown(own) and "missing" not in own
    ]
    roles = {name[node]: own.get("roles", "").split() for node, own in nodes.items()}
    stated = {(name[a], name[b]): own for a, b, own in graph["edges"] if a in name and b in name}
    edges = edges_of_arcs(arcs)
    return assemble(edges, name.values(), kind=kind or None, roles=roles, stated=stated)


def _is_shown(attributes: dict[str, str]) -> bool:
    return "invis" not in attributes.get("style", "")


def _label(attributes: dict[str, str]) -> str | None:
    label = attributes.get("label", "")
    return None if label == r"\N" else label.replace(r"\n", " ")


def _mark(attributes: dict[str, str], is_directed: bool) -> str:
    """`dir` says which ends are drawn at all. An unsure arrow is not drawn, but named."""
    if attributes.get("estimate") in ENDS:
        return attributes["estimate"]
    direction = attributes.get("dir", "forward" if is_directed else "none")
    tail = attributes.get("arrowtail", "normal") if direction in ("back", "both") else "none"
    head = attributes.get("arrowhead", "normal") if direction in ("forward", "both") else "none"
    return SYMBOL_OF_ENDS[_MARK_OF_SHAPE.get(tail, ARROW), _MARK_OF_SHAPE.get(head, ARROW)]
