"""A column of numbers as a line and its bends, and the test of whether an outcome needs those."""

from typing import NamedTuple

import numpy as np

from andrey.analysis.span import Span

_FEWEST_ROWS = 100
_MOST_BENDS = 10
_NEGLIGIBLE = 1e-11  # of the variance that a score could have
_TAIL = 0.02  # beyond this share of the rows at either end, a curve goes on straight


class Spline(NamedTuple):
    """A natural cubic spline, with knots at quantiles."""

    low: float
    span: float
    knots: np.ndarray  # as shares of the span; none where the rows or the values are too few

    @classmethod
    def of(cls, values: np.ndarray) -> "Spline":
        values = values[~np.isnan(values)]
        low, span = float(values.min()), float(np.ptp(values)) or 1.0
        bends = min(round(len(values) ** 0.25), _MOST_BENDS)
        knots = np.unique(
            np.quantile((values - low) / span, np.linspace(_TAIL, 1 - _TAIL, bends + 2))
        )
        return cls(
            low, span, knots if len(knots) > 2 and len(values) >= _FEWEST_ROWS else knots[:0]
        )

    def line(self, values: np.ndarray) -> np.ndarray:
        """One column from 0 to 1, so that no square overflows."""
        return ((values - self.low) / self.span)[:, None]

    def bends(self, values: np.ndarray) -> np.ndarray:
        """Its other columns (Hastie, Tibshirani and Friedman 2009, section 5.2.1)."""
        if not len(self.knots):
            return np.empty((len(values), 0))
        reach = self.knots[-1] - self.knots[0]
        knots = (self.knots[:-1] - self.knots[0]) / reach
        places = (self.line(values) - self.knots[0]) / reach
        past = np.clip(places - knots, 0, 1 - knots)
        # Past the last knot the cubes would cancel, so the line that they leave is written out.
        cubes = past * past * past / (1 - knots) + 3 * (1 - knots) * np.maximum(places - 1, 0)
        return cubes[:, :-1] - cubes[:, -1:]

    def columns(self, values: np.ndarray) -> np.ndarray:
        return np.hstack([self.line(values), self.bends(values)])


def basis_beside(columns: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Orthonormal, for what the columns add to a constant and to `known`. A gap becomes zeros."""
    is_seen = ~np.isnan(np.hstack([columns, known])).any(axis=1)
    span = Span(np.ones(is_seen.sum()), [])
    span.add(known[is_seen])
    start = span.rank
    span.add(columns[is_seen])
    basis = np.zeros((len(columns), span.rank - start))
    basis[is_seen] = span.basis[:, start:]
    return basis


def chance_of_bends(span: Span, residuals: np.ndarray, bends: np.ndarray) -> float:
    """The p-value of a score test of these columns, for noise that may be of uneven size."""
    from scipy.special import chdtrc

    statistic, freedom = score_statistic(span, residuals, bends)
    return float(chdtrc(freedom, statistic)) if freedom else 1.0


def score_statistic(span: Span, residuals: np.ndarray, columns: np.ndarray) -> tuple[float, int]:
    """A chi-square for what the columns add to the span, and its degrees of freedom.

    The columns must be roughly orthonormal.
    """
    scores = span.residuals(columns, passes=1)
    scores *= residuals[:, None]
    variances, axes = np.linalg.eigh(scores.T @ scores)
    is_kept = variances > _NEGLIGIBLE * (residuals @ residuals) / len(residuals)
    sums = np.ones(len(scores)) @ scores @ axes[:, is_kept]
    return float(np.sum(sums**2 / variances[is_kept])), len(sums)
