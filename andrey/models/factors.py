"""Hidden factors that enter many columns, with the graph given them, by structural EM.

A search on the covariances given the factors alternates with EM for coefficients and loadings. At
first it counts fewer rows than there are, or false edges would stand in for poor loadings and
keep them poor.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from andrey.advice import option
from andrey.errors import InputError
from andrey.knowledge import Knowledge
from andrey.messages import say
from andrey.models.base import FindDag, Model
from andrey.models.linear import LinearModel
from andrey.models.numbers import Numbers, numbers_of
from andrey.models.wrapped import Wrapped
from andrey.statistics.factors import (
    FactorFit,
    cost_without_factors,
    improved,
    leading_components,
    principal_start,
    varimax,
)
from andrey.statistics.products import products_of
from andrey.statistics.residuals import Families, edge_list
from andrey.tables.table import Table
from andrey.workers import Clock

MOST_PARENTS = 8  # in the searches between rounds of EM
_RISING_ROWS = (150, 250, 500, 2000, 10_000)
_SHAKES = (400, 150, 250)
_ROUNDS = 12
_NEARLY_A_FACTOR = 0.1  # the share of a column's variance that the factors leave


class Solution(NamedTuple):
    fit: FactorFit
    dag: Families
    cost: float  # the BIC of the observed columns


@dataclass(frozen=True, eq=False)
class FactorModel(Wrapped):
    count: int
    loadings: np.ndarray | None = None  # None until they are fitted

    name = "factors"

    @classmethod
    def of(cls, table: Table, knowledge: Knowledge | None, *, canonical: bool = True) -> Self:
        raise NotImplementedError  # it is made `over` another model

    @classmethod
    def over(cls, inner: Model, count: int) -> Self:
        if inner.blocks is None:
            raise InputError(
                "Hidden factors need a table with numbers, and no category of very many levels."
            )
        return cls(inner.problem, inner, count)

    def for_scoring(self, find_dag: FindDag, clock: Clock) -> Model:
        if self.loadings is not None:
            return self
        inner = self.inner.for_scoring(find_dag, clock)
        numbers = numbers_of(inner)
        check_count(self.count, len(numbers.variables))
        search = FactorSearch(numbers.model, self.count, find_dag, clock)
        return solved(inner, numbers, search.polished(search.first(self.count)).fit)

    def keywords(self) -> dict[str, Any]:
        return self.inner.keywords() | {"factors": self.count}

    def findings(self) -> dict[str, Any]:
        assert self.loadings is not None
        return self.inner.findings() | {"loadings": named_loadings(self, self.loadings)}


def check_count(count: int, d: int) -> None:
    """Beyond Ledermann's (1937) bound, the correlations could not tell the loadings."""
    if (d - count) ** 2 < d + count or count >= d:
        raise InputError(f"{d} columns of numbers are too few for {option('factors', count)}.")


def named_loadings(model: Model, loadings: np.ndarray) -> list[dict[str, float]]:
    """Rotated, and in the table's order. `loadings` has a row for each of the model's numbers."""
    variables = np.flatnonzero(model.is_number)
    order = model.problem.columns[variables].argsort()
    names, turned = model.problem.names()[variables[order]], varimax(loadings)[order]
    return [dict(zip(names, factor, strict=True)) for factor in turned.T.round(3).tolist()]


def solved(whole: Model, numbers: Numbers, fit: FactorFit) -> FactorModel:
    """The factors enter the numbers, and are independent of any categories."""
    assert whole.blocks is not None
    scales, count = numbers.deviations[:, None], fit.loadings.shape[1]
    total = np.zeros((len(whole.blocks[0]), count))
    total[numbers.columns] = fit.total * scales
    return FactorModel(whole.problem, _given_factors(whole, total), count, fit.loadings * scales)


class FactorSearch:
    """Fits of up to `most` factors to one model's correlations."""

    def __init__(self, inner: LinearModel, most: int, find_dag: FindDag, clock: Clock) -> None:
        self._inner, self._find_dag, self._clock = inner, find_dag, clock
        self._correlation = inner.correlation
        self.components = leading_components(self._correlation, most + 1)

    def first(self, count: int) -> Solution:
        fit = principal_start(self._correlation, self.components, count)
        fit = improved(
            fit, self._correlation, [[] for _ in self._correlation], self._inner.rows, _ROUNDS
        )
        for caution in self._cautions(_RISING_ROWS):
            found = self._step(fit, caution)
            fit = found.fit
        return self._step(fit, 1.0, found.dag)

    def polished(self, best: Solution) -> Solution:
        """Searching with fewer rows again shakes off the edges that poor loadings had let in."""
        for rows in _SHAKES:
            found = best
            for caution in self._cautions((rows, 3 * rows)):
                found = self._step(found.fit, caution, found.dag if caution == 1 else None, 1)
            found = self._step(found.fit, 1.0, found.dag, 1)
            best = min(best, found, key=lambda solution: solution.cost)
        return best

    def _cautions(self, rows: tuple[float, ...]) -> list[float]:
        return sorted({max(self._inner.rows / each, 1.0) for each in rows}, reverse=True)

    def _step(
        self, fit: FactorFit, caution: float, start: Families | None = None, restarts: int = 0
    ) -> Solution:
        inner, clock = self._inner, self._clock
        if clock.is_due():
            say(f"Fitting {fit.loadings.shape[1]} hidden factors.")
        usual, given = inner.settings({}), _given_factors(inner, fit.total)
        strict = usual._replace(lambda_value=(usual.lambda_value or 1.0) * caution)
        dag = self._find_dag(given, strict, MOST_PARENTS, clock, start=start, restarts=restarts)
        fit = improved(fit, self._correlation, dag, inner.rows, _ROUNDS)
        return Solution(
            fit, dag, inner.rows * fit.cost + _price(inner, dag) + _price_of_loadings(inner, fit)
        )


def cost_without(inner: LinearModel, dag: Families) -> float:
    """As `Solution.cost`, for no factor."""
    return inner.rows * cost_without_factors(inner.correlation, dag) + _price(inner, dag)


def _given_factors(model: Model, total: np.ndarray) -> Model:
    """The model on the correlations that are left by factors with these total effects."""
    assert model.blocks is not None
    # In place, since a wide table has no room for more matrices.
    matrix = products_of(total)
    np.subtract(model.blocks[0], matrix, out=matrix)
    scales = matrix.diagonal() ** -0.5
    matrix *= scales
    matrix *= scales[:, None]
    inflation = model.inflation
    if inflation is None and model.has_gaps:  # its tests must then read these, and not the rows
        inflation = np.ones((len(model.problem.columns),) * 2)
    return model.with_correlation(matrix, inflation)


def _price(inner: Model, dag: Families) -> float:
    parents, children = edge_list(dag).T
    edges = len(parents) if inner.inflation is None else inner.inflation[children, parents].sum()
    return inner.edge_penalty(inner.settings({})) * float(edges)


def _price_of_loadings(inner: Model, fit: FactorFit) -> float:
    """A factor that is nearly one column may be that column, so its loadings pay as edges would."""
    d, count = fit.loadings.shape
    hubs = min(count, int((1 - (fit.total**2).sum(axis=1) < _NEARLY_A_FACTOR).sum()))
    edge, loading = inner.edge_penalty(inner.settings({})), math.log(inner.rows)
    blur = 1.0 if inner.inflation is None else float(np.sqrt(inner.inflation.diagonal()).mean())
    return blur * (d * (hubs * edge + (count - hubs) * loading) - loading * count * (count - 1) / 2)
