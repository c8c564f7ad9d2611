"""Mixed tables as matrices of correlations.

A categorical column becomes a block of uncorrelated contrasts between its levels. Which contrasts
does not matter to anything computed here, so neither do the levels' names. A column of many levels
has an empty block, and is allowed for by `andrey.statistics.groups`.
"""

import math
from typing import NamedTuple

import numpy as np

from andrey.compiled import routine
from andrey.statistics.cholesky import add_row
from andrey.statistics.correlation import correlate, standardise
from andrey.tables.profile import profile_of
from andrey.tables.table import Table

MOST_LEVELS = 30  # of a column with a block
# A little noise in each contrast, so that one category may determine another.
CONTRAST_NOISE = 1e-4
_WIDEST_FAMILY = 400


class Embedding(NamedTuple):
    correlation: np.ndarray
    first: np.ndarray  # the block of variable v is `first[v] : first[v + 1]`
    rows: float
    members: np.ndarray  # working space: the rows of `correlation` in one family
    factor: np.ndarray  # and their Cholesky factor


def embed(table: Table, categories: np.ndarray) -> tuple[Embedding, np.ndarray]:
    """The variables that vary, and their positions in the table.

    The `categories` come first, in the order given, and then the numbers in canonical order.
    """
    varied = np.flatnonzero(profile_of(table).span)
    values, first = blocks_of(table, varied)
    matrix = correlate_blocks(values, table.weights, contrasts_of(table, varied, first))
    owners = np.repeat(np.arange(len(varied)), np.diff(first))
    strength = np.bincount(owners, (matrix**2).sum(axis=1), len(varied)).round(8)
    place = {j: k for k, j in enumerate(categories.tolist())}
    keys = [(place.get(j, len(place)), strength[v], table.names[j]) for v, j in enumerate(varied)]
    ranked = np.array(sorted(range(len(keys)), key=keys.__getitem__), int)
    order = np.argsort(ranked.argsort()[owners], kind="stable")
    first = np.append(0, np.diff(first)[ranked].cumsum())
    matrix = matrix.take(order, 0).take(order, 1)
    blank = Embedding(matrix, first, float(table.effective_rows), order, matrix)
    return with_own_space(blank), varied[ranked]


def blocks_of(table: Table, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The blocks of these columns side by side, with their gaps, and where each starts."""
    blocks = [_block(table, j) for j in columns.tolist()]
    first = np.cumsum([0, *(block.shape[1] for block in blocks)])
    values = np.empty((len(table.values), first[-1]), order="F")
    for block, start in zip(blocks, first, strict=False):
        values[:, start : start + block.shape[1]] = block
    return values, first


def contrasts_of(table: Table, columns: np.ndarray, first: np.ndarray) -> np.ndarray:
    """For each column of the blocks, whether it is a contrast."""
    return np.repeat(np.array([bool(table.levels[j]) for j in columns], bool), np.diff(first))


def correlate_blocks(
    values: np.ndarray, weights: np.ndarray | None, is_contrast: np.ndarray
) -> np.ndarray:
    """A column that does not vary is correlated with none."""
    width = values.shape[1]
    found = correlate(Table(("",) * width, values, (None,) * width, weights=weights))
    matrix = np.zeros((width, width))
    matrix[np.ix_(found.columns, found.columns)] = found.matrix
    damping = np.where(is_contrast, (1 + CONTRAST_NOISE) ** -0.5, 1.0)
    matrix *= damping[:, None] * damping
    np.fill_diagonal(matrix, 1.0)
    return matrix


def standard_blocks(table: Table, columns: np.ndarray) -> np.ndarray:
    """The rows behind the embedding of these columns, with their gaps."""
    values = blocks_of(table, columns)[0]
    width = values.shape[1]
    return standardise(Table(("",) * width, values, (None,) * width), np.arange(width))


def with_own_space(e: Embedding) -> Embedding:
    """A copy for another thread."""
    width = max(min(len(e.correlation), _WIDEST_FAMILY, int(e.rows) - 2), 0)
    return e._replace(members=np.empty(width, int), factor=np.empty((width, width)))


def _block(table: Table, j: int) -> np.ndarray:
    column = table.values[:, j]
    if table.levels[j] is None:
        return column[:, None]
    levels = len(table.levels[j] or ())
    if levels > MOST_LEVELS:
        return np.empty((len(column), 0))
    codes = np.nan_to_num(column, nan=levels).astype(int)
    sizes = np.bincount(codes, table.weights, levels)[:levels]
    # Helmert's contrasts: each level against those before it.
    contrasts = np.full((levels + 1, levels - 1), np.nan)
    contrasts[:levels] = np.triu(np.ones((levels, levels - 1))) / -sizes.cumsum()[:-1]
    contrasts[np.arange(1, levels), np.arange(levels - 1)] = 1 / sizes[1:]
    return contrasts[codes]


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
    count = 0
    for v in given:
        count = gather_block(e, v, count)
    if also >= 0:
        count = gather_block(e, also, count)
    return log_determinant(e, count, gather_block(e, y, count))


@routine
def gather_block(e: Embedding, v: int, count: int) -> int:
    """Put the block of v after the first `count` members, as far as it fits. Count them all."""
    for member in range(e.first[v], e.first[v + 1]):
        if count < len(e.members):
            e.members[count] = member
        count += 1
    return count


@routine
def log_determinant(e: Embedding, start: int, count: int) -> float:
    """Of what the first `start` members leave of the others, or NaN if they did not all fit."""
    if count > len(e.members):
        return np.nan
    total = 0.0
    for i in range(count):
        left = add_row(e.correlation, e.members[:i], e.members[i], e.factor)
        if i >= start:
            total += math.log(left)
    return total
