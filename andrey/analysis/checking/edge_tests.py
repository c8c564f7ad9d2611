"""A test for each edge of a graph."""

import math
from typing import Any

import numpy as np

from andrey.analysis.checking.environments import tester_for
from andrey.analysis.inputs import graph_and_audited_table, parents_by_name
from andrey.analysis.plan import plan_of
from andrey.errors import InputError
from andrey.graphs.structure import GraphStructure
from andrey.independence.verdict import NO_VERDICT, is_verdict
from andrey.methods.blind import extendable
from andrey.models import model_for
from andrey.parameters import check_parameters
from andrey.result import TEST_FIELDS, GraphLike, StructureOutput, as_result


def independence_test(
    out: GraphLike,
    data: Any,
    *,
    alpha: float = 0.05,
    prune: bool = False,
    indep_test: str | None = None,
    given_parents: bool = False,
) -> StructureOutput:
    """Test whether the two ends of each edge are independent.

    A chi-square on a table of two by two has Yates' correction. The p-values flatter an edge that
    was chosen from the same rows.

    Parameters
    ----------
    out : result or graph
        The graph whose edges to test.
    data : table
        The rows that the graph speaks of.
    alpha : float
        The level of each test.
    prune : bool
        Drop the edges whose p-value exceeds `alpha`. One with too few rows for a test has no
        p-value, and stays.
    indep_test : str, optional
        The name of a test, as for `pc`. By default it follows from the columns.
    given_parents : bool
        Condition on the other parents of the effect; for an edge without a direction, on those that
        it has in one DAG of the class.

    Returns
    -------
    StructureOutput
        The graph, with a `p_value` for each edge. Its `tests` is a DataFrame of the tests.

    Raises
    ------
    InputError
        If the table or the test does not suit the graph.

    Examples
    --------
    >>> asia = andrey.data.load_dataset("asia", n=500)
    >>> tested = andrey.independence_test(asia.truth, asia.data, given_parents=True)
    >>> tested.tests["significant"].tolist()
    [True, True, True, True, True, True, True, True]
    """
    check_parameters(alpha=alpha, indep_test=indep_test)
    if callable(indep_test) or alpha is None:
        raise InputError("independence_test needs an alpha, and takes a test by its name.")
    graph, table = graph_and_audited_table(out, data, indep_test)
    model = model_for(table, indep_test=indep_test)
    test, name = model.test(indep_test, yates=True), indep_test or model.default_test
    number = {label: v for v, label in enumerate(model.problem.names())}
    within = tester_for(table, indep_test, graph, plan_of(out)) if table.environments else None
    has_dag = given_parents and graph.kind in ("cpdag", "pdag")
    parents = parents_by_name(extendable(graph, table).to_dag() if has_dag else graph)

    records: list[dict[str, Any]] = []
    for a, mark, b in graph.edges():
        family = parents[a if b in parents[a] else b] if given_parents else ()
        given = [v for v in family if v in number and v not in (a, b)]
        value, freedom, log_p = 0.0, 0.0, 0.0  # a column that is left out depends on nothing
        if within:
            effect, cause = (a, b) if b in parents[a] else (b, a)
            v, u, *others = map(table.names.index, (effect, cause, *given))
            value, freedom, log_p = (within.measure(v, [u], others)[0] or NO_VERDICT)[:3]
        elif a in number and b in number:
            value, freedom, log_p = test.measure(number[a], number[b], [number[v] for v in given])
        p = math.exp(log_p)
        found = (value, freedom, p, p <= alpha) if is_verdict(log_p) else (None,) * 4
        records.append(dict(zip(TEST_FIELDS, (a, mark, b, given, *found), strict=True)))

    result = as_result(out)
    metadata = dict(result.metadata)
    metadata |= {"edge_tests": records, "edge_test": {"name": name, "alpha": float(alpha)}}
    weights = result.weighted_adjacency
    failed = {frozenset((r["source"], r["target"])) for r in records if r["significant"] is False}
    if prune and failed:
        graph = _without(graph, failed)
        weights = None if weights is None else np.where(graph.to_numpy() > 0, weights, 0.0)
        for stale in ("score", "reversible", "conflicts", "undecided"):
            metadata.pop(stale, None)
    p_values = {(r["source"], r["target"]): r["p_value"] for r in records}
    tested = StructureOutput(graph, weights, metadata)
    for key, values in {**result.attributes, "p_value": p_values}.items():
        tested = tested.with_attribute(key, values)
    return tested


def _without(graph: GraphStructure, pairs: set[frozenset[str]]) -> GraphStructure:
    """Removing edges from a CPDAG may leave marks that no class has; it is then a PDAG."""
    kept = [edge for edge in graph.edges() if frozenset((edge.source, edge.target)) not in pairs]
    pruned = GraphStructure.from_edges(kept, kind=graph.kind, labels=graph.labels, validate=False)
    if pruned.defect is None:
        return pruned
    looser = "pag" if graph.kind in ("mag", "pag") else "pdag"
    return GraphStructure.from_edges(kept, kind=looser, labels=graph.labels)
