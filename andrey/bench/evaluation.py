"""Judging what a solution returned against the truth and the data, independently of it."""

import math
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

import andrey.metrics
from andrey import GraphStructure
from andrey.bench.datasets import Sample
from andrey.bench.fitting import Fit
from andrey.bench.pair_metrics import pair_metrics
from andrey.bench.pair_sets import PairSample
from andrey.bench.records import PAIR_KIND
from andrey.errors import InputError

_TAIL = 1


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
        self.shared_fields = {
            "empty_shd": None if sample.truth is None else len(sample.truth.edges())
        }
        self._sample, self._bic_penalty = sample, bic_penalty
        self._verdicts: dict[tuple[str, str], dict[str, Any]] = {}

    def verdict(self, fit: Fit) -> dict[str, Any]:
        """The fields of a record that describe a graph. InputError if the marks are no graph."""
        marks, kind, labels = fit.marks, fit.kind, self._sample.labels
        if marks is None or kind is None:
            return {}
        if len(marks) != len(labels):
            raise InputError(f"It has {len(marks)} nodes for {len(labels)} columns.")
        graph = GraphStructure.from_numpy(marks, kind=kind, labels=labels, validate=False)
        key = (kind, graph.structure_hash)
        if key not in self._verdicts:
            self._verdicts[key] = {
                "kind": kind,
                "edges": int(np.count_nonzero(marks)) // 2,
                "valid": graph.defect is None,
                "defect": graph.defect,
                "structure_hash": graph.structure_hash,
                "bic": self._bic(graph),
                **self._accuracy(graph),
            }
        return self._verdicts[key]

    def _accuracy(self, graph: GraphStructure) -> dict[str, Any]:
        if self._sample.truth is None:
            return {}
        try:
            scores = andrey.metrics.score(graph, self._sample.truth)
        except InputError as error:
            return {"reason": f"not scored: {error}"}
        numbers = {name: value for name, value in scores.items() if isinstance(value, Real)}
        return {"metrics": {name: v if math.isfinite(v) else None for name, v in numbers.items()}}

    def _bic(self, graph: GraphStructure) -> float | None:
        if graph.kind == "pag" or not self._sample.continuous:
            return None
        try:
            dag = graph.to_dag()
        except InputError:
            return None
        bic = gaussian_bic(self._covariance, len(self._sample.values), dag, self._bic_penalty)
        # Rounded, so that the last bits of one machine's arithmetic do not make records differ.
        return round(bic, 4) if math.isfinite(bic) else None

    @cached_property
    def _covariance(self) -> np.ndarray:
        return np.atleast_2d(np.cov(self._sample.values, rowvar=False, bias=True))
