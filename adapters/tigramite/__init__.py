"""The tigramite package: PCMCI+ with partial correlation. Keywords keep its names."""

from typing import Any

import numpy as np

from ..marks import ARROW, TAIL
from ..method import PROBABILITY, Fit, Method, whole_from


def pcmciplus(tau_max: int = 1, pc_alpha: float = 0.01) -> Fit:
    from tigramite.data_processing import DataFrame
    from tigramite.independence_tests.parcorr import ParCorr
    from tigramite.pcmci import PCMCI

    def fit(data: np.ndarray) -> Any:
        search = PCMCI(dataframe=DataFrame(data), cond_ind_test=ParCorr(), verbosity=0)
        return search.run_pcmciplus(tau_min=0, tau_max=tau_max, pc_alpha=pc_alpha)["graph"]

    return fit


def to_marks(graph: np.ndarray) -> np.ndarray:
    """From its symbols at `[i, j, lag]`. Node `lag * d + i` is series i, so many steps earlier.

    A conflict, `x-x`, is an edge without a direction, as `o-o` is.
    """
    d, _, depth = graph.shape
    marks = np.zeros((d * depth, d * depth), np.int8)
    for i, j, lag in np.argwhere(graph != ""):
        symbol, source = graph[i, j, lag], lag * d + i
        marks[source, j] = ARROW if symbol == "<--" else TAIL
        marks[j, source] = ARROW if symbol == "-->" else TAIL
    return marks


METHODS = {
    "pcmciplus": Method(
        "pdag", pcmciplus, {"tau_max": whole_from(1), "pc_alpha": PROBABILITY}, to_marks
    )
}
