"""Numbers over several environments: as they are, by their ranks, or with curves.

A category among them is read as the indicators of its levels (Andrews, Ramsey and Cooper 2019).
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from andrey.graphs.adjacency import Graph
from andrey.models.base import Families, ScoreSettings
from andrey.models.environments.arrows import mark_by_shapes
from andrey.models.environments.base import EnvironmentModel
from andrey.models.environments.drift import restlessness
from andrey.models.environments.equations import Equations
from andrey.models.environments.free_rows import scores_on_free_rows
from andrey.models.environments.gaps import Density
from andrey.models.environments.latent import Reading, redraw
from andrey.models.environments.series import (
    anchors_of,
    read_series,
    series_of,
)
from andrey.models.environments.within import WithinModel
from andrey.scores.changes import RESCALED
from andrey.scores.changing.numbers import (
    changing_bic,
)
from andrey.scores.changing.series import Series, Terms
from andrey.scores.interface import Score
from andrey.scores.memory import remembering
from andrey.statistics.entropy import spacing_entropies
from andrey.statistics.ranks import hermite_terms

_COLUMN_PRICE, _DENSITY_PRICE = 0.6, 2.0  # times ln(rows)
_LEAST_GAIN_OF_CURVES = 0.006  # for each row, since no curve is exact
_STEPS_FOR_READINGS = 5  # of EM, for each DAG
_MOST_TIES = 0.12  # the share of the rows at one value
_FEW_SUMS = 600  # variables times environments, up to which every parent is rated exactly
_MANY_SUMS = 5000  # and from which a search starts from that of a `WithinModel`
# The gains at which a parent is rated exactly, in edges: their lower and their upper bound, for a
# table whose environments hardly differ and for any other.
_UNREST, _DOUBTFUL = (0.02, 0.1), ((0.7, 0.3), (1.4, 6.0))


@dataclass(frozen=True, eq=False)
class ChangingNumbers(EnvironmentModel):
    series: Series
    is_ranked: np.ndarray
    readings: dict[int, Reading]  # the variables that are read as latent
    reads_shapes: bool = False  # of the noise of lines; with curves, it always does
    wander: np.ndarray | float = 0.0  # the variance of each variable's drift
    unsteadiness: np.ndarray | float = 1.0  # see `Design.prices`

    name = "changing numbers"

    @property
    def is_equivalent(self) -> bool:  # type: ignore[override]
        return self.scale != "curved"

    @property
    def is_quick(self) -> bool:  # type: ignore[override]
        return self.is_equivalent and self.design.is_target.size <= _FEW_SUMS

    @property
    def is_number(self) -> np.ndarray:
        return super().is_number | np.isin(range(len(self.is_ranked)), list(self.readings))

    @property
    def has_draws(self) -> bool:
        return super().has_draws or bool(self.readings)

    def findings(self) -> dict[str, Any]:
        return (
            {"latent": sorted(self.problem.names()[list(self.readings)])} if self.readings else {}
        )

    def with_shapes(self) -> Self:
        return replace(self, reads_shapes=True)

    @cached_property
    def is_smooth(self) -> np.ndarray:
        """Whether each variable has few enough ties for a density to describe it."""
        values = self.problem.table.values
        ties = [
            np.unique(values[:, j], return_counts=True, equal_nan=False)[1].max()
            for j in self.problem.columns
        ]
        return super().is_number & (np.array(ties) <= max(_MOST_TIES * self.rows, 1))

    @cached_property
    def _blur(self) -> float:
        """By what factor drawn latent values look like more evidence than their readings are."""
        closeness = np.ones(len(self.is_ranked))
        for v, reading in self.readings.items():
            closeness[v] = hermite_terms(reading.levels.astype(float), None)[0]
        return float(np.mean(closeness**-2)) ** 2 if self.readings else 1.0

    @property
    def _scarcity(self) -> float:
        return self.donors.scarcity * self._blur

    @property
    def drift(self) -> float:
        return math.sqrt(np.median(self.wander)) if np.any(self.wander) else 0.0

    def default_penalty(self) -> tuple[float, float | None]:
        usual = super().default_penalty()[0] * self._scarcity
        least = 0.0 if self.is_equivalent else _LEAST_GAIN_OF_CURVES * self.rows
        return max(usual, least / math.log(self.rows)), None

    def scores(self, settings: ScoreSettings, max_parents: int) -> Callable[[], Score]:
        if self.is_fixed and self._is_plain:
            is_target, penalty = self.design.is_target, self.edge_penalty(settings)
            if maker := scores_on_free_rows(self.series, is_target, penalty, max_parents):
                return maker
        terms = self._terms(settings)
        return remembering(lambda: changing_bic(self.series, terms), len(self.series.own))

    @property
    def _is_plain(self) -> bool:
        """Each variable is one column."""
        return len(self.series.pooled) == len(self.series.own)

    def thinned(self) -> WithinModel | None:
        """A family's time grows with the environments, and a first descent meets very many."""
        is_dear = self._is_plain and self.design.is_target.size > _MANY_SUMS
        return WithinModel(self.problem, self.series.pooled) if is_dear else None

    def _terms(self, settings: ScoreSettings) -> Terms:
        design, edge = self.design, self.edge_penalty(settings)
        if self.is_fixed:
            prices = design.fixed_prices()
        else:
            prices = design.prices(self.donors.seen, self.unsteadiness) * self._blur
            prices[~self.is_number, RESCALED] = np.inf  # a share has no spread of its own
        wander = np.broadcast_to(self.wander, len(prices))
        worths, doubtful = 1 / (1 / design.sizes + wander[:, None]), (0.0, np.inf)
        if not self.is_quick:
            low, high = (edge * np.interp(self._unrest, _UNREST, bound) for bound in _DOUBTFUL)
            doubtful = low, high
        column = _COLUMN_PRICE * math.log(self.rows) * self._scarcity
        shapes = np.full(len(prices), np.inf)
        if self.reads_shapes or not self.is_equivalent:
            shapes[self.is_smooth] = _DENSITY_PRICE * math.log(self.rows)
        return Terms(
            prices,
            self.is_fixed,
            self._anchors,
            worths,
            edge,
            column,
            doubtful,
            shapes,
            not self.is_equivalent,
        )

    @cached_property
    def _unrest(self) -> float:
        """Roughly the share of a column that environments change. In a wide screen it is tiny."""
        s, shares = self.series, self.series.sizes / self.rows
        between = (s.means**2 - 1 / s.sizes) @ shares
        named = self.design.is_target @ shares
        return max(np.quantile(between, 0.9), named.max(), np.sort(shares)[:-1].max(initial=0))

    @cached_property
    def _anchors(self) -> np.ndarray:
        return anchors_of(self.series, self.design, self.donors.seen > 0)

    @cached_property
    def _equations(self) -> Equations:
        return Equations(self.series, self._terms(self.settings({})), self.design)

    def family(self, y: int, parents: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        found = self._equations.of(y, parents)
        return np.max([e.kinds for e in found], axis=0), np.max([e.margins for e in found], axis=0)

    def density(self, y: int, parents: Sequence[int]) -> Density:
        codes, equations = self.design.codes, self._equations.gaussians(y, parents)

        def density(columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
            own = codes[rows]
            misfits = [q.residuals(columns, rows, own) ** 2 / q.variances[own] for q in equations]
            return -np.sum(misfits, axis=0) / 2

        return density

    def with_gaps_drawn(self, dag: Families, seed: int) -> Self:
        model, s, codes = self, self.series, self.design.codes
        if self.donors.gaps:
            columns = s.centred + s.means[:, codes]
            donors = self.donors.redrawn(columns, s.first, dag, self.density, seed)
            model = replace(self._with_columns(columns), donors=donors)
        readings = {int(s.first[v]): reading for v, reading in self.readings.items()}
        rng = np.random.default_rng(seed)
        for _ in range(_STEPS_FOR_READINGS if readings else 0):
            columns = model.series.centred + model.series.means[:, codes]
            equations = [q for y, own in enumerate(dag) for q in model._equations.gaussians(y, own)]
            redraw(columns, readings, equations, codes, rng)
            model = model._with_columns(columns)
        return model

    def _with_columns(self, columns: np.ndarray) -> Self:
        s = self.series
        return replace(self, series=series_of(columns, (s.first, s.own, s.is_stop), self.design))

    def refined(self, dag: Families) -> Self:
        """Drift, heavy tails, and for curves the scale on which each noise is nearer Gaussian."""
        model = self if self.is_equivalent else self._on_better_scales(dag)
        numbers = np.flatnonzero(self.is_number).tolist()
        fitted = {y: model._equations.of(y, sorted(dag[y]))[0] for y in numbers}
        wander, unsteadiness = restlessness(fitted, model.series, self.design, self.donors.seen)
        return replace(model, wander=wander, unsteadiness=unsteadiness)

    def _on_better_scales(self, dag: Families) -> Self:
        """By the Gaussian likelihood of each family, with the entropies for the change of scale."""

        def misfits(model: Self) -> np.ndarray:
            s = model.series
            costs = [model._equations.of(y, sorted(own))[0].cost for y, own in enumerate(dag)]
            own = s.centred[s.first[:-1]] + s.means[s.first[:-1]][:, self.design.codes]
            return np.array(costs) / (2 * self.rows) - spacing_entropies(own)

        is_ranked = misfits(self) < misfits(self._with_ranks(np.zeros(len(dag), bool)))
        return self._with_ranks(is_ranked)

    def _with_ranks(self, is_ranked: np.ndarray) -> Self:
        values = self.problem.table.values.T[np.ix_(self.problem.columns, self.design.rows)]
        series = read_series(values, self.is_number, is_ranked, True, self.design, self.donors)
        return replace(self, series=series, is_ranked=is_ranked)

    def mark_class(self, g: Graph, order: np.ndarray) -> str:
        kind = self.mark_equivalents(g, order)
        if self.is_equivalent and not self.reads_shapes:
            return kind
        has_more = mark_by_shapes(g, order, self.problem, self._equations, self.is_smooth)
        return "pdag" if has_more else kind

    def strengths(self, dag: Families) -> dict[tuple[int, int], float]:
        return self._equations.strengths(dag)
