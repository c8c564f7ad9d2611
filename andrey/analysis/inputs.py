"""A graph and the columns of a table that it speaks of."""

from typing import Any

from andrey.data.conversion import as_table
from andrey.data.selection import select
from andrey.data.table import Table
from andrey.errors import InputError, quoted
from andrey.graphs.structure import GraphStructure
from andrey.result import GraphLike, StructureOutput, structure_of

_TREES = ("chow_liu", "tan", "naive_bayes")


def graph_and_table(graph: GraphLike, data: Any) -> tuple[GraphStructure, Table]:
    """The table has the graph's columns in its order, with the types that a result gave them."""
    structure, table = structure_of(graph), as_table(data)
    if lacking := [name for name in structure.labels if name not in table.names]:
        raise InputError(f"The data lack the columns {quoted(lacking)}.")
    if not isinstance(graph, StructureOutput) or "categorical" not in graph.metadata:
        return structure, select(table, columns=structure.labels)
    categorical = graph.metadata["categorical"]
    continuous = [name for name in structure.labels if name not in categorical]
    return structure, select(
        table, columns=structure.labels, categorical=categorical, continuous=continuous
    )


def parents_by_name(dag: GraphStructure) -> dict[str, tuple[str, ...]]:
    parents: dict[str, tuple[str, ...]] = dict.fromkeys(dag.labels, ())
    for cause, mark, effect in dag.edges():
        if mark == "-->":
            parents[effect] += (cause,)
    return parents


def claimed(graph: GraphLike) -> GraphStructure:
    """The graph without the arrows that a search chose at will. A user's graph is left as it is."""
    structure = structure_of(graph)
    metadata = graph.metadata if isinstance(graph, StructureOutput) else {}
    if structure.kind == "dag" and metadata.get("algorithm") in _TREES:
        return structure.to_cpdag()
    if not (reversible := set(map(tuple, metadata.get("reversible", ())))):
        return structure
    edges = [(a, "---" if (a, b) in reversible else mark, b) for a, mark, b in structure.edges()]
    return GraphStructure.from_edges(edges, kind="pdag", labels=structure.labels, validate=False)


def require_observations(table: Table, purpose: str) -> None:
    if len(table.values) < table.rows:
        raise InputError(f"{purpose} needs the rows of the data, which a covariance matrix lacks.")
