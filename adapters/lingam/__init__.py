"""The lingam package. Keywords keep its names and defaults, but ICA is seeded with 0."""

from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from ..marks import from_lingam_weights as to_marks
from ..method import PROBABILITY, Fit, Method, one_of, thread_budget, whole_from


def _estimator(module: str, class_name: str, **params: Any) -> Fit:
    estimator = getattr(import_module(module), class_name)
    return lambda data: estimator(**params).fit(data).adjacency_matrix_


def lingam_methods(module: str) -> dict[str, Method]:
    """The methods of lingam, or of the fork of it that causal-learn carries."""
    return {
        "direct_lingam": Method(
            "dag",
            partial(_estimator, module, "DirectLiNGAM"),
            {"measure": one_of("pwling", "kernel")},
            to_marks,
        ),
        "ica_lingam": Method(
            "dag",
            partial(_estimator, module, "ICALiNGAM", random_state=0),
            {"random_state": whole_from(0), "max_iter": whole_from(1)},
            to_marks,
        ),
        "bottom_up_parce_lingam": Method(
            "pag",
            partial(_estimator, module, "BottomUpParceLiNGAM"),
            {"alpha": PROBABILITY},
            to_marks,
        ),
    }


def resit(**params: Any) -> Fit:
    """It has no default regressor; this is the one of its tutorial."""
    from sklearn.ensemble import RandomForestRegressor

    forest = RandomForestRegressor(max_depth=4, random_state=0, n_jobs=thread_budget())
    return _estimator("lingam", "RESIT", regressor=forest, **params)


def var_lingam(lags: int = 1, criterion: str = "bic") -> Fit:
    """With a criterion, `lags` is the most that it may choose."""
    from lingam import VARLiNGAM

    chooser = None if criterion == "none" else criterion
    return lambda data: VARLiNGAM(lags=lags, criterion=chooser).fit(data).adjacency_matrices_


def lagged_marks(weights: Any) -> np.ndarray:
    """From `[lag, effect, cause]`. Node `lag * d + i` is series i, so many steps earlier."""
    depth, d, _ = np.shape(weights)
    return to_marks(np.vstack([np.hstack(list(weights)), np.zeros((d * (depth - 1), d * depth))]))


METHODS = lingam_methods("lingam") | {
    "resit": Method("dag", resit, {"alpha": PROBABILITY}, to_marks),
    "var_lingam": Method(
        "dag",
        var_lingam,
        {"lags": whole_from(1), "criterion": one_of("bic", "aic", "hqic", "fpe", "none")},
        lagged_marks,
    ),
}
