"""One variable modelled as a function of the other, with additive or with location-scale noise."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from andrey.independence.hsic import Verdict, hsic_test
from andrey.pairs.smoothing import Curve
from andrey.pairs.variable import Variable

EXACT = 1e-6  # residuals this small, in the effect's standard deviations, are rounding errors
_ROUNDS = 3
_LEAST_SPREAD = 0.02  # of the mean spread, so that weights stay finite where residuals vanish


class LocationScale(NamedTuple):
    location: np.ndarray  # at each row
    scale: np.ndarray  # the mean absolute residual, at each row
    noise: Variable


class Hypothesis:
    """That `cause` causes `effect`. Each fit is made when first asked for."""

    def __init__(self, cause: Variable, effect: Variable):
        self.cause, self.effect = cause, effect

    @cached_property
    def curve(self) -> Curve:
        return self.cause.spline.fit(self.effect.values)

    @cached_property
    def residuals(self) -> np.ndarray:
        residuals = self.effect.values - self.curve.values
        return residuals if residuals.std() > EXACT else np.zeros(len(residuals))

    @cached_property
    def unexplained(self) -> float:
        """1 - R², adjusted for the curve's freedom."""
        error = self.residuals @ self.residuals / (self.cause.rows - self.curve.freedom)
        return max(float(error), EXACT**2)

    @cached_property
    def noise(self) -> Variable:
        return Variable(self.residuals)

    @cached_property
    def location_scale(self) -> LocationScale:
        """Weighted least squares for the location, in turn with Fisher scoring for the scale."""
        location, residuals = self.curve.values, self.residuals
        if not residuals.any():
            return LocationScale(self.effect.values, np.full(len(location), EXACT), self.noise)
        typical = np.abs(residuals).mean()
        least = _LEAST_SPREAD * typical
        log_scale = np.full(len(location), np.log(typical))
        for round_number in range(_ROUNDS):
            if round_number:
                weights = np.exp(-2 * log_scale)
                location = self.cause.spline.fit(
                    self.effect.values, weights / weights.mean()
                ).values
                residuals = self.effect.values - location
            # The cap keeps one outlier from pulling the scale up around it.
            steps = np.minimum(np.hypot(residuals, least) * np.exp(-log_scale) - 1, 4)
            log_scale = np.maximum(self.cause.spline.fit(log_scale + steps).values, np.log(least))
        scale = np.exp(log_scale)
        return LocationScale(location, scale, Variable(residuals / scale))


def dependence(one: Variable, other: Variable) -> float:
    """HSIC as a correlation of the two kernels: 0 for independence, at most 1."""
    a, b = one.embedding, other.embedding
    norm = float(np.linalg.norm(a.variances) * np.linalg.norm(b.variances))
    return float(np.square(a.features @ b.features.T / one.rows).sum()) / norm if norm else 0.0


def dependence_test(one: Variable, other: Variable) -> Verdict:
    """HSIC of the ranks, which outliers and long tails do not disturb."""
    return hsic_test(one.ranks.embedding, other.ranks.embedding)


def normality_p_value(x: Variable, y: Variable) -> float:
    """Mardia's (1970) tests of skewness and kurtosis: small unless the pair is jointly Gaussian."""
    n = x.rows
    axes = [x.values + y.values, x.values - y.values]  # uncorrelated, as both have variance 1
    if min(axis.std() for axis in axes) < EXACT:
        return 1.0  # an exact straight line, which reads the same both ways too
    u, v = (axis / axis.std() for axis in axes)
    uu, vv = u * u, v * v
    skewness = ((uu @ u) ** 2 + 3 * (uu @ v) ** 2 + 3 * (vv @ u) ** 2 + (vv @ v) ** 2) / n**2
    half_chi_square = skewness * (n + 1) * (n + 3) / (n - 1) / 12  # 4 degrees of freedom
    excess = np.square(uu + vv).mean() - 8 * (n - 1) / (n + 1)
    variance = 64 * (n - 3) ** 2 * (n - 1) / ((n + 1) ** 2 * (n + 3) * (n + 5))
    of_skewness = math.exp(-half_chi_square) * (1 + half_chi_square)
    return float(min(2 * of_skewness, 2 * math.erfc(abs(excess) / math.sqrt(2 * variance)), 1))
