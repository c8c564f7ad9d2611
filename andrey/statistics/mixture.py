"""Normal scores for a column whose rows come from several environments."""

import numpy as np

from andrey.statistics.ranks import normal_scores

_GRID = 200
_MOST_ROUNDS, _MOST_WORK = 30, 400  # the second in rounds times environments
_LEAST_DEVIATION = 0.02


def mixture_scores(values: np.ndarray, codes: np.ndarray, *, is_near: bool = False) -> np.ndarray:
    """The monotone image of `values` that is Gaussian in each environment. Gaps stay.

    The normal scores of all rows together would bend every line that an experiment moves along.
    So the ranks are mapped to the quantiles of a mixture, which is fitted to the result in turn.
    With `is_near`, the values are nearly that image already, and one round is enough.
    """
    from scipy.special import ndtr, ndtri

    found, is_seen = normal_scores(values), ~np.isnan(values)
    codes = np.unique(codes[is_seen], return_inverse=True)[1]
    pooled = scores = found[is_seen]
    scores, sizes = values[is_seen] if is_near else scores, np.bincount(codes)
    for _ in range(1 if is_near else min(_MOST_ROUNDS, _MOST_WORK // len(sizes))):
        means = np.bincount(codes, scores) / sizes
        # One row of the usual spread steadies the smallest environments.
        squares = np.bincount(codes, (scores - means[codes]) ** 2)
        spreads = np.sqrt((squares + squares.sum() / sizes.sum()) / (sizes + 1))
        spreads = np.maximum(spreads, _LEAST_DEVIATION)
        grid = np.linspace((means - 5 * spreads).min(), (means + 5 * spreads).max(), _GRID)
        below = ndtr((grid[:, None] - means) / spreads) @ sizes / sizes.sum()
        scores = np.interp(pooled, ndtri(np.clip(below, 1e-15, 1 - 1e-15)), grid)
        scores = (scores - scores.mean()) / scores.std()
    found[is_seen] = scores
    return found
