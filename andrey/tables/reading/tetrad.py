"""Tetrad's covariance files: the sample size, a line of names, the matrix, and any knowledge."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from andrey.errors import InputError
from andrey.knowledge import Knowledge, from_stored
from andrey.knowledge.tetrad import opens_knowledge, parse_tetrad_knowledge
from andrey.tables.covariance import as_covariance, square_part
from andrey.tables.reading.layout import Row
from andrey.tables.table import MAX_ROWS, Table, checked_names
from andrey.tables.words import is_number, tidy

_TITLE = "/covariance"
_CELL = re.compile(r'"([^"]*)"|([^\s,;|]+)')
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")


def is_tetrad_covariance(lines: Sequence[str]) -> bool:
    """`lines` are the first of a file."""
    opening = _rows(lines[:50])
    if opening and opening[0][0].lower() == _TITLE:
        return True
    if len(opening) < 4 or len(opening[0]) != 1 or not opening[0][0].isdecimal():
        return False
    _, names, *matrix = _rows(lines)
    if len(names) < 2 or all(map(is_number, names)) or not is_number(matrix[0][-1]):
        return False
    first, second = (_unlabelled(matrix[i], names[i]) for i in (0, 1))
    if len(first) == 1:
        return True
    # A table may have a year for its title, but is neither square nor symmetric.
    return len(matrix) == len(names) or (len(matrix) < len(names) and first[1:2] == second[:1])


def parse_tetrad_covariance(name: str, lines: Sequence[str]) -> Table:
    """The matrix is its lower triangle, or the whole square."""
    rows = [row for row in _rows(lines) if [cell.lower() for cell in row] != [_TITLE]]
    size = rows[0][0] if rows and len(rows[0]) == 1 else ""
    if len(rows) < 2 or not re.fullmatch(r"[0-9]{1,9}", size) or int(size) > MAX_ROWS:
        raise InputError(f"{name} must start with the sample size, and then a line of names.")
    names = checked_names(rows[1])
    table = Table(names, _matrix(name, names, rows[2:]), (None,) * len(names))
    if square_part(table) is None:
        raise InputError(
            f"The matrix in {name} must be symmetric and finite, with no negative variance."
        )
    return replace(as_covariance(table, int(size)), knowledge=_knowledge(name, lines, names))


def _matrix(name: str, names: Sequence[str], rows: Sequence[Row]) -> np.ndarray:
    if len(rows) != len(names):
        raise InputError(f"{name} names {len(names)} variables, but has {len(rows)} rows.")
    matrix = np.full((len(names),) * 2, np.nan)
    for i, row in enumerate(rows):
        cells = _unlabelled(row, names[i])
        if len(cells) not in (i + 1, len(names)) or not all(map(is_number, cells)):
            raise InputError(
                f"In {name}, the row of {names[i]!r} must hold {i + 1} number{'s' * (i > 0)}, "
                f"or all {len(names)}, not {' '.join(cells)[:60]!r}."
            )
        matrix[i, : len(cells)] = [float(cell) for cell in cells]
    return matrix


def _knowledge(name: str, lines: Sequence[str], names: Sequence[str]) -> Knowledge | None:
    start = _end_of_matrix(lines)
    # Blank lines in the matrix's place keep the numbers of the lines in a message right.
    fields = parse_tetrad_knowledge(name, "\n" * start + "\n".join(lines[start:]))
    if not any(fields.values()):
        return None
    knowledge = from_stored(fields)
    knowledge.rules(names)  # which refuses a name that the matrix lacks
    return knowledge


def _end_of_matrix(lines: Sequence[str]) -> int:
    return next((k for k, line in enumerate(lines) if opens_knowledge(line)), len(lines))


def _rows(lines: Sequence[str]) -> list[Row]:
    """The cells of the lines above any knowledge, less comments and blank lines."""
    content = [tidy(line) for line in lines[: _end_of_matrix(lines)]]
    content = [line for line in content if _CELL.search(line) and not line.startswith(("//", "#"))]
    # Commas mark decimals if the names do without them, and no number has a point.
    numbers = [line for line in content if not re.search(r"[^\W\deE]", line)]
    has_comma = any("," in line and line not in numbers for line in content[:3])
    if not has_comma and not any("." in line for line in numbers):
        content = [_DECIMAL_COMMA.sub(".", line) for line in content]
    return [[in_quotes or bare for in_quotes, bare in _CELL.findall(line)] for line in content]


def _unlabelled(row: Row, name: str) -> Row:
    return row[1:] if row[0] == name and not is_number(name) else row
