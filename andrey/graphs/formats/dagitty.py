"""The text in which dagitty keeps a graph, with its exposure, outcome and latent nodes."""

import re
from itertools import count

from andrey.errors import InputError, quoted
from andrey.graphs.formats.assembly import assemble, refuse_names
from andrey.graphs.formats.confidences import confidences_of
from andrey.graphs.formats.content import Content
from andrey.graphs.formats.dagitty_syntax import OPERATORS, Model, parse_model
from andrey.graphs.marks import Edge
from andrey.graphs.roles import ROLES, having, roles_in
from andrey.graphs.structure import GraphStructure
from andrey.messages import say

_OPENING = re.compile(r'(?:\s|//.*|#.*)*+(dag|pdag|mag|pag)\b\s*("[^"]*"|[\w.]*)\s*\{', re.I)
# R users keep a model as the argument of a call.
_CALL = re.compile(r"""\bdagitty\(\s*(['"])(?P<model>\s*(?:dag|pdag|mag|pag)\b.*?\})\s*\1""", re.S)
_UNFIT = re.compile(r"[\x00-\x1f\x7f]|\\\Z")
_RESERVED = ("node", "graph")  # dagitty refuses these even in quotes, but takes them as labels
_OPERATOR_OF_MARK = {mark: operator for operator, mark in OPERATORS.items()}
_ROLE_OF_WORD = {role: role for role in ROLES} | {
    "e": "exposure",
    "source": "exposure",
    "o": "outcome",
    "target": "outcome",
    "a": "adjusted",
    "l": "latent",
    "u": "latent",
    "unobserved": "latent",
    "s": "selected",
}


def write(content: Content) -> str:
    graph, roles = content.graph, roles_in(content.metadata)
    refuse_names(graph.labels, _UNFIT, "dagitty")
    word = {name: _word(name, graph.labels) for name in graph.labels}
    lines = ["pdag {" if graph.kind == "cpdag" else f"{graph.kind} {{"]
    if graph.kind == "pdag" and graph.is_equivalence_class():
        lines.append('kind="pdag"')
    for name in graph.labels:
        attributes = roles.get(name, []) + ([f'label="{name}"'] if name in _RESERVED else [])
        lines.append(f"{word[name]} [{','.join(attributes)}]" if attributes else word[name])
    for edge in graph.edges():
        line = f"{word[edge.source]} {_OPERATOR_OF_MARK[edge.mark]} {word[edge.target]}"
        stated = ",".join(
            f'{key}="{value}"' for key, value in confidences_of(content, edge).items()
        )
        lines.append(f"{line} [{stated}]" if stated else line)
    return "\n".join([*lines, "}\n"])


def _word(name: str, taken: tuple[str, ...]) -> str:
    if name in _RESERVED:
        return next(word for k in count(1) if (word := name + "_" * k) not in taken)
    return name if re.fullmatch(r"[\w.]+", name, re.ASCII) else '"' + name.replace('"', r"\"") + '"'


def is_dagitty(text: str) -> bool:
    return bool(_OPENING.match(text) or _CALL.search(text))


def read(text: str) -> Content:
    if not _OPENING.match(text) and (call := _CALL.search(text)):
        text = "\n" * text.count("\n", 0, call.start("model")) + call["model"]
    model = parse_model(text)
    name = {node: _name(node, own.get("label"), model) for node, own in model.nodes.items()}
    edges = [Edge(name[a], mark, name[b]) for a, mark, b in model.edges]
    roles = {
        name[node]: [_ROLE_OF_WORD[word] for word in own if word in _ROLE_OF_WORD]
        for node, own in model.nodes.items()
    }
    kind = model.type if model.type in ("mag", "pag") else None
    marks = {edge.mark for edge in edges}
    if model.type == "pdag" and marks <= {"-->", "<--", "---"}:
        is_class = "kind" not in model.settings and _is_valid(edges, "cpdag")
        kind = "cpdag" if is_class else "pdag"
    elif kind is None and "<->" in marks and marks <= {"-->", "<--", "<->"}:
        if _is_valid(edges, "mag") and not having(roles, "latent", "selected"):
            kind = "mag"
        else:
            edges = _with_latent_causes(edges, roles)
    stated = {(name[a], name[b]): own for (a, b), own in model.edge_attributes.items()}
    return assemble(edges, roles, kind=kind, roles=roles, stated=stated)


def _name(node: str, label: str | None, model: Model) -> str:
    if label in _RESERVED and node.rstrip("_") == label and label not in model.nodes:
        return label
    return node


def _is_valid(edges: list[Edge], kind: str) -> bool:
    try:
        GraphStructure.from_edges(edges, kind=kind)
    except InputError:
        return False
    return True


def _with_latent_causes(edges: list[Edge], roles: dict[str, list[str]]) -> list[Edge]:
    """In a `dag`, `<->` is short for a latent parent of both ends. This adds those to `roles`."""
    pairs = dict.fromkeys(tuple(sorted((a, b))) for a, mark, b in edges if mark == "<->" and a != b)
    unused = (name for k in count(1) if (name := f"U{k}") not in roles)
    causes = dict(zip(unused, pairs, strict=False))
    roles |= {name: ["latent"] for name in causes}
    if causes:
        say(f"Note: Each <-> was read as a latent cause of both its ends: {quoted(causes)}.")
    arrows = [Edge(cause, "-->", end) for cause, pair in causes.items() for end in pair]
    return [edge for edge in edges if edge.mark != "<->"] + arrows
