"""The causation coefficients. Each is the misfit of y -> x less that of x -> y."""

import math
from collections.abc import Callable

import numpy as np

from andrey.pairs.models import EXACT, Hypothesis, dependence
from andrey.pairs.variable import Variable

_CDS_REACH, _CDS_BINS = 3.0, 13  # bins half a standard deviation apart
_NEGLIGIBLE = 1e-9  # a difference of misfits that only rounding errors make


def unexplained_variance(model: Hypothesis) -> float:
    """1 - R²."""
    return model.unexplained


def regression_error(model: Hypothesis) -> float:
    """RECI (Blöbaum et al. 2018): the log squared error, with the effect scaled to unit range."""
    return math.log(max(model.unexplained / model.effect.span**2, EXACT**2))


def additive_misfit(model: Hypothesis) -> float:
    """How much the residual depends on the cause (Hoyer et al. 2008)."""
    return _log_dependence(model.cause, model.noise)


def location_scale_misfit(model: Hypothesis) -> float:
    """The same, once the residual is divided by its fitted spread (Immer et al. 2023)."""
    return _log_dependence(model.cause, model.location_scale.noise)


def distance_from_uniform(model: Hypothesis) -> float:
    """IGCI by entropy (Daniušis et al. 2010): a mechanism adds irregularity to its input."""
    return math.log(model.cause.span) - model.cause.entropy


def mean_log_slope(model: Hypothesis) -> float:
    """IGCI by slope, at unit ranges. Tied rows count as one point, with their number as weight."""
    cause, effect = model.cause, model.effect
    rises = np.abs(np.diff(np.bincount(cause.codes, effect.values) / cause.counts))
    weights = (cause.counts[1:] + cause.counts[:-1]) * (rises > _NEGLIGIBLE)
    slopes = np.maximum(rises, _NEGLIGIBLE) / np.diff(cause.levels) * (cause.span / effect.span)
    return float(weights @ np.log(slopes) / max(weights.sum(), 1))


def conditional_variability(model: Hypothesis) -> float:
    """CDS (Fonollosa 2016): how much the centred effect's histogram varies with the cause."""
    bins, weights = _share_between_bins(model.cause.values)
    effect = np.tile(model.effect.values, 2)
    sizes = np.bincount(bins, weights, _CDS_BINS) + _NEGLIGIBLE
    means = np.bincount(bins, weights * effect, _CDS_BINS) / sizes
    cells, shares = _share_between_bins(effect - means[bins])
    counts = np.bincount(
        np.tile(bins, 2) * _CDS_BINS + cells, np.tile(weights, 2) * shares, _CDS_BINS**2
    ).reshape(_CDS_BINS, _CDS_BINS)
    deviations = counts / sizes[:, None] - counts.sum(axis=0) / model.cause.rows
    return math.sqrt(sizes @ np.square(deviations).sum(axis=1) / model.cause.rows)


MISFITS: dict[str, Callable[[Hypothesis], float]] = {
    "r2": unexplained_variance,
    "reci": regression_error,
    "anm": additive_misfit,
    "igci_entropy": distance_from_uniform,
    "igci_slope": mean_log_slope,
    "cds": conditional_variability,
    "location_scale": location_scale_misfit,
}


def coefficient(name: str, forward: Hypothesis, backward: Hypothesis) -> float:
    """Positive where `forward` fits better."""
    return without_rounding_error(MISFITS[name](backward) - MISFITS[name](forward))


def without_rounding_error(difference: float) -> float:
    """A pair that looks the same both ways scores exactly 0, whatever its units and row order."""
    return difference if abs(difference) > _NEGLIGIBLE else 0.0


def _log_dependence(cause: Variable, noise: Variable) -> float:
    # Chance alone gives a few times 1 / rows, so smaller values should not differ by much.
    return math.log(dependence(cause, noise) + 1 / cause.rows)


def _share_between_bins(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each value's two nearest bins and its share of each, so that no value sits on an edge."""
    places = (np.clip(values / _CDS_REACH, -1, 1) + 1) * ((_CDS_BINS - 1) / 2)
    lower = np.minimum(places.astype(np.intp), _CDS_BINS - 2)
    return np.concatenate([lower, lower + 1]), np.concatenate([lower + 1 - places, places - lower])
