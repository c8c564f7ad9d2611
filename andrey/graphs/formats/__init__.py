"""Graph files. What is read is told by its content, and what is written by its name."""

from collections.abc import Callable, Iterable
from pathlib import Path

from andrey.errors import InputError
from andrey.files import StrPath, read_text
from andrey.graphs.formats import adjacency, document, edge_list, exports, tetrad
from andrey.graphs.formats.content import Content
from andrey.graphs.formats.document import to_document
from andrey.graphs.formats.sheet import read_sheet
from andrey.graphs.structure import GraphStructure

__all__ = ["WRITERS", "Content", "read_content", "read_graph", "to_document"]

WRITERS: dict[str, Callable[[Content], str]] = {
    "json": document.write,
    "edges": edge_list.write,
    "adjacency": adjacency.write,
    "tetrad": tetrad.write,
    "graphml": exports.write_graphml,
    "dagitty": exports.write_dagitty,
}


def read_graph(path: StrPath, *, labels: Iterable[str] | None = None) -> GraphStructure:
    """Read JSON, Tetrad text, an edge list or an adjacency matrix.

    `labels` names all the nodes of an edge list, which may leave out those without an edge.
    """
    content = read_content(path)
    try:
        return content.graph if labels is None else content.with_nodes(labels).graph
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def read_content(path: StrPath) -> Content:
    text = read_text(path)
    try:
        return parse(text, Path(path).suffix.lower())
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def parse(text: str, suffix: str = "") -> Content:
    if suffix == ".json" or (suffix != ".csv" and text.lstrip().startswith("{")):
        return document.read(text)
    if tetrad.is_tetrad(text):
        return tetrad.read(text)
    sheet = read_sheet(text)
    if edge_list.is_edge_list(sheet):
        return edge_list.read(sheet)
    if adjacency.is_matrix(sheet):
        return adjacency.read(sheet)
    raise InputError(
        "This is no graph that Andrey reads. It must be a JSON result, Tetrad text, an edge list "
        "whose first line is source,target or source,target,mark, or a square adjacency matrix "
        f"whose first line names the nodes. It begins {text.lstrip()[:40]!r}."
    )
