"""A covariance or correlation matrix in place of rows."""

from dataclasses import replace

import numpy as np

from andrey.errors import InputError
from andrey.tables.table import Covariance, Table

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
