"""How far every equation wanders between environments, as it does between sites or batches.

A target is a change well beyond that. The estimates rest on the calmest quarter of the cells, so
that they are not raised by targets.
"""

import numpy as np

from andrey.models.environments.design import FEWEST_ROWS, Design
from andrey.models.environments.equations import Equation
from andrey.scores.changes import SET
from andrey.scores.changing.series import Series

_CALM = 0.25
_CALM_CHI_SQUARE = 0.1015  # that quantile, for one degree of freedom
_MEDIAN_CHI_SQUARE = 0.455
_SPOILT = 4  # of a variable's cells, by two experiments
_FEWEST_CELLS = 10
_CLEAR = 4.0  # standard errors of the count of calm cells


def restlessness(
    equations: dict[int, Equation], s: Series, design: Design, seen: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each variable: the variance of its drift, and its unsteadiness (see `Design.prices`).

    `equations` are those of the numbers, and `seen` is as in `Donors`.
    """
    d, codes = len(seen), design.codes
    tails = np.ones(d)
    # One more than the variables, so that a table without any has something to join.
    shifts, rows, spreads = ([np.zeros(0)] * (d + 1) for _ in range(3))
    for y, q in equations.items():
        is_free = (q.kinds != SET) & (seen[y] >= FEWEST_ROWS) & (q.variances > 0)
        if np.count_nonzero(is_free) < 2:
            continue
        sizes, squares = s.sizes[is_free], (q.slopes @ s.centred[q.members]) ** 2
        fourths = np.bincount(codes, squares**2)[is_free] / q.variances[is_free] ** 2
        tails[y] = max((fourths.sum() / sizes.sum() - 1) / 2, 1.0)
        # Neighbours in size are compared, so that no usual environment need be known.
        rows[y] = 1 / (1 / sizes[1:] + 1 / sizes[:-1])
        shifts[y] = np.diff(q.offsets[is_free]) ** 2 / q.usual_variance
        spreads[y] = np.diff(np.log(q.variances[is_free])) ** 2 * rows[y] / (2 * tails[y])
    return _drifts_of(shifts, rows)[:d] / 2, tails * _excess_of(np.concatenate(spreads))


def _drifts_of(squares: list[np.ndarray], sizes: list[np.ndarray]) -> np.ndarray:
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


def _excess_of(chi_squares: np.ndarray) -> float:
    """By what factor they are larger than chance would make them."""
    if not _is_restless(chi_squares):
        return 1.0
    return float(np.quantile(chi_squares, _CALM)) / _CALM_CHI_SQUARE


def _is_restless(chi_squares: np.ndarray) -> bool:
    """Far fewer than half of them are below the median of chance."""
    cells, calm = len(chi_squares), int((chi_squares < _MEDIAN_CHI_SQUARE).sum())
    return cells >= _FEWEST_CELLS and calm < min(cells / 3, (cells - _CLEAR * cells**0.5 / 1.5) / 2)
