"""How far every equation wanders between environments, as it does between sites or batches.

A target is a change well beyond that. The estimates rest on the calmest quarter of the cells, so
that they are not raised by targets.
"""

import numpy as np

_CALM = 0.25
_CALM_CHI_SQUARE = 0.1015  # that quantile, for one degree of freedom
_MEDIAN_CHI_SQUARE = 0.455
_FEWEST_CELLS = 10
_CLEAR = 4.0  # standard errors of the count of calm cells


def drift_of(squares: np.ndarray, sizes: np.ndarray) -> float:
    """The variance to add to that of a mean of `sizes` rows, so that the `squares` are chance."""
    if not _is_restless(squares * sizes):
        return 0.0
    return max(float(np.quantile(squares / _CALM_CHI_SQUARE - 1 / sizes, _CALM)), 0.0)


def excess_of(chi_squares: np.ndarray) -> float:
    """By what factor they are larger than chance would make them."""
    if not _is_restless(chi_squares):
        return 1.0
    return float(np.quantile(chi_squares, _CALM)) / _CALM_CHI_SQUARE


def _is_restless(chi_squares: np.ndarray) -> bool:
    """Far fewer than half of them are below the median of chance."""
    cells, calm = len(chi_squares), int((chi_squares < _MEDIAN_CHI_SQUARE).sum())
    return cells >= _FEWEST_CELLS and calm < min(cells / 3, (cells - _CLEAR * cells**0.5 / 1.5) / 2)
