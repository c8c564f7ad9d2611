"""A test for any smooth dependence: RCoT, of Strobl, Zhang and Visweswaran (2019).

A few Fourier features of x and of y are regressed on many random ones of the given variables. If x
and y are independent given those, what is left of the two is uncorrelated. All features are of
ranks, so no monotone change of a column's scale matters, and no outlier does.
"""

import contextlib
import functools
import math
from collections.abc import Iterable, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from andrey.independence.base import Given, IndependenceTest, Pair
from andrey.independence.hsic import log_tail
from andrey.independence.verdict import NO_VERDICT
from andrey.statistics.blas import one_blas_thread

# Ranks run from -1 to 1. The features of x and y sample the spectrum of a smooth kernel.
_FREQUENCIES = np.array([1.0, 3.0, 5.5])
# Cosines, then sines. The middle cosine is what sees a change of spread alone.
_WEIGHTS = np.array([1.0, 0.5, 0.1, 1.0, 0.35, 0.1])
_SPREAD_OF_FREQUENCIES = 3.0  # of the random features, for one given variable
_RIDGE = 1e-7
_FEWEST_ROWS = 20
_CELLS_KEPT = 2**24
_SIDE_OF_TILE = 16  # variables
_ROWS_WORTH_THREADS = 20_000
_NOTHING_LEFT = 1e-12
_LARGEST_ROUGH_ALPHA = 0.05  # nearer to the middle, the bounds on the tail do not hold


class _Fit(NamedTuple):
    """What a regression on some variables needs."""

    basis: np.ndarray  # nearly orthonormal features of them
    boost: np.ndarray  # per row: one that the fit follows closely shows too little of its own noise


class _Residuals(NamedTuple):
    plain: np.ndarray  # [variable, feature, row]
    boosted: np.ndarray  # in single precision, since it only gives the weights


class RandomFeatureTest(IndependenceTest):
    budget = 5_000

    def __init__(self, standard: np.ndarray) -> None:
        """`standard` is rows by variables, each of mean 0, with NaN in the gaps."""
        self._ranks = np.array([_signed_ranks(column) for column in standard.T])
        self._with_gaps = set(np.flatnonzero(np.isnan(self._ranks).any(axis=1)).tolist())
        rows = len(standard)
        kept = max(_CELLS_KEPT // (rows * len(_WEIGHTS)), 2)
        self._features = functools.lru_cache(kept)(lambda v: _features(self._ranks[v]))
        self._side_of_tile = min(max(kept // 8, 1), _SIDE_OF_TILE)
        self._fit = functools.lru_cache(1)(lambda given: _fit(self._ranks[list(given)]))
        self._threads = one_blas_thread if rows < _ROWS_WORTH_THREADS else contextlib.nullcontext
        self._measure = functools.lru_cache(2**18)(self._measure_afresh)

    def log_p(self, x: int, y: int, given: Sequence[int]) -> float:
        return self.measure(x, y, given)[2]

    def measure(self, x: int, y: int, given: Sequence[int]) -> tuple[float, float, float]:
        with self._threads():
            return self._measure(min(x, y), max(x, y), tuple(sorted(given)))

    def log_ps(
        self, pairs: Sequence[Pair], given: Given, alpha: float | None = None
    ) -> Iterable[float]:
        """Pairs without gaps share one regression, and are compared a tile of them at a time."""
        complete = [pair for pair in pairs if self._is_complete(*pair, *given)]
        variables = sorted({v for pair in complete for v in pair})
        band = {v: place // self._side_of_tile for place, v in enumerate(variables)}
        tiles: dict[Pair, list[Pair]] = {}
        for x, y in complete:
            tiles.setdefault((band[x], band[y]), []).append((x, y))
        found: dict[Pair, float] = {}
        with self._threads():
            for own in tiles.values():
                found.update(zip(own, self._log_ps_of_tile(own, given, alpha), strict=True))
        return (found[pair] if pair in found else self.log_p(*pair, given) for pair in pairs)

    def _is_complete(self, *variables: int) -> bool:
        return self._with_gaps.isdisjoint(variables)

    def _log_ps_of_tile(self, pairs: list[Pair], given: Given, alpha: float | None) -> list[float]:
        variables = sorted({v for pair in pairs for v in pair})
        xs, ys = np.searchsorted(variables, np.sort(pairs).T)
        left = _residuals(np.array([self._features(v) for v in variables]), self._fit(given))
        found = np.full(len(pairs), np.nan)
        if alpha is not None and alpha <= _LARGEST_ROUGH_ALPHA:
            found = _compare_roughly(left, xs, ys, alpha)
        for k in np.flatnonzero(np.isnan(found)).tolist():
            found[k] = _compare(left, xs[k], ys[k])[2]
        return found.tolist()

    def _measure_afresh(self, x: int, y: int, given: Given) -> tuple[float, float, float]:
        if self._is_complete(x, y, *given):
            features, fit = [self._features(x), self._features(y)], self._fit(given)
        else:
            ranks = self._ranks[[x, y, *given]]
            ranks = ranks[:, ~np.isnan(ranks).any(axis=0)]
            if ranks.shape[1] < _FEWEST_ROWS or not np.ptp(ranks[:2], axis=1).all():
                return NO_VERDICT
            features, fit = [_features(ranks[0]), _features(ranks[1])], _fit(ranks[2:])
        return _compare(_residuals(np.array(features), fit), 0, 1)


def _signed_ranks(column: np.ndarray) -> np.ndarray:
    """From -1 to 1, with the longer tail on top so that a change of sign changes nothing."""
    ranks, is_seen = column.copy(), ~np.isnan(column)
    seen = column[is_seen]
    _, places, sizes = np.unique(seen, return_inverse=True, return_counts=True)
    middles = (2 * sizes.cumsum() - sizes) / len(seen) - 1
    ranks[is_seen] = middles[places] * (-1 if np.mean(seen**3) < -1e-9 else 1)
    return ranks


def _feature_count(rows: int, given: int) -> int:
    """More rows show a smaller misfit of the regression as dependence, so they need more."""
    return int(min(rows / 3, (0.8, 2.4, 6.0)[min(given, 3) - 1] * math.sqrt(rows), 400))


def _fit(ranks: np.ndarray) -> _Fit:
    from scipy.linalg import blas, lapack

    given, rows = ranks.shape
    pairs = max(_feature_count(rows, given) // 2, 1) if given else 0
    features = np.empty((1 + 2 * given + 2 * pairs, rows))
    features[0] = 1.0
    if given:
        spread = _SPREAD_OF_FREQUENCIES * (rows / 1000) ** 0.15 / given**0.5
        angles = (spread * _random_frequencies(pairs, given) @ ranks).astype(np.float32)
        # Ranks squeeze the tails, where these follow a function that is smooth in the values.
        features[1 : 1 + given] = tails = np.arctanh(ranks)
        features[1 + given : 1 + 2 * given] = np.abs(tails)
        features[-2 * pairs : -pairs], features[-pairs:] = np.cos(angles), np.sin(angles)
    products = blas.dsyrk(1.0, features.T, trans=1)
    products.flat[:: len(products) + 1] += _RIDGE * rows
    factor = lapack.dpotrf(products, overwrite_a=True)[0]
    whitening = lapack.dtrtri(factor, overwrite_c=True)[0]
    basis = blas.dtrmm(1.0, whitening, features.T, side=1, overwrite_b=True).T
    left = np.maximum(1 - np.einsum("ij,ij->j", basis, basis), 1e-3)
    return _Fit(basis, 1 / np.sqrt(np.sqrt(left)))


@functools.lru_cache
def _random_frequencies(pairs: int, given: int) -> np.ndarray:
    return np.random.default_rng(given).standard_normal((pairs, given))


def _features(ranks: np.ndarray) -> np.ndarray:
    angles = np.outer(_FREQUENCIES, ranks)
    features = _WEIGHTS[:, None] * np.vstack([np.cos(angles), np.sin(angles)])
    return features - features.mean(axis=1, keepdims=True)


def _residuals(features: np.ndarray, fit: _Fit) -> _Residuals:
    """`features` is variables by features by rows, and is spent."""
    from scipy.linalg.blas import dgemm

    flat = features.reshape(-1, features.shape[-1]).T
    slopes = dgemm(1.0, fit.basis.T, flat, trans_a=True)
    dgemm(-1.0, fit.basis.T, slopes, 1.0, flat, overwrite_c=True)
    return _Residuals(features, np.multiply(features, fit.boost, dtype=np.float32))


def _compare(left: _Residuals, x: int, y: int) -> tuple[float, float, float]:
    """The statistic and degrees of freedom are those of the nearest chi-square; ln p is finer.

    Under independence, the sum of the squared products is a weighted sum of squared normals.
    """
    sums = (left.plain[x] @ left.plain[y].T).ravel()
    value = float(sums @ sums)
    products = (left.boosted[x, :, None] * left.boosted[y]).reshape(len(sums), -1)
    weights = np.maximum(np.linalg.eigvalsh((products @ products.T).astype(float)), 0)
    if (mean := weights.sum()) < _NOTHING_LEFT:
        return 0.0, 1.0, 0.0  # the given variables fix x or y
    scale = mean / (weights @ weights)
    # Rounded, so that the order of the rows breaks no tie.
    return value * scale, mean * scale, round(log_tail(value, weights), 4)


def _compare_roughly(left: _Residuals, xs: np.ndarray, ys: np.ndarray, alpha: float) -> np.ndarray:
    """0 or -inf where the diagonal of the weights' matrix shows on which side of alpha p lies, and
    NaN elsewhere.

    The diagonal gives the sum's mean, and less than its variance. The sum's tail is thicker than a
    normal's, and thinner than that of a single square.
    """
    values = np.square(_products(left.plain)[xs, :, ys]).sum(axis=(1, 2))
    diagonals = _products(np.square(left.boosted))[xs, :, ys].astype(float)
    means, deviations = diagonals.sum(axis=(1, 2)), np.sqrt(2 * (diagonals**2).sum(axis=(1, 2)))
    near, far = _bounds(alpha)
    is_near = (means < _NOTHING_LEFT) | (values < means + near * deviations)
    return np.where(is_near, 0.0, np.where(values > means * far, -np.inf, np.nan))


def _products(features: np.ndarray) -> np.ndarray:
    """Summed over the rows, as [variable, feature, variable, feature]."""
    flat = features.reshape(-1, features.shape[-1])
    return (flat @ flat.T).reshape(features.shape[:2] * 2)


@functools.lru_cache
def _bounds(alpha: float) -> tuple[float, float]:
    """The quantiles of a normal and of its square, with room for the error of `log_tail`."""
    quantile = NormalDist().inv_cdf
    return -quantile(alpha) - 0.2, 1.05 * quantile(max(alpha / 2, 5e-324)) ** 2
