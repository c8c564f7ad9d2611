"""How far every equation wanders between environments, as it does between sites or batches.

A target is a change well beyond that. The estimates rest on the calmest quarter of the cells, so
that they are not raised by targets.
"""

import numpy as np

_CALM = 0.25
_CALM_CHI_SQUARE = 0.1015  # that quantile, for one degree of freedom
_MEDIAN_CHI_SQUARE = 0.455
_SPOILT = 4  # of a variable's cells, by two experiments
_FEWEST_CELLS = 10
_CLEAR = 4.0  # standard errors of the count of calm cells


def drifts_of(squares: list[np.ndarray], sizes: list[np.ndarray]) -> np.ndarray:
    """For each variable, the variance to add to that of a mean, so that its `squares` are chance.

    Each is a mean of `sizes` rows. One that wanders more than most has part of that allowed for.
    """
    every, rows = np.concatenate(squares), np.concatenate(sizes)
    if not _is_restless(every * rows):
        return np.zeros(len(squares))
    shared = max(float(np.quantile(every / _CALM_CHI_SQUARE - 1 / rows, _CALM)), 0.0)
    drifts = np.full(len(squares), shared)
    for v, (own, size) in enumerate(zip(squares, sizes, strict=True)):
        if len(own) > _SPOILT:
            excess = np.median(own / _MEDIAN_CHI_SQUARE - 1 / size) - shared
            drifts[v] += max(excess, 0.0) * (1 - _SPOILT / len(own))
    return drifts


def excess_of(chi_squares: np.ndarray) -> float:
    """By what factor they are larger than chance would make them."""
    if not _is_restless(chi_squares):
        return 1.0
    return float(np.quantile(chi_squares, _CALM)) / _CALM_CHI_SQUARE


def _is_restless(chi_squares: np.ndarray) -> bool:
    """Far fewer than half of them are below the median of chance."""
    cells, calm = len(chi_squares), int((chi_squares < _MEDIAN_CHI_SQUARE).sum())
    return cells >= _FEWEST_CELLS and calm < min(cells / 3, (cells - _CLEAR * cells**0.5 / 1.5) / 2)
