"""The total effect of one variable on another, in a linear model."""

from typing import Any

from andrey.analysis.checking.graph import MOST_VARIABLES, check
from andrey.analysis.effects.adjustment import UnidentifiableError, cases_of
from andrey.analysis.effects.query import Query
from andrey.analysis.effects.result import Contrast, Effect
from andrey.analysis.inputs import claimed, graph_and_audited_table
from andrey.analysis.plan import plan_of
from andrey.analysis.stability.bootstrap import bootstrap as resample
from andrey.errors import InputError, suggestion
from andrey.graphs.structure import GraphStructure
from andrey.parameters import check_parameters
from andrey.result import GraphLike, StructureOutput


def effect(
    out: GraphLike,
    data: Any,
    *,
    cause: str,
    outcome: str,
    confidence: float = 0.95,
    bootstrap: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    scheduler: Any = None,
) -> Effect:
    """Estimate how `outcome` changes if `cause` is set, by regression on the optimal set.

    Where open edges matter, every possible effect is given. Where hidden causes may bias every
    adjustment, the result says that the effect is not identifiable.

    bootstrap: refit the graph on so many halves of the rows, so that the interval includes its
        uncertainty. A result of `andrey.bootstrap` brings its own halves.
    seed, threads, scheduler: as for `andrey.bootstrap`.
    """
    graph = claimed(out)
    check_question(graph.labels, cause, outcome, confidence, bootstrap, scheduler)
    table = graph_and_audited_table(out, data)[1]
    query = Query.of(table, cause, outcome, float(confidence))
    if bootstrap is not None:
        if plan_of(out).method is None:
            raise InputError("bootstrap runs the method again, but this graph records no method.")
        out = resample(
            out, data, resamples=bootstrap, seed=seed, threads=threads, scheduler=scheduler
        )

    try:
        cases, reason = cases_of(graph, query.x, query.y), None
    except UnidentifiableError as error:
        cases, reason = [], str(error)
    estimates = query.estimates(cases)
    bounds = [(min(e.low for e in own), max(e.high for e in own)) for own in estimates if own]
    resampling, doubts = None, []
    if cases and isinstance(out, StructureOutput) and out.resampled:
        resampled, resampling = query.resample(
            out.resampled, out.metadata["stability"]["resamples"]
        )
        doubts = _misfit_nearby(graph, query)
        pairs = zip(bounds, [] if doubts else resampled, strict=False)
        bounds = [(min(a[0], b[0]), max(a[1], b[1])) for a, b in pairs]

    levels, events = table.levels[query.x], table.levels[query.y]
    changes = levels[1:] if levels else (None,)
    intervals = bounds if bounds else [None] * len(changes)
    edges = dict.fromkeys(a + b - query.x for case in cases for a, b in case.assumed)
    is_open = len(estimates[0]) > 1
    return Effect(
        cause=table.names[query.x],
        outcome=table.names[query.y],
        status="unidentifiable" if reason else "open" if is_open else "identified",
        reason=reason,
        confidence=query.confidence,
        baseline=levels[0] if levels else None,
        event=events[-1] if events else None,
        contrasts=tuple(map(Contrast, changes, estimates, intervals)),
        open_edges=tuple((table.names[query.x], table.names[v]) for v in edges if is_open),
        resampling=resampling,
        notes=(*doubts, *query.notes(graph, estimates[0], resampling)),
    )


def _misfit_nearby(graph: GraphStructure, query: Query) -> list[str]:
    """A note, if the data contradict a PAG around the cause or the outcome.

    Where paths nearly cancel, tests remove a true edge in every half alike, and the marks near it
    go wrong. Resampling cannot show that, but the independences that the graph implies do.
    """
    if graph.kind != "pag" or len(graph.labels) > MOST_VARIABLES:
        return []
    cause, outcome = graph.labels[query.x], graph.labels[query.y]
    near = {cause, outcome}.union(*(pair for pair in graph.skeleton() if cause in pair))
    return [
        f"The data contradict the graph near this effect ({pair}), so no interval can be trusted."
        for pair in check(graph, query.table).violations
        if not near.isdisjoint((pair.source, pair.target))
    ][:1]


def check_question(
    names: tuple[str, ...],
    cause: str,
    outcome: str,
    confidence: float,
    bootstrap: int | None,
    scheduler: Any,
) -> None:
    """Refuse what can be refused before any graph is fitted."""
    for role, name in (("cause", cause), ("outcome", outcome)):
        if not isinstance(name, str) or name not in names:
            raise InputError(f"{role}: there is no variable {name!r}{suggestion(name, names)}.")
    if cause == outcome:
        raise InputError(f"{cause!r} cannot be both the cause and the outcome.")
    check_parameters(confidence=confidence)
    if bootstrap is not None:
        check_parameters(resamples=bootstrap)
    elif scheduler is not None:
        raise InputError("A scheduler only serves the bootstrap. Give the number of resamples.")
