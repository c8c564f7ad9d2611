"""From a table's columns to the blocks of series that the score of changing numbers reads."""

from collections.abc import Iterable

import numpy as np

from andrey.models.environments.design import Design
from andrey.models.environments.gaps import Donors
from andrey.scores.changing.series import Series
from andrey.statistics.mixture import mixture_scores
from andrey.statistics.products import products_of
from andrey.statistics.splines import Block, category_block, number_block

_MOST_FUNCTIONS = 9  # of a curve
_LEAST_VARIANCE = 1e-9
_ROWS_FOR_TIES = 500
_CANDIDATES = 20
_CLOSE = 0.3  # in deviations, and in their logarithms


def read_series(
    values: np.ndarray,
    is_number: np.ndarray,
    is_ranked: np.ndarray,
    has_curves: bool,
    design: Design,
    donors: Donors,
) -> Series:
    """`values` has the variables by the design's rows, and is overwritten."""
    codes = design.codes
    for v, own in enumerate(values):
        if is_ranked[v] and is_number[v]:
            own[:] = mixture_scores(own, codes)
        donors.fill(v, own)
    _standardise_in_place(values)
    block_of_number = _curve_block if has_curves else _line_block
    blocks = [
        (block_of_number if flag else category_block)(own)
        for own, flag in zip(values, is_number, strict=True)
    ]
    is_plain = is_number.all() and not has_curves
    columns = values if is_plain else np.concatenate([block.series for block in blocks])
    return series_of(columns, _layout_of(blocks), design)


def _line_block(values: np.ndarray) -> Block:
    """For values that `_standardise_in_place` has had."""
    return Block(values[None], 1, [1], True)


def _standardise_in_place(series: np.ndarray) -> None:
    series -= series.mean(axis=1, keepdims=True)
    series /= np.maximum(series.max(axis=1), -series.min(axis=1))[:, None]  # no square overflows
    series /= np.sqrt(np.einsum("ij,ij->i", series, series) / series.shape[1])[:, None]


def _curve_block(values: np.ndarray) -> Block:
    block = number_block(values, is_straight=False)
    stops = [stop for stop in block.stops if stop <= _MOST_FUNCTIONS]
    return block._replace(series=block.series[: stops[-1]], stops=stops)


def _layout_of(blocks: list[Block]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`first`, `own` and `is_stop`, as in `Series`."""
    first = np.cumsum([0, *(len(block.series) for block in blocks)])
    own = np.array([1 if block.lines else len(block.series) for block in blocks], int)
    is_stop = np.zeros(first[-1], bool)
    for block, start in zip(blocks, first, strict=False):
        is_stop[start + np.array(block.stops) - 1] = True
    return first, own, is_stop


def series_of(columns: np.ndarray, layout: Iterable[np.ndarray], design: Design) -> Series:
    """The standardised `columns` are centred in place, since they may fill much of the memory."""
    starts, sizes = design.starts, design.sizes.astype(float)
    floors = _floors(columns)
    means, squares = np.empty((2, len(columns), len(sizes)))
    for e in range(len(sizes)):
        part = columns[:, starts[e] : starts[e + 1]]
        means[:, e] = part.mean(axis=1)
        part -= means[:, e, None]
        squares[:, e] = np.einsum("ij,ij->i", part, part)
    variances = np.maximum(squares / sizes, floors[:, None])
    alone = sizes * np.log(variances) + squares / variances
    # Each mean counts as one row, so that a column that is constant within environments has some.
    pooled = products_of(columns) + products_of(means)
    deviations = np.sqrt(pooled.diagonal())
    pooled /= np.outer(deviations, deviations)
    return Series(columns, means, alone, floors, pooled, starts, sizes, *layout)


def _floors(columns: np.ndarray) -> np.ndarray:
    """A run of the commonest value is only as surprising as that value is rare."""
    sample = np.sort(columns[:, :: columns.shape[1] // _ROWS_FOR_TIES + 1], axis=1)
    distinct = 1 + (np.diff(sample, axis=1) > 0).sum(axis=1)
    is_coarse = distinct < sample.shape[1] / 4
    floors = np.full(len(columns), _LEAST_VARIANCE)
    for c in np.flatnonzero(is_coarse).tolist():
        sizes = np.unique(columns[c], return_counts=True)[1]
        floors[c] = (sizes.max() / sizes.sum()) ** 2 / 2
    return floors


def anchors_of(s: Series, design: Design, is_seen: np.ndarray) -> np.ndarray:
    """For each variable, the environment in which it looks as it does in most rows."""
    means, spreads = s.means[s.first[:-1]], s.alone[s.first[:-1]] / (2 * s.sizes)
    support = np.full(means.shape, -np.inf)
    is_free = is_seen & ~design.is_target
    for e in np.flatnonzero(
        is_free.cumsum(axis=1).min(axis=0, initial=len(s.sizes)) <= _CANDIDATES
    ).tolist():
        distances = (means - means[:, e, None]) ** 2 + (spreads - spreads[:, e, None]) ** 2
        support[:, e] = np.exp(-distances / _CLOSE**2) @ s.sizes
    # One that is said to leave the variable alone comes first. Ties go to the earlier.
    support += design.is_named * s.sizes.sum()
    support *= 1 - 1e-7 * np.arange(len(s.sizes))
    return np.where(is_free, support, -np.inf).argmax(axis=1)
