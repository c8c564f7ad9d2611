"""CSV with a row and a column for each node. Edges run from row to column.

Zeros and ones cannot hold a circle or a second arrowhead, so a MAG or PAG is written as endpoint
marks. The corner cell gives the kind, and thereby says which of the two the cells are.
"""

import numpy as np

from andrey.errors import InputError, quoted
from andrey.graphs.formats.content import Content
from andrey.graphs.formats.conventions import CONVENTIONS, from_arrows, from_marks, from_unknown
from andrey.graphs.formats.sheet import (
    Row,
    as_number,
    cell_name,
    cell_number,
    name_cell,
    write_sheet,
)
from andrey.graphs.marks import SYMBOLS_OF_KIND, TAIL
from andrey.graphs.structure import default_labels

_HOLD_MARKS = ("mag", "pag", "marks")
_ZEROS = ("", ".")  # R prints the second in a sparse matrix


def write(content: Content) -> str:
    graph = content.graph
    marks = graph.to_numpy()
    cells = marks if graph.kind in _HOLD_MARKS else (marks == TAIL).astype(int)
    names = [name_cell(name) for name in graph.labels]
    rows = ([name, *row] for name, row in zip(names, cells.tolist(), strict=True))
    return write_sheet([[graph.kind, *names], *rows])


def is_plainly_a_matrix(sheet: list[Row]) -> bool:
    """Such a sheet is no edge list, even if two of its nodes are called source and target."""
    header, rows = sheet[0].cells, [row.cells for row in sheet[1:]]
    if len(rows) < 2 or not is_matrix(sheet):
        return False
    if sorted(cells[0] for cells in rows) in (sorted(header[1:]), sorted(header)):
        return True
    is_square = all(len(cells) - len(rows) in (0, 1) for cells in rows)
    return is_square and all(as_number(cells[k - len(rows)]) == 0 for k, cells in enumerate(rows))


def is_matrix(sheet: list[Row]) -> bool:
    """Whether it is nearly square, and holds mostly numbers beside any names."""
    if len(sheet) < 2 or abs(len(sheet) - len(sheet[0].cells)) > 2:
        return False
    cells = [cell for row in sheet[1:4] for cell in row.cells[1:]] or sheet[1].cells
    numbers = sum(cell in _ZEROS or as_number(cell) is not None for cell in cells)
    return 2 * numbers > len(cells)


def read(sheet: list[Row], convention: str | None) -> Content:
    """A matrix that gives its kind is Andrey's own, whatever the `convention`."""
    corner, names, rows = _parts(sheet)
    kind = corner if corner in SYMBOLS_OF_KIND else None
    if corner in _HOLD_MARKS:
        return from_marks(_numbers(rows), names, kind)
    if kind:
        return from_arrows(_numbers(rows), names, kind)
    if convention is None:
        return from_unknown(_numbers(rows), names)
    gaps = _gaps(rows) if convention == "lingam" else ()
    return CONVENTIONS[convention](_numbers(rows, gaps), names)


def _numbers(rows: list[Row], gaps: tuple[str, ...] = ()) -> np.ndarray:
    def number(cell: str, line: int) -> float:
        if cell.lower() in gaps:
            return np.nan
        return 0.0 if cell in _ZEROS else cell_number(cell, line)

    return np.array([[number(cell, line) for cell in cells] for line, cells in rows])


def _gaps(rows: list[Row]) -> tuple[str, ...]:
    """How NaN is spelt. pandas leaves it blank, and then writes out the zeros."""
    return ("nan", "na", "") if rows[0].cells[0] else ("nan", "na")


def _parts(sheet: list[Row]) -> tuple[str, list[str], list[Row]]:
    """The corner, the nodes, and the rows of numbers in the order of the nodes."""
    header, rows = sheet[0].cells, sheet[1:]
    width = len(rows[0].cells)
    for line, cells in rows:
        if len(cells) != width:
            raise InputError(f"Line {line} has {len(cells)} cells, but the first row has {width}.")
    if len(header) == width == len(sheet) and all(map(_is_entry, header)):
        return "", list(default_labels(width)), sheet
    if len(header) == width == len(rows):
        return "", [cell_name(cell) for cell in header], rows
    if width != len(rows) + 1 or width - len(header) not in (0, 1):
        raise InputError(
            f"A matrix must be square, but this has {len(rows)} rows below a first line of "
            f"{len(header)} cells."
        )
    corner, *columns = header if len(header) == width else ["", *header]
    starts = [cells[0] for _, cells in rows]
    if set(starts) != set(columns) and _are_row_numbers(starts):
        rows = [Row(row.line, [c, *row.cells[1:]]) for c, row in zip(columns, rows, strict=True)]
    by_name = {cells[0]: Row(line, cells[1:]) for line, cells in rows}
    if strays := sorted(by_name.keys() ^ set(columns)):
        raise InputError(f"Rows and columns must have the same names; {quoted(strays)} differ.")
    return corner.lower(), [cell_name(cell) for cell in columns], [by_name[c] for c in columns]


def _is_entry(cell: str) -> bool:
    return as_number(cell) is not None or cell.lower() == "nan"


def _are_row_numbers(cells: list[str]) -> bool:
    """As pandas and R write for rows that have no names."""
    return any(cells == [str(first + k) for k in range(len(cells))] for first in (0, 1))
