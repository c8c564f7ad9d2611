"""Series that depend on their own past and on each other's."""

from collections.abc import Callable, Sequence

import numpy as np

from andrey.errors import InputError
from andrey.graphs.lags import lagged_name, window_labels
from andrey.graphs.structure import GraphStructure, default_labels

LAGS = 3
_OWN = (0.4, 0.9)
_SHARE_WITHIN_A_STEP = 0.3
_WARM_UP = 300
_MOST_GAIN = 0.98  # the size of the largest root
_TRIES, _SHRINK = 20, 0.95
MOST_SERIES = 1000


def draw_slopes(
    d: int, degree: float, weights: tuple[float, float], rng: np.random.Generator
) -> np.ndarray:
    """`[lag, cause, effect]` of a stationary model. No two series have more than one link."""
    if d > MOST_SERIES:
        raise InputError(f"d can be {MOST_SERIES:,} at most for series, not {d:,}.")
    firsts, seconds = np.triu_indices(d, 1)
    count, place = min(len(firsts), round(degree * d / 2)), rng.permutation(d)
    chosen = rng.choice(len(firsts), count, replace=False)
    lags = np.where(rng.random(count) < _SHARE_WITHIN_A_STEP, 0, rng.integers(1, LAGS + 1, count))
    # Within a step the links follow one order. The others go either way, and so make feedback.
    is_turned = (lags > 0) & (rng.random(count) < 0.5)
    causes = place[np.where(is_turned, seconds[chosen], firsts[chosen])]
    effects = place[np.where(is_turned, firsts[chosen], seconds[chosen])]
    slopes = np.zeros((LAGS + 1, d, d))
    while True:
        for _ in range(_TRIES):
            slopes[1][np.diag_indices(d)] = rng.uniform(*_OWN, d)
            slopes[lags, causes, effects] = rng.uniform(*weights, count) * rng.choice(
                [-1, 1], count
            )
            if _is_stable(slopes):
                return slopes
        weights = weights[0] * _SHRINK, weights[1] * _SHRINK


def run(slopes: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """The series that this noise drives, less the first steps, in which they forget their start."""
    from scipy.sparse import csr_array

    d = slopes.shape[1]
    within = np.linalg.inv(np.eye(d) - slopes[0])
    from_past = csr_array(np.vstack(list(slopes[:0:-1])).T)
    mixing = csr_array(np.where(np.abs(within) > 1e-14, within, 0).T)
    values = np.zeros((len(noise) + LAGS, d))
    for t, shocks in enumerate(noise):
        values[t + LAGS] = mixing @ (from_past @ values[t : t + LAGS].ravel() + shocks)
    return values[LAGS + _WARM_UP :]


def sample_series(
    d: int,
    n: int,
    degree: float,
    weights: tuple[float, float],
    noise: Callable[[np.random.Generator, int], np.ndarray],
    rng: np.random.Generator,
) -> tuple[np.ndarray, GraphStructure]:
    slopes = draw_slopes(d, degree, weights, rng)
    values = run(slopes, noise(rng, (n + _WARM_UP) * d).reshape(-1, d))
    return values, graph_of_slopes(slopes, default_labels(d))


def graph_of_slopes(slopes: np.ndarray, names: Sequence[str]) -> GraphStructure:
    edges = [(lagged_name(names[i], lag), "-->", names[j]) for lag, i, j in np.argwhere(slopes)]
    return GraphStructure.from_edges(edges, labels=window_labels(names, len(slopes) - 1))


def _is_stable(slopes: np.ndarray) -> bool:
    """Only a set of series that feed each other can grow, so each is judged alone."""
    from scipy.sparse.csgraph import connected_components

    count, owners = connected_components(slopes.any(axis=0), connection="strong")
    for members in (np.flatnonzero(owners == k) for k in range(count)):
        if (d := len(members)) > 1:
            own = slopes[:, members][:, :, members]
            companion = np.eye(LAGS * d, k=d)
            companion[:, :d] = np.vstack(list(own[1:])) @ np.linalg.inv(np.eye(d) - own[0])
            if np.abs(np.linalg.eigvals(companion)).max() > _MOST_GAIN:
                return False
    return True
