"""CSV as spreadsheets open and save it, for edge lists and adjacency matrices."""

import csv
import io
import math
import re
from collections.abc import Iterable
from typing import NamedTuple

from andrey.errors import InputError


class Row(NamedTuple):
    line: int
    cells: list[str]


def read_sheet(text: str) -> list[Row]:
    """The rows and columns that hold anything, split by whatever splits the first row most."""
    text = re.sub(r"\Asep=.(?=\n)", "", text)  # a hint for Excel
    lines = re.sub(r'"[^"]*"', "quoted", text).split("\n")
    first = next(filter(str.strip, lines), "")
    delimiter = max(",;\t|", key=first.count)
    if delimiter not in first and " " in first.strip():  # as R's write.table and NumPy write
        delimiter, text = " ", re.sub(r"(?m) +$", "", text.expandtabs(1))
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [Row(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise InputError(f"Line {reader.line_num}: {error}.") from None
    rows = [row for row in rows if any(row.cells)]
    used = {place for row in rows for place, cell in enumerate(row.cells) if cell}
    return [Row(line, [c for k, c in enumerate(cells) if k in used]) for line, cells in rows]


def without_row_numbers(sheet: list[Row]) -> list[Row]:
    """R numbers the rows, and leaves out the cell above those numbers."""
    header, *rows = sheet
    if all(len(cells) == len(header.cells) + 1 and cells[0].isdecimal() for _, cells in rows):
        return [header, *(Row(line, cells[1:]) for line, cells in rows)]
    return sheet


def write_sheet(rows: Iterable[Iterable[object]]) -> str:
    return "".join(",".join(map(_quoted, row)) + "\n" for row in rows)


def _quoted(value: object) -> str:
    """Also where a spreadsheet in another locale would split the cell, which `csv` leaves bare."""
    text = str(value)
    return '"' + text.replace('"', '""') + '"' if set(text) & set(',;\t|"\r\n') else text


def name_cell(name: str) -> str:
    """A leading apostrophe keeps a name from running as a formula, or losing its outer spaces."""
    if name and name == name.strip() and name[0] not in "=+-@'":
        return name
    is_closed = not name or name[-1].isspace() or name[-1] == "'"
    return f"'{name}'" if is_closed else f"'{name}"


def cell_name(cell: str) -> str:
    name = cell[1:].removesuffix("'")
    return name if name_cell(name) == cell else cell


def cell_number(cell: str, line: int) -> float:
    """A decimal comma is taken for what it is: no entry of a graph needs a thousands separator."""
    if (number := as_number(cell)) is None:
        raise InputError(f"Line {line}: {cell!r} is not a number.")
    return number


def as_number(cell: str) -> float | None:
    plain = cell.replace(",", ".").replace("\u2212", "-")
    try:
        number = float({"true": "1", "false": "0"}.get(cell.lower(), plain))
    except ValueError:
        return None
    return number if math.isfinite(number) else None
