"""Testing a graph against data: the independences that it implies, its edges, its knowledge."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from andrey.analysis.checking.environments import tester_for
from andrey.analysis.checking.implied import Given, Implications
from andrey.analysis.checking.knowledge import contradictions
from andrey.analysis.checking.partial_correlation import Measure
from andrey.analysis.checking.result import Evidence, GraphCheck
from andrey.analysis.checking.tester import Tester
from andrey.analysis.inputs import graph_and_audited_table
from andrey.analysis.plan import Plan, plan_of
from andrey.errors import InputError
from andrey.graphs.lags import split_name
from andrey.graphs.structure import GraphStructure
from andrey.knowledge import Knowledge, for_columns
from andrey.messages import say
from andrey.methods.blind import PAIRS_KEPT, extendable, list_pairs
from andrey.methods.default.auto import auto
from andrey.methods.series.knowledge import WindowKnowledge
from andrey.notes import Topic, note
from andrey.parameters import check_parameters
from andrey.result import GraphLike, as_result
from andrey.tables.table import Table
from andrey.workers import Progress

MOST_VARIABLES = 1000


def check(
    out: GraphLike,
    data: Any,
    *,
    alpha: float = 0.05,
    indep_test: str | None = None,
    knowledge: Knowledge | None = None,
) -> GraphCheck:
    """Test that each pair without an edge is independent, given what the graph says separates it.

    Parameters
    ----------
    out : result or graph
        The graph to test.
    data : table
        The rows that the graph speaks of.
    alpha : float
        The chance that a true graph shows any violation at all (Holm's method).
    indep_test : str, optional
        The name of a test, as for `pc`. By default it follows from the columns.
    knowledge : Knowledge, optional
        Knowledge to test as well. By default, that which the result was fitted with.

    Returns
    -------
    GraphCheck
        `print` it for the verdict. `violations` has the pairs that the graph separates and the data
        do not, and `passed` says that there are none.

    Raises
    ------
    InputError
        If the graph has too many variables, or the table or the test does not suit it.

    Examples
    --------
    >>> asia = andrey.data.load_dataset("asia", n=500)
    >>> andrey.check(asia.truth, asia.data).passed
    True
    """
    check_parameters(alpha=alpha, indep_test=indep_test, knowledge=knowledge)
    if callable(indep_test) or alpha is None:
        raise InputError("For check, alpha must be a number, and indep_test a test's name.")
    graph, table = graph_and_audited_table(out, data, indep_test)
    if len(graph.labels) > MOST_VARIABLES:
        raise InputError(f"check tests every pair, and takes {MOST_VARIABLES:,} variables at most.")
    knowledge = knowledge or plan_of(out).knowledge
    if knowledge is not None and table.recipe is not None:
        knowledge = WindowKnowledge(knowledge, table)
    elif knowledge is not None:
        knowledge = for_columns(knowledge, graph.labels, table.excluded)

    plan = plan_of(out)
    tester = tester_for(table, indep_test, graph, plan)
    implications, found, untested = _test_absences(graph, tester, alpha)
    is_untold = not plan.algorithm and indep_test is None
    if is_untold and not found.passed and (better := _plan_of_the_default(table, tester)):
        tester = tester_for(table, None, graph, better)
        tester.notes.append(_tested_as_the_default_reads(better.model.summary))
        implications, found, untested = _test_absences(graph, tester, alpha)
    edges = _test_edges(graph, implications, tester)

    notes = list(tester.notes)
    untested |= graph.skeleton() - {frozenset((edge.source, edge.target)) for edge in edges}
    if untested:
        notes.append(_tests_not_made(sorted(map(sorted, untested))[:PAIRS_KEPT], len(untested)))
    if plan.algorithm:
        notes.append(_flattered())
    found = replace(found, edges=edges)
    doubts, remarks = (
        contradictions(knowledge, graph, tester.table, found) if knowledge else ((), [])
    )
    shown = {(a, b): mark for a, mark, b in as_result(out).shown_edges()}
    edges = tuple(e._replace(mark=shown.get((e.source, e.target), e.mark)) for e in edges)
    return replace(found, edges=edges, contradictions=doubts, remarks=(*notes, *remarks))


def _plan_of_the_default(table: Table, tester: Tester) -> Plan | None:
    """If that method would not take the values as they are. Tests of counts assume no shape."""
    if tester.counts_levels or not len(table.values) or table.environments or table.recipe:
        return None
    plan = plan_of(auto(table, factors=0, restarts=0))
    return plan if plan.model_name != "linear" or plan.model.outlying_rows else None


@note(Topic.MODEL)
def _tested_as_the_default_reads(model: str) -> str:
    return (
        "Tests of straight lines on all the values reject the graph, but they do not suit this "
        f"table. These tests use the default method's model ({model})."
    )


@note(Topic.EVIDENCE)
def _tests_not_made(pairs: list[list[str]], count: int) -> str:
    return (
        f"Too few rows, or nothing left to vary, for a test of {list_pairs(pairs, count)}. The "
        "verdict does not rest on those."
    )


@note(Topic.MODEL)
def _flattered() -> str:
    return "If the graph was learnt from these rows, the tests flatter it and its edges."


def _test_absences(
    graph: GraphStructure, tester: Tester, alpha: float
) -> tuple[Implications, GraphCheck, set[frozenset[str]]]:
    """The check has the worst test of each pair. The set has the pairs with one not made."""
    labels = graph.labels
    left_out = set(range(len(labels))).difference(tester.searched)
    order = np.array([*tester.searched, *left_out], int)
    implications = Implications(extendable(graph, tester.table), order)
    measures: dict[tuple[int, int, Given], Measure | None] = {}
    searched, progress, recipe = set(tester.searched), Progress(), tester.table.recipe
    for v, given, others in implications.independences():
        if recipe is not None and (split_name(labels[v])[1] or labels[v] in recipe.shared):
            continue  # the graph says nothing of how these came about
        if progress.is_due():
            say(f"Testing the graph: variable {v + 1} of {len(labels)}")
        keys = {u: (min(u, v), max(u, v), given) for u in others if {u, v} <= searched}
        new = [u for u, key in keys.items() if key not in measures]
        measures.update(zip(map(keys.__getitem__, new), tester.measure(v, new, given), strict=True))

    made = [(key, measure) for key, measure in measures.items() if measure]
    made.sort(key=lambda item: (item[1].log_p, -item[1].statistic))
    worst: dict[tuple[int, int], Evidence] = {}
    adjusted = 0.0
    for rank, ((a, b, given), measure) in enumerate(made):
        adjusted = min(1.0, max(adjusted, (len(made) - rank) * math.exp(measure.log_p)))
        if (a, b) not in worst:
            source, target = sorted((labels[a], labels[b]))
            names = [labels[u] for u in given]
            worst[a, b] = _evidence((source, None, target), names, measure, adjusted)
    untested = {frozenset((labels[a], labels[b])) for (a, b, _), m in measures.items() if not m}
    found = GraphCheck(float(alpha), tester.name, len(made), (), tuple(worst.values()), (), ())
    return implications, found, untested


def _test_edges(
    graph: GraphStructure, implications: Implications, tester: Tester
) -> tuple[Evidence, ...]:
    index = {name: v for v, name in enumerate(graph.labels)}
    found = []
    for edge in graph.edges():
        a, b = index[edge.source], index[edge.target]
        given = implications.rivals(a, b)
        if measure := tester.measure(b, [a], given)[0]:
            names = [graph.labels[u] for u in given]
            found.append(_evidence(edge, names, measure, None))
    return tuple(sorted(found, key=lambda edge: (edge.p_value, -edge.statistic)))


def _evidence(
    pair: tuple[str, str | None, str], given: list[str], measure: Measure, adjusted: float | None
) -> Evidence:
    statistic, dof, log_p, correlation, rows = measure
    p = math.exp(log_p)
    return Evidence(*pair, tuple(sorted(given)), statistic, dof, p, adjusted, correlation, rows)
