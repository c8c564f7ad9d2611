"""Curves beside hidden factors, by stochastic EM (Celeux and Diebolt 1985).

What the curves of its parents leave of each number is its noise, plus its share of the factors. So
a factor analysis of those residuals gives each row's factors a distribution. A draw from it is
taken out of every spline, and the search goes on. The mean would not do: it holds some of each
column's own noise, and taking that out would link the columns.
"""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from andrey.messages import say
from andrey.models.base import FindDag
from andrey.models.curved import CurvedModel
from andrey.models.factors import MOST_PARENTS, check_count, named_loadings
from andrey.scores.additive import Basis
from andrey.statistics.factors import factors_given_row, fitted_afresh
from andrey.statistics.products import products_of
from andrey.statistics.residuals import Families
from andrey.workers import Clock

# The first searches count so few rows, or false edges would stand in for poor loadings.
_RISING_ROWS = (150, 150, 250, 400, 700, 1500)
_ROUNDS = 40


@dataclass(frozen=True, eq=False)
class CurvedFactorModel(CurvedModel):
    count: int = 0
    drawn: np.ndarray | None = None  # factors by rows, uncorrelated; None until they are fitted
    loadings: np.ndarray | None = None

    @classmethod
    def beside(cls, model: CurvedModel, count: int) -> Self:
        check_count(count, int((~model.is_category).sum()))
        return cls(**{f.name: getattr(model, f.name) for f in fields(model)}, count=count)

    @cached_property
    def basis(self) -> Basis:
        whole = self.whole_basis
        if self.drawn is None:
            return whole
        series = whole.series - (whole.series @ self.drawn.T / self.rows) @ self.drawn
        series /= series.std(axis=1, keepdims=True)
        products = products_of(series) / self.rows
        return whole._replace(series=series.astype(np.float32), products=products)

    def for_scoring(self, find_dag: FindDag, clock: Clock) -> CurvedModel:
        if self.drawn is not None:
            return self
        model = super().for_scoring(find_dag, clock)
        assert isinstance(model, CurvedFactorModel)
        usual, rng = model.settings({}), np.random.default_rng(0)
        model = model._redrawn([[] for _ in self.series], rng)
        for rows in _RISING_ROWS:
            if clock.has_run_out():
                break
            if clock.is_due():
                say(f"Fitting {self.count} hidden factors beside the curves.")
            strictness = (usual.lambda_value or 1.0) * max(self.rows / rows, 1.0)
            dag = find_dag(model, usual._replace(lambda_value=strictness), MOST_PARENTS, clock)
            model = model._redrawn(dag, rng)._redrawn(dag, rng)
        return model

    def keywords(self) -> dict[str, Any]:
        return super().keywords() | {"factors": self.count}

    def findings(self) -> dict[str, Any]:
        assert self.loadings is not None
        return super().findings() | {"loadings": named_loadings(self, self.loadings)}

    def _redrawn(self, dag: Families, rng: np.random.Generator) -> Self:
        numbers = np.flatnonzero(~self.is_category)
        left = np.array([self._residual(y, dag[y]) for y in numbers.tolist()])
        deviations = left.std(axis=1, keepdims=True)
        left /= deviations
        correlation = left @ left.T / self.rows
        fit = fitted_afresh(correlation, [[] for _ in numbers], self.count, self.rows, _ROUNDS)

        reading, spread = factors_given_row(fit)
        noise = rng.standard_normal((self.count, int(self.rows)))
        drawn = reading @ left + np.linalg.cholesky(spread) @ noise
        drawn = np.linalg.qr((drawn - drawn.mean(axis=1, keepdims=True)).T)[0].T * self.rows**0.5
        loadings = fit.loadings * deviations * self.signs[numbers, None]
        redrawn = replace(self, drawn=drawn, loadings=loadings)
        vars(redrawn)["whole_basis"] = self.whole_basis
        return redrawn

    def _residual(self, y: int, parents: list[int]) -> np.ndarray:
        """With the splines that were chosen given the factors, but with the factors left in."""
        fit, series = self.fits.of(y, parents), self.whole_basis.series
        splines, target = series[fit.columns].astype(float), series[fit.target].astype(float)
        if not parents or self.drawn is None:
            return target
        slopes = np.linalg.lstsq(np.vstack([splines, self.drawn]).T, target)[0]
        return target - slopes[: len(splines)] @ splines
