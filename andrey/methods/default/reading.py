"""Examining a table, and choosing its model."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from andrey.errors import InputError
from andrey.methods.default import shapes
from andrey.methods.default.hidden import with_any_factors, with_factors_beside_curves
from andrey.methods.orders.quick import find_dag
from andrey.models import Families, Model, model_for
from andrey.models.choice import notes_on_types, with_factors
from andrey.models.curved import CurvedModel, obstacle_to_curves
from andrey.models.factors import MOST_PARENTS, FactorModel
from andrey.models.rank import RankModel, scored_table
from andrey.models.scales import with_scales_as_numbers
from andrey.models.tags import DEFAULT_SCORE
from andrey.statistics.ranks import looks_normal
from andrey.tables.profile import profile_of
from andrey.tables.table import Table
from andrey.workers import Clock

_FEWEST_ROWS = 60  # with fewer, nothing could be told of shapes
_MARGIN = 2.0  # in edges: by so much a model must beat a simpler one
_MOST_PARENTS_CURVED = 12
_MOST_CURVES_FOR_A_BEND = 40  # what fitted curves can gain, as a multiple of their first signs
_FEWEST_COLUMNS_WITH_PAGS = 20  # for factors
_FEW_COLUMNS = 40  # up to which a first search can afford a restart
_SHARE_OF_TIME = 0.6  # of a time limit


@dataclass
class Reading:
    model: Model  # ready for scoring
    reason: str = ""  # for a model other than the plainest
    evidence: dict[str, float] = field(default_factory=dict)
    lines: CurvedModel | None = None  # lines with any noise, where that is clearly not Gaussian
    remains: shapes.Remains | None = None  # of the model of values


def read(
    table: Table, asked: Mapping[str, Any], clock: Clock, *, is_for_pags: bool = False
) -> Reading:
    """`asked` are the keywords of a score search. A named model or score is taken as it is."""
    clock, name, factors = clock.share(_SHARE_OF_TIME), asked.get("model"), asked.get("factors")
    score_func = asked.get("score_func") or DEFAULT_SCORE
    is_named = name is not None or score_func != DEFAULT_SCORE
    is_window = table.recipe is not None
    if is_window and factors:
        raise InputError("Hidden factors cannot be combined with lags.")
    factors = 0 if is_window else factors
    outliers = asked.get("outliers") or ("keep" if is_named or is_window else "drop")
    knowledge = asked.get("knowledge")
    model = model_for(table, knowledge, model=name, score_func=score_func, outliers=outliers)
    if is_named or len(model.problem.columns) < 2:
        model = with_factors(model, factors) if factors else model
        model = model.for_scoring(find_dag, clock)
        return Reading(model)

    reading = Reading(model)
    dag = _choose_scale(reading, clock)
    straight, evidence = reading.model, reading.evidence
    found = straight.findings()
    if found.get("ordinal") or found.get("latent"):
        reading.reason = "some columns are scales, counts or flags"
    elif isinstance(straight, RankModel):
        reading.reason = "ranks fit better than values"
    if factors:
        reading.model = FactorModel.over(straight, factors).for_scoring(find_dag, clock)
    elif dag is not None:
        # A PAG shows the hidden causes of a small table itself.
        if factors is None and not (is_for_pags and len(dag) < _FEWEST_COLUMNS_WITH_PAGS):
            reading.model = with_any_factors(straight, dag, evidence, clock)
        # A PAG needs tests, and the curved model's knows neither categories nor factors.
        is_testable = reading.model is straight and straight.is_number.all()
        has_rows = len(straight.problem.table.values) >= _FEWEST_ROWS
        if has_rows and not found.get("latent") and (is_testable or not is_for_pags):
            _look_for_shapes(reading, straight, dag, clock)
    if reading.model is not straight:
        reading.lines = None
    return reading


def _first_dag(model: Model, clock: Clock) -> Families:
    return find_dag(
        model,
        model.settings({}),
        MOST_PARENTS,
        clock,
        restarts=int(len(model.problem.columns) <= _FEW_COLUMNS),
    )


def _choose_scale(reading: Reading, clock: Clock) -> Families | None:
    """Put the model of values or that of ranks in `reading`, and give a good DAG of it.

    A table of categories gets none.
    """
    plain, table = reading.model, reading.model.problem.table
    typed = table if table.covariance is not None else with_scales_as_numbers(table)
    has_scales = any(name in typed.orders for name in typed.names)
    if not has_scales:
        plain = reading.model = plain.for_scoring(find_dag, clock)
        if plain.counts_levels:
            return None
        dag = _first_dag(plain, clock)
        if len(table.values) < _FEWEST_ROWS:
            return dag
        dag = _heed_noise(reading, dag)
        is_odd = ~looks_normal(profile_of(table)) & np.array([not v for v in table.levels])
        if table.recipe is not None:
            # A slow series can have any histogram, so only its noise can tell.
            is_odd &= reading.remains is not None and shapes.is_shaped(reading.remains)
        if not is_odd.any() and not any(len(levels or ()) == 2 for levels in table.levels):
            return dag

    ranked = RankModel.over(typed, plain.problem.knowledge).for_scoring(find_dag, clock)
    is_needed = has_scales or bool(ranked.findings()["latent"])
    if not is_needed and not is_odd.any():
        return dag
    ranked_dag = _first_dag(ranked, clock)
    if not is_needed:
        assert reading.remains is not None
        sample, penalty = shapes.sample_of(plain), plain.edge_penalty(plain.settings({}))
        gain = shapes.information(shapes.remains(ranked, ranked_dag, scored_table(sample)))
        gain -= shapes.information(reading.remains)
        gain += penalty * (sum(map(len, dag)) - sum(map(len, ranked_dag)))
        reading.evidence["ranks"] = gain
        if gain < _MARGIN * penalty:
            return dag
    _take_notes(ranked, plain)
    reading.model, reading.lines, reading.remains = ranked, None, None
    return ranked_dag


def _heed_noise(reading: Reading, dag: Families) -> Families:
    """Where the noise is not Gaussian, the member of the DAG's class that it points to.

    Read backwards, a line with such noise looks curved, and its ranks may seem to fit better.
    """
    model, sample = reading.model, shapes.sample_of(reading.model)
    reading.remains = shapes.remains(model, dag, sample)
    if not obstacle_to_curves(model.problem.table) and shapes.is_shaped(reading.remains):
        reading.lines = CurvedModel.over(model.problem, is_straight=True).with_gaps_drawn(dag, 0)
        dag = reading.lines.best_member(dag)
        reading.remains = shapes.remains(model, dag, sample)
    return dag


def _take_notes(model: Model, plain: Model) -> None:
    """Those on the table, less what the model makes untrue."""
    notes, outdated = model.problem.notes, ("strong_skew", "far_outliers", "categorical")
    known = {said.code for said in notes}
    notes += [said for said in plain.problem.notes if said.code not in known]
    notes[:] = [said for said in notes if said.code not in outdated]
    notes += notes_on_types(model.problem.table)


def _look_for_shapes(reading: Reading, straight: Model, dag: Families, clock: Clock) -> None:
    """`straight` is the model without any factors, and `dag` a good DAG of it."""
    problem, evidence = straight.problem, reading.evidence
    if obstacle_to_curves(problem.table):
        return
    found = reading.remains or shapes.remains(
        straight, dag, scored_table(shapes.sample_of(straight))
    )
    has_factors = reading.model is not straight
    evidence["bends"] = shapes.bends(found, dag)
    if evidence["bends"] >= 1.0 and reading.lines and not has_factors:
        # With such noise, any edge that a quick search has left the wrong way round looks bent.
        dag = find_dag(straight, straight.settings({}), MOST_PARENTS, clock, start=dag, restarts=3)
        dag = reading.lines.best_member(dag)
        found = shapes.remains(straight, dag, shapes.sample_of(straight))
        evidence["bends"] = shapes.bends(found, dag)
    # Beside factors, curves must explain more than those do.
    bar_per_row = evidence["factors"] / straight.rows if has_factors else 0.0
    least_bends = bar_per_row * found.series.shape[1] / _MOST_CURVES_FOR_A_BEND
    if evidence["bends"] < max(1.0, least_bends) or clock.has_run_out():
        return

    curved = CurvedModel.over(replace(problem, notes=list(problem.notes), missing={}))
    curved = curved.for_scoring(find_dag, clock)
    start, settings = _renumbered(dag, straight, curved), curved.settings({})
    margin = _MARGIN * curved.edge_penalty(settings)
    # Faint signs may be chance, and a search would then find curves in lines read backwards.
    if evidence["bends"] < margin and _gain_of_curves(curved, start) < margin:
        return
    best = find_dag(curved, settings, _MOST_PARENTS_CURVED, clock, start=start)
    evidence["curves"] = _gain_of_curves(curved, best)
    if evidence["curves"] > max(bar_per_row * curved.rows, margin):
        _take_notes(curved, straight)
        reading.reason = "lines with even noise fit clearly worse"
        most = reading.model.keywords().get("factors", 0)
        reading.model = with_factors_beside_curves(curved, best, most, clock)


def _gain_of_curves(curved: CurvedModel, dag: Families) -> float:
    numbers = np.flatnonzero(curved.is_number).tolist()
    return sum(curved.fits.of(y, dag[y]).bent for y in numbers if dag[y])


def _renumbered(dag: Families, old: Model, new: Model) -> Families:
    number = {j: v for v, j in enumerate(new.problem.columns.tolist())}
    columns = old.problem.columns.tolist()
    parents = {columns[y]: [columns[x] for x in own] for y, own in enumerate(dag)}
    return [[number[j] for j in parents[column] if j in number] for column in number]
