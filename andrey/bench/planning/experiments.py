"""Data from several environments: what a solution is told of them, and the BIC that suits them."""

import math
from typing import Any, NamedTuple

import numpy as np

from andrey.graphs.marks import TAIL
from andrey.graphs.structure import GraphStructure
from andrey.tables.table import Table

NOTHING, TARGETS = "nothing", "targets"  # of `told`, whose other value is "environments"


class Experiments(NamedTuple):
    environment: np.ndarray  # for each row, a number from 0
    targets: list[list[int] | None]  # for each environment, the columns that were set, if known

    @classmethod
    def of(cls, table: Table) -> "Experiments | None":
        if (found := table.environments) is None:
            return None
        named = [found.targets.get(name) for name in found.names]
        targets = [None if own is None else list(map(table.names.index, own)) for own in named]
        return cls(found.codes, targets)

    @classmethod
    def for_warmup(cls, rows: int) -> "Experiments":
        return cls(np.arange(rows) % 2, [[], [0]])

    def as_told(self, told: str) -> dict[str, Any]:
        """The keywords of a solution's call, as JSON can hold them."""
        targets = {"targets": self.targets} if told == TARGETS else {}
        return {"environment": self.environment.tolist(), **targets}

    def bic(self, values: np.ndarray, dag: GraphStructure, penalty: float) -> float:
        """Each variable on the rows in which it was not set, about their environments' means."""
        if None in self.targets:
            return math.nan
        is_parent, codes = dag.to_numpy() == TAIL, self.environment
        means = np.array([np.bincount(codes, column) for column in values.T]) / np.bincount(codes)
        total = penalty * int(is_parent.sum()) * math.log(len(values))
        for child in range(values.shape[1]):
            is_free = np.array([child not in (own or ()) for own in self.targets])[codes]
            family = [child, *np.flatnonzero(is_parent[:, child])]
            rows = (values[:, family] - means[family].T[codes])[is_free]
            if not np.isfinite(rows).all():
                return math.nan
            if len(rows):
                left = rows[:, 0] - rows[:, 1:] @ np.linalg.lstsq(rows[:, 1:], rows[:, 0])[0]
                total += len(rows) * math.log(left @ left / len(rows)) if left.any() else math.nan
        return total
