"""Estimating the distributions of a Bayesian network."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from andrey.analysis.changes import changes_in
from andrey.analysis.inputs import graph_and_table, parents_by_name, require_observations
from andrey.analysis.plan import Plan, plan_of
from andrey.errors import InputError, quoted
from andrey.graphs.marks import Edge
from andrey.graphs.structure import GraphStructure
from andrey.methods.blind import extendable
from andrey.networks.estimation import Column, estimate
from andrey.networks.frames import as_frame, typed_levels
from andrey.networks.network import BayesianNetwork
from andrey.parameters import check_parameters
from andrey.result import GraphLike, as_result
from andrey.scores.changes import SAME
from andrey.tables.checks import refuse_non_finite
from andrey.tables.table import Table
from andrey.tables.types import infer_types
from andrey.tables.words import recode


def fit_parameters(
    graph: GraphLike, data: Any, *, equivalent_sample_size: float | None = None
) -> BayesianNetwork:
    """Fit a distribution to each variable, given its parents.

    A continuous variable gets a linear regression. A categorical one gets a probability table, or
    a multinomial logit if it has a continuous parent. Each uses the rows that are complete in it
    and its parents, in the columns' own units and with any sampling weights. With environments,
    it uses those that left it unchanged.

    Parameters
    ----------
    graph
        A result or a graph. Open edges are first given directions, from categories to numbers
        where there is a choice. Columns that a result left out are not in the network.
    data
        The table. A column of pandas' categorical type keeps all its declared categories.
    equivalent_sample_size
        The weight of a uniform Dirichlet prior on each table, in rows. Without it the estimates
        are the observed shares, and uniform for a setting of the parents that never occurs.

    Returns
    -------
    BayesianNetwork
        The graph with its distributions.

    Raises
    ------
    InputError
        If no DAG has the graph's edges, or the rows are too few for some variable's parents.

    Examples
    --------
    >>> asia = andrey.data.load_dataset("asia", n=500, categorical=True)
    >>> andrey.fit_parameters(asia.truth, asia.data).structure == asia.truth
    True
    """
    check_parameters(equivalent_sample_size=equivalent_sample_size)
    frame = None if isinstance(data, Table) else as_frame(data)
    result = as_result(graph)
    # Ranks may have served to find the graph, but new rows will come in the columns' own units.
    unranked = replace(result, metadata=result.metadata | {"transform": None})
    structure, table = graph_and_table(unranked, data if frame is None else frame)
    require_observations(table, "Fitting parameters")
    if table.rows < 2:
        raise InputError(f"{table.rows} rows are too few to estimate anything.")
    table, _ = infer_types(table)

    left_out = plan_of(graph).left_out
    columns, level_values = {}, {}
    for j, name in enumerate(table.names):
        if name in left_out:
            continue
        values, levels = table.values[:, j], table.levels[j]
        if np.isinf(values).any():
            refuse_non_finite(table, j)
        if levels:
            known, level_values[name] = typed_levels(levels, None if frame is None else frame[name])
            place = {level: k for k, level in enumerate(known)}
            values, levels = recode(values, np.array([place[old] for old in levels])), known
        columns[name] = Column(name, values, levels)

    nodes = {}
    categorical = {name for name, column in columns.items() if column.levels}
    dag = _directed(extendable(structure, table), categorical)
    is_usual = _usual_rows(table, dag, plan_of(graph))
    for name, parents in parents_by_name(dag).items():
        if name in columns:
            family = [columns[v] for v in (name, *parents)]
            (own, *given), weights = _complete_rows(family, is_usual(name), table)
            nodes[name] = estimate(own, given, weights, equivalent_sample_size or 0.0)
    return BayesianNetwork(nodes, level_values)


def _directed(graph: GraphStructure, categorical: set[str]) -> GraphStructure:
    """One DAG of the class, with categories before numbers where the class leaves that open.

    Among columns of one type, every DAG of a class gives the same joint distribution. Among both
    it does not, so the choice goes by their names and not by their order.
    """
    if graph.kind not in ("cpdag", "pdag") or len(categorical) in (0, len(graph.labels)):
        return graph.to_dag()
    while True:
        graph = graph.apply_meek_rules()
        edges = graph.edges()
        open_pairs = [(a, b) for a, mark, b in edges if mark == "---"]
        if not open_pairs:
            return graph.to_dag()
        a, b = min(
            open_pairs + [(b, a) for a, b in open_pairs],
            key=lambda pair: ((pair[1] in categorical) - (pair[0] in categorical), pair),
        )
        edges = [Edge(a, "-->", b) if {e.source, e.target} == {a, b} else e for e in edges]
        graph = GraphStructure.from_edges(edges, kind="pdag", labels=graph.labels)


def _usual_rows(
    table: Table, dag: GraphStructure, plan: Plan
) -> Callable[[str], np.ndarray | bool]:
    """Those in which no environment has changed a column; all, if every one has."""
    if (found := table.environments) is None:
        return lambda name: True
    is_same = dict(zip(table.names, changes_in(table, dag, plan).kinds == SAME, strict=True))
    return lambda name: is_same[name][found.codes] if is_same[name].any() else True


def _complete_rows(
    family: list[Column], is_usual: np.ndarray | bool, table: Table
) -> tuple[list[Column], np.ndarray]:
    """Also their weights, which add up to the rows of equal weight that they are worth."""
    is_complete = is_usual & ~np.any([np.isnan(column.values) for column in family], axis=0)
    if not is_complete.any():
        raise InputError(f"No row is complete in {quoted(column.name for column in family)}.")
    weights = np.ones(is_complete.sum()) if table.weights is None else table.weights[is_complete]
    columns = [column._replace(values=column.values[is_complete]) for column in family]
    return columns, weights * weights.sum() / (weights @ weights)
