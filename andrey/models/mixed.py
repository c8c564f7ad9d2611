"""Numbers beside categories, which shift their means."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from andrey.data.audit.dependence import check_numbers
from andrey.independence.base import IndependenceTest
from andrey.independence.discounted import discounted
from andrey.independence.mixed import blocks_test, mixed_test
from andrey.independence.testwise import testwise_test
from andrey.knowledge import Knowledge
from andrey.models.base import Families, FindDag, Model, ScoreSettings
from andrey.models.categorical import CategoricalModel, notes_on_levels
from andrey.models.problem import Problem
from andrey.scores.bound import UNBOUND, bind
from andrey.scores.interface import Score
from andrey.scores.mixed import mixed_bic
from andrey.statistics.embedding import Embedding, contrasts_of, embed, standard_blocks
from andrey.statistics.groups import Groups, groups_of
from andrey.statistics.residuals import regressions
from andrey.statistics.weights import repeated
from andrey.tables.table import Table
from andrey.workers import Clock


@dataclass(frozen=True, eq=False)
class MixedModel(Model):
    embedding: Embedding
    groups: Groups
    categories: CategoricalModel  # of those variables alone, in the same order
    code: np.ndarray  # per variable: its number among the categories, or -1

    name = "mixed"
    default_test = "mixed"
    minds_skew = True

    @classmethod
    def of(cls, table: Table, knowledge: Knowledge | None, *, canonical: bool = True) -> Self:
        notes = check_numbers(table)
        model = cls.over(table, knowledge)
        model.problem.notes.extend(notes)
        return model

    @classmethod
    def over(cls, table: Table, knowledge: Knowledge | None) -> Self:
        categories = CategoricalModel.of(table, None)
        embedding, columns = embed(table, categories.problem.columns)
        problem = Problem.of(table, columns, knowledge)
        problem.notes += notes_on_levels(table)
        # With the whole problem's notes and record of gaps.
        part = replace(categories.problem, notes=problem.notes, missing=problem.missing)
        code = np.where(np.arange(len(columns)) < len(part.columns), np.arange(len(columns)), -1)
        groups = groups_of(table, columns, embedding)
        return cls(problem, embedding, groups, replace(categories, problem=part), code)

    @property
    def has_many_levels(self) -> bool:
        return bool(self.groups.bit.any())

    @property
    def blocks(self) -> tuple[np.ndarray, np.ndarray] | None:
        return None if self.has_many_levels else (self.embedding.correlation, self.embedding.first)

    def with_correlation(self, matrix: np.ndarray, inflation: np.ndarray | None) -> "MixedModel":
        embedding = self.embedding._replace(correlation=matrix)
        groups = self.groups._replace(within=matrix[None])
        return replace(self, embedding=embedding, groups=groups, inflation=inflation)

    def keywords(self) -> dict[str, Any]:
        return {"model": "linear"}  # which leaves the family to the table's types

    def test(self, name: str | None, *, yates: bool = False) -> IndependenceTest:
        self.note_testwise_gaps()
        table, columns, first = self.problem.table, self.problem.columns, self.embedding.first
        if not self.has_gaps or self.inflation is not None:
            blocks = blocks_test(self.embedding, self.groups)
        elif self.has_many_levels:
            # The means of the groups are taken once, so these tests read the estimated covariances.
            rows = self.rows / np.median(self.scarcity)
            blocks = blocks_test(self.embedding._replace(rows=float(rows)), self.groups)
        else:
            standard = standard_blocks(repeated(table), columns)
            is_contrast = contrasts_of(table, columns, first)
            blocks = testwise_test(standard, first, is_contrast, is_fisher_z=False)
            blocks = discounted(blocks, self.rows / len(standard))
        if len(self.categories.problem.columns) < 2:
            return blocks
        return mixed_test(blocks, self.categories.test(None), self.code)

    def default_penalty(self) -> tuple[float, float | None]:
        return 1.0, self.cost_of_width

    def for_scoring(self, find_dag: FindDag, clock: Clock) -> "MixedModel":
        if len(self.categories.problem.columns) < 2:
            return self
        return replace(self, categories=self.categories.for_scoring(find_dag, clock))

    def scores(self, settings: ScoreSettings, max_parents: int) -> Callable[[], Score]:
        shared = self.embedding, self.groups, self._prices(settings)
        if len(self.categories.problem.columns) < 2:
            return lambda: mixed_bic(*shared, UNBOUND, self.code)
        counts = self.categories.scores(self._for_counts(settings), max_parents)
        return lambda: mixed_bic(*shared, bind(counts()), self.code)

    def _for_counts(self, settings: ScoreSettings) -> ScoreSettings:
        """Where edges pay for the table's width, cells of counts cost what they do on their own."""
        if not (settings.edge_cost and settings.lambda_value):
            return settings
        lambda_value, edge_cost = self.categories.default_penalty()
        for_rows = (edge_cost or 0.0) - self.categories.cost_of_width
        strictness = settings.lambda_value
        return ScoreSettings(strictness * lambda_value, settings.edge_cost + strictness * for_rows)

    def _prices(self, settings: ScoreSettings) -> np.ndarray:
        """The BIC's penalty for a few coefficients, and for many only what chance could gain.

        The bound on chance is Laurent and Massart's (2000), for the tail of a chi-square.
        """
        table, each = self.problem.table, self.parameter_penalty(settings)
        freedom = np.array([len(table.levels[j] or "  ") - 1.0 for j in self.problem.columns])
        spread = 2 * np.sqrt(freedom * each * self.rows / np.maximum(self.rows - freedom, 1))
        # The score has taken off the mean gain of a column of many levels already.
        mean = np.where(self.groups.bit > 0, 0.0, freedom)
        price = np.minimum(each * freedom, mean + spread + 2 * each)
        prices = np.maximum.outer(price, price) + (settings.edge_cost or 0)
        prices[np.ix_(self.code >= 0, self.code >= 0)] = 0.0
        return prices * self.scarcity if self.scarcity.size else prices

    def strengths(self, dag: Families) -> dict[tuple[int, int], float]:
        """Between numbers and columns of two levels, which rise from the first to the second."""
        g, first, found = self.groups, self.embedding.first.tolist(), {}
        for y, parents in enumerate(dag):
            numbers = np.flatnonzero(g.sets == g.bit[parents].sum())
            members = [column for x in parents for column in range(first[x], first[x + 1])]
            if first[y + 1] - first[y] != 1 or not members or not len(numbers):
                continue
            within, shares = g.within[numbers[0]], g.log_shares[numbers[0]]
            slopes = regressions(within, [*[[]] * first[y], members]).slopes
            for column, slope in zip(members, slopes.tolist(), strict=True):
                x = int(np.searchsorted(first, column, "right")) - 1
                if first[x + 1] - first[x] == 1:
                    found[x, y] = slope * math.exp((shares[first[y]] - shares[column]) / 2)
        return found
