"""flopsearch. Textbook BIC is `lambda_bic=1`. It cannot be seeded, so its repeats may differ."""

import numpy as np
from numpy.typing import ArrayLike

from ..marks import from_adjacency, square
from ..method import POSITIVE, Fit, Method, whole_from


def to_marks(matrix: ArrayLike) -> np.ndarray:
    """Endpoint marks from the result of `flop`: 1 for row -> column, 2 both ways if undirected."""
    return from_adjacency(square(matrix, codes=(0, 1, 2)))


def flop(lambda_bic: float = 2.0, restarts: int = 0) -> Fit:
    """The package has no default penalty; 2 is its authors' advice. Its `timeout` never returns."""
    import flopsearch

    return lambda data: flopsearch.flop(data, float(lambda_bic), restarts=restarts)


METHODS = {
    "flop": Method("cpdag", flop, {"lambda_bic": POSITIVE, "restarts": whole_from(0)}, to_marks)
}
