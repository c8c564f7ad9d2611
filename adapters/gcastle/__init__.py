"""gCastle. Keywords keep its names and defaults, but ICA is seeded with 0."""

from functools import partial
from typing import Any

import numpy as np

from ..marks import from_adjacency as to_marks
from ..method import POSITIVE, PROBABILITY, Allowed, Fit, Method, one_of, whole_from


def _learner(class_name: str, **params: Any) -> Fit:
    from castle import algorithms

    def fit(data: np.ndarray) -> np.ndarray:
        # A new object for every fit: a reused GES keeps scoring its first dataset.
        learner = getattr(algorithms, class_name)(**params)
        learner.learn(data)
        return learner.causal_matrix

    return fit


_THRESHOLD = Allowed("0 or a positive number", lambda value: value == 0 or POSITIVE.test(value))

METHODS = {
    "pc": Method(
        "cpdag",
        partial(_learner, "PC"),
        {"variant": one_of("original", "stable"), "alpha": PROBABILITY},
        to_marks,
    ),
    "ges": Method("cpdag", partial(_learner, "GES"), {}, to_marks),
    "direct_lingam": Method(
        "dag",
        partial(_learner, "DirectLiNGAM"),
        {"measure": one_of("pwling", "kernel"), "thresh": _THRESHOLD},
        to_marks,
    ),
    "ica_lingam": Method(
        "dag",
        partial(_learner, "ICALiNGAM", random_state=0),
        {"random_state": whole_from(0), "max_iter": whole_from(1), "thresh": _THRESHOLD},
        to_marks,
    ),
}
