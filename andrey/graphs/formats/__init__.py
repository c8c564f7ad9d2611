"""Graph files. What is read is told by its content, and what is written by its name."""

from collections.abc import Callable, Iterable
from pathlib import Path

from andrey.errors import InputError, quoted
from andrey.files import StrPath, read_text
from andrey.graphs.formats import adjacency, dagitty, document, dot, edge_list, graphml, tetrad
from andrey.graphs.formats.content import Content
from andrey.graphs.formats.conventions import CONVENTIONS
from andrey.graphs.formats.document import to_document
from andrey.graphs.formats.edge_columns import named_columns, unnamed_columns
from andrey.graphs.formats.sheet import Row, read_sheet, without_row_numbers
from andrey.graphs.structure import GraphStructure

__all__ = ["WRITERS", "Content", "read_content", "read_graph", "to_document"]

WRITERS: dict[str, Callable[[Content], str]] = {
    "json": document.write,
    "edges": edge_list.write,
    "adjacency": adjacency.write,
    "tetrad": tetrad.write,
    "graphml": graphml.write,
    "dagitty": dagitty.write,
}


def read_graph(path: StrPath, *, labels: Iterable[str] | None = None) -> GraphStructure:
    """Read a graph file of any format.

    `labels` names all the nodes of an edge list, which may leave out those without an edge.
    """
    content = read_content(path)
    try:
        return content.graph if labels is None else content.with_nodes(labels).graph
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def read_content(path: StrPath, convention: str | None = None) -> Content:
    """`convention` says whose it is, if the file is an adjacency matrix that does not."""
    if convention not in (None, *CONVENTIONS):
        raise InputError(f"convention must be one of {quoted(CONVENTIONS)}, not {convention!r}.")
    text = read_text(path)
    try:
        return parse(text, Path(path).suffix.lower(), convention)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def parse(text: str, suffix: str = "", convention: str | None = None) -> Content:
    if suffix == ".json" or (suffix != ".csv" and text.lstrip().startswith("{")):
        return document.read(text)
    if tetrad.is_tetrad(text):
        return tetrad.read(text)
    if graphml.is_graphml(text):
        return graphml.read(text)
    if dagitty.is_dagitty(text) or (suffix == ".dagitty" and text.strip()):
        return dagitty.read(text)
    if dot.is_dot(text):
        return dot.read(text)
    sheet = read_sheet(text)
    content = _from_sheet(sheet, convention) if sheet else None
    if content is None:
        raise InputError(
            "This is no graph that Andrey reads. It must be a JSON result, Tetrad text, dagitty, "
            "DOT, GraphML, an edge list whose first line is source,target or source,target,mark, "
            f"or a square adjacency matrix. It begins {text.lstrip()[:40]!r}."
        )
    return content


def _from_sheet(sheet: list[Row], convention: str | None) -> Content | None:
    if adjacency.names_its_rows(sheet) or (adjacency.is_matrix(sheet) and not named_columns(sheet)):
        return adjacency.read(sheet, convention)
    sheet = without_row_numbers(sheet)
    columns = named_columns(sheet) or unnamed_columns(sheet)
    return edge_list.read(sheet, columns) if columns else None
