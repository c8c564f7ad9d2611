"""Parsing dagitty's language. It is like DOT, but has edges and flags that Graphviz refuses.

    model      = [type [word] "{"] statement... ["}"]
    statement  = word "=" word  |  group [operator group]... [attributes]
    group      = word  |  "{" statement... "}"
    attributes = "[" (word ["=" word])... "]"

Commas and semicolons may stand anywhere.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from andrey.errors import InputError
from andrey.graphs.marks import Edge

OPERATORS = {
    "<->": "<->",
    "<-@": "<-o",
    "@->": "o->",
    "@-@": "o-o",
    "@--": "o--",
    "--@": "--o",
    "->": "-->",
    "<-": "<--",
    "--": "---",
}
_TYPES = ("dag", "pdag", "mag", "pag", "graph", "digraph")
_TOKEN = re.compile(
    rf"(?P<gap>[\s,;]+|//.*|#.*)|(?P<sign>{'|'.join(OPERATORS)}|[][{{}}=])"
    r'|"(?P<quoted>(?:\\"|[^"\n])*+)"|(?P<bare>-?[\w.]+(?:(?<=\d[eE])[-+]\d+)?)|(?P<other>.)'
)
_WORD, _END = "a name", "the end of the file"
_DEEPEST_NESTING = 50
_MOST_EDGES = 5_000_000


class Token(NamedTuple):
    kind: str  # `_WORD`, `_END`, or the sign itself
    text: str
    line: int


@dataclass
class Model:
    type: str = "dag"
    settings: dict[str, str] = field(default_factory=dict)
    nodes: dict[str, dict[str, str]] = field(default_factory=dict)  # with their attributes
    edges: list[Edge] = field(default_factory=list)
    edge_attributes: dict[tuple[str, str], dict[str, str]] = field(default_factory=dict)


def parse_model(text: str) -> Model:
    return _Parser(text).model()


def _tokens(text: str) -> Iterator[Token]:
    line = 1
    for found in _TOKEN.finditer(text):
        if found.lastgroup == "gap":
            line += found[0].count("\n")
        elif found.lastgroup == "quoted":
            yield Token(_WORD, found["quoted"].replace(r"\"", '"'), line)
        else:
            yield Token(_WORD if found.lastgroup == "bare" else found[0], found[0], line)
    yield Token(_END, "", line)


class _Parser:
    def __init__(self, text: str) -> None:
        self._tokens, self._place, self._model = list(_tokens(text)), 0, Model()

    def model(self) -> Model:
        first = self._tokens[0].text.lower()
        if first in _TYPES and "{" in (self._kind(1), self._kind(2)):
            self._model.type = first
            self._place = 1 if self._kind(1) == "{" else 2
            self._group(depth=0)
        else:
            self._statements(until=_END, depth=0)
        self._take(_END)
        return self._model

    def _statements(self, until: str, depth: int) -> list[str]:
        """The nodes that they name."""
        named: list[str] = []
        while self._kind() not in (until, _END):
            named += self._statement(depth)
        return list(dict.fromkeys(named))

    def _statement(self, depth: int) -> list[str]:
        if self._kind(1) == "=":
            self._model.settings |= self._attribute()
            return []
        if [token.text for token in self._ahead(3)] == ["graph", "[", "bb"]:
            self._take(_WORD)
            self._model.settings |= self._attributes()
            return []
        left = self._group(depth)
        named, is_edge = list(left), self._kind() in OPERATORS
        first_edge = len(self._model.edges)
        while self._kind() in OPERATORS:
            mark = OPERATORS[self._take(self._kind())]
            right = self._group(depth)
            if len(self._model.edges) + len(left) * len(right) > _MOST_EDGES:
                raise InputError(f"This has more than {_MOST_EDGES:,} edges, which is the limit.")
            self._model.edges += [Edge(a, mark, b) for a in left for b in right]
            named += right
            left = right
        attributes = self._attributes()
        if not is_edge:
            for node in named:
                self._model.nodes[node] |= attributes
        elif attributes:
            for a, _, b in self._model.edges[first_edge:]:
                self._model.edge_attributes[a, b] = attributes
        return named

    def _group(self, depth: int) -> list[str]:
        if self._kind() != "{":
            node = self._take(_WORD)
            self._model.nodes.setdefault(node, {})
            return [node]
        if depth > _DEEPEST_NESTING:
            raise InputError(f"Its braces lie more than {_DEEPEST_NESTING} deep.")
        self._take("{")
        named = self._statements(until="}", depth=depth + 1)
        self._take("}")
        return named

    def _attributes(self) -> dict[str, str]:
        attributes: dict[str, str] = {}
        if self._kind() == "[":
            self._take("[")
            while self._kind() == _WORD:
                attributes |= self._attribute()
            self._take("]")
        return attributes

    def _attribute(self) -> dict[str, str]:
        key = self._take(_WORD)
        if self._kind() != "=":
            return {key: ""}
        self._take("=")
        return {key: self._take(_WORD)}

    def _ahead(self, number: int) -> list[Token]:
        return self._tokens[self._place : self._place + number]

    def _kind(self, offset: int = 0) -> str:
        return self._ahead(offset + 1)[-1].kind

    def _take(self, kind: str) -> str:
        token = self._tokens[self._place]
        if token.kind != kind:
            wanted = kind if kind in (_WORD, _END) else repr(kind)
            found = _END if token.kind == _END else repr(token.text[:40])
            raise InputError(f"Line {token.line}: expected {wanted}, but found {found}.")
        self._place += 1
        return token.text
