"""A test for any smooth dependence: RCoT, of Strobl, Zhang and Visweswaran (2019).

A few Fourier features of x and of y are regressed on many random ones of the given variables. If x
and y are independent given those, what is left of the two is uncorrelated. All features are of
ranks, so no monotone change of a column's scale matters, and no outlier does.
"""

import functools
import math
from collections.abc import Sequence

import numpy as np

from andrey.independence.base import IndependenceTest
from andrey.independence.hsic import log_tail
from andrey.independence.verdict import NO_VERDICT

# Ranks run from -1 to 1. The features of x and y sample the spectrum of a smooth kernel.
_FREQUENCIES = np.array([1.0, 3.0, 5.5])
# Cosines, then sines. The middle cosine is what sees a change of spread alone.
_WEIGHTS = np.array([1.0, 0.5, 0.1, 1.0, 0.35, 0.1])
_SPREAD_OF_FREQUENCIES = 3.0  # of the random features, for one given variable
_RIDGE = 1e-7
_FEWEST_ROWS = 20
_CELLS_KEPT = 2**24


class RandomFeatureTest(IndependenceTest):
    budget = 5_000

    def __init__(self, standard: np.ndarray) -> None:
        """`standard` is rows by variables, each of mean 0, with NaN in the gaps."""
        self._ranks = np.array([_signed_ranks(column) for column in standard.T])
        self._has_gaps = np.isnan(self._ranks).any(axis=1)
        kept = max(_CELLS_KEPT // (len(standard) * _feature_count(len(standard), 3)), 2)
        self._basis = functools.lru_cache(kept)(self._basis_of_all_rows)
        self._residual = functools.lru_cache(16 * kept)(self._residual_of_all_rows)
        self._measure = functools.lru_cache(2**18)(self._measure_afresh)

    def log_p(self, x: int, y: int, given: Sequence[int]) -> float:
        return self.measure(x, y, given)[2]

    def measure(self, x: int, y: int, given: Sequence[int]) -> tuple[float, float, float]:
        return self._measure(min(x, y), max(x, y), tuple(sorted(given)))

    def _measure_afresh(self, x: int, y: int, given: tuple[int, ...]) -> tuple[float, float, float]:
        members = [x, y, *given]
        if not self._has_gaps[members].any():
            return _compare(self._residual(x, given), self._residual(y, given))
        ranks = self._ranks[members]
        ranks = ranks[:, ~np.isnan(ranks).any(axis=0)]
        if ranks.shape[1] < _FEWEST_ROWS or not np.ptp(ranks[:2], axis=1).all():
            return NO_VERDICT
        basis = _basis(ranks[2:])
        return _compare(_residual(ranks[0], basis), _residual(ranks[1], basis))

    def _basis_of_all_rows(self, given: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
        return _basis(self._ranks[list(given)])

    def _residual_of_all_rows(self, v: int, given: tuple[int, ...]) -> np.ndarray:
        return _residual(self._ranks[v], self._basis(given))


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


def _basis(ranks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Nearly orthonormal features of these variables, and the share of each row that they leave."""
    given, rows = ranks.shape
    features = np.ones((1, rows))
    if given:
        pairs = max(_feature_count(rows, given) // 2, 1)
        frequencies = np.random.default_rng(given).standard_normal((pairs, given))
        spread = _SPREAD_OF_FREQUENCIES * (rows / 1000) ** 0.15 / given**0.5
        angles = (spread * frequencies @ ranks).astype(np.float32)
        # Ranks squeeze the tails, where these follow a function that is smooth in the values.
        tails = np.arctanh(ranks)
        features = np.vstack([features, tails, np.abs(tails), np.cos(angles), np.sin(angles)])
    products = features @ features.T + _RIDGE * rows * np.eye(len(features))
    basis = np.linalg.inv(np.linalg.cholesky(products)) @ features
    return basis, np.maximum(1 - np.einsum("ij,ij->j", basis, basis), 1e-3)


def _residual(ranks: np.ndarray, fit: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    basis, left = fit
    angles = np.outer(_FREQUENCIES, ranks)
    features = _WEIGHTS[:, None] * np.vstack([np.cos(angles), np.sin(angles)])
    features -= features.mean(axis=1, keepdims=True)
    residual = features - (features @ basis.T) @ basis
    # A row that the fit follows closely shows too little of its own noise.
    return np.array([residual, residual / left**0.25])


def _compare(of_x: np.ndarray, of_y: np.ndarray) -> tuple[float, float, float]:
    """The statistic and degrees of freedom are those of the nearest chi-square; ln p is finer."""
    value = float(np.square(of_x[0] @ of_y[0].T).sum())
    products = (of_x[1][:, None] * of_y[1]).reshape(-1, of_x.shape[2])
    weights = np.maximum(np.linalg.eigvalsh(products @ products.T), 0)
    if weights.sum() < 1e-12:
        return 0.0, 1.0, 0.0  # the given variables fix x or y
    scale = weights.sum() / (weights @ weights)
    # Rounded, so that the order of the rows breaks no tie.
    return value * scale, weights.sum() * scale, round(log_tail(value, weights), 4)
