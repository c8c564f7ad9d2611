"""Tetrad's text form, which causal-learn prints too.

Their readers split at spaces, commas and semicolons, so in a name those are percent-encoded.
"""

import re
from collections.abc import Container
from itertools import takewhile
from urllib.parse import quote, unquote

from andrey.errors import InputError
from andrey.graphs.formats.assembly import assemble
from andrey.graphs.formats.confidences import confidences_of
from andrey.graphs.formats.content import Content
from andrey.graphs.marks import ENDS, Edge
from andrey.graphs.roles import roles_in

_NODES, _EDGES, _KIND = "Graph Nodes:", "Graph Edges:", "Kind:"
_UNSAFE = re.compile(r"[\s;,]|%(?=[0-9A-Fa-f]{2})|[.:]\Z|\A[(\[]")
_BRACKETS = {"latent": "()", "selected": "[]"}  # around a name in the list of nodes
_NO_EDGE = "..."  # a bootstrap lists the pairs that only some of its graphs join
_NUMBER = re.compile(r"\d+\.\s+")
_MARK = re.compile(rf"\s({'|'.join(ENDS)}|{re.escape(_NO_EDGE)})(?=\s)")
# Tetrad follows an edge with its properties, or its bootstrap frequencies.
_REMARKS = re.compile(r"(\s(dd|pd|nl|pl))+\Z|\s\[(no edge|edge|.* (-->|---|<->|o->|o-o|<--)).*\Z")
_SHARE = re.compile(r"[\s;]\[(no edge|\S+ \S{3} \S+?)\]:(\d\.\d+)(?=;|\Z)")


def write(content: Content) -> str:
    graph, kind = content.graph, content.hidden_kind()
    if "" in graph.labels:
        raise InputError("Tetrad text cannot hold a node with an empty name.")
    edges = [_line(edge, confidences_of(content, edge)) for edge in graph.edges()]
    roles = roles_in(content.metadata)
    listed = [_bracketed(_encoded(name), roles.get(name, [])) for name in graph.labels]
    lines = [_NODES, ";".join(listed), "", _EDGES]
    lines += [f"{number}. {edge}" for number, edge in enumerate(edges, 1)]
    if kind:
        lines += ["", "Graph Attributes:", f"{_KIND} {kind}"]
    return "\n".join(lines) + "\n"


def _line(edge: Edge, confidences: dict[str, float]) -> str:
    """The confidences take the place of the frequencies that follow an edge after a bootstrap."""
    line = f"{_encoded(edge.source)} {edge.mark} {_encoded(edge.target)}"
    if "link" not in confidences:
        return line
    shares = f"[no edge]:{1 - confidences['link']:.4f};"
    if "direction" in confidences:
        # Tetrad splits each at its colon, and reads only the mark between the brackets.
        shares += f"[{line.replace(':', '%3A')}]:{confidences['direction']:.4f};"
    return f"{line} {shares}"


def is_tetrad(text: str) -> bool:
    return any(line.strip() == _NODES for line in text.split("\n"))


def read(text: str) -> Content:
    lines = [(n, line.strip()) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
    texts = [line for _, line in lines]
    start = texts.index(_NODES)
    if _EDGES not in texts[start:]:
        raise InputError(f"Tetrad text needs the line {_EDGES!r} after its nodes.")
    middle = texts.index(_EDGES, start)
    edge_lines = list(takewhile(lambda line: not _opens_section(line[1]), lines[middle + 1 :]))
    roles = _nodes(texts[start + 1 : middle], [line for _, line in edge_lines])
    triples = [_edge(line, number, roles) for number, line in edge_lines]
    edges = [Edge(_decoded(a), mark, _decoded(b)) for a, mark, b in triples if mark != _NO_EDGE]
    kind = next(
        (t.removeprefix(_KIND).strip() for t in texts[middle:] if t.startswith(_KIND)), None
    )
    roles = {_decoded(word): own for word, own in roles.items()}
    stated = {
        (_decoded(a), _decoded(b)): _confidences(line, f"{a} {mark} {b}")
        for (a, mark, b), (_, line) in zip(triples, edge_lines, strict=True)
    }
    return assemble(edges, roles, kind=kind, roles=roles, stated=stated)


def _confidences(line: str, edge: str) -> dict[str, float]:
    shares = {form: float(share) for form, share in _SHARE.findall(line)}
    if "no edge" not in shares:
        return {}
    direction = shares.get(edge.replace(":", "%3A"))
    link = {"link": round(1 - shares["no edge"], 4)}
    return link if direction is None else link | {"direction": direction}


def _opens_section(line: str) -> bool:
    return (line.endswith(":") and not _MARK.search(line)) or "triples (i.e." in line


def _nodes(lines: list[str], edge_lines: list[str]) -> dict[str, list[str]]:
    """Each node's roles. Where an edge spells a name with brackets, they are part of it."""
    delimiter = next((sign for sign in ";,\t" if any(sign in line for line in lines)), None)
    words = [word.strip() for line in lines for word in line.split(delimiter) if word.strip()]
    in_edges = f" {' '.join(edge_lines)} "
    nodes = {}
    for word in words:
        roles = [role for role, pair in _BRACKETS.items() if word[0] + word[-1] == pair]
        if roles and f" {word} " not in in_edges:
            nodes[word[1:-1].strip()] = roles
        else:
            nodes[word] = []
    return nodes


def _bracketed(word: str, roles: list[str]) -> str:
    pair = next((pair for role, pair in _BRACKETS.items() if role in roles), None)
    return pair[0] + word + pair[1] if pair else word


def _edge(line: str, number: int, nodes: Container[str]) -> tuple[str, str, str]:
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
