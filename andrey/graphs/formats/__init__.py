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
from andrey.graphs.roles import measured_part, roles_in
from andrey.graphs.structure import GraphStructure
from andrey.messages import say

__all__ = ["WRITERS", "Content", "read_content", "read_graph", "to_document"]

_MOST_TITLE_LINES = 6

WRITERS: dict[str, Callable[[Content], str]] = {
    "json": document.write,
    "edges": edge_list.write,
    "adjacency": adjacency.write,
    "tetrad": tetrad.write,
    "graphml": graphml.write,
    "dagitty": dagitty.write,
}


def read_graph(path: StrPath, *, labels: Iterable[str] | None = None) -> GraphStructure:
    """The graph in a file of any format, less its latent and selected nodes.

    `labels` names all the nodes of an edge list, which may leave out those without an edge.
    """
    content = read_content(path)
    try:
        graph = content.graph if labels is None else content.with_nodes(labels).graph
        return measured_part(graph, roles_in(content.metadata))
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
    content = _from_sheet(text, convention)
    if content is None:
        raise InputError(
            "This is no graph that Andrey reads. It must be a JSON result, Tetrad text, dagitty, "
            "DOT, GraphML, an edge list whose first line is source,target or source,target,mark, "
            f"or a square adjacency matrix. It begins {text.lstrip()[:40]!r}."
        )
    return content


def _from_sheet(text: str, convention: str | None) -> Content | None:
    sheet = read_sheet(text)
    if sheet and not _is_plain(sheet):
        sheet = _below_title(text, sheet) or sheet
    if not sheet:
        return None
    if adjacency.is_matrix(sheet):
        if adjacency.is_plainly_a_matrix(sheet) or not named_columns(sheet):
            return adjacency.read(sheet, convention)
    sheet = without_row_numbers(sheet)
    columns = named_columns(sheet) or unnamed_columns(sheet)
    return edge_list.read(sheet, columns) if columns else None


def _is_plain(sheet: list[Row]) -> bool:
    return adjacency.is_plainly_a_matrix(sheet) or named_columns(sheet) is not None


def _below_title(text: str, whole: list[Row]) -> list[Row] | None:
    """The sheet from a later line on, if that is plainly the header of a graph."""
    for line, _ in whole[:-1][:_MOST_TITLE_LINES]:
        sheet = read_sheet("\n" * line + text.split("\n", line)[-1])
        title = {cell for row in whole if row.line <= line for cell in row.cells if cell}
        if sheet and _is_plain(sheet) and title.isdisjoint(sheet[0].cells):
            say(f"Note: The graph was read from line {sheet[0].line} on.")
            return sheet
    return None
