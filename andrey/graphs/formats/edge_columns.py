"""Which columns of an edge list hold the edges' ends, marks and weights, whatever their names."""

import re
from itertools import product
from typing import NamedTuple

from andrey.errors import InputError
from andrey.graphs.formats.sheet import Row, as_number
from andrey.graphs.marks import ENDS
from andrey.messages import say

# In the order of preference, for a file that has several.
_SOURCES = "source from cause parent src tail start origin regulator tf exposure predictor".split()
_TARGETS = "target to effect child dst dest destination head end outcome response".split()
_PLAINEST_ENDS = list(zip(_SOURCES[:4], _TARGETS[:4], strict=True))
_FILLER = re.compile(r"[\W_]+|node|variable|vertex|name")
_MARK_OF_WORD = {mark: mark for mark in ENDS} | {
    "->": "-->",
    "\u2192": "-->",
    "directed": "-->",
    "<-": "<--",
    "\u2190": "<--",
    "--": "---",
    "undirected": "---",
    "\u2194": "<->",
    "bidirected": "<->",
}


class Columns(NamedTuple):
    """Places in a row."""

    source: int
    target: int
    mark: int | None
    weight: int | None
    kind: int | None = None
    has_header: bool = True
    lag: int | None = None


def as_mark(cell: str) -> str | None:
    return _MARK_OF_WORD.get(cell.removeprefix("'").lower())  # a spreadsheet needs that apostrophe


def named_columns(sheet: list[Row]) -> Columns | None:
    """By a header that says which end is the cause."""
    header = [cell.lower() for cell in sheet[0].cells]
    words = [_FILLER.sub("", cell) for cell in header]
    ends = next((pair for pair in product(_SOURCES, _TARGETS) if set(pair) <= set(words)), None)
    if ends is None:
        return None
    for name in (*ends, "mark"):
        if header.count(name) > 1:
            raise InputError(f"Two columns are called {name!r}.")
    place = {name: k for k, name in enumerate(header)}
    source, target = (place.get(end, words.index(end)) for end in ends)
    # Without a header, the first edge may well run from a node "exposure" to a node "outcome".
    named = {sheet[0].cells[source], sheet[0].cells[target]}
    if ends not in _PLAINEST_ENDS and any(named.intersection(row.cells) for row in sheet[1:]):
        return None
    others = [k for k in range(len(header)) if k not in (source, target)]
    mark = place.get("mark", _column_of_marks(sheet[1:], others))
    if mark is None and {"strength", "direction"} <= place.keys():
        raise InputError(
            "These are the strengths of all possible arcs, not a graph. In R, save "
            "arcs(averaged.network(strengths))."
        )
    kind = place.get("kind") if place.get("kind") != mark else None
    return Columns(source, target, mark, place.get("weight"), kind, lag=place.get("lag"))


def unnamed_columns(sheet: list[Row]) -> Columns | None:
    """By their order: the cause, the effect and any weight, with a mark anywhere among them."""
    width = len(sheet[0].cells)
    if len(sheet) < 2 or any(len(row.cells) != width for row in sheet):
        return None
    first = 0 if sheet[0].cells[0] else 1  # an index has no name
    mark = _column_of_marks(sheet[1:], list(range(first, width)))
    places = [k for k in range(first, width) if k != mark]
    if len(places) not in (2, 3):
        return None
    source, target, *numbers = places
    nodes = {row.cells[k] for row in sheet[1:] for k in (source, target)}
    are_amounts = any(as_number(node) is not None and not node.isdecimal() for node in nodes)
    if are_amounts or any(as_number(row.cells[k]) is None for row in sheet[1:] for k in numbers):
        return None

    top = sheet[0].cells
    if first:
        has_header = True
    elif mark is not None:
        has_header = as_mark(top[mark]) is None
    elif numbers:
        has_header = as_number(top[numbers[0]]) is None
    else:
        has_header = nodes.isdisjoint(top)
    a, b = (sheet[has_header].cells[k] for k in (source, target))
    taken = f"{top[source]!r} and {top[target]!r} name the columns" if has_header else "no header"
    say(f"Note: This was read as an edge list ({taken}), whose first edge is from {a!r} to {b!r}.")
    return Columns(source, target, mark, numbers[0] if numbers else None, None, has_header)


def _column_of_marks(rows: list[Row], places: list[int]) -> int | None:
    """One that is mostly marks, so that a mistyped mark is an error, not a column to ignore."""
    for k in places:
        cells = [row.cells[k] for row in rows if k < len(row.cells) and row.cells[k]]
        if cells and 2 * sum(as_mark(cell) is not None for cell in cells) >= len(cells):
            return k
    return None
