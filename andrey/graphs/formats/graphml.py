"""GraphML, with the arcs of `to_networkx`: few readers take two types of edge together."""

import re
import warnings
from typing import Any
from xml.etree.ElementTree import Element, ParseError, SubElement, fromstring, indent, tostring

from andrey.errors import InputError
from andrey.graphs.formats.assembly import assemble, edges_of_arcs, names_of, refuse_names
from andrey.graphs.formats.content import Content
from andrey.graphs.formats.sheet import as_number
from andrey.graphs.marks import Edge, arcs
from andrey.graphs.roles import roles_in

_NAMESPACE = "http://graphml.graphdrawing.org/xmlns"
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write(content: Content) -> str:
    graph, numbers, roles = content.graph, content.numbers(), roles_in(content.metadata)
    refuse_names(graph.labels, _NOT_IN_XML, "GraphML")
    root = Element("graphml", xmlns=_NAMESPACE)
    keys = [("kind", "graph", "string"), ("mark", "edge", "string")]
    keys += [("roles", "node", "string")] if roles else []
    for name, owner, kind in keys + [(name, "edge", "double") for name in numbers]:
        SubElement(root, "key", {"id": name, "for": owner, "attr.name": name, "attr.type": kind})
    body = SubElement(root, "graph", edgedefault="directed")
    SubElement(body, "data", key="kind").text = graph.kind
    for name in graph.labels:
        node = SubElement(body, "node", id=name)
        if name in roles:
            SubElement(node, "data", key="roles").text = " ".join(roles[name])
    for edge in graph.edges():
        for a, mark, b in arcs(edge):
            arc = SubElement(body, "edge", source=a, target=b)
            SubElement(arc, "data", key="mark").text = mark
            for name, values in numbers.items():
                if (value := values.get((edge.source, edge.target))) is not None:
                    SubElement(arc, "data", key=name).text = repr(value)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'


def is_graphml(text: str) -> bool:
    return bool(re.match(r"\s*<(\?xml|!--|!DOCTYPE|graphml)\s*", text)) and "<graphml" in text


def read(text: str) -> Content:
    graph = _as_networkx(text)
    nodes = dict(graph.nodes(data=True))
    labels = {node: own.get("name", own.get("label", "")) for node, own in nodes.items()}
    is_ours = "kind" in graph.graph
    name = names_of({node: None if is_ours else str(label) for node, label in labels.items()})
    marked: list[Edge] = []
    unmarked: list[Edge] = []
    weights, stated = {}, {}
    for a, b, own in graph.edges(data=True):
        edge = Edge(name[a], str(own.get("mark", "-->")), name[b])
        (marked if "mark" in own else unmarked).append(edge)
        stated[name[a], name[b]] = own if "mark" in own else {}
        weight = as_number(str(own.get("weight")))
        if weight is not None and edge.mark == "-->":
            weights[name[a], name[b]] = weight
    return assemble(
        marked + edges_of_arcs(unmarked),
        name.values(),
        kind=graph.graph.get("kind"),
        roles={name[node]: str(own.get("roles", "")).split() for node, own in nodes.items()},
        weights=weights,
        stated=stated,
    )


def _as_networkx(text: str) -> Any:
    import networkx

    try:
        root = fromstring(text.lstrip())
        _direct_all_edges(root)
        with warnings.catch_warnings(action="ignore"):  # of ports, and of keys without a type
            return networkx.parse_graphml(tostring(root, "unicode"), force_multigraph=True)
    except (ParseError, networkx.NetworkXError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"This is not valid GraphML: {error}.") from None


def _direct_all_edges(root: Element) -> None:
    """networkx takes one type of edge in a graph, so an undirected one becomes a marked arc."""
    prefix = f"{{{_NAMESPACE}}}"
    for element in root.iter():
        if not element.tag.startswith("{"):  # a file written by hand may lack the namespace
            element.tag = prefix + element.tag
    mark = {"id": "undirected mark", "for": "edge", "attr.name": "mark", "attr.type": "string"}
    SubElement(root, f"{prefix}key", mark)
    for graph in root.iter(f"{prefix}graph"):
        by_default = "false" if graph.get("edgedefault") == "undirected" else "true"
        graph.set("edgedefault", "directed")
        for edge in graph.findall(f"{prefix}edge"):
            if edge.attrib.pop("directed", by_default) in ("false", "0"):
                edge.insert(0, Element(f"{prefix}data", key=mark["id"]))
                edge[0].text = "---"
