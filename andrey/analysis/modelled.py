"""The model that a result was found under, fitted again to a given graph."""

from collections.abc import Mapping, Sequence

import numpy as np

from andrey.analysis.plan import Plan
from andrey.models import Model, model_for
from andrey.models.factors import solved
from andrey.models.numbers import numbers_of
from andrey.models.rank import RankModel
from andrey.statistics.factors import FactorFit, fitted_afresh
from andrey.tables.table import Table

Parents = Mapping[str, Sequence[str]]

_MOST_ROUNDS = 300


def straight_model(table: Table, plan: Plan, indep_test: str | None) -> Model:
    """Without factors or curves. A test that is named reads the values as they are."""
    outliers = plan.chosen.get("outliers")
    if indep_test or table.covariance is not None or plan.model_name not in ("rank", "curved"):
        return model_for(table, indep_test=indep_test, outliers=outliers)
    model = model_for(table, model="rank", outliers=outliers)
    assert isinstance(model, RankModel)
    return model.with_latent(plan.model.latent)


def given_factors(model: Model, count: int, parents: Parents) -> Model:
    """The model of what so many hidden factors leave, beside this graph."""
    numbers = numbers_of(model)
    names = model.problem.names()[numbers.variables].tolist()
    fit = fit_factors(numbers.model.correlation, model.rows, count, names, parents)
    return solved(model, numbers, fit)


def fit_factors(
    correlation: np.ndarray, rows: float, count: int, names: Sequence[str], parents: Parents
) -> FactorFit:
    place = {name: v for v, name in enumerate(names)}
    dag = [[place[u] for u in parents[name] if u in place] for name in names]
    # EM creeps, so it goes on until a round gains a hundredth of what a search would ask.
    return fitted_afresh(correlation, dag, count, 100 * rows, _MOST_ROUNDS)
