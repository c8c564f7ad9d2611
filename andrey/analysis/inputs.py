"""A graph and the columns of a table that it speaks of."""

from collections.abc import Sequence
from typing import Any

from andrey.advice import option
from andrey.analysis.plan import Plan, plan_of
from andrey.analysis.series.inputs import Prepared, prepared, speaks_of_series
from andrey.data.audit import audited
from andrey.data.environments import with_recorded_targets
from andrey.data.outliers import without_outliers
from andrey.data.selection import select
from andrey.data.steps import still_to_do
from andrey.errors import InputError, quoted
from andrey.graphs.lags import past_of
from andrey.graphs.structure import GraphStructure
from andrey.models.choice import finds_codes
from andrey.result import GraphLike, as_result, measured_structure
from andrey.statistics.gaps import gap_counts
from andrey.tables.conversion import as_table
from andrey.tables.table import Table


def graph_and_table(
    graph: GraphLike, data: Any, also: Sequence[str] = ()
) -> tuple[GraphStructure, Table]:
    """The table has the graph's columns in its order, and is treated as the result's own was.

    Columns named in `also` follow those, and are kept however many levels they have.
    """
    structure, table, plan = _analysable(graph), _as_planned(graph, data), plan_of(graph)
    if speaks_of_series(structure, table):
        ready = prepared(structure, plan, table)
        return ready.graph, ready.window()
    if table.timing is not None or table.lags:
        raise InputError(
            f"This graph has no lags, so it takes the rows as independent, as {option('lags', 0)} "
            "says. A node such as 'x[t-1]' gives it some."
        )
    if lacking := [name for name in structure.labels if name not in table.names]:
        raise InputError(f"The data lack the columns {quoted(lacking)}.")
    choice: dict[str, Any] = {"columns": [*structure.labels, *also]}
    if plan.categorical is not None:
        untyped = {*plan.categorical, *plan.left_out}
        choice["categorical"] = plan.categorical
        choice["continuous"] = [name for name in structure.labels if name not in untyped]
    groups = [
        n for n, levels in zip(table.names, table.levels, strict=True) if levels and n in also
    ]
    if groups := [name for name in groups if name not in choice.get("continuous", ())]:
        choice["categorical"] = [*choice.get("categorical", ()), *groups]
    if not (table.findings and table.findings.transform):
        choice["transform"] = plan.transform
    return structure, select(table, **choice)


def series_for(graph: GraphLike, data: Any) -> Prepared | None:
    """None for a graph without lags."""
    if not past_of((structure := _analysable(graph)).labels):
        return None
    table = _as_planned(graph, data)
    return (
        prepared(structure, plan_of(graph), table) if speaks_of_series(structure, table) else None
    )


def _as_planned(graph: GraphLike, data: Any) -> Table:
    table = as_table(data)
    for step in plan_of(graph).steps:
        if rest := still_to_do(table, step):
            table = select(table, **rest)
        table = with_recorded_targets(table, step.get("targets") or {})
    return table


def graph_and_audited_table(
    graph: GraphLike, data: Any, indep_test: str | None = None, also: Sequence[str] = ()
) -> tuple[GraphStructure, Table]:
    """The same, once it has passed the checks that precede a fit."""
    structure, table = graph_and_table(graph, data, also)
    table = audited(table, finds_codes=finds_codes(indep_test))
    plan = plan_of(graph)
    if plan.missing and plan.rows == table.rows:
        own = gap_counts(table)
        if fewer := [
            name for name, count in plan.missing.cells.items() if own.get(name, 0) < count
        ]:
            raise InputError(
                f"The graph was fitted with more gaps in {quoted(fewer)}. If codes marked them, "
                f"name those again with {option('missing')} (andrey.data.select takes it). If they "
                "have been filled in, fit again."
            )
    return structure, table


def searched_rows(table: Table, plan: Plan) -> Table:
    """Of an audited table: all but the outlying ones, if the search set those aside."""
    return without_outliers(table) if plan.chosen.get("outliers") == "drop" else table


def parents_by_name(dag: GraphStructure) -> dict[str, tuple[str, ...]]:
    parents: dict[str, tuple[str, ...]] = dict.fromkeys(dag.labels, ())
    for cause, mark, effect in dag.edges():
        if mark == "-->":
            parents[effect] += (cause,)
    return parents


def claimed(graph: GraphLike) -> GraphStructure:
    """The graph without the arrows that a search chose at will. A user's graph is left as it is."""
    structure, plan = _analysable(graph), plan_of(graph)
    if structure.kind == "dag" and plan.method and not plan.method.claims_directions:
        return structure.to_cpdag()
    if not (reversible := set(map(tuple, plan.reversible))):
        return structure
    edges = [(a, "---" if (a, b) in reversible else mark, b) for a, mark, b in structure.edges()]
    return GraphStructure.from_edges(edges, kind="pdag", labels=structure.labels, validate=False)


def require_observations(table: Table, purpose: str) -> None:
    if table.covariance is not None:
        raise InputError(f"{purpose} needs the rows of the data, which a covariance matrix lacks.")


def _analysable(graph: GraphLike) -> GraphStructure:
    """Only a graph from another program has latent nodes, or feedback."""
    if cycle := as_result(graph).metadata.get("feedback"):
        raise InputError(
            f"This needs a graph without feedback, but this one has the cycle {cycle}. It can "
            "only be drawn, converted and scored against."
        )
    return measured_structure(graph)
