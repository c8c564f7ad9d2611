"""The adjustment identification distance (Henckel, Würtzen and Weichwald 2024), by gadjid."""

from typing import Any

import numpy as np

from andrey.graphs.lags import is_of_series
from andrey.graphs.marks import ARROW, TAIL
from andrey.metrics.comparison import aligned_marks, in_class
from andrey.metrics.lagged import on_equal_terms
from andrey.result import GraphLike, measured_structure, structure_of

# gadjid cannot be interrupted, and for optimal sets its time grows with the cube of the nodes.
_MOST_NODES = {"parent_aid": 5000, "ancestor_aid": 5000, "oset_aid": 1000}


def adjustment_distance(estimate: GraphLike, truth: GraphLike) -> dict[str, Any]:
    """For how many ordered pairs the estimate misleads about the effect of one on the other.

    Parameters
    ----------
    estimate, truth : result or graph
        Their nodes are matched by name. A true DAG is first put in the estimate's class.

    Returns
    -------
    dict
        `parent_aid`, `ancestor_aid` and `oset_aid` count the pairs when adjusting for the parents,
        the ancestors or the optimal set, out of `aid_pairs`. Where one is None, `aid_note` says
        why.

    Raises
    ------
    InputError
        If the two graphs have different nodes.

    References
    ----------
    Henckel, Würtzen and Weichwald (2024).

    Examples
    --------
    >>> truth = andrey.GraphStructure.from_edges([("rain", "-->", "crop")])
    >>> estimate = andrey.GraphStructure.from_edges([("crop", "-->", "rain")])
    >>> andrey.metrics.adjustment_distance(estimate, truth)["parent_aid"]
    2
    """
    found = structure_of(estimate)
    true = measured_structure(truth, kept=found.labels)
    found, true = on_equal_terms(found, true)
    d = len(found.labels)
    aligned_marks(true, found.labels)
    scores: dict[str, Any] = {**dict.fromkeys(_MOST_NODES), "aid_pairs": d * (d - 1)}
    if is_of_series(found):
        return scores | {"aid_note": "Not defined for graphs with lags."}
    # gadjid takes any other graph for a CPDAG, and answers wrongly or aborts.
    if d < 2 or any(g.kind not in ("dag", "cpdag") or g.defect for g in (found, true)):
        return scores | {"aid_note": "Defined only for DAGs and CPDAGs of two nodes or more."}

    import gadjid

    true_marks = aligned_marks(in_class(true, found.kind), found.labels)
    pair = _coded(true_marks), _coded(found.to_numpy())
    for name, most in _MOST_NODES.items():
        if d <= most:
            scores[name] = getattr(gadjid, name)(*pair, edge_direction="from row to column")[1]
    skipped = [f"{name} stops at {most:,} nodes." for name, most in _MOST_NODES.items() if d > most]
    return scores | {"aid_note": " ".join(skipped) or None}


def _coded(marks: np.ndarray) -> np.ndarray:
    """1 for an arrow from row to column, and 2 for an edge without a direction."""
    return ((marks == TAIL) * np.where(marks.T == ARROW, 1, 2)).astype(np.int8, order="C")
