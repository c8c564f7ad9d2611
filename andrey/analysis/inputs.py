"""A graph and the columns of a table that it speaks of."""

from typing import Any

from andrey.data.audit import audited
from andrey.data.selection import select
from andrey.errors import InputError, quoted
from andrey.graphs.structure import GraphStructure
from andrey.knowledge import Knowledge
from andrey.methods.models import TESTS_OF_NUMBERS
from andrey.result import GraphLike, as_result, structure_of
from andrey.statistics.gaps import gap_counts
from andrey.tables.conversion import as_table
from andrey.tables.table import Table

_TREES = ("chow_liu", "tan", "naive_bayes")


def _is_names(value: Any) -> bool:
    return isinstance(value, list | dict) and all(isinstance(name, str) for name in value)


def _is_params(value: Any) -> bool:
    fields = value.get("knowledge", {}) if isinstance(value, dict) else None
    return isinstance(fields, dict) and fields.keys() <= Knowledge().to_dict().keys()


_SOUND = {
    "params": _is_params,
    "categorical": _is_names,
    "left_out": _is_names,
    "missing": lambda value: isinstance(value, dict) and isinstance(value.get("cells"), dict),
    "reversible": lambda value: isinstance(value, list) and all(map(_is_names, value)),
}


def metadata_of(graph: GraphLike) -> dict[str, Any]:
    """It may come from a file that someone edited, so what the analyses read of it is checked."""
    metadata = as_result(graph).metadata
    for key, is_sound in _SOUND.items():
        if key in metadata and not is_sound(metadata[key]):
            raise InputError(f"In the graph's metadata, {key!r} is not as a method wrote it.")
    return metadata


def recorded_knowledge(graph: GraphLike) -> Knowledge | None:
    fields = metadata_of(graph).get("params", {}).get("knowledge")
    return Knowledge(**fields) if fields else None


def graph_and_table(graph: GraphLike, data: Any) -> tuple[GraphStructure, Table]:
    """The table has the graph's columns in its order, with the types that a result gave them."""
    structure, table = structure_of(graph), as_table(data)
    if lacking := [name for name in structure.labels if name not in table.names]:
        raise InputError(f"The data lack the columns {quoted(lacking)}.")
    metadata = metadata_of(graph)
    choice: dict[str, Any] = {"columns": structure.labels}
    if "categorical" in metadata:
        untyped = {*metadata["categorical"], *metadata.get("left_out", ())}
        choice["categorical"] = metadata["categorical"]
        choice["continuous"] = [name for name in structure.labels if name not in untyped]
    if not (table.findings and table.findings.transform):
        choice["transform"] = metadata.get("transform")
    return structure, select(table, **choice)


def graph_and_audited_table(
    graph: GraphLike, data: Any, indep_test: str | None = None
) -> tuple[GraphStructure, Table]:
    """The same, once it has passed the checks that precede a fit."""
    structure, table = graph_and_table(graph, data)
    table = audited(table, finds_codes=indep_test not in TESTS_OF_NUMBERS)
    metadata = metadata_of(graph)
    if "missing" in metadata and metadata.get("rows") == table.rows:
        own, recorded = gap_counts(table), metadata["missing"]["cells"]
        if fewer := [name for name, count in recorded.items() if own.get(name, 0) < count]:
            raise InputError(
                f"The graph was fitted with more gaps in {quoted(fewer)}. If codes marked them, "
                "name those again: --missing, or andrey.data.select(data, missing=...). If they "
                "have been filled in, fit again."
            )
    return structure, table


def parents_by_name(dag: GraphStructure) -> dict[str, tuple[str, ...]]:
    parents: dict[str, tuple[str, ...]] = dict.fromkeys(dag.labels, ())
    for cause, mark, effect in dag.edges():
        if mark == "-->":
            parents[effect] += (cause,)
    return parents


def claimed(graph: GraphLike) -> GraphStructure:
    """The graph without the arrows that a search chose at will. A user's graph is left as it is."""
    structure = structure_of(graph)
    metadata = metadata_of(graph)
    if structure.kind == "dag" and metadata.get("algorithm") in _TREES:
        return structure.to_cpdag()
    if not (reversible := set(map(tuple, metadata.get("reversible", ())))):
        return structure
    edges = [(a, "---" if (a, b) in reversible else mark, b) for a, mark, b in structure.edges()]
    return GraphStructure.from_edges(edges, kind="pdag", labels=structure.labels, validate=False)


def require_observations(table: Table, purpose: str) -> None:
    if table.covariance is not None:
        raise InputError(f"{purpose} needs the rows of the data, which a covariance matrix lacks.")
