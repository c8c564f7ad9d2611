"""The score of a given graph."""

from typing import Any

import numpy as np

from andrey.analysis.inputs import graph_and_audited_table
from andrey.analysis.plan import plan_of
from andrey.graphs.adjacency import graph_of
from andrey.graphs.equivalence import extension_order
from andrey.methods.blind import extendable
from andrey.methods.operators.greedy import dag_cost
from andrey.methods.scored import ScoredProblem
from andrey.models.environments.choice import environment_model, refuse_other_models
from andrey.parameters import check_parameters
from andrey.result import GraphLike
from andrey.scores.bound import bind


def graph_score(
    graph: GraphLike,
    data: Any,
    *,
    score_func: str | None = None,
    lambda_value: float | None = None,
    edge_cost: float | None = None,
    equivalent_sample_size: float | None = None,
) -> float:
    """The cost that the searches minimise, as in `metadata["score"]`. Lower is better.

    Settings default as in a search; `lambda_value=1` is the textbook BIC. For categorical data the
    cost is then -2 times the logarithmic score that pgmpy reports.

    Parameters
    ----------
    graph : result or graph
        The graph to score. Open edges are first given directions.
    data : table
        The rows that the graph speaks of.
    score_func, lambda_value, edge_cost, equivalent_sample_size
        As for `andrey.fit`.

    Returns
    -------
    float
        The graph's cost, less that of the graph without edges.

    Raises
    ------
    InputError
        If no DAG has the graph's edges, or the table or a keyword does not suit.

    Examples
    --------
    >>> asia = andrey.data.load_dataset("asia", n=500)
    >>> andrey.graph_score(asia.truth, asia.data) < 0
    True
    """
    params = {
        "score_func": score_func,
        "lambda_value": lambda_value,
        "edge_cost": edge_cost,
        "equivalent_sample_size": equivalent_sample_size,
    }
    check_parameters(**params)
    structure, table = graph_and_audited_table(graph, data)
    if table.environments is None:
        scored = ScoredProblem.of(table, params)
    else:
        refuse_other_models(dict(params))
        plan = plan_of(graph)
        is_fixed = bool(plan.environments and plan.environments.are_targets_fixed)
        model = environment_model(
            table, plan.knowledge, plan.chosen.get("model"), is_fixed=is_fixed
        )
        scored = ScoredProblem.over(model, params)
    columns = scored.problem.columns
    g = graph_of(extendable(structure, table).to_dag().to_numpy()[np.ix_(columns, columns)])
    order = extension_order(g)
    assert order is not None
    maker = scored.model.scores(scored.settings, int(g.degree.max(initial=0)))
    return dag_cost(g, order, bind(maker()))
