"""Categories alone, with a table of chances for each variable given its causes."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from andrey.independence.categorical import contingency_test
from andrey.independence.chi_square import ChiSquareTest
from andrey.independence.discounted import discounted
from andrey.knowledge import Knowledge
from andrey.models.base import Families, FindDag, Model, ScoreSettings
from andrey.models.completion import completed
from andrey.models.problem import Problem
from andrey.notes import Note, Topic, note
from andrey.scores.categorical import categorical_scores
from andrey.scores.interface import Score
from andrey.statistics.canonical import canonical_order, thinned
from andrey.statistics.codes import Counts, count_table
from andrey.statistics.weights import repeated
from andrey.tables.table import Table
from andrey.workers import Clock

_THINNING = 8
_MOST_PARENTS_FOR_GAPS = 8
_SHARE_FOR_GAPS = 0.5  # of a time limit
_MOST_STRATA = 2**20
_MANY_LEVELS, _FEW_ROWS_EACH = 10, 10


@dataclass(frozen=True, eq=False)
class CategoricalModel(Model):
    counts: Counts
    worth: float = 1.0  # of each of its rows, which is less where they are repeated for weights

    name = "categorical"
    default_test = "chisq"
    counts_levels = True

    @classmethod
    def of(cls, table: Table, knowledge: Knowledge | None, *, canonical: bool = True) -> Self:
        columns = np.flatnonzero([len(levels or ()) > 1 for levels in table.levels])
        counts = count_table(repeated(table), columns)
        if canonical:
            order = canonical_order(counts, [table.names[j] for j in columns])
            counts, columns = counts.take(order), columns[order]
        problem = Problem.of(table, columns, knowledge)
        problem.notes += notes_on_levels(table)
        return cls(problem, counts, problem.rows / counts.codes.shape[1])

    @property
    def rows(self) -> float:
        return self.worth * self.counts.codes.shape[1]

    @cached_property
    def has_gaps(self) -> bool:
        return bool(self.counts.has_gaps.any())

    def keywords(self) -> dict[str, Any]:
        return {"model": "linear"}  # which leaves the family to the table's types

    def test(self, name: str | None, *, yates: bool = False) -> ChiSquareTest:
        self.note_testwise_gaps()
        return discounted(contingency_test(self.counts, name or "chisq", yates=yates), self.worth)

    def default_penalty(self) -> tuple[float, float | None]:
        # A needless parameter gains about 1, so 2.4 holds it off. What else the rows allow is
        # charged by the edge, since most cells of a large table hold hardly a row.
        for_rows = math.log(max(self.rows / 500, 1))
        return max(0.2, 2.4 / math.log(self.rows)), self.cost_of_width + for_rows

    def edge_penalty(self, settings: ScoreSettings) -> float:
        parameters = 2 * float(np.median(self.counts.levels) - 1) ** 2  # beside one other parent
        penalty = (settings.lambda_value or 1.0) * math.log(self.rows)
        return penalty * parameters + (settings.edge_cost or 0)

    def for_scoring(self, find_dag: FindDag, clock: Clock) -> "CategoricalModel":
        if not self.has_gaps:
            return self
        treatment = "The score counts a table whose gaps were drawn by structural EM."
        self.problem.note_gaps(self.problem.table, "score", treatment)
        free, stage = self.problem.without_knowledge(), clock.share(_SHARE_FOR_GAPS)

        def find(counts: Counts) -> Families:
            model = CategoricalModel(free, counts, self.worth)
            return find_dag(model, model.settings({}), _MOST_PARENTS_FOR_GAPS, stage)

        counts = completed(self.counts, find, stage)
        if stage.has_run_out():
            share = counts.codes.shape[1] / self.counts.codes.shape[1]
            self.problem.notes.append(_gaps_out_of_time(share))
        return replace(self, counts=counts)

    @property
    def can_be_screened(self) -> bool:
        return True

    def thinned(self) -> "CategoricalModel | None":
        rows = self.counts.codes.shape[1]
        if self.rows < (8_000 if len(self.problem.columns) >= 100 else 30_000):
            return None
        return replace(self, counts=thinned(self.counts, rows // _THINNING))

    def scores(self, settings: ScoreSettings, max_parents: int) -> Callable[[], Score]:
        weight = settings.equivalent_sample_size or self.parameter_penalty(settings)
        edge_cost = settings.edge_cost or 0
        return categorical_scores(self.counts, settings.score_func, weight, edge_cost, self.worth)

    def strengths(self, dag: Families) -> dict[tuple[int, int], float]:
        """Between two columns of two levels each, rising from the first level to the second."""
        table, columns, levels = self.problem.table, self.problem.columns, self.counts.levels
        found = {}
        for y, parents in enumerate(dag):
            shape = levels[[*parents, y]].tolist()
            if shape.count(2) < 2 or shape[-1] != 2 or math.prod(shape) > _MOST_STRATA:
                continue
            # From the table, since the counts may have their levels in another order.
            codes = table.values.T[columns[[*parents, y]]]
            is_complete = ~np.isnan(codes).any(axis=0)
            places = np.ravel_multi_index(codes[:, is_complete].astype(int), shape)
            weights = None if table.weights is None else table.weights[is_complete]
            cells = np.bincount(places, weights, math.prod(shape))
            for axis, x in enumerate(parents):
                if shape[axis] == 2:
                    strata = np.moveaxis(cells.reshape(shape), axis, -2).reshape(-1, 2, 2)
                    found[x, y] = _slope_within(strata)
        return {edge: slope for edge, slope in found.items() if math.isfinite(slope)}


def _slope_within(strata: np.ndarray) -> float:
    """The standardised slope of y on x, from counts by stratum, by x and by y."""
    rows, with_x, with_y = strata.sum(axis=(1, 2)), strata[:, 1].sum(axis=1), strata[..., 1].sum(1)
    with np.errstate(all="ignore"):
        covariance = (strata[:, 1, 1] - with_x * with_y / np.maximum(rows, 1e-300)).sum()
        variance = (with_x - with_x * with_x / np.maximum(rows, 1e-300)).sum()
        x, y = with_x.sum() / rows.sum(), with_y.sum() / rows.sum()
        return float(covariance / variance * np.sqrt(x * (1 - x) / (y * (1 - y))))


def notes_on_levels(table: Table) -> list[Note]:
    crowded = {
        name: len(levels)
        for name, levels in zip(table.names, table.levels, strict=True)
        if levels and len(levels) > max(_MANY_LEVELS, table.effective_rows / _FEW_ROWS_EACH)
    }
    return [_many_levels(list(crowded), list(crowded.values()), table.rows)] if crowded else []


@note(Topic.EVIDENCE)
def _many_levels(columns: list[str], levels: list[int], rows: int) -> str:
    listed = ", ".join(
        f"{name!r} has {count:,}" for name, count in zip(columns, levels, strict=True)
    )
    return (
        f"Too many levels for {rows:,} rows: {listed}. Only a strong link with such a column can "
        "be detected, and hardly any with another category, so a missing edge there shows nothing."
    )


@note(Topic.GAPS)
def _gaps_out_of_time(share: float) -> str:
    harm = "which weakens links" if share == 1 else f"so the search read {share:.0%} of the rows"
    return f"The time limit cut short the filling of gaps, {harm}. Allow more time."
