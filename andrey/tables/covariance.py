"""A covariance or correlation matrix in place of rows: as a square table, or in Tetrad's format."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from andrey.errors import InputError
from andrey.tables.table import MAX_ROWS, Covariance, Table, checked_names
from andrey.tables.words import is_number, tidy

_CELL = re.compile(r'"([^"]*)"|([^\s,]+)')
_TOLERANCE = 1e-6


def square_part(table: Table) -> Table | None:
    """The table less any column of row labels, if that is a symmetric matrix or a triangle."""
    rows, width = table.values.shape
    if rows == width - 1 and set(table.levels[0] or ()) == set(table.names[1:]):
        labels = [(table.levels[0] or ())[int(code)] for code in table.values[:, 0]]
        order = [labels.index(name) for name in table.names[1:]]
        table = replace(table, values=table.values[order]).take(range(1, width))
    elif rows != width:
        return None
    matrix = np.where(np.isnan(table.values), table.values.T, table.values)
    if any(table.levels) or not np.isfinite(matrix).all() or (matrix.diagonal() < 0).any():
        return None
    deviations = np.sqrt(matrix.diagonal())
    if (np.abs(matrix / 2 - matrix.T / 2) > _TOLERANCE * np.outer(deviations, deviations)).any():
        return None
    return replace(table, values=matrix / 2 + matrix.T / 2)


def as_covariance(table: Table, sample_size: int) -> Table:
    """A table that stands for `sample_size` rows with the covariances in this one."""
    if table.covariance is not None:
        return replace(table, covariance=table.covariance._replace(rows=sample_size))
    square = square_part(table)
    if square is None:
        rows, width = table.values.shape
        raise InputError(
            "A sample size goes with a covariance or correlation matrix, which is square, "
            f"symmetric and has no negative variance. This table of {rows} rows and {width} "
            "columns is not one."
        )
    covariance = Covariance(square.values, sample_size)
    return Table(square.names, square.values[:0], square.levels, covariance=covariance)


def is_tetrad_covariance(lines: Sequence[str]) -> bool:
    head = [_cells(line) for line in _content(lines[:50])[:4]]
    if head and [cell.lower() for cell in head[0]] == ["/covariance"]:
        return True
    if len(head) < 4 or len(head[0]) != 1 or not head[0][0].isdecimal() or len(head[1]) < 2:
        return False
    return len(head[2]) == 1 and is_number(head[2][0]) and not all(map(is_number, head[1]))


def parse_tetrad_covariance(name: str, lines: Sequence[str]) -> Table:
    """The sample size, a line of names, and then the lower triangle."""
    rows = [_cells(line) for line in _content(lines) if tidy(line).lower() != "/covariance"]
    size = rows[0][0] if rows and len(rows[0]) == 1 else ""
    if len(rows) < 2 or not re.fullmatch(r"[0-9]{1,9}", size) or int(size) > MAX_ROWS:
        raise InputError(f"{name} must start with the sample size, and then a line of names.")
    names, triangle = checked_names(rows[1]), rows[2:]
    if len(triangle) != len(names):
        raise InputError(f"{name} names {len(names)} variables, but has {len(triangle)} rows.")
    matrix = np.full((len(names),) * 2, np.nan)
    for i, cells in enumerate(triangle):
        if len(cells) not in (i + 1, len(names)) or not all(map(is_number, cells)):
            raise InputError(
                f"In {name}, the row of {names[i]!r} must hold {i + 1} number{'s' * (i > 0)}, "
                f"not {' '.join(cells)[:60]!r}."
            )
        matrix[i, : len(cells)] = [float(cell) for cell in cells]
    return as_covariance(Table(names, matrix, (None,) * len(names)), int(size))


def _content(lines: Sequence[str]) -> list[str]:
    return [line for line in map(tidy, lines) if _cells(line) and not line.startswith("//")]


def _cells(line: str) -> list[str]:
    return [in_quotes or bare for in_quotes, bare in _CELL.findall(line)]
