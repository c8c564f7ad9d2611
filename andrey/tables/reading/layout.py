"""Where a table lies among the first rows of a file: below any titles, with or without names."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from andrey.tables.words import MISSING, is_figure, is_number

Row = Sequence[str]

_ROWS_THAT_SET_THE_TYPES = 20


class Layout(NamedTuple):
    start: int  # the first row of data; the names, if there are any, are in the row before it
    has_header: bool
    width: int


def find_layout(rows: Sequence[Row], *, starts_at_once: bool, header: bool | None) -> Layout:
    """`rows` has no blank ones. `starts_at_once` says that there is no title."""
    body = rows[len(rows) // 2 :][-_ROWS_THAT_SET_THE_TYPES:]
    width = Counter(map(len, reversed(body))).most_common(1)[0][0]
    columns = [
        [row[j] for row in body if len(row) == width and row[j] not in MISSING]
        for j in range(width)
    ]
    numeric = [j for j, cells in enumerate(columns) if sum(map(is_figure, cells)) > len(cells) / 2]

    def filled(i: int) -> int:
        return sum(map(bool, rows[i]))

    def is_data(i: int) -> bool:
        cells = [rows[i][j] for j in numeric if j < len(rows[i]) and rows[i][j] not in MISSING]
        return len(rows[i]) == width and 2 * sum(map(is_figure, cells)) > len(cells)

    used = sum(map(bool, columns))
    if starts_at_once:
        top = 0
    elif not numeric:
        top = next((i for i in range(len(rows)) if filled(i) >= max(used - 1, 2)), 0)
    else:
        # A line such as "Year: 2024" has a number too, but no row of names can come below data.
        full = [i for i in range(len(rows) // 2 + 1) if 2 * filled(i) > used]
        first_full = next((i for i in full if is_data(i)), len(rows) // 2 + 1)
        named = [i for i in full if i < first_full and filled(i) > 1]
        first = next((i for i in range(first_full) if is_data(i)), min(first_full, len(rows) - 1))
        top = max(named, key=lambda i: min(filled(i), used - 1) + bool(rows[i][1]), default=first)
    if header is None and len(rows) > top + 1:
        if numeric:
            header = not is_data(top) or _counts_up(rows[top], numeric, columns)
        else:
            header = not _recurs(rows[top], rows[top + 1 :])
    return Layout(top + (header is not False), header is not False, width)


def _counts_up(row: Row, numeric: Sequence[int], columns: Sequence[Row]) -> bool:
    """Whether numbers name the columns, as positions, years and wavelengths do."""
    numeric = [j for j in numeric if row[j] not in MISSING]
    if not row[0] and is_number(row[-1]) and columns[0] and len(numeric) == len(row) - 1 > 1:
        return all(cell.isdecimal() for cell in row[1:]) and _rises(row[1:])
    names = [row[j] for j in numeric]
    if len(names) < 2 or not _rises(names):
        return False
    others = zip(*(columns[j] for j in numeric), strict=False)
    if len(names) >= 6:
        return not any(map(_rises, others))
    return all(map(str.isdecimal, names)) and not any(all(map(str.isdecimal, r)) for r in others)


def _rises(cells: Row) -> bool:
    return all(map(is_number, cells)) and all(float(a) < float(b) for a, b in pairwise(cells))


def _recurs(first: Row, others: Sequence[Row]) -> bool:
    """Whether a first row of words is made of levels of its own columns."""
    others = [row for row in others if len(row) == len(first) and row != first]
    recurring = sum(any(row[j] == cell for row in others) for j, cell in enumerate(first))
    return 2 * recurring > len(first)
