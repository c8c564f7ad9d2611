"""Numbers beside categories."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from andrey.data.audit.dependence import check_numbers
from andrey.independence.base import IndependenceTest
from andrey.independence.mixed import mixed_test
from andrey.independence.testwise import testwise_test
from andrey.knowledge import Knowledge
from andrey.models.base import Model, ScoreSettings
from andrey.models.problem import Problem
from andrey.scores.interface import Score
from andrey.scores.mixed import mixed_bic
from andrey.statistics.embedding import LEAST_ROWS_OF_A_LEVEL, Embedding, embed, standard_blocks
from andrey.tables.table import Table


@dataclass(frozen=True, eq=False)
class MixedModel(Model):
    embedding: Embedding

    name = "mixed"
    default_test = "mixed"
    minds_skew = True

    @classmethod
    def of(cls, table: Table, knowledge: Knowledge | None, *, canonical: bool = True) -> Self:
        notes = check_numbers(table)
        embedding, columns = embed(table)
        reason = f"Constant, or with no two levels of {LEAST_ROWS_OF_A_LEVEL} rows"
        problem = Problem.of(table, columns, knowledge, reason)
        problem.notes += notes
        return cls(problem, embedding)

    def keywords(self) -> dict[str, Any]:
        return {"model": "linear"}  # which leaves the family to the table's types

    def test(self, name: str | None, *, yates: bool = False) -> IndependenceTest:
        self.note_testwise_gaps()
        if not self.has_gaps:
            return mixed_test(self.embedding)
        table, columns, first = self.problem.table, self.problem.columns, self.embedding.first
        is_contrast = np.repeat([bool(table.levels[j]) for j in columns], np.diff(first))
        return testwise_test(standard_blocks(table, columns), first, is_contrast, is_fisher_z=False)

    def default_penalty(self) -> tuple[float, float | None]:
        return 1.0, self.cost_of_width

    def scores(self, settings: ScoreSettings, max_parents: int) -> Callable[[], Score]:
        penalty, scarcity = self.parameter_penalty(settings), self.scarcity
        return lambda: mixed_bic(self.embedding, penalty, float(settings.edge_cost or 0), scarcity)
