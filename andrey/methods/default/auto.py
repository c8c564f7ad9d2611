"""The default method: what `andrey.fit` runs unless it is told otherwise."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Unpack

from andrey.errors import InputError
from andrey.methods.default.environments import read_environments, with_doubts_near_categories
from andrey.methods.default.penalty import adapted, has_paid
from andrey.methods.default.reading import Reading, read
from andrey.methods.default.sureness import rival_of, with_confidences
from andrey.methods.default.verdict import described, notes_on_fit
from andrey.methods.entry import method
from andrey.methods.keywords import ScoreKeywords
from andrey.methods.orders.annealing import anneal
from andrey.methods.orders.boss import search_orders
from andrey.methods.orders.output import order_output
from andrey.methods.orders.state import Ordering, families_of
from andrey.methods.scored import ScoredProblem
from andrey.models import Families, Model
from andrey.models.curved import CurvedModel, obstacle_to_curves
from andrey.result import StructureOutput
from andrey.statistics.residuals import AbsentGains
from andrey.workers import Clock, thread_budget

_SHARE_FOR_A_SEARCH = 0.8  # of what is left of a time limit


@method
def auto(
    data: Any,
    *,
    directions: str | None = None,
    restarts: int | None = None,
    time_limit: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    **shared: Unpack[ScoreKeywords],
) -> StructureOutput:
    """Examine the table, choose a model of it, and search for the graph that fits best.

    Parameters
    ----------
    data : table
        Anything that `andrey.fit` takes.
    model : {"linear", "rank", "curved"}, optional
        The model, in place of the method's own choice. It is then taken as it is: no row is set
        aside, and no factor is sought, unless `outliers` or `factors` asks for that.
    factors : int, optional
        The number of hidden factors, or 0 for none.
    outliers : {"drop", "keep"}, optional
        What to do with rows that are far from all the others.
    directions : {"shape", "independence"}, optional
        Whether arrows may also rest on curves and non-Gaussian noise.
    lambda_value : float, optional
        The multiple of the textbook BIC penalty. By default it suits the table.
    environment : str, optional
        The column that names each row's experiment, site or regime.
    targets : dict, optional
        The columns that were set in each environment. Those of any other environment are found.
    restarts : int, optional
        So many restarts of BOSS, in place of annealing until that stops paying. This quick search
        gives no confidences.
    time_limit : float, optional
        Work for this many seconds, and return the best graph so far. Without it, the same data and
        seed always give the same graph.
    seed, threads, **shared
        As for `andrey.fit`, with its table, knowledge and score keywords.

    Returns
    -------
    StructureOutput
        A CPDAG, or a PDAG if knowledge or shapes direct more edges. `metadata["model"]` says what
        was chosen, and why.

    Raises
    ------
    InputError
        If the table or a keyword does not suit the method.

    References
    ----------
    Andrews, Ramsey, Sanchez-Romero, Camchong and Kummerfeld (2023), for the search. Friedman and
    Koller (2003), for the confidences.

    Examples
    --------
    >>> data = andrey.data.load_dataset("asia", n=500).data
    >>> andrey.auto(data).metadata["model"]["name"]
    'linear'
    """
    clock, threads = Clock(time_limit), thread_budget(threads)
    reading = (read_environments if data.environments else read)(data, shared, clock)
    if directions is None:
        has_shapes = reading.lines or not reading.model.is_equivalent
        directions = "shape" if has_shapes else "independence"
    own = {"directions": directions, "restarts": restarts, "time_limit": time_limit, "seed": seed}
    scored = ScoredProblem.over(reading.model, shared, clock=clock, **own).for_classes()
    found = _search(scored, threads, clock)
    if all(shared.get(key) is None for key in ("model", "lambda_value", "edge_cost")):
        found = _with_adapted_penalty(found, threads, clock)

    model, dag = scored.model, found.dag
    misfits = notes_on_fit(model, dag, found.absent) if restarts is None else []
    if shared.get("model") is None:
        model.problem.notes += misfits
    shapes = _model_of_shapes(reading, model, dag) if directions == "shape" else None
    marking = replace(found.scored, model=shapes or model, marks_shapes=shapes is not None)
    account = {"search": found.how, "model": described(reading, model)}
    result = order_output(marking, found.best, "auto", dag, **account)
    result = result.with_attribute("strength", model.problem.by_name(model.strengths(dag)))
    if restarts is not None:
        return result
    result = with_confidences(
        result,
        found.scored,
        found.best,
        threads,
        clock,
        fits=not misfits,
        rival=rival_of(model, fits=not misfits),
        shapes=(shapes, dag) if isinstance(shapes, CurvedModel) else None,
    )
    return with_doubts_near_categories(result, model)


@dataclass(frozen=True)
class _Found:
    scored: ScoredProblem
    best: Ordering
    how: str  # a sentence on the search
    dag: Families  # that of `best`, pruned by the model

    @cached_property
    def absent(self) -> AbsentGains:
        return self.scored.model.absent_gains(self.dag)


def _search(scored: ScoredProblem, threads: int, clock: Clock) -> _Found:
    restarts = scored.params["restarts"]
    if restarts is None:
        best, how = anneal(scored, threads, clock.share(_SHARE_FOR_A_SEARCH))
    else:
        best, how = search_orders(scored, restarts), f"BOSS, restarted {restarts} times"
    dag = scored.model.pruned(families_of(best))
    return _Found(scored, best, how, dag)


def _with_adapted_penalty(first: _Found, threads: int, clock: Clock) -> _Found:
    """Search again where a lower penalty suits the table, and keep that graph if it has paid."""
    model, usual = first.scored.model, first.scored.settings
    lower = adapted(model, usual, first.absent)
    if lower == usual or clock.has_run_out():
        return first
    second = _search(first.scored.with_settings(lower), threads, clock)
    return second if has_paid(model, usual, lower, first.dag, second.dag) else first


def _model_of_shapes(reading: Reading, model: Model, dag: Families) -> Model:
    """The model whose `mark_class` reads directions from curves and from the noise."""
    if (own := model.with_shapes()) is not None:
        return own
    if obstacle := obstacle_to_curves(model.problem.table):
        raise InputError(f"Finding directions from shapes {obstacle}.")
    if reading.lines is not None:
        return reading.lines
    return CurvedModel.over(model.problem, is_straight=True).with_gaps_drawn(dag, 0)
