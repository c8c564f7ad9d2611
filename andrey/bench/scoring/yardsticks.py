"""The ways to count a graph's errors, and which of them a record can be read by."""

from numbers import Real
from typing import NamedTuple

from andrey.bench.records import Record
from andrey.graphs.structure import GraphStructure
from andrey.metrics import adjustment_distance, score
from andrey.metrics.comparison import class_of
from andrey.metrics.lagged import on_equal_terms

Metrics = dict[str, float | None]

CHOICES = ("shd_class", "shd_dag", "wrong_pairs")
DEFAULT = "shd_class"
BY_ENDPOINTS = "shd_endpoint"

_MOST_NODES_FOR_AID = 500  # beyond that it can take longer than the fits
_SHARES = ("arrow_precision", "arrow_recall", "arrow_f1")


class Yardstick(NamedTuple):
    short: str
    title: str
    meaning: str
    prefix: str  # of the metrics that count arrowheads in the same way


YARDSTICKS = {
    "shd_class": Yardstick(
        "class SHD", "Structural Hamming distance", "(SHD) between equivalence classes", "class_"
    ),
    "shd_dag": Yardstick(
        "DAG SHD",
        "Structural Hamming distance",
        "(SHD) to the true DAG, where an open edge is an error",
        "dag_",
    ),
    "wrong_pairs": Yardstick(
        "wrong pairs", "Wrong pairs", "that match neither the true DAG nor its CPDAG", "lenient_"
    ),
    BY_ENDPOINTS: Yardstick(
        "endpoint SHD", "Endpoint SHD", "to the true PAG, which counts each differing mark", ""
    ),
    "shd": Yardstick("SHD", "Structural Hamming distance", "(SHD) to the truth as it is given", ""),
}


def graph_metrics(estimate: GraphStructure, truth: GraphStructure) -> Metrics:
    """The numbers of `score`, and the arrowheads and adjustment distances by each yardstick."""
    estimate, truth = on_equal_terms(estimate, truth)
    scores = score(estimate, truth)
    if estimate.kind not in ("mag", "pag") and truth.kind not in ("mag", "pag"):
        found_class, true_class = class_of(estimate), class_of(truth)
        views = {"class_": (_read_as(found_class, "cpdag"), true_class)}
        if truth.kind == "dag":
            views["dag_"] = _read_as(estimate, "dag"), truth
        views["lenient_"] = _read_as(estimate, "pdag"), truth
        for prefix, pair in views.items():
            viewed = score(*pair)
            scores |= {prefix + name: viewed[name] for name in _SHARES}
        if len(truth.labels) <= _MOST_NODES_FOR_AID:
            scores |= adjustment_distance(found_class, true_class)
    return {name: value for name, value in scores.items() if isinstance(value, Real)}  # type: ignore[misc]


def _read_as(graph: GraphStructure, kind: str) -> GraphStructure:
    """The same marks under another kind, which decides what `score` compares them with."""
    return GraphStructure(graph.to_numpy(), kind, graph.labels)


def metrics_of(record: Record) -> Metrics:
    """With what follows from the older records' `shd`, which was taken in the estimate's class."""
    metrics: Metrics = dict(record.metrics or {})
    if "shd" not in metrics or "skeleton_f1" in metrics:
        return metrics
    for part in ("skeleton", "arrow"):
        kinds = ("true_positives", "false_positives", "false_negatives")
        found, extra, missed = (metrics.get(f"{part}_{kind}") or 0 for kind in kinds)
        if found + extra + missed:
            metrics[f"{part}_f1"] = 2 * found / (2 * found + extra + missed)
    same = {"cpdag": ["shd_class"], "pdag": ["shd_class"], "dag": ["shd_dag", "wrong_pairs"]}
    for name in same.get(record.kind or "", []):
        prefix = YARDSTICKS[name].prefix
        implied = {prefix + share: metrics[share] for share in _SHARES if share in metrics}
        metrics = implied | {name: metrics["shd"]} | metrics
    return metrics


def yardstick_of(record: Record, wanted: str | None) -> str:
    """The one wanted if this scored record has it, and otherwise the nearest that it has."""
    metrics = metrics_of(record)
    if record.kind == "pag":
        return BY_ENDPOINTS
    known = (name for name in (wanted, DEFAULT, "shd_dag") if name and name in metrics)
    return next(known, "shd")


def empty_errors(record: Record, yardstick: str) -> int | None:
    return record.empty_shd and record.empty_shd * (2 if yardstick == BY_ENDPOINTS else 1)
