"""pyAgrum, for categorical columns. It reads tables from CSV files, and that is not timed."""

from typing import Any

import numpy as np

from ..marks import from_adjacency
from ..method import Fit, Method, thread_budget, whole_from


def to_marks(graph: Any) -> np.ndarray:
    """Endpoint marks from the result of `learnDAG` or `learnPDAG`, in the order of its nodes."""
    adjacency = np.zeros((graph.size(), graph.size()))
    for source, target in graph.arcs():
        adjacency[source, target] = 1
    for one, other in graph.edges() if hasattr(graph, "edges") else ():
        adjacency[one, other] = adjacency[other, one] = 1
    return from_adjacency(adjacency)


def _learner(data: np.ndarray) -> Any:
    import pandas
    import pyagrum

    if (data != np.round(data)).any():
        raise ValueError("pyAgrum takes categorical columns without gaps.")
    frame = pandas.DataFrame(data.astype(int)).add_prefix("x")
    return pyagrum.BNLearner(frame)


def _threads(most: int | None) -> int:
    return min(thread_budget(), most or thread_budget())


def hill_climbing(max_indegree: int | None = None, threads: int | None = None) -> Fit:
    """With the textbook BIC."""

    def fit(learner: Any) -> Any:
        learner.setNumberOfThreads(_threads(threads))
        learner.useGreedyHillClimbing()
        learner.useScoreBIC()
        learner.useNoPrior()
        if max_indegree is not None:
            learner.setMaxIndegree(max_indegree)
        return learner.learnDAG()

    return fit


def miic(threads: int | None = None) -> Fit:
    def fit(learner: Any) -> Any:
        learner.setNumberOfThreads(_threads(threads))
        learner.useMIIC()
        return learner.learnPDAG()

    return fit


_THREADS = {"threads": whole_from(1)}  # to use fewer than the campaign allows

METHODS = {
    "hc": Method(
        "dag", hill_climbing, {"max_indegree": whole_from(0), **_THREADS}, to_marks, _learner
    ),
    "miic": Method("pdag", miic, _THREADS, to_marks, _learner),
}
