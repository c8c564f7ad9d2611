"""Normal scores, and the correlations of the Gaussian variables behind coarse columns."""

import functools
import math
from statistics import NormalDist

import numpy as np

from andrey.tables.profile import Profile

_TERMS = 40  # of the series of a correlation; enough for two flags up to 0.97
# A column with more distinct values is as good as its latent variable, but for ties.
_MOST_STEPS = 64
_ROWS_FOR_A_LEVEL = 10  # with more, the levels' own bounds are quicker than those of all ranks
UNTIED_TERMS = np.eye(_TERMS)[0]
_MOST_CORRELATION = 0.98
_LEAST_EIGENVALUE = 0.01
_PAIRS_PER_BLOCK = 2048
_SETTLED = 1e-9
_CLEARLY_NOT_NORMAL = 4.5  # standard errors of skewness or kurtosis
_FEW_COLUMNS = 100


def normal_scores(values: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Each value becomes the mean of a standard normal over the ranks that it takes. Gaps stay."""
    scores, seen = np.full(len(values), np.nan), np.flatnonzero(~np.isnan(values))
    order = seen[values[seen].argsort()]
    is_new = np.append(True, np.diff(values[order]) > 0)
    places = is_new.cumsum() - 1
    sizes = np.bincount(places, None if weights is None else weights[order])
    if weights is None and len(sizes) * _ROWS_FOR_A_LEVEL > len(order):
        heights = _heights_of_ranks(len(order))[np.append(0, sizes.cumsum())]
    else:
        heights = _heights(sizes / sizes.sum())
    scores[order] = (-np.diff(heights) * sizes.sum() / sizes)[places]
    return scores


@functools.lru_cache(maxsize=8)
def _heights_of_ranks(rows: int) -> np.ndarray:
    """Kept, since all complete columns of a table share them."""
    return _heights(np.full(rows, 1 / rows))


def _heights(shares: np.ndarray) -> np.ndarray:
    """The normal density at the bounds of levels that have these shares."""
    return np.concatenate([[0], _density(_thresholds(shares)), [0]])


def _thresholds(shares: np.ndarray) -> np.ndarray:
    below = np.clip(shares.cumsum()[:-1], 1e-15, 1 - 1e-15)
    if len(below) < 20_000:  # importing SciPy would take longer than this does
        return np.array(list(map(NormalDist().inv_cdf, below.tolist())))

    from scipy.special import ndtri

    return ndtri(below)


def _density(z: np.ndarray) -> np.ndarray:
    return np.exp(-z * z / 2) / math.sqrt(2 * math.pi)


def looks_normal(p: Profile) -> np.ndarray:
    """For each column, by its skewness and kurtosis. A constant one does."""
    # Among more columns, some stray further by chance.
    limit = math.sqrt(_CLEARLY_NOT_NORMAL**2 + 2 * math.log(max(len(p.span) / _FEW_COLUMNS, 1)))
    with np.errstate(all="ignore"):
        skew, tails = p.skewness / np.sqrt(6 / p.seen), (p.kurtosis - 3) / np.sqrt(24 / p.seen)
        # The kurtosis of few normal values has a long upper tail.
        of_tails = limit * (1 + 20 / np.sqrt(p.seen) * (tails > 0))
    return ~((np.abs(skew) > limit) | (np.abs(tails) > of_tails)) | (p.span == 0)


def hermite_terms(values: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """A column's standardised scores, as a series in Hermite polynomials of its latent variable.

    The first term is the correlation of the two. An untied column has no other.
    """
    is_seen = ~np.isnan(values)
    places = np.unique(values[is_seen], return_inverse=True)[1]
    sizes = np.bincount(places, None if weights is None else weights[is_seen])
    shares, terms = sizes / sizes.sum(), np.zeros(_TERMS)
    if shares.max() < 1 / _MOST_STEPS:
        return UNTIED_TERMS
    scores, thresholds = -np.diff(_heights(shares)) / shares, _thresholds(shares)
    jumps = np.diff(scores) * _density(thresholds) / math.sqrt(shares @ scores**2)
    before, hermite = np.zeros(len(jumps)), np.ones(len(jumps))
    for k in range(1, _TERMS + 1):
        terms[k - 1] = jumps @ hermite / math.sqrt(k)
        before, hermite = hermite, (thresholds * hermite - math.sqrt(k - 1) * before) / math.sqrt(k)
    return terms


def latent_correlations(observed: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """The polychoric and polyserial correlations that give these correlations of scores.

    By Mehler's formula, an observed one is the sum over k of both columns' terms k, times the
    latent one to the power k.
    """
    is_coarse, latent = terms[:, 0] < 1, observed.copy()
    pairs = np.argwhere(np.triu(is_coarse[:, None] | is_coarse, 1))
    for start in range(0, len(pairs), _PAIRS_PER_BLOCK):
        xs, ys = pairs[start : start + _PAIRS_PER_BLOCK].T
        latent[xs, ys] = latent[ys, xs] = _roots(terms.T[:, xs] * terms.T[:, ys], observed[xs, ys])
    return _positive_definite(latent, min(_LEAST_EIGENVALUE, np.linalg.eigvalsh(observed)[0]))


def _roots(coefficients: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Where each column's power series, which rises from 0 at 0, reaches what is `wanted`.

    By Newton's method, with a bisection in place of any step that would leave the bounds.
    """
    high = np.maximum(_MOST_CORRELATION, np.abs(wanted))
    low, roots = -high, np.clip(wanted / coefficients[0], -high, high)
    unsettled, exponents = np.arange(len(wanted)), np.arange(1, _TERMS + 1)
    while len(unsettled):
        at = roots[unsettled]
        parts = coefficients[:, unsettled] * np.vander(at, _TERMS, increasing=True).T
        excess, slope = at * parts.sum(axis=0) - wanted[unsettled], exponents @ parts
        low[unsettled[excess < 0]], high[unsettled[excess > 0]] = at[excess < 0], at[excess > 0]
        lower, upper, step = low[unsettled], high[unsettled], at - excess / np.maximum(slope, 1e-9)
        is_inside = ((lower < step) & (step < upper)) | (step == at)
        roots[unsettled] = np.where(is_inside, step, (lower + upper) / 2)
        unsettled = unsettled[np.abs(roots[unsettled] - at) > _SETTLED]
    return roots


def _positive_definite(matrix: np.ndarray, least: float) -> np.ndarray:
    """Correlations estimated pair by pair need not fit together."""
    variances, axes = np.linalg.eigh(matrix)
    if variances[0] >= least:
        return matrix
    matrix = (axes * np.maximum(variances, least)) @ axes.T
    deviations = np.sqrt(matrix.diagonal())
    return matrix / np.outer(deviations, deviations)
