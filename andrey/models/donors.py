"""Filling gaps for the curved model, with values that the same column has in other rows."""

import numpy as np

from andrey.models.families import FamilyFit
from andrey.scores.additive import Basis

_SWEEPS = 30


def first_donors(series: np.ndarray) -> np.ndarray:
    """The series, with each gap filled at random."""
    rng = np.random.default_rng(0)
    for values in series:
        if (is_gap := np.isnan(values)).any():
            values[is_gap] = rng.choice(values[~is_gap], is_gap.sum()) if not is_gap.all() else 0.0
    return series


def redrawn(
    series: np.ndarray,
    gaps: np.ndarray,
    basis: Basis,
    fits: dict[int, FamilyFit],
    rng: np.random.Generator,
) -> np.ndarray:
    """Each gap drawn again, given the rest of its row, by Metropolis steps between donors.

    A drawn cell depends on another column only where a family already says so, so the draws add no
    evidence for an absent edge.
    """
    series, columns = series.copy(), basis.series.astype(float)
    # Each family's residual, in its own deviations, as weights on the columns of the basis.
    weights = np.zeros((len(fits), len(columns)))
    for row, fit in zip(weights, fits.values(), strict=True):
        row[fit.columns], row[fit.target] = -fit.slopes, 1.0
        row /= np.sqrt(max(row @ basis.products @ row, 1e-9))
    left = weights @ columns
    for _ in range(_SWEEPS):
        for v in np.flatnonzero(gaps.any(axis=1) & ~gaps.all(axis=1)).tolist():
            rows, block = np.flatnonzero(gaps[v]), slice(basis.first[v], basis.first[v + 1])
            donors = rng.choice(np.flatnonzero(~gaps[v]), len(rows))
            touched = np.flatnonzero(weights[:, block].any(axis=1))
            before = left[np.ix_(touched, rows)]
            after = before + weights[touched, block] @ (
                columns[block, donors] - columns[block, rows]
            )
            gain = (before**2 - after**2).sum(axis=0)
            if v in fits:
                # Donors are drawn by the column's own density, which must not count twice.
                own = columns[fits[v].target]
                gain += own[donors] ** 2 - own[rows] ** 2
            is_taken = gain > 2 * np.log(rng.random(len(rows)))
            rows, donors = rows[is_taken], donors[is_taken]
            left[np.ix_(touched, rows)] = after[:, is_taken]
            columns[block, rows], series[v, rows] = columns[block, donors], series[v, donors]
    return series
