"""From a table with environments to its model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from andrey.advice import option
from andrey.errors import InputError, quoted
from andrey.knowledge import Knowledge
from andrey.models.categorical import CategoricalModel
from andrey.models.choice import model_for
from andrey.models.environments.base import EnvironmentModel
from andrey.models.environments.counts import ChangingCategories
from andrey.models.environments.design import Design
from andrey.models.environments.gaps import Donors
from andrey.models.environments.latent import Reading
from andrey.models.environments.numbers import ChangingNumbers
from andrey.models.environments.series import read_series
from andrey.models.rank import RankModel, with_declared_scales
from andrey.models.tags import DEFAULT_SCORE
from andrey.statistics.sample import canonical_sample
from andrey.tables.table import Table

_MOST_LEVELS = 20  # of a category beside numbers
# What these say of all rows together is to be expected of several environments.
UNTRUE_OF_ENVIRONMENTS = ("serial_rows", "far_outliers", "strong_skew")


def refuse_other_models(asked: dict[str, object]) -> None:
    """`asked` are the keywords of a score search."""
    usual = {"factors": 0, "score_func": DEFAULT_SCORE}
    for key, value in usual.items():
        if asked.get(key) not in (None, value):
            raise InputError(f"{option(key, asked[key])} does not go with {option('environment')}.")


def environment_model(
    table: Table,
    knowledge: Knowledge | None,
    scale: str | None,
    *,
    is_fixed: bool = False,
    outliers: str | None = None,
    latent: Sequence[str] = (),
) -> EnvironmentModel:
    """`scale` is a name that `model=` takes. With `is_fixed`, no other target is sought.

    With ranks, the columns `latent` are coarse readings of latent numbers.
    """
    pooled = model_for(
        table, knowledge, model="rank" if scale == "curved" else scale, outliers=outliers
    )
    if scale != "curved":
        scale = "rank" if isinstance(pooled, RankModel) else "linear"
    problem = pooled.problem
    problem.notes[:] = [said for said in problem.notes if said.code not in UNTRUE_OF_ENVIRONMENTS]
    table = with_declared_scales(problem.table) if scale != "linear" else problem.table
    if pooled.has_gaps or latent:  # the draws must not depend on the order of the rows
        table = canonical_sample(table, problem.columns, table.rows)
    problem = replace(problem, table=table)
    design = Design.of(problem)
    values = table.values.T[np.ix_(problem.columns, design.rows)]
    is_number = np.array([not table.levels[j] for j in problem.columns], bool)
    readings = {
        v: Reading.of(values[v])
        for v, j in enumerate(problem.columns.tolist())
        if table.names[j] in latent and len(table.levels[j] or ()) <= 2
    }
    rng = np.random.default_rng(0)
    for v, reading in readings.items():
        reading.untie(values[v], rng)
        is_number[v] = True
    donors = Donors.of(values, ~is_number, design)
    shared = problem, design, donors, scale, is_fixed, False

    if len(values) and not is_number.any():
        if not isinstance(pooled, CategoricalModel):
            return environment_model(table, knowledge, None, is_fixed=is_fixed)
        codes = np.zeros((len(values) + 1, table.rows), np.int32)
        for v, own in enumerate(values):
            codes[v] = donors.fill(v, own)
        return ChangingCategories(*shared, pooled, codes)
    if wide := [j for j in problem.columns if len(table.levels[j] or ()) > _MOST_LEVELS]:
        raise InputError(
            f"With {option('environment')}, a category beside numbers may have {_MOST_LEVELS} "
            f"levels at most. Merge levels of {quoted(table.names[j] for j in wide)}, or leave it "
            f"out with {option('exclude')}."
        )
    is_ranked = np.full(len(values), scale != "linear")
    series = read_series(values, is_number, is_ranked, scale == "curved", design, donors)
    return ChangingNumbers(*shared, pooled, series, is_ranked, readings)
