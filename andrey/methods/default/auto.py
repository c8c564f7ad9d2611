"""The default method: what `andrey.fit` runs unless it is told otherwise."""

from dataclasses import replace
from typing import Any, Unpack

from andrey.errors import InputError
from andrey.methods.default.environments import read_environments, with_doubts_near_categories
from andrey.methods.default.penalty import adapted, has_paid
from andrey.methods.default.reading import read
from andrey.methods.default.sureness import rival_of, with_confidences
from andrey.methods.default.verdict import described, notes_on_fit
from andrey.methods.entry import method
from andrey.methods.keywords import ScoreKeywords
from andrey.methods.orders.annealing import anneal
from andrey.methods.orders.boss import search_orders
from andrey.methods.orders.output import order_output
from andrey.methods.orders.state import Ordering, families_of
from andrey.methods.scored import ScoredProblem
from andrey.models.curved import CurvedModel, obstacle_to_curves
from andrey.models.environments.base import EnvironmentModel
from andrey.result import StructureOutput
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
    clock = Clock(time_limit)
    reading = (read_environments if data.environments else read)(data, shared, clock)
    if directions is None:
        has_shapes = reading.lines or not reading.model.is_equivalent
        directions = "shape" if has_shapes else "independence"
    own = {"directions": directions, "restarts": restarts, "time_limit": time_limit, "seed": seed}
    scored = ScoredProblem.over(reading.model, shared, clock=clock, **own).for_classes()
    threads = thread_budget(threads)
    best, search = _search(scored, threads, clock)
    is_penalty_free = all(shared.get(key) is None for key in ("model", "lambda_value", "edge_cost"))
    if is_penalty_free and not clock.has_run_out():
        usual, first = scored.settings, families_of(best)
        if (lower := adapted(scored.model, usual, first)) != usual:
            looser = scored.with_settings(lower)
            again, how = _search(looser, threads, clock)
            if has_paid(scored.model, usual, lower, first, families_of(again)):
                scored, best, search = looser, again, how

    model, problem = scored.model, scored.problem
    dag = model.pruned(families_of(best))
    misfits = notes_on_fit(model, dag) if restarts is None else []
    if shared.get("model") is None:
        problem.notes += misfits
    marking = replace(scored, marks_shapes=directions == "shape")
    if directions == "shape" and isinstance(model, EnvironmentModel):
        marking = replace(marking, model=model.with_shapes())
    elif directions == "shape" and model.is_equivalent:
        if obstacle := obstacle_to_curves(problem.table):
            raise InputError(f"Finding directions from shapes {obstacle}.")
        lines = reading.lines or CurvedModel.over(problem, is_straight=True).with_gaps_drawn(dag, 0)
        marking = replace(marking, model=lines)
    result = order_output(marking, best, "auto", search=search, model=described(reading, model))
    result = result.with_attribute("strength", problem.by_name(model.strengths(dag)))
    if restarts is not None:
        return result
    rival = rival_of(model, not misfits)
    shapes = marking.model if marking.marks_shapes else None
    result = with_confidences(
        result, scored, best, threads, clock, fits=not misfits, rival=rival, shapes=shapes
    )
    return with_doubts_near_categories(result, model)


def _search(scored: ScoredProblem, threads: int, clock: Clock) -> tuple[Ordering, str]:
    restarts = scored.params["restarts"]
    if restarts is None:
        return anneal(scored, threads, clock.share(_SHARE_FOR_A_SEARCH))
    return search_orders(scored, restarts), f"BOSS, restarted {restarts} times"
