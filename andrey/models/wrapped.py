"""A model that changes the table or its correlations, and leaves the rest to another."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from andrey.independence.base import IndependenceTest
from andrey.models.base import FindDag, Model, ScoreSettings
from andrey.scores.interface import Score
from andrey.statistics.residuals import Families
from andrey.workers import Clock


@dataclass(frozen=True, eq=False)
class Wrapped(Model):
    inner: Model  # over the same variables, and with the same list of notes

    @property
    def default_test(self) -> str | None:  # type: ignore[override]
        return self.inner.default_test

    @property
    def is_quick(self) -> bool:  # type: ignore[override]
        return self.inner.is_quick

    @property
    def blocks(self) -> tuple[np.ndarray, np.ndarray] | None:
        return self.inner.blocks

    @property
    def scarcity(self) -> np.ndarray:
        return self.inner.scarcity

    @property
    def is_number(self) -> np.ndarray:
        return self.inner.is_number

    def with_correlation(self, matrix: np.ndarray, inflation: np.ndarray | None) -> Model:
        return replace(
            self, inner=self.inner.with_correlation(matrix, inflation), inflation=inflation
        )

    def test(self, name: str | None, *, yates: bool = False) -> IndependenceTest:
        return self.inner.test(name, yates=yates)

    def default_penalty(self) -> tuple[float, float | None]:
        return self.inner.default_penalty()

    def for_scoring(self, find_dag: FindDag, clock: Clock) -> Model:
        return replace(self, inner=self.inner.for_scoring(find_dag, clock))

    def scores(self, settings: ScoreSettings, max_parents: int) -> Callable[[], Score]:
        return self.inner.scores(settings, max_parents)

    def strengths(self, dag: Families) -> dict[tuple[int, int], float]:
        return self.inner.strengths(dag)

    def findings(self) -> dict[str, Any]:
        return self.inner.findings()
