"""The stretches of a window that resampling keeps whole."""

import math

import numpy as np

from andrey.tables.table import Table

_FEWEST_UNITS = 12
_FEWEST_BLOCKS = 8
_LAGS_PER_BLOCK = 4


def blocks_of(window: Table) -> np.ndarray:
    """For each row, its unit if there are many, or else its block of time (Carlstein 1986)."""
    assert window.timing is not None
    _, units, sizes = np.unique(window.timing.units, return_inverse=True, return_counts=True)
    if is_by_units(window):
        return units
    length = max(math.isqrt(window.rows), _LAGS_PER_BLOCK * window.recipe.lags)
    length = max(min(length, window.rows // _FEWEST_BLOCKS), 1)
    places = np.arange(window.rows) - (sizes.cumsum() - sizes)[units]
    counts = np.maximum(sizes // length, 1)
    return (counts.cumsum() - counts)[units] + places * counts[units] // sizes[units]


def is_by_units(window: Table) -> bool:
    """One long unit among short ones counts as few."""
    assert window.timing is not None
    sizes = np.bincount(window.timing.units)
    return bool(sizes.sum() ** 2 >= _FEWEST_UNITS * (sizes @ sizes))
