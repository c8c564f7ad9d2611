"""Saying where the noise looks Gaussian, which leaves LiNGAM nothing to orient an edge by."""

import math

import numpy as np

from andrey.errors import quoted
from andrey.graphs.marks import CIRCLE, NONE, positions
from andrey.notes import Note, Topic, note

# Strict, because a search for a causal order favours residuals that stray from Gaussian by chance.
_LEVEL = 0.002
_FEWEST_ROWS = 20  # the test's approximations need these


def gaussian_notes(
    series: np.ndarray, weights: np.ndarray, marks: np.ndarray, names: np.ndarray
) -> list[Note]:
    """A note on the edges that have a Gaussian-looking residual at both ends, if there are any."""
    starts, ends = positions(np.triu(marks != NONE))
    if len(starts) == 0:
        return []
    is_gaussian = normality_p_values(series - weights.T @ series) > _LEVEL
    if not is_gaussian.all():
        # A variable left unordered is a sum of noises, which may look Gaussian though none is.
        is_gaussian &= (marks != CIRCLE).all(axis=1)
    doubtful = is_gaussian[starts] & is_gaussian[ends]
    if not doubtful.any():
        return []
    named = sorted({*names[starts[doubtful]], *names[ends[doubtful]]})
    return [_gaussian_noise(named, int(doubtful.sum()), len(starts))]


@note(Topic.GAUSSIAN_NOISE)
def _gaussian_noise(columns: list[str], doubtful: int, edges: int) -> str:
    return (
        f"The residuals of {quoted(columns)} look Gaussian, so the directions of the edges among "
        f"them ({doubtful} of {edges}) are not identified. A method that returns a CPDAG, such as "
        "pc, shows which directions hold without non-Gaussian noise."
    )


def normality_p_values(centred: np.ndarray) -> np.ndarray:
    """D'Agostino and Pearson's K² test of each series, from its skewness and kurtosis."""
    n = centred.shape[1]
    if n < _FEWEST_ROWS:
        return np.ones(len(centred))
    squares = centred * centred
    variance = np.maximum(squares.mean(axis=1), 1e-100)
    skewness = np.einsum("ij,ij->i", squares, centred) / n / variance**1.5
    kurtosis = np.einsum("ij,ij->i", squares, squares) / n / variance**2
    return np.exp(-(_skewness_score(skewness, n) ** 2 + _kurtosis_score(kurtosis, n) ** 2) / 2)


def _skewness_score(skewness: np.ndarray, n: int) -> np.ndarray:
    """D'Agostino's (1970) transformation to a standard normal."""
    scaled = skewness * math.sqrt((n + 1) * (n + 3) / (6 * (n - 2)))
    tails = 3 * (n * n + 27 * n - 70) * (n + 1) * (n + 3) / ((n - 2) * (n + 5) * (n + 7) * (n + 9))
    shape = math.sqrt(2 * (tails - 1)) - 1
    return np.arcsinh(scaled * math.sqrt((shape - 1) / 2)) / math.sqrt(math.log(shape) / 2)


def _kurtosis_score(kurtosis: np.ndarray, n: int) -> np.ndarray:
    """Anscombe and Glynn's (1983) transformation to a standard normal."""
    variance = 24 * n * (n - 2) * (n - 3) / ((n + 1) ** 2 * (n + 3) * (n + 5))
    scaled = (kurtosis - 3 * (n - 1) / (n + 1)) / math.sqrt(variance)
    skew = 6 * (n * n - 5 * n + 2) / ((n + 7) * (n + 9))
    skew *= math.sqrt(6 * (n + 3) * (n + 5) / (n * (n - 2) * (n - 3)))
    freedom = 6 + 8 / skew * (2 / skew + math.sqrt(1 + 4 / skew**2))
    # Below zero lie tails too light for the transformation, and so far from Gaussian.
    spread = np.maximum(1 + scaled * math.sqrt(2 / (freedom - 4)), 1e-9)
    return (1 - 2 / (9 * freedom) - np.cbrt((1 - 2 / freedom) / spread)) * math.sqrt(4.5 * freedom)
