"""The correlations of a window, for the price of those of its present."""

import numpy as np

from andrey.data.series.rows import Timeline
from andrey.graphs.lags import series_names
from andrey.tables.table import Table

_FARTHEST_CENTRE = 1000  # spans from 0. The window is not centred, so more would cost digits
_ROWS_PER_RUN = 10


def shifted_correlation(window: Table) -> np.ndarray | None:
    """None unless every column varies, has no gap, and is its series as it was a step before.

    Two lags then have the products of the two lags before them, but for the ends of each run.
    """
    if window.recipe.has_terms or window.left_out or any(window.levels):
        return None
    assert window.timing is not None
    d, rows = len(series_names(window.names)), window.rows
    is_first = Timeline(window.timing.steps, window.timing.units).ages == 0
    if np.count_nonzero(is_first) * _ROWS_PER_RUN > rows:
        return None
    values, depth = window.values, len(window.names) // d
    means = values.mean(axis=0)
    if not np.isfinite(means).all():
        return None
    centres, spans = np.tile(means[:d], depth), np.tile(np.ptp(values[:, :d], axis=0), depth)
    if (np.abs(centres) > _FARTHEST_CENTRE * spans).any():
        return None
    firsts = ((values[is_first] - centres) / spans)[:, d:]
    lasts = ((values[np.roll(is_first, -1)] - centres) / spans)[:, :-d]
    products = np.empty((d * depth,) * 2)
    products[:d] = ((values[:, :d] - means[:d]) / spans[:d]).T @ values / spans
    products[:, :d] = products[:d].T
    np.matmul(np.vstack([firsts, lasts]).T, np.vstack([firsts, -lasts]), out=products[d:, d:])
    for start in range(d, d * depth, d):
        products[start : start + d, d:] += products[start - d : start, :-d]
    offsets = (means - centres) / spans
    products -= np.outer(rows * offsets, offsets)
    scales = products.diagonal() ** -0.5
    products *= scales
    products *= scales[:, None]
    return products
