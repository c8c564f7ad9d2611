"""The default's reading of a table whose rows come from several environments."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from andrey.data.audit import audited
from andrey.data.outliers import without_outliers
from andrey.errors import InputError
from andrey.knowledge import FORBIDDEN
from andrey.methods.default.reading import Reading, read
from andrey.methods.orders.quick import find_dag
from andrey.models import Model
from andrey.models.environments.base import EnvironmentModel
from andrey.models.environments.choice import environment_model, refuse_other_models
from andrey.models.rank import RankModel
from andrey.result import StructureOutput
from andrey.statistics.sample import canonical_sample
from andrey.tables.profile import profile_of
from andrey.tables.table import Table
from andrey.workers import Clock

_ENOUGH_ROWS = 200  # in one environment, to choose a model from it alone
_NEAR_A_CATEGORY = 0.8  # the most confidence in a direction, if its link is sure
_MOST_ROWS = 3000
_SHARE_OF_TIME = 0.6  # of a time limit


def read_environments(table: Table, asked: Mapping[str, Any], clock: Clock) -> Reading:
    """The model is chosen within environments, since a mixture of them looks curved and skewed."""
    refuse_other_models(dict(asked))
    scale, clock = asked.get("model"), clock.share(_SHARE_OF_TIME)
    table = audited(table)
    if (asked.get("outliers") or ("keep" if scale else "drop")) == "drop":
        table = without_outliers(table)
    first = _first_reading(table, scale, clock) if scale in (None, RankModel.name) else None
    latent = first.model.findings().get("latent", ()) if first else ()
    scale = first.model.keywords()["model"] if first else scale
    model = environment_model(table, asked.get("knowledge"), scale, latent=latent)
    model = model.for_scoring(find_dag, clock)
    return replace(first, model=model, remains=None) if first else Reading(model)


def rival_scale(model: EnvironmentModel) -> EnvironmentModel | None:
    """Curves are the boldest reading, so their arrows must also stand with ranks."""
    if model.is_equivalent:
        return None
    return environment_model(model.problem.table, model.problem.knowledge, "rank")


def with_doubts_near_categories(result: StructureOutput, model: Model) -> StructureOutput:
    """Beside numbers, a category's levels are read as if they were numbers too.

    That finds links, but its misfit differs between environments, and can pass for a direction. So
    an arrow near a category is sure only by knowledge, or by an experiment that was named.
    """
    if not isinstance(model, EnvironmentModel) or model.counts_levels or model.is_number.all():
        return result
    names, rules = model.problem.names(), model.problem.rules
    number, categories = {name: v for v, name in enumerate(names)}, set(names[~model.is_number])
    near = categories.union(*(pair for pair in result.structure.skeleton() if pair & categories))
    named = set(names[model.design.is_target.any(axis=1)])
    link, direction = (dict(result.attributes.get(key, {})) for key in ("link", "direction"))
    for a, b in direction:
        if {a, b} & near and not {a, b} & named and rules[number[b], number[a]] != FORBIDDEN:
            direction[a, b] = min(
                float(direction[a, b]), round(_NEAR_A_CATEGORY * float(link[a, b]), 3)
            )
    return result.with_attribute("direction", direction)


def _first_reading(table: Table, scale: str | None, clock: Clock) -> Reading | None:
    part = _plain_rows(table)
    try:
        return read(part, {"model": scale, "factors": 0, "outliers": "keep"}, clock)
    except InputError:  # these rows alone are too few, or too alike
        return None


def _plain_rows(table: Table) -> Table:
    """Those of the largest environment that has no named target, or else of all, centred."""
    found = table.environments
    assert found is not None
    sizes = found.sizes * [not found.targets.get(name) for name in found.names]
    if sizes.max() >= _ENOUGH_ROWS:
        part = table.take_rows(np.flatnonzero(found.codes == sizes.argmax()))
        return replace(part, environments=None, settled=table.settled)

    varied = np.flatnonzero(profile_of(table).span)
    by_shape = varied[np.abs(profile_of(table).skewness[varied]).round(8).argsort(kind="stable")]
    part = canonical_sample(table, by_shape, _MOST_ROWS)
    assert part.environments is not None
    kept = np.isin(found.names, part.environments.names)
    for j in varied.tolist():
        values = table.values[:, j]
        is_seen = ~np.isnan(values)
        if not table.levels[j] and (values[is_seen] % 1).any():  # counts and scales stay whole
            totals = np.bincount(found.codes[is_seen], values[is_seen], len(sizes))
            means = totals / np.maximum(np.bincount(found.codes[is_seen], None, len(sizes)), 1)
            part.values[:, j] -= means[kept][part.environments.codes]
    return replace(part, environments=None, settled=table.settled)
