"""The forms that Andrey only writes: GraphML and dagitty."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from andrey.errors import InputError
from andrey.graphs.formats.content import Content
from andrey.graphs.marks import arcs

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_NOT_IN_DAGITTY = re.compile(r"[\x00-\x1f\x7f]|\\\Z")
_DAGITTY_MARKS = {"-->": "->", "---": "--", "<->": "<->", "o->": "@->", "o-o": "@-@", "o--": "@--"}


def write_graphml(content: Content) -> str:
    """The arcs of `to_networkx`, since few readers take directed and undirected edges together."""
    graph, numbers = content.graph, content.numbers()
    _refuse(graph.labels, _NOT_IN_XML, "GraphML")
    root = Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    keys = [("kind", "graph", "string"), ("mark", "edge", "string")]
    for name, owner, kind in keys + [(name, "edge", "double") for name in numbers]:
        SubElement(root, "key", {"id": name, "for": owner, "attr.name": name, "attr.type": kind})
    body = SubElement(root, "graph", edgedefault="directed")
    SubElement(body, "data", key="kind").text = graph.kind
    for name in graph.labels:
        SubElement(body, "node", id=name)
    for edge in graph.edges():
        for a, mark, b in arcs(edge):
            arc = SubElement(body, "edge", source=a, target=b)
            SubElement(arc, "data", key="mark").text = mark
            for name, values in numbers.items():
                if (value := values.get((edge.source, edge.target))) is not None:
                    SubElement(arc, "data", key=name).text = repr(value)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'


def write_dagitty(content: Content) -> str:
    graph = content.graph
    _refuse(graph.labels, _NOT_IN_DAGITTY, "dagitty")
    word = {name: _dagitty_word(name) for name in graph.labels}
    edges = [f"{word[a]} {_DAGITTY_MARKS[mark]} {word[b]}" for a, mark, b in graph.edges()]
    kind = "pdag" if graph.kind == "cpdag" else graph.kind
    return "\n".join([f"{kind} {{", *word.values(), *edges, "}\n"])


def _dagitty_word(name: str) -> str:
    return name if re.fullmatch(r"[\w.]+", name, re.ASCII) else '"' + name.replace('"', r"\"") + '"'


def _refuse(names: tuple[str, ...], unfit: re.Pattern[str], form: str) -> None:
    for name in names:
        if found := unfit.search(name):
            raise InputError(f"{form} cannot hold the {found[0]!r} in {name!r}. Rename that node.")
