"""Numbers that are linear in their causes, with Gaussian noise."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from andrey.advice import option
from andrey.data.audit.dependence import check_dependence
from andrey.errors import InputError
from andrey.independence.base import IndependenceTest
from andrey.independence.discounted import discounted
from andrey.independence.fisher_z import FisherZ
from andrey.independence.rcot import RandomFeatureTest
from andrey.independence.testwise import testwise_test
from andrey.knowledge import Knowledge
from andrey.models.base import Families, Model, ScoreSettings
from andrey.models.problem import Problem
from andrey.scores.gaussian import gaussian_bic
from andrey.scores.interface import Score
from andrey.statistics.correlation import (
    canonical_order,
    correlate,
    standardise,
    without_rounding,
)
from andrey.statistics.residuals import regressions
from andrey.statistics.weights import repeated
from andrey.tables.table import Table


@dataclass(frozen=True, eq=False)
class LinearModel(Model):
    correlation: np.ndarray

    name = "linear"
    default_test = "fisherz"
    minds_skew = True
    is_quick = True

    @classmethod
    def of(cls, table: Table, knowledge: Knowledge | None, *, canonical: bool = True) -> Self:
        return cls.over(table, knowledge, canonical=canonical, checks_dependence=True)

    @classmethod
    def over(
        cls, table: Table, knowledge: Knowledge | None, *, canonical: bool, checks_dependence: bool
    ) -> Self:
        correlation = correlate(table)
        if canonical:
            correlation = correlation.rearranged(canonical_order(table, correlation))
        problem = Problem.of(table, correlation.columns, knowledge)
        if not checks_dependence:
            return cls(problem, correlation.matrix)
        dependence = check_dependence(table, correlation)
        problem.notes += dependence.notes
        if dependence.is_delicate and table.weights is None:
            correlation = without_rounding(table, correlation)
        return cls(problem, correlation.matrix)

    def test(self, name: str | None, *, yates: bool = False) -> IndependenceTest:
        self.note_testwise_gaps()
        return {"fisherz": self._fisher_z, "rcot": self._rcot}[name or "fisherz"]()

    def _fisher_z(self) -> IndependenceTest:
        if not self.has_gaps or self.inflation is not None:
            return FisherZ(self.correlation, self.problem.rows)
        first = np.arange(len(self.correlation) + 1)
        standard = self.standard()
        test = testwise_test(standard, first, first[1:] < 0, is_fisher_z=True)
        return discounted(test, self.rows / len(standard))

    def _rcot(self) -> IndependenceTest:
        if self.problem.table.weights is not None:
            raise InputError(f"The test 'rcot' does not take {option('weights')}.")
        return RandomFeatureTest(self.standard())

    @property
    def is_number(self) -> np.ndarray:
        """Also where the table has a flag, and these are the correlations of its reading."""
        return np.ones(len(self.correlation), bool)

    @property
    def plain_correlation(self) -> np.ndarray | None:
        return self.correlation

    @property
    def blocks(self) -> tuple[np.ndarray, np.ndarray] | None:
        return self.correlation, np.arange(len(self.correlation) + 1)

    def with_correlation(self, matrix: np.ndarray, inflation: np.ndarray | None) -> "LinearModel":
        return replace(self, correlation=matrix, inflation=inflation)

    def standard(self) -> np.ndarray:
        """The rows, with each variable's mean 0 and its variance 1, repeated by any weights."""
        return standardise(repeated(self.problem.table), self.problem.columns)

    def scores(self, settings: ScoreSettings, max_parents: int) -> Callable[[], Score]:
        penalty = self.parameter_penalty(settings) + (settings.edge_cost or 0)
        scarcity = self.scarcity
        return lambda: gaussian_bic(self.correlation, self.rows, penalty, max_parents, scarcity)

    def strengths(self, dag: Families) -> dict[tuple[int, int], float]:
        children, parents, slopes, _ = (own.tolist() for own in regressions(self.correlation, dag))
        return dict(zip(zip(parents, children, strict=True), slopes, strict=True))
