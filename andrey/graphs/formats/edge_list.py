"""CSV with a row for each edge. A node without edges has a row with no target."""

from unicodedata import normalize

from andrey.errors import InputError, quoted
from andrey.graphs.formats.content import Content
from andrey.graphs.formats.sheet import Row, cell_name, cell_number, name_cell, write_sheet
from andrey.graphs.marks import ENDS
from andrey.graphs.structure import GraphStructure
from andrey.messages import say

_ENDS = (("source", "target"), ("from", "to"), ("cause", "effect"), ("parent", "child"))
_SHORT_MARKS = {"->": "-->", "<-": "<--", "--": "---"}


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


def is_edge_list(sheet: list[Row]) -> bool:
    """A matrix may have nodes called source and target, but then its rows are called so too."""
    if not sheet or _end_columns(sheet[0]) is None:
        return False
    names = sheet[0].cells[1:]
    is_matrix = len(names) > 1 and sorted(names) == sorted(row.cells[0] for row in sheet[1:])
    return not is_matrix


def _end_columns(header: Row) -> tuple[str, str] | None:
    names = {cell.lower() for cell in header.cells}
    return next((pair for pair in _ENDS if names.issuperset(pair)), None)


def read(sheet: list[Row]) -> Content:
    header = [cell.lower() for cell in sheet[0].cells]
    source, target = _end_columns(sheet[0]) or _ENDS[0]
    for name in (source, target, "mark"):
        if header.count(name) > 1:
            raise InputError(f"Two columns are called {name!r}.")
    labels: dict[str, None] = {}
    triples, weights, kinds = [], {}, set()
    for line, cells in sheet[1:]:
        edge = dict(zip(header, cells, strict=False))
        if cells == sheet[0].cells:
            raise InputError(f"Line {line} repeats the header.")
        if len(cells) != len(header) or not edge[source]:
            raise InputError(f"Line {line}: expected {','.join(header)}.")
        kinds.add(edge.get("kind", "").lower())
        a, b = cell_name(edge[source]), cell_name(edge[target])
        labels[a] = None
        if edge[target] or edge.get("mark"):
            if not edge[target]:
                raise InputError(f"Line {line}: the edge has no {target}.")
            labels[b] = None
            triples.append((a, mark := _mark(edge.get("mark", "-->"), line), b))
            if edge.get("weight") and mark in ("-->", "<--"):
                weights[(a, b) if mark == "-->" else (b, a)] = cell_number(edge["weight"], line)
    if len(kinds := kinds - {""}) > 1:
        raise InputError(f"A graph has one kind, but the rows give {quoted(sorted(kinds))}.")
    graph = GraphStructure.from_edges(triples, kind=min(kinds, default=None), labels=labels)
    _note_near_twins(graph.labels)
    return Content(graph, weights, has_all_nodes=False)


def _note_near_twins(labels: tuple[str, ...]) -> None:
    """No list of nodes stands by to catch a slip of spelling, which would make a new node."""
    first_spelling: dict[str, str] = {}
    for name in labels:
        twin = first_spelling.setdefault(normalize("NFKC", name).casefold().rstrip("."), name)
        if twin != name:
            say(f"Note: {twin!r} and {name!r} are spelt differently, so they are two nodes.")


def _mark(cell: str, line: int) -> str:
    mark = cell.removeprefix("'")  # as it must be typed in a spreadsheet
    mark = _SHORT_MARKS.get(mark, mark)
    if mark not in ENDS:
        raise InputError(f"Line {line}: the mark must be one of {quoted(ENDS, 9)}, not {cell!r}.")
    return mark
