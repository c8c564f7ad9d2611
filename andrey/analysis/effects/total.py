"""The effect of one variable on another, by regression on what a graph says to adjust for."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from andrey.advice import option
from andrey.analysis.effects import remarks
from andrey.analysis.effects.adjustment import Case, Search, UnidentifiableError
from andrey.analysis.effects.directions import (
    maybe_later,
    refuse_unsure_marks,
    unsure_neighbours,
    with_other_directions,
)
from andrey.analysis.effects.earlier import linked_columns
from andrey.analysis.effects.environments import rows_for_effect
from andrey.analysis.effects.estimation import Estimator, Switch
from andrey.analysis.effects.factors import Factors
from andrey.analysis.effects.grounds import Grounds
from andrey.analysis.effects.question import Question, refuse_unusable
from andrey.analysis.effects.result import Contrast, Effect
from andrey.analysis.effects.uncertainty import Survey
from andrey.analysis.inputs import series_for
from andrey.analysis.plan import plan_of
from andrey.analysis.series.effects import labels_without_a_graph, response
from andrey.analysis.series.response import Response
from andrey.errors import InputError, quoted, suggestion
from andrey.graphs.structure import GraphStructure
from andrey.knowledge import Knowledge, comes_after
from andrey.parameters import check_parameters
from andrey.result import GraphLike, as_result, structure_of
from andrey.tables.conversion import as_table


def effect(
    out: GraphLike | None,
    data: Any,
    *,
    cause: str,
    outcome: str,
    adjust: Iterable[str] | None = None,
    direct: bool = False,
    baseline: str | float | None = None,
    event: str | float | None = None,
    horizon: int | None = None,
    confidence: float = 0.95,
    bootstrap: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    scheduler: Any = None,
) -> Effect | Response:
    """Estimate how `outcome` changes if `cause` is set, in the outcome's own units.

    Where open or unsure directions matter, every possible effect is given. Where hidden causes may
    bias every adjustment, the result says that the effect is not identifiable.

    Parameters
    ----------
    out : result or graph
        It chooses what to adjust for. With `adjust`, it may be None.
    data : table
        The rows that the graph speaks of.
    cause, outcome : str
        Names of columns.
    adjust : list of str, optional
        Adjust for these columns, in place of the graph's choice.
    direct : bool
        Give the direct effect, holding the outcome's other causes fixed.
    baseline : optional
        The level of a categorical cause to compare the others with. By default, the first.
    event : optional
        The level of a categorical outcome whose chance is meant. By default, the second of two.
    horizon : int, optional
        For series, the last step of the response. By default 10, or fewer for short ones.
    confidence : float
        The level of the intervals.
    bootstrap : int, optional
        A learnt graph is refitted to so many halves of the rows, for its uncertainty: by default
        200, or fewer for a large table. A result of `andrey.bootstrap` brings its own. With 0, the
        links are taken as certain.
    seed, threads, scheduler
        As for `andrey.bootstrap`.

    Returns
    -------
    Effect or Response
        `print` it for the finding in words; `estimate` and `interval` hold the figures. A graph
        with lags gives a `Response`, which has them for each step after the change.

    Raises
    ------
    InputError
        If a name is no column, neither a graph nor `adjust` is given, or a keyword does not suit
        the graph.

    References
    ----------
    Perković, Textor, Kalisch and Maathuis (2018), and Henckel, Perković and Maathuis (2022), for
    what to adjust for. Jordà (2005), for series.

    Examples
    --------
    >>> asia = andrey.data.load_dataset("asia", n=500)
    >>> found = andrey.effect(asia.truth, asia.data, cause="smoke", outcome="lung")
    >>> round(found.estimate, 1)
    0.9
    """
    check_parameters(adjust=adjust, direct=direct, horizon=horizon, seed=seed, threads=threads)
    if adjust is not None:
        adjust = list(dict.fromkeys(map(str, [adjust] if isinstance(adjust, str) else adjust)))
    if out is None:
        if adjust is None:
            raise InputError(f"Give a graph, or say what to adjust for with {option('adjust')}.")
        check_question(as_table(data).names, cause, outcome, adjust, confidence, bootstrap)
        labels = labels_without_a_graph(as_table(data), cause, outcome, adjust)
        out = GraphStructure.from_edges([], kind="dag", labels=labels)
    if ready := series_for(out, data):
        check_question(ready.series.table.names, cause, outcome, adjust, confidence, bootstrap)
        if direct or bootstrap or baseline is not None or event is not None:
            raise InputError(
                f"The response of a series takes none of {option('direct')}, {option('baseline')}, "
                f"{option('event')} and {option('bootstrap')}."
            )
        return response(
            ready, as_result(out).shown_edges(), cause, outcome, adjust, horizon, confidence
        )
    if horizon is not None:
        raise InputError(f"{option('horizon')} is for a graph with lags.")
    check_question(structure_of(out).labels, cause, outcome, None, confidence, bootstrap)
    if adjust is not None:
        check_question(as_table(data).names, cause, outcome, adjust, confidence, bootstrap)
    elif bootstrap and plan_of(out).method is None:
        raise InputError("bootstrap runs the method again, but this graph records no method.")
    grounds = Grounds(
        out, data, bootstrap, also=adjust or (), seed=seed, threads=threads, scheduler=scheduler
    )
    return effect_in(grounds, cause, outcome, adjust, direct, baseline, event, float(confidence))


def effect_in(
    grounds: Grounds,
    cause: str,
    outcome: str,
    adjust: list[str] | None = None,
    direct: bool = False,
    baseline: str | float | None = None,
    event: str | float | None = None,
    confidence: float = 0.95,
) -> Effect:
    """`effect`, for independent rows and a question that has been checked."""
    guide, plan = grounds.graph if adjust is None else None, grounds.plan
    table, on_rows = rows_for_effect(grounds.table, guide, plan, (cause, outcome), direct)
    on_rows += remarks.on_outliers(grounds.outliers)
    question = Question.of(table, cause, outcome, baseline, event)
    estimator = Estimator(question, confidence)
    search = Search(question.x, question.y, direct, is_learnt=plan.method is not None)
    if adjust is not None:
        more = [*on_rows, *remarks.on_ignored_factors(plan.factors)]
        return _as_told(grounds.graph, search, estimator, adjust, more)
    search = _with_knowledge(search, question, plan.knowledge)
    if search.is_ruled_out:
        return _effect(search, estimator, [Case((), False, None)])
    return _by_the_graph(grounds, search, estimator, on_rows)


def _by_the_graph(
    grounds: Grounds, search: Search, estimator: Estimator, on_rows: list[str]
) -> Effect:
    graph, shown, plan = grounds.members.graph, grounds.shown, grounds.plan
    question, allows_hidden = estimator.question, grounds.allows_hidden
    search = replace(search, later=search.later | maybe_later(graph, shown, search.x))
    unsure = unsure_neighbours(graph, shown, search.x)
    try:
        if allows_hidden:
            refuse_unsure_marks(shown, search, unsure)
        if plan.factors:
            factors = Factors.of(question.table, graph, plan, search.x, search.y)
            estimator = Estimator(question, estimator.confidence, factors)
        cases = search.cases(grounds.members)
    except UnidentifiableError as error:
        return _declined(search, estimator, str(error))

    survey, notes = None, list(grounds.reruns.notes)
    if grounds.reruns.total:
        survey = Survey.of(graph, grounds.reruns, search, estimator)
        doubt = survey.why_unbounded(estimator.confidence)
        if allows_hidden and (doubt := doubt or remarks.misfit_nearby(grounds, search)):
            return replace(_declined(search, estimator, doubt), resampling=survey.counts)
        if doubt:
            notes.append(f"The interval is unbounded. {doubt}")
        unsure |= survey.unsure
    if not allows_hidden:
        widened = with_other_directions(cases, graph, shown, search, unsure)
        others = list(filter(estimator.can_estimate, widened[len(cases) :]))
        cases = widened[: len(cases)] + others if others else cases
    found = _effect(search, estimator, cases, survey)
    if allows_hidden and search.is_learnt and not cases[0].has_path:
        found = _reaching_zero(found)
    notes += remarks.on_a_reversal(found, graph, search, estimator)
    notes += on_rows + remarks.on_coarse_columns(found, plan.model.latent)
    return replace(found, notes=(*remarks.on_the_rows(found, question, allows_hidden), *notes))


def check_question(
    names: Sequence[str],
    cause: str,
    outcome: str,
    adjust: Sequence[str] | None,
    confidence: float,
    bootstrap: int | None,
) -> None:
    """Refuse what can be refused before any graph is fitted."""
    roles = [("cause", cause), ("outcome", outcome), *(("adjust", name) for name in adjust or ())]
    for role, name in roles:
        if not isinstance(name, str) or name not in names:
            raise InputError(f"{role}: there is no variable {name!r}{suggestion(name, names)}.")
    if cause == outcome:
        raise InputError(f"{cause!r} cannot be both the cause and the outcome.")
    if {cause, outcome}.intersection(adjust or ()):
        raise InputError("adjust must name neither the cause nor the outcome.")
    check_parameters(confidence=confidence)
    if bootstrap is not None and bootstrap != 0:
        check_parameters(resamples=bootstrap)


def _as_told(
    graph: GraphStructure, search: Search, estimator: Estimator, adjust: list[str], more: list[str]
) -> Effect:
    table = estimator.question.table
    given = tuple(sorted(map(table.names.index, adjust)))
    for j in given:
        refuse_unusable(table, j)
    found = _effect(search, estimator, [Case((), True, given)])
    notes = remarks.on_the_rows(found, estimator.question, allows_hidden=False)
    return replace(found, notes=(*notes, *more, *remarks.on_mediators(graph, search, given)))


def _with_knowledge(search: Search, question: Question, knowledge: Knowledge | None) -> Search:
    if knowledge is None:
        return search
    x, y, is_after = search.x, search.y, comes_after(knowledge, question.table.names)
    if is_after[x, y]:
        return replace(search, is_ruled_out=True)
    if search.is_direct:
        before = np.flatnonzero(is_after[y]).tolist()
        return replace(search, earlier=linked_columns(question, set(before) - {x}))
    earlier = linked_columns(question, np.flatnonzero(is_after[x]).tolist())
    return replace(
        search, earlier=earlier, later=frozenset(np.flatnonzero(is_after[:, x]).tolist())
    )


def _effect(
    search: Search, estimator: Estimator, cases: list[Case], survey: Survey | None = None
) -> Effect:
    question, names = estimator.question, estimator.question.table.names
    switches = estimator.switches(cases)
    contrasts = tuple(_contrast(estimator, cases, switch, survey) for switch in switches)
    if cases and not any(contrast.estimates for contrast in contrasts):
        raise InputError(
            f"The effect of {names[search.x]!r} on {names[search.y]!r} has no estimate. "
            f"{contrasts[0].reason}"
        )
    is_open = any(len(contrast.estimates) > 1 for contrast in contrasts)
    # The cause is named first in each of its edges, and otherwise the outcome last.
    edges = dict.fromkeys(
        (a, b) if a == search.x or (b == search.y and search.is_direct) else (b, a)
        for case in cases
        for a, b in case.assumed
    )
    return Effect(
        cause=names[search.x],
        outcome=names[search.y],
        status="open" if is_open else "identified",
        reason=None,
        confidence=estimator.confidence,
        baseline=question.levels[switches[0][1]] if question.levels and switches[0] else None,
        event=question.event,
        contrasts=contrasts,
        open_edges=tuple((names[a], names[b]) for a, b in edges if is_open),
        resampling=survey.counts if survey else None,
        notes=(),
        direct=search.is_direct,
        step=question.step,
        per=question.per,
        factors=estimator.factors.values.shape[1] if estimator.factors else 0,
    )


def _reaching_zero(found: Effect) -> Effect:
    """Where a graph with hidden causes shows no path, those may explain all of the regression."""
    contrasts = (
        replace(c, interval=c.interval and (min(c.interval[0], 0.0), max(c.interval[1], 0.0)))
        for c in found.contrasts
    )
    return replace(found, contrasts=tuple(contrasts))


def _declined(search: Search, estimator: Estimator, reason: str) -> Effect:
    return replace(_effect(search, estimator, []), status="unidentifiable", reason=reason)


def _contrast(
    estimator: Estimator, cases: list[Case], switch: Switch, survey: Survey | None
) -> Contrast:
    question = estimator.question
    level = question.levels[switch[0]] if question.levels and switch else None
    if not cases:
        return Contrast(level, (), None)
    if not (estimates := estimator.estimates(cases, switch)):
        given = sorted({question.table.names[v] for c in cases for v in c.adjustment or ()})
        fixed = f" once these are fixed: {quoted(given)}" if given else ""
        return Contrast(level, (), None, f"In the complete rows, it does not vary{fixed}.")
    ends = [end for estimate in estimates for end in (estimate.low, estimate.high)]
    if survey and survey.why_unbounded(estimator.confidence):
        return Contrast(level, estimates, None)
    if survey:
        ends += survey.interval(estimator, switch) or ()
    return Contrast(level, estimates, (min(ends), max(ends)))
