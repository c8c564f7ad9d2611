"""pgmpy. Keywords keep its names and defaults; `categorical` gives the columns' type."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..marks import from_adjacency
from ..method import BOOLEAN, PROBABILITY, Fit, Method, one_of, whole_from


def to_marks(adjacency: Any, names: Any = None) -> np.ndarray:
    """Endpoint marks from `adjacency_matrix_`, in the order of `names`, or else of x0, x1, ...

    pgmpy orders that DataFrame's rows and columns differently from one process to the next.
    """
    order = [f"x{i}" for i in range(len(adjacency))] if names is None else list(names)
    return from_adjacency(adjacency.loc[order, order].to_numpy())


def hill_climbing(**params: Any) -> Fit:
    from pgmpy.causal_discovery import HillClimbSearch

    return _search(HillClimbSearch, **params)


def pc(**params: Any) -> Fit:
    from pgmpy.causal_discovery import PC

    return _search(PC, **params)


def _search(estimator: Callable[..., Any], categorical: bool = False, **params: Any) -> Fit:
    import pandas

    def fit(data: np.ndarray) -> Any:
        frame = pandas.DataFrame(data, columns=[f"x{i}" for i in range(data.shape[1])])
        if categorical:
            frame = frame.astype(int).astype("category")
        return estimator(show_progress=False, **params).fit(frame).adjacency_matrix_

    return fit


_HILL_CLIMBING_KEYWORDS = {
    "categorical": BOOLEAN,
    "scoring_method": one_of("bic-d", "bic-g", "bdeu", "k2"),
    "tabu_length": whole_from(0),
    "max_indegree": whole_from(0),
}
_PC_KEYWORDS = {
    "categorical": BOOLEAN,
    "variant": one_of("orig", "stable", "parallel"),
    "ci_test": one_of("chi_square", "g_sq", "fisher_z"),
    "significance_level": PROBABILITY,
    "max_cond_vars": whole_from(0),
    "n_jobs": whole_from(1),
}

METHODS = {
    "hc": Method("cpdag", hill_climbing, _HILL_CLIMBING_KEYWORDS, to_marks),
    "pc": Method("cpdag", pc, _PC_KEYWORDS, to_marks),
}
