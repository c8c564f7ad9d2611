"""CSV with a row and a column for each node. Edges run from row to column.

Zeros and ones cannot hold a circle or a second arrowhead, so a MAG or PAG is written as endpoint
marks. The corner cell gives the kind, and thereby says which of the two the cells are.
"""

import numpy as np

from andrey.errors import InputError, quoted
from andrey.graphs.formats.content import Content
from andrey.graphs.formats.sheet import (
    Row,
    as_number,
    cell_name,
    cell_number,
    name_cell,
    write_sheet,
)
from andrey.graphs.marks import ARROW, NONE, SYMBOLS_OF_KIND, TAIL, index_pairs
from andrey.graphs.structure import GraphStructure, default_labels

_HOLD_MARKS = ("mag", "pag", "marks")


def write(content: Content) -> str:
    graph = content.graph
    marks = graph.to_numpy()
    cells = marks if graph.kind in _HOLD_MARKS else (marks == TAIL).astype(int)
    names = [name_cell(name) for name in graph.labels]
    rows = ([name, *row] for name, row in zip(names, cells.tolist(), strict=True))
    return write_sheet([[graph.kind, *names], *rows])


def is_matrix(sheet: list[Row]) -> bool:
    if len(sheet) < 2:
        return False
    _, first_row = sheet[1]
    is_nearly_square = abs(len(sheet) - len(sheet[0].cells)) <= 2
    return is_nearly_square and any(as_number(cell) is not None for cell in first_row)


def read(sheet: list[Row]) -> Content:
    corner, names, rows = _parts(sheet)
    cells = np.array([[cell_number(cell or "0", line) for cell in row] for line, row in rows])
    kind = corner if corner in SYMBOLS_OF_KIND else None
    if corner in _HOLD_MARKS:
        return Content(GraphStructure.from_numpy(cells, kind=kind, labels=names))
    leaves = cells != 0
    is_weighted = bool((cells[leaves] != 1).any())
    if is_weighted and (both := index_pairs(leaves & leaves.T)):
        a, b = both[0]
        raise InputError(
            f"{names[a]!r} and {names[b]!r} have the entries {cells[a, b]:g} and {cells[b, a]:g}. "
            "A matrix holds 0 and 1, or the weights of arrows, from row to column. If it holds "
            "the marks of to_numpy(), write 'marks' in its top left corner."
        )
    marks = np.select([leaves, leaves.T], [TAIL, ARROW], NONE)
    arrows = index_pairs(leaves) if is_weighted else []
    weights = {(names[a], names[b]): float(cells[a, b]) for a, b in arrows}
    return Content(GraphStructure.from_numpy(marks, kind=kind, labels=names), weights)


def _parts(sheet: list[Row]) -> tuple[str, list[str], list[Row]]:
    """The corner, the nodes, and the rows of numbers in the order of the nodes."""
    header, rows = sheet[0].cells, sheet[1:]
    width = len(rows[0].cells)
    for line, cells in rows:
        if len(cells) != width:
            raise InputError(f"Line {line} has {len(cells)} cells, but the first row has {width}.")
    if len(header) == width == len(sheet) and None not in map(as_number, header):
        return "", list(default_labels(width)), sheet
    if len(header) == width == len(rows):
        return "", [cell_name(cell) for cell in header], rows
    if width != len(rows) + 1 or width - len(header) not in (0, 1):
        raise InputError(
            f"A matrix must be square, but this has {len(rows)} rows below a first line of "
            f"{len(header)} cells."
        )
    corner, *columns = header if len(header) == width else ["", *header]
    by_name = {cells[0]: Row(line, cells[1:]) for line, cells in rows}
    if strays := sorted(by_name.keys() ^ set(columns)):
        raise InputError(f"Rows and columns must have the same names; {quoted(strays)} differ.")
    return corner.lower(), [cell_name(cell) for cell in columns], [by_name[c] for c in columns]
