"""Mixed tables as Gaussian ones: the degenerate Gaussian of Andrews, Ramsey and Cooper (2019).

A categorical column becomes a block of uncorrelated contrasts between its levels. Which contrasts
does not matter to anything computed here, so neither do the levels' names.
"""

import math
from typing import NamedTuple

import numpy as np

from andrey.compiled import routine
from andrey.statistics.correlation import correlate, standardise
from andrey.tables.table import Table

# A contrast for a handful of rows is far from Gaussian, so rarer levels are pooled.
LEAST_ROWS_OF_A_LEVEL = 5
MOST_LEVELS = 30
# A little noise in each contrast, so that one category may determine another.
CONTRAST_NOISE = 1e-4
_WIDEST_FAMILY = 400
_FLOOR = 1e-15


class Embedding(NamedTuple):
    correlation: np.ndarray
    first: np.ndarray  # the block of variable v is `first[v] : first[v + 1]`
    rows: float
    members: np.ndarray  # working space: the rows of `correlation` in one family
    factor: np.ndarray  # and their Cholesky factor


def embed(table: Table) -> tuple[Embedding, np.ndarray]:
    """The variables that have a block, in canonical order, and their positions in the table."""
    blocks = [_block(table, j) for j in range(len(table.names))]
    owners = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
    names = tuple(table.names[j] for j in owners)
    found = correlate(Table(names, np.hstack(blocks), (None,) * len(names), weights=table.weights))
    owners, matrix = owners[found.columns], found.matrix
    damping = np.where([table.levels[j] is None for j in owners], 1, (1 + CONTRAST_NOISE) ** -0.5)
    matrix *= damping[:, None] * damping
    np.fill_diagonal(matrix, 1.0)

    strength = np.bincount(owners, (matrix**2).sum(axis=1), len(blocks)).round(8)
    columns = np.array(
        sorted(set(owners.tolist()), key=lambda j: (strength[j], table.names[j])), int
    )
    order = np.array([place for j in columns for place in np.flatnonzero(owners == j)], int)
    first = np.append(0, np.bincount(owners, minlength=len(blocks))[columns].cumsum())
    blank = Embedding(
        matrix.take(order, 0).take(order, 1), first, float(table.effective_rows), order, matrix
    )
    return with_own_space(blank), columns


def standard_blocks(table: Table, columns: np.ndarray) -> np.ndarray:
    """The rows behind the embedding of these columns, with their gaps."""
    values = np.hstack([_block(table, j) for j in columns.tolist()])
    width = values.shape[1]
    return standardise(Table(("",) * width, values, (None,) * width), np.arange(width))


def with_own_space(e: Embedding) -> Embedding:
    """A copy for another thread."""
    width = min(len(e.correlation), _WIDEST_FAMILY, int(e.rows) - 2)
    return e._replace(members=np.empty(width, int), factor=np.empty((width, width)))


def _block(table: Table, j: int) -> np.ndarray:
    column = table.values[:, j]
    if table.levels[j] is None:
        return column[:, None]
    is_seen = ~np.isnan(column)
    codes = column[is_seen].astype(int)
    sizes = np.bincount(codes)
    cut = np.sort(sizes)[-MOST_LEVELS - 1] if len(sizes) > MOST_LEVELS else 0
    is_kept = (sizes >= LEAST_ROWS_OF_A_LEVEL) & (sizes > cut)
    groups = [codes == level for level in np.flatnonzero(is_kept)]
    if sizes[~is_kept].sum() >= LEAST_ROWS_OF_A_LEVEL:
        groups.append(~is_kept[codes])
    # Helmert's contrasts: each group against those before it. Rows in no group stay at the mean.
    contrasts = np.zeros((len(codes), max(len(groups) - 1, 0)))
    earlier = np.zeros(len(codes), bool)
    for k in range(contrasts.shape[1]):
        earlier |= groups[k]
        contrasts[:, k] = earlier / earlier.sum() - groups[k + 1] / groups[k + 1].sum()
    block = np.full((len(column), contrasts.shape[1]), np.nan)
    block[is_seen] = contrasts
    return block


@routine
def width(e: Embedding, variables: np.ndarray) -> int:
    total = 0
    for v in variables:
        total += e.first[v + 1] - e.first[v]
    return total


@routine
def log_residual(e: Embedding, y: int, given: np.ndarray, also: int) -> float:
    """The log determinant of what `given`, and `also` unless it is -1, leave of the block of y.

    It is NaN if the rows, or the working space, are too few for so many columns.
    """
    count = start_of_y = 0
    for k in range(len(given) + 2):
        v = given[k] if k < len(given) else also if k == len(given) else y
        start_of_y = count
        if v >= 0:
            for member in range(e.first[v], e.first[v + 1]):
                if count == len(e.members):
                    return np.nan
                e.members[count] = member
                count += 1
    lower, total = e.factor, 0.0
    for i in range(count):
        left = 1.0
        for j in range(i):
            entry = e.correlation[e.members[i], e.members[j]]
            for m in range(j):
                entry -= lower[i, m] * lower[j, m]
            lower[i, j] = entry * lower[j, j]
            left -= lower[i, j] ** 2
        lower[i, i] = 1 / math.sqrt(left) if left > _FLOOR else 0.0
        if i >= start_of_y:
            total += math.log(max(left, _FLOOR))
    return total
