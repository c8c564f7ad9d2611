"""The score for a few fixed targets: a matrix for the rows in which each variable is free."""

from collections.abc import Callable

import numpy as np

from andrey.graphs.interventions import signatures_of
from andrey.scores.bound import bind
from andrey.scores.by_variable import by_variable
from andrey.scores.changing.series import Series
from andrey.scores.gaussian import gaussian_bic
from andrey.scores.interface import Score
from andrey.statistics.products import products_of

_MOST_CELLS = 2**23  # of all the matrices
_LEAST_VARIANCE = 1e-9


def scores_on_free_rows(
    s: Series, is_target: np.ndarray, penalty: float, max_parents: int
) -> Callable[[], Score] | None:
    """For variables of one column each. None if the matrices would be too large."""
    signatures = signatures_of(is_target)
    patterns = is_target[np.unique(signatures, return_index=True)[1]]
    if not 0 < len(patterns) * len(signatures) ** 2 <= _MOST_CELLS:
        return None
    products = np.zeros((len(patterns), *s.pooled.shape))
    for e, is_set in enumerate(patterns.T):
        part = s.centred[:, s.starts[e] : s.starts[e + 1]]
        products[~is_set] += products_of(part)
    rows = np.maximum(~patterns @ s.sizes, 1)
    # A column that does not vary in those rows is uncorrelated with the others.
    diagonals = np.einsum("kii->ki", products)
    diagonals[diagonals < _LEAST_VARIANCE * rows[:, None]] = 1.0
    deviations = np.sqrt(diagonals)
    products /= deviations[:, :, None] * deviations[:, None, :]

    def new_score() -> Score:
        parts = zip(products, rows.tolist(), strict=True)
        scores = [bind(gaussian_bic(matrix, size, penalty, max_parents)) for matrix, size in parts]
        return by_variable(scores, signatures)

    return new_score
