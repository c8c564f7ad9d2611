"""What a graph file may say of a node, and the graph that is left among the measured ones."""

from collections.abc import Collection, Iterable, Mapping
from itertools import combinations
from typing import Any

import numpy as np

from andrey.errors import InputError, quoted
from andrey.graphs.cycles import ancestor_bits, reach
from andrey.graphs.marks import ARROW, TAIL
from andrey.graphs.structure import GraphStructure

# The words are dagitty's. A selected node decided which rows were recorded.
ROLES = ("exposure", "outcome", "adjusted", "latent", "selected")

Roles = Mapping[str, Collection[str]]  # the roles of each node that has any


def roles_in(metadata: Mapping[str, Any]) -> dict[str, list[str]]:
    """The metadata lists the nodes of each role, under "node_roles"."""
    listed = metadata.get("node_roles")
    roles: dict[str, list[str]] = {}
    for role in ROLES:
        names = listed.get(role) if isinstance(listed, dict) else None
        for name in names if isinstance(names, list) else ():
            roles.setdefault(str(name), []).append(role)
    return roles


def roles_as_metadata(roles: Roles) -> dict[str, Any]:
    listed = {role: names for role in ROLES if (names := having(roles, role))}
    return {"node_roles": listed} if listed else {}


def having(roles: Roles, *wanted: str) -> list[str]:
    """The nodes that have any of these roles."""
    return [name for name, own in roles.items() if any(role in own for role in wanted)]


def measured_part(graph: GraphStructure, roles: Roles, kept: Iterable[str] = ()) -> GraphStructure:
    """The graph less its latent and selected nodes, but for those `kept`.

    That is a DAG if those nodes hide no common cause and select nothing, and otherwise a MAG.
    """
    absent = set(graph.labels).difference(kept)
    selected = [name for name in having(roles, "selected") if name in absent]
    hidden = [name for name in having(roles, "latent", "selected") if name in absent]
    if not hidden:
        return graph
    if graph.kind != "dag" or graph.defect:
        raise InputError(
            f"The graph's nodes {quoted(hidden)} are not measured, and such nodes can be taken "
            "out only of a DAG."
        )
    if selected:
        return _under_selection(graph, hidden, selected)
    mag = graph.to_mag(hidden=hidden)
    if _hides_a_common_cause(graph, hidden):
        return mag
    return GraphStructure(mag.to_numpy(), "dag", mag.labels)


def _hides_a_common_cause(dag: GraphStructure, hidden: list[str]) -> bool:
    """Whether paths through hidden nodes lead from one of them to two measured ones."""
    children: dict[str, list[str]] = {name: [] for name in hidden}
    for cause, _, effect in dag.edges():
        if cause in children:
            children[cause].append(effect)
    for start in hidden:
        reached = reach([start], lambda name: children.get(name, ()))
        if sum(name not in children for name in reached) > 1:
            return True
    return False


def _under_selection(dag: GraphStructure, hidden: list[str], selected: list[str]) -> GraphStructure:
    """The MAG of Richardson and Spirtes (2002, section 4.2).

    Two nodes are adjacent if their ancestors and those of the selection cannot separate them. An
    end is a tail if it is an ancestor of the other end or of the selection.
    """
    labels = dag.labels
    index = {name: v for v, name in enumerate(labels)}
    ancestors = ancestor_bits([(index[a], index[b]) for a, _, b in dag.edges()], len(labels))
    of_selection = 0
    for name in selected:
        of_selection |= ancestors[index[name]]
    measured = [v for v, name in enumerate(labels) if name not in hidden]
    marks = np.zeros((len(labels), len(labels)), np.int8)
    for a, b in combinations(measured, 2):
        above = ancestors[a] | ancestors[b] | of_selection
        given = [labels[v] for v in measured if above >> v & 1 and v not in (a, b)]
        if not dag.is_d_separated(labels[a], labels[b], given + selected):
            for near, far in ((a, b), (b, a)):
                marks[near, far] = TAIL if (ancestors[far] | of_selection) >> near & 1 else ARROW
    names = [labels[v] for v in measured]
    return GraphStructure.from_numpy(marks[measured][:, measured], kind="mag", labels=names)
