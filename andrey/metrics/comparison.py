"""Structural Hamming distance, precision and recall, and the edges behind them."""

from typing import Any

import numpy as np

from andrey.errors import InputError, quoted
from andrey.graphs.lags import is_of_series
from andrey.graphs.marks import ARROW, NONE, Edge, positions, write_edge
from andrey.graphs.structure import GraphStructure
from andrey.metrics.lagged import link_scores, on_equal_terms, timed_class
from andrey.metrics.shares import shares
from andrey.result import GraphLike, measured_structure, structure_of


def score(estimate: GraphLike, truth: GraphLike) -> dict[str, Any]:
    """Compare two graphs over the same labels.

    A true DAG is first put in the estimate's class. A PDAG is charged neither for an arrow that
    the true DAG has, nor for leaving open an edge that the true CPDAG leaves open.

    Parameters
    ----------
    estimate, truth
        Results or graphs. Their nodes are matched by name. A truth's latent and selected nodes
        are taken out unless the estimate has them. One with feedback is compared as it stands.

    Returns
    -------
    dict
        `shd` counts the pairs whose edge differs, which are listed in `missing`, `extra`,
        `reversed` and `other_marks`. `shd_endpoint` counts the marks that differ. To compare
        estimates of different kinds, use `shd_dag` (against the DAG), `shd_class` (both as
        CPDAGs) or `wrong_pairs` (those that match neither). `skeleton_` and `arrow_` each have a
        `precision`, a `recall` and an `f1`. A figure with nothing to count is None. For graphs
        with lags, so have `link_`, for the links between series with their lag and direction, and
        `summary_`, for the same at any lag.

    Raises
    ------
    InputError
        If the two graphs have different nodes.

    Examples
    --------
    >>> truth = andrey.GraphStructure.from_edges([("rain", "-->", "crop")])
    >>> estimate = andrey.GraphStructure.from_edges([("crop", "-->", "rain")])
    >>> scores = andrey.metrics.score(estimate, truth)
    >>> scores["shd"], scores["skeleton_f1"]
    (1, 1.0)
    """
    found_graph = structure_of(estimate)
    true_graph = measured_structure(truth, kept=found_graph.labels)
    found_graph, true_graph = on_equal_terms(found_graph, true_graph)
    labels = found_graph.labels
    found = found_graph.to_numpy()
    true = aligned_marks(in_class(true_graph, found_graph.kind), labels)
    if found_graph.kind == "pdag":
        true = _with_right_arrows(true, found, aligned_marks(true_graph, labels))

    rows, columns = positions((found != NONE) | (true != NONE))
    upper = rows < columns
    rows, columns = rows[upper], columns[upper]
    found_ends = np.stack([found[rows, columns], found[columns, rows]])
    true_ends = np.stack([true[rows, columns], true[columns, rows]])

    in_found, in_true = found_ends[0] != NONE, true_ends[0] != NONE
    differs = (found_ends != true_ends).any(axis=0)
    found_heads, true_heads = found_ends == ARROW, true_ends == ARROW
    turned = (found_heads != true_heads).all(axis=0) & (found_heads.sum(axis=0) == 1)

    def edges(marks: np.ndarray, which: np.ndarray) -> list[Edge]:
        pairs = zip(rows[which], columns[which], strict=True)
        return [write_edge(marks, labels, i, j) for i, j in pairs]

    return {
        "shd": int(differs.sum()),
        "shd_endpoint": int((found_ends != true_ends).sum()),
        **_yardsticks(found_graph, true_graph, true),
        "empty_shd": int(in_true.sum()),
        "empty_shd_endpoint": 2 * int(in_true.sum()),
        **_precision_and_recall("skeleton", in_found, in_true),
        **_precision_and_recall("arrow", found_heads, true_heads),
        **(link_scores(found_graph, true_graph) if is_of_series(true_graph) else {}),
        "missing": edges(true, ~in_found),
        "extra": edges(found, ~in_true),
        "reversed": edges(found, turned),
        "other_marks": edges(found, differs & in_found & in_true & ~turned),
    }


def _yardsticks(
    estimate: GraphStructure, truth: GraphStructure, in_own_class: np.ndarray
) -> dict[str, int | None]:
    """Distances that mean the same whether the estimate is a DAG, a PDAG or a CPDAG."""
    found, given = estimate.to_numpy(), aligned_marks(truth, estimate.labels)
    shd_dag = _differing_pairs(found, given) if truth.kind == "dag" else None
    if estimate.kind == "pag":
        as_pags = _differing_pairs(found, in_own_class)
        return {"shd_dag": shd_dag, "shd_class": as_pags, "wrong_pairs": as_pags}
    if estimate.kind == "mag" or truth.kind in ("mag", "pag"):
        return {"shd_dag": shd_dag, "shd_class": None, "wrong_pairs": None}
    true_class = aligned_marks(class_of(truth), estimate.labels)
    as_classes = _differing_pairs(class_of(estimate).to_numpy(), true_class)
    return {
        "shd_dag": shd_dag,
        "shd_class": None if truth.defect else as_classes,
        "wrong_pairs": _differing_pairs(found, _with_right_arrows(true_class, found, given)),
    }


def class_of(graph: GraphStructure) -> GraphStructure:
    """A graph that no DAG extends has no class, and stands for itself."""
    if graph.kind == "cpdag":
        return graph
    try:
        return timed_class(graph) if is_of_series(graph) else graph.to_cpdag()
    except InputError:
        return graph


def _with_right_arrows(true_class: np.ndarray, found: np.ndarray, true: np.ndarray) -> np.ndarray:
    """The marks of the true class, but of the truth itself on each pair where it was found."""
    is_right = (found == true) & (found.T == true.T)
    return np.where(is_right, true, true_class)


def _differing_pairs(one: np.ndarray, other: np.ndarray) -> int:
    differs = one != other
    return int(np.count_nonzero(differs | differs.T)) // 2


def _precision_and_recall(name: str, found: np.ndarray, true: np.ndarray) -> dict[str, Any]:
    right, claimed, actual = int((found & true).sum()), int(found.sum()), int(true.sum())
    return {
        **shares(name, right, claimed, actual),
        f"{name}_true_positives": right,
        f"{name}_false_positives": claimed - right,
        f"{name}_false_negatives": actual - right,
    }


def in_class(truth: GraphStructure, kind: str) -> GraphStructure:
    if truth.defect:  # a graph with feedback belongs to no class
        return truth
    if kind == "pag" and truth.kind != "pag":
        return truth.to_pag()
    return class_of(truth) if truth.kind == "dag" and kind in ("cpdag", "pdag") else truth


def aligned_marks(truth: GraphStructure, labels: tuple[str, ...]) -> np.ndarray:
    index = {name: i for i, name in enumerate(truth.labels)}
    strays = {"estimate": set(labels) - index.keys(), "truth": index.keys() - set(labels)}
    if clauses := [f"only the {side} has {quoted(sorted(n))}" for side, n in strays.items() if n]:
        raise InputError(f"The graphs must have the same nodes, but {'; '.join(clauses)}.")
    order = [index[name] for name in labels]
    return truth.to_numpy().take(order, 0).take(order, 1)
