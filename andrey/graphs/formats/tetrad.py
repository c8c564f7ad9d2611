"""Tetrad's text form, which causal-learn prints too.

Their readers split at spaces, commas and semicolons, so in a name those are percent-encoded.
"""

import re
from urllib.parse import quote, unquote

from andrey.errors import InputError
from andrey.graphs.formats.content import Content
from andrey.graphs.marks import ENDS
from andrey.graphs.structure import GraphStructure

_NODES, _EDGES, _KIND = "Graph Nodes:", "Graph Edges:", "Kind:"
_UNSAFE = re.compile(r"[\s;,]|%(?=[0-9A-Fa-f]{2})|[.:]\Z")
_NUMBER = re.compile(r"\d+\.\s+")
_MARK = re.compile(rf"\s({'|'.join(ENDS)})(?=\s)")
# Tetrad follows an edge with its properties, or its bootstrap frequencies.
_REMARKS = re.compile(r"(\s(dd|pd|nl|pl))+\Z|\s\[(no edge|edge|.* (-->|---|<->|o->|o-o|<--)).*\Z")


def write(content: Content) -> str:
    graph, kind = content.graph, content.hidden_kind()
    if "" in graph.labels:
        raise InputError("Tetrad text cannot hold a node with an empty name.")
    edges = [f"{_encoded(a)} {mark} {_encoded(b)}" for a, mark, b in graph.edges()]
    lines = [_NODES, ";".join(map(_encoded, graph.labels)), "", _EDGES]
    lines += [f"{number}. {edge}" for number, edge in enumerate(edges, 1)]
    if kind:
        lines += ["", "Graph Attributes:", f"{_KIND} {kind}"]
    return "\n".join(lines) + "\n"


def is_tetrad(text: str) -> bool:
    return any(line.strip() == _NODES for line in text.split("\n"))


def read(text: str) -> Content:
    lines = [(n, line.strip()) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
    texts = [line for _, line in lines]
    start = texts.index(_NODES)
    if _EDGES not in texts[start:]:
        raise InputError(f"Tetrad text needs the line {_EDGES!r} after its nodes.")
    middle = texts.index(_EDGES, start)
    listed = ";".join(texts[start + 1 : middle])
    names = [name.strip() for name in listed.split(";" if ";" in listed else ",") if name.strip()]
    known = set(names)

    triples = []
    for number, line in lines[middle + 1 :]:
        if (line.endswith(":") and not _MARK.search(line)) or "triples (i.e." in line:
            break  # the next section
        a, mark, b = _edge(line, number, known)
        triples.append((_decoded(a), mark, _decoded(b)))
    kind = next(
        (t.removeprefix(_KIND).strip() for t in texts[middle:] if t.startswith(_KIND)), None
    )
    return Content(GraphStructure.from_edges(triples, kind=kind, labels=map(_decoded, names)))


def _edge(line: str, number: int, nodes: set[str]) -> tuple[str, str, str]:
    """causal-learn leaves spaces in names, so the list of nodes decides where a name ends."""
    numbered = _NUMBER.match(line)
    edge = line[numbered.end() :] if numbered else line
    for mark in _MARK.finditer(edge):
        a, rest = edge[: mark.start()].strip(), edge[mark.end() :].strip()
        for b in (rest, _REMARKS.sub("", rest).strip()) if a in nodes else ():
            if b in nodes:
                return a, mark[1], b
    raise InputError(
        f"Line {number} must be an edge between two of the listed nodes, such as '1. a --> b'; "
        f"found {line!r}."
    )


def _encoded(name: str) -> str:
    # `quote` never touches a full stop, which at the end of a word marks the number of an edge.
    return _UNSAFE.sub(lambda found: quote(found[0]).replace(".", "%2E"), name)


def _decoded(word: str) -> str:
    return unquote(word) if _encoded(unquote(word)) == word else word
