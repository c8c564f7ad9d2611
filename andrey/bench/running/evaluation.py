"""Judging what a solution returned against the truth and the data, independently of it."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from andrey import GraphStructure
from andrey.bench.estimates import Confidence, pack_confidences, pack_graph
from andrey.bench.planning.datasets import Sample
from andrey.bench.planning.pair_sets import PairSample
from andrey.bench.records import PAIR_KIND
from andrey.bench.running.fitting import Fit
from andrey.bench.scoring.confidence import confidence_metrics
from andrey.bench.scoring.pair_metrics import pair_metrics
from andrey.bench.scoring.sortability import sortabilities
from andrey.bench.scoring.yardsticks import graph_metrics
from andrey.errors import InputError
from andrey.graphs.lags import past_of, window_labels
from andrey.metrics.comparison import aligned_marks
from andrey.metrics.lagged import on_equal_terms

_TAIL = 1
_MOST_NODES_FOR_SORTABILITY = 2000


def gaussian_bic(covariance: np.ndarray, n: int, dag: GraphStructure, penalty: float) -> float:
    """The sum of `n ln(variance) + penalty k ln(n)`; lower is better. NaN if data are singular."""
    is_parent = dag.to_numpy() == _TAIL
    total = penalty * int(is_parent.sum()) * math.log(n)
    for child in range(len(covariance)):
        family = [*np.flatnonzero(is_parent[:, child]), child]
        try:
            factor = np.linalg.cholesky(covariance[np.ix_(family, family)])
        except np.linalg.LinAlgError:
            return math.nan
        total += 2 * n * math.log(factor[-1, -1])
    return total


class PairJudge:
    """Scores the answers returned for one set of cause-effect pairs."""

    expects = "a score"

    def __init__(self, sample: PairSample):
        self._sample, self.shared_fields = sample, {"kind": PAIR_KIND}

    def verdict(self, fit: Fit) -> dict[str, Any]:
        if fit.answers is None:
            return {}
        return {"metrics": pair_metrics(fit.answers, self._sample.cases, self._sample.weights)}


class Judge:
    """Scores the graphs returned for one sample."""

    expects = "a graph"

    def __init__(self, sample: Sample, bic_penalty: float):
        self._sample, self._bic_penalty = sample, bic_penalty
        self._verdicts: dict[tuple[str, str], dict[str, Any]] = {}
        self.shared_fields: dict[str, Any] = {}
        if (truth := sample.truth) is not None:
            self.shared_fields = {
                "empty_shd": len(truth.edges()),
                "packed_truth": pack_graph(truth),
            }
            is_small = len(sample.labels) <= _MOST_NODES_FOR_SORTABILITY
            is_small &= not past_of(truth.labels)
            if is_small and sample.continuous and truth.kind == "dag" and not truth.defect:
                self.shared_fields |= sortabilities(
                    self._covariance, aligned_marks(truth, sample.labels)
                )

    def verdict(self, fit: Fit) -> dict[str, Any]:
        """The fields of a record that describe a graph. InputError if the marks are no graph."""
        marks, kind, labels = fit.marks, fit.kind, self._sample.labels
        if marks is None or kind is None:
            return {}
        depth, others = divmod(len(marks), len(labels))
        if others or not depth:
            raise InputError(f"It has {len(marks)} nodes for {len(labels)} columns.")
        labels = window_labels(labels, depth - 1)  # further nodes are the columns' lags
        graph = GraphStructure.from_numpy(marks, kind=kind, labels=labels, validate=False)
        key = (kind, graph.structure_hash)
        if key not in self._verdicts:
            self._verdicts[key] = {
                "kind": kind,
                "edges": int(np.count_nonzero(marks)) // 2,
                "valid": graph.defect is None,
                "defect": graph.defect,
                "structure_hash": graph.structure_hash,
                "packed_estimate": pack_graph(graph),
                "bic": self._bic(graph),
                **self._accuracy(graph),
            }
        verdict = dict(self._verdicts[key])
        if fit.confidences:
            confidences = [Confidence(*row) for row in fit.confidences]
            verdict["packed_confidences"] = pack_confidences(confidences)
            if "metrics" in verdict and (true := self._true_marks(graph)) is not None:
                verdict["metrics"] = verdict["metrics"] | confidence_metrics(confidences, true)
        return verdict

    def _true_marks(self, graph: GraphStructure) -> np.ndarray | None:
        """Over the estimate's nodes, and then any deeper lags. None if the truth is a summary."""
        assert self._sample.truth is not None
        found, truth = on_equal_terms(graph, self._sample.truth)
        return (
            aligned_marks(truth, found.labels) if len(found.labels) >= len(graph.labels) else None
        )

    def _accuracy(self, graph: GraphStructure) -> dict[str, Any]:
        if self._sample.truth is None:
            return {}
        try:
            return {"metrics": graph_metrics(graph, self._sample.truth)}
        except InputError as error:
            return {"reason": f"not scored: {error}"}

    def _bic(self, graph: GraphStructure) -> float | None:
        if (
            graph.kind == "pag"
            or not self._sample.continuous
            or graph.labels != self._sample.labels
        ):
            return None
        try:
            dag = graph.to_dag()
        except InputError:
            return None
        if experiments := self._sample.experiments:
            bic = experiments.bic(self._sample.values, dag, self._bic_penalty)
        else:
            bic = gaussian_bic(self._covariance, len(self._sample.values), dag, self._bic_penalty)
        # Rounded, so that the last bits of one machine's arithmetic do not make records differ.
        return round(bic, 4) if math.isfinite(bic) else None

    @cached_property
    def _covariance(self) -> np.ndarray:
        return np.atleast_2d(np.cov(self._sample.values, rowvar=False, bias=True))
