"""Numbers that are sums of curves of their causes, beside categories that shift them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from andrey.advice import option
from andrey.data.audit.dependence import check_numbers
from andrey.errors import InputError, quoted
from andrey.graphs.adjacency import Graph
from andrey.independence.base import IndependenceTest
from andrey.independence.rcot import RandomFeatureTest
from andrey.knowledge import REQUIRED, Knowledge
from andrey.messages import say
from andrey.models.base import LEAST_EDGE_COST, FindDag, Model, ScoreSettings
from andrey.models.classes import skeleton_of
from andrey.models.directions import best_of_class, mark_identified
from andrey.models.donors import first_donors, redrawn
from andrey.models.families import FamilyFits
from andrey.models.problem import Problem
from andrey.models.rank import RankModel, with_declared_scales
from andrey.models.scales import with_scales_as_numbers
from andrey.scores.additive import Basis
from andrey.scores.bound import UNBOUND, bind
from andrey.scores.curved import CurvedBic, Prices, curved_bic
from andrey.scores.interface import Score
from andrey.scores.memory import remembering
from andrey.statistics.correlation import standardise
from andrey.statistics.embedding import MOST_LEVELS
from andrey.statistics.entropy import density_space, shape_gains, spacing_entropies
from andrey.statistics.products import products_of
from andrey.statistics.residuals import Families, causal_order
from andrey.statistics.sample import canonical_sample, series_of
from andrey.statistics.splines import category_block, number_block
from andrey.tables.table import Table
from andrey.workers import Clock

MOST_ROWS = 5000
MOST_COLUMNS = 1000
_COLUMN_PRICE, _EXTRA_PRICE = 0.6, 2.0  # times ln(rows)
_LEAST_GAIN = 0.006  # for each row
_TOO_SHARP = 0.15  # nats of a column's shape that the smoothed histogram cannot see
_ROUNDS_FOR_GAPS = 3
_FEW_GAPS = 0.01  # of each column. So few hardly move a graph, and one round is enough
_MOST_PARENTS_FOR_GAPS = 6


@dataclass(frozen=True, eq=False)
class CurvedModel(Model):
    series: np.ndarray  # variables by rows of a sample, with any gaps filled
    gaps: np.ndarray  # where those were
    is_category: np.ndarray
    signs: np.ndarray  # -1 for a series that is its column upside down
    categories: Model | None  # the rank model of the sample, which scores the categories' families
    is_straight: bool = False  # lines alone, for the directions that the noise's shape gives
    has_drawn_gaps: bool = False

    name = "curved"
    default_test = "rcot"
    is_equivalent = False

    @classmethod
    def of(cls, table: Table, knowledge: Knowledge | None, *, canonical: bool = True) -> Self:
        if obstacle := obstacle_to_curves(table):
            raise InputError(f"The model 'curved' {obstacle}.")
        notes = check_numbers(table)
        ranked = RankModel.over(with_scales_as_numbers(table), knowledge)
        ranked.problem.notes.extend(notes)
        return cls.over(ranked.problem)

    @classmethod
    def over(cls, problem: Problem, *, is_straight: bool = False) -> Self:
        """For the table of a problem whose variables are in canonical order."""
        table, columns, categories = problem.table, problem.columns, None
        sample = canonical_sample(table, columns, MOST_ROWS)
        if not is_straight:
            sample = with_declared_scales(sample)
        if not is_straight and any(sample.levels[j] for j in columns):
            categories = RankModel.over(sample, None).inner
            columns = categories.problem.columns
            problem = replace(Problem.of(table, columns, problem.knowledge), notes=problem.notes)
        series, signs = series_of(sample, columns)
        is_category = np.array([bool(sample.levels[j]) for j in columns], bool)
        gaps = np.isnan(series)
        return cls(problem, first_donors(series), gaps, is_category, signs, categories, is_straight)

    @property
    def rows(self) -> float:
        return self.series.shape[1]

    @property
    def is_number(self) -> np.ndarray:
        return ~self.is_category

    def test(self, name: str | None, *, yates: bool = False) -> IndependenceTest:
        self.note_testwise_gaps()
        sample = canonical_sample(self.problem.table, self.problem.columns, MOST_ROWS)
        return RandomFeatureTest(standardise(sample, self.problem.columns))

    def for_scoring(self, find_dag: FindDag, clock: Clock) -> "CurvedModel":
        model = self
        if self.categories is not None and not self.has_drawn_gaps:
            model = replace(self, categories=self.categories.for_scoring(find_dag, clock))
        if self.has_drawn_gaps or not self.gaps.any():
            return replace(model, has_drawn_gaps=True) if model is not self else self
        treatment = "The score reads rows whose gaps were drawn by structural EM."
        self.problem.note_gaps(self.problem.table, "score", treatment)
        rounds = 1 if self.gaps.mean(axis=1).max() < _FEW_GAPS else _ROUNDS_FOR_GAPS
        for number in range(rounds):
            if clock.is_due():
                say(f"Filling the gaps: round {number + 1} of {rounds}")
            dag = find_dag(model, model.settings({}), _MOST_PARENTS_FOR_GAPS, clock)
            model = model.with_gaps_drawn(dag, number)
        return model

    def with_gaps_drawn(self, dag: Families, seed: int) -> "CurvedModel":
        if not self.gaps.any():
            return self
        fits = {y: self.fits.of(y, dag[y]) for y in np.flatnonzero(~self.is_category).tolist()}
        series = redrawn(self.series, self.gaps, self.basis, fits, np.random.default_rng(seed))
        return replace(self, series=series, has_drawn_gaps=True)

    @cached_property
    def basis(self) -> Basis:
        return self.whole_basis

    @cached_property
    def whole_basis(self) -> Basis:
        """The splines of every variable, before any hidden factor is taken out of them."""
        blocks = [
            category_block(values) if is_category else number_block(values, self.is_straight)
            for values, is_category in zip(self.series, self.is_category, strict=True)
        ]
        first = np.cumsum([0, *(len(block.series) for block in blocks)])
        series = np.empty((first[-1], int(self.rows)), np.float32)
        is_stop = np.zeros(first[-1], bool)
        for block, start in zip(blocks, first, strict=False):
            series[start : start + len(block.series)] = block.series
            is_stop[start + np.array(block.stops) - 1] = True
        doubles = series.astype(float)
        lines = np.array([block.lines for block in blocks], int)
        is_smooth = np.array([block.is_smooth for block in blocks], bool)
        return Basis(series, products_of(doubles) / self.rows, first, is_stop, lines, is_smooth)

    def scores(self, settings: ScoreSettings, max_parents: int) -> Callable[[], Score]:
        categories = None
        if self.categories is not None:
            for_width = max(self.edge_penalty(settings) - math.log(self.rows), LEAST_EDGE_COST)
            categories = self.categories.scores(ScoreSettings(1.0, for_width), max_parents)

        def new_score() -> Score:
            return self._score(settings, bind(categories()) if categories else UNBOUND)

        return remembering(new_score, len(self.series))

    def _score(self, settings: ScoreSettings, categories: Any) -> CurvedBic:
        log_rows = math.log(self.rows)
        prices = Prices(
            self.edge_penalty(settings), _COLUMN_PRICE * log_rows, _EXTRA_PRICE * log_rows
        )
        return curved_bic(self.basis, prices, self.is_straight, self._own_gains, categories)

    @cached_property
    def _own_gains(self) -> np.ndarray:
        b, rows = self.basis, int(self.rows)
        gains = np.tile([0.0, np.inf], (len(self.series), 1))
        space = np.empty((2, rows), np.float32), density_space(rows)
        for scale, own in enumerate([b.is_smooth, b.lines == 2]):
            found = shape_gains(b.series[b.first[:-1][own] + scale], *space)
            gains[own, scale] = np.maximum(found - _EXTRA_PRICE * math.log(rows), 0)
        # Any parent would seem to help a column whose own density is sharper than it looks.
        both = np.flatnonzero(b.lines == 2)
        of_values, of_scores = (spacing_entropies(b.series[b.first[both] + k]) for k in (0, 1))
        unseen = of_scores - of_values - gains[both, 0] / (2 * rows)
        gains[both[unseen > _TOO_SHARP], 0] = np.inf
        return gains

    @cached_property
    def fits(self) -> FamilyFits:
        return FamilyFits(self._score(self.settings({}), UNBOUND))

    def mark_class(self, g: Graph, order: np.ndarray) -> str:
        return mark_identified(g, order, self.problem, self.fits)

    def pruned(self, dag: Families) -> Families:
        if self.is_straight:  # it only directs the edges of another model
            return dag
        required = self.problem.rules == REQUIRED
        return [
            self.fits.needed(y, own, np.flatnonzero(required[:, y])) for y, own in enumerate(dag)
        ]

    def best_member(self, dag: Families) -> Families:
        """The DAG of the same class that this model fits best."""
        g, order = skeleton_of(dag), np.array(causal_order(dag))
        super().mark_class(g, order)
        return best_of_class(g.marks, order.argsort(), self.problem.rules, self.fits.cost).dag

    def default_penalty(self) -> tuple[float, float | None]:
        # No curve is exact, and on many rows a further parent can earn more by making up for that.
        least = _LEAST_GAIN * self.rows / math.log(self.rows)
        return max(super().default_penalty()[0], least), None

    def strengths(self, dag: Families) -> dict[tuple[int, int], float]:
        """The deviation of each parent's curve, with its sign where it mostly rises or falls."""
        b, found = self.basis, {}
        for y in np.flatnonzero(~self.is_category).tolist():
            fit = self.fits.of(y, dag[y])
            for x in dag[y]:
                is_own = (b.first[x] <= fit.columns) & (fit.columns < b.first[x + 1])
                columns, slopes = fit.columns[is_own], fit.slopes[is_own]
                size = math.sqrt(slopes @ b.products[np.ix_(columns, columns)] @ slopes)
                trend = slopes @ b.products[columns, b.first[x] + max(b.lines[x] - 1, 0)]
                if b.lines[x] and abs(trend) > size / 2:
                    found[x, y] = math.copysign(size, trend) * self.signs[x] * self.signs[y]
        return found

    def findings(self) -> dict[str, Any]:
        table = self.problem.table
        return {
            "ordinal": [v for v in table.names if v in table.orders],
            "rows_used": int(self.rows),
        }


def obstacle_to_curves(table: Table) -> str | None:
    """What keeps the model from this table, to follow its name."""
    if table.covariance is not None:
        return "needs rows, and a covariance matrix has none"
    if table.weights is not None:
        return f"does not take {option('weights')}"
    if len(table.names) > MOST_COLUMNS:
        return f"takes {MOST_COLUMNS:,} columns at most"
    wide = [
        v
        for v, levels in zip(table.names, table.levels, strict=True)
        if len(levels or ()) > MOST_LEVELS
    ]
    if wide:
        return f"takes no category of over {MOST_LEVELS} levels, such as {quoted(wide, 3)}"
    return None
