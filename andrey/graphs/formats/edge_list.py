"""CSV with a row for each edge. A node without edges has a row with no target."""

from unicodedata import normalize

from andrey.errors import InputError, quoted
from andrey.graphs.formats.assembly import assemble, edges_of_arcs
from andrey.graphs.formats.confidences import READ_BACK
from andrey.graphs.formats.content import Content
from andrey.graphs.formats.edge_columns import Columns, as_mark
from andrey.graphs.formats.sheet import Row, cell_name, cell_number, name_cell, write_sheet
from andrey.graphs.lags import lagged_name
from andrey.graphs.marks import ENDS, Edge
from andrey.messages import say

_NO_WEIGHT = ("", "na", "n/a", "nan")


def write(content: Content) -> str:
    graph, numbers, kind = content.graph, content.numbers(), content.hidden_kind()
    edges = graph.edges()
    linked = {name for a, _, b in edges for name in (a, b)}
    rows = [
        [name_cell(a), name_cell(b), mark, *(values.get((a, b), "") for values in numbers.values())]
        for a, mark, b in edges
    ]
    rows += [[name_cell(v), "", "", *[""] * len(numbers)] for v in graph.labels if v not in linked]
    header = ["source", "target", "mark", *numbers]
    if kind:
        return write_sheet([[*header, "kind"], *([*row, kind] for row in rows)])
    return write_sheet([header, *rows])


def read(sheet: list[Row], columns: Columns) -> Content:
    labels: dict[str, None] = {}
    edges, weights, stated, kinds = [], {}, {}, set()
    header = sheet[0].cells if columns.has_header and columns.mark is not None else []
    places = {name: header.index(name) for name in READ_BACK if name in header}
    for row in sheet[columns.has_header :]:
        _check_row(row, sheet[0].cells, columns)
        line, cells = row
        a, b = cell_name(cells[columns.source]), cell_name(cells[columns.target])
        kinds.add(_cell(row, columns.kind).lower())
        a = lagged_name(a, _lag(_cell(row, columns.lag), line))
        labels[a] = None
        if not cells[columns.target]:
            continue
        labels[b] = None
        mark = "-->" if columns.mark is None else _mark(cells[columns.mark], line)
        cell = _cell(row, columns.weight)
        weight = None if cell.lower() in _NO_WEIGHT else cell_number(cell, line)
        if weight == 0 and columns.mark is None:
            continue  # a matrix in long form lists the absent edges too
        edges.append(Edge(a, mark, b))
        stated[a, b] = {name: cells[place] for name, place in places.items()}
        if weight is not None and mark in ("-->", "<--"):
            weights[(a, b) if mark == "-->" else (b, a)] = weight
    if len(kinds := kinds - {""}) > 1:
        raise InputError(f"A graph has one kind, but the rows give {quoted(sorted(kinds))}.")
    _note_near_twins(tuple(labels))
    if columns.mark is None:
        edges = edges_of_arcs(edges)
    kind = min(kinds, default=None)
    return assemble(edges, labels, kind=kind, weights=weights, stated=stated, has_all_nodes=False)


def _check_row(row: Row, header: list[str], columns: Columns) -> None:
    line, cells = row
    if columns.has_header and cells == header:
        raise InputError(f"Line {line} repeats the header.")
    if len(cells) != len(header) or not cells[columns.source]:
        raise InputError(f"Line {line}: expected a row like {','.join(header)}.")
    if _cell(row, columns.mark) and not cells[columns.target]:
        raise InputError(f"Line {line}: the edge has no target.")


def _cell(row: Row, place: int | None) -> str:
    return "" if place is None else row.cells[place]


def _note_near_twins(labels: tuple[str, ...]) -> None:
    """No list of nodes stands by to catch a slip of spelling, which would make a new node."""
    first_spelling: dict[str, str] = {}
    for name in labels:
        twin = first_spelling.setdefault(normalize("NFKC", name).casefold().rstrip("."), name)
        if twin != name:
            say(f"Note: {twin!r} and {name!r} are spelt differently, so they are two nodes.")


def _lag(cell: str, line: int) -> int:
    lag = cell_number(cell, line) if cell else 0
    if lag % 1 or not 0 <= lag < 10_000:
        raise InputError(f"Line {line}: a lag is a whole number of steps back, not {cell!r}.")
    return int(lag)


def _mark(cell: str, line: int) -> str:
    mark = as_mark(cell)
    if mark is None:
        raise InputError(f"Line {line}: the mark must be one of {quoted(ENDS, 9)}, not {cell!r}.")
    return mark
