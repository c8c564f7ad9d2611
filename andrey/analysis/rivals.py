"""Running the other methods that suit a table, and finding where they contradict a graph."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from andrey.analysis.inputs import claimed
from andrey.analysis.series.inputs import Prepared
from andrey.errors import InputError
from andrey.graphs.marks import ARROW, ENDS, TAIL, Edge
from andrey.graphs.structure import GraphStructure
from andrey.messages import say
from andrey.methods.lingam.normality import normality_p_values
from andrey.methods.registry import METHODS, Method
from andrey.tables.table import Table

# Unbounded, a search by tests can take hours at one variable with many neighbours.
MAX_DEPTH = 3
_FOR_SERIES = ("auto", "pcmciplus")
_MOST_FOR_LINGAM = 100
_CLEARLY_NOT_GAUSSIAN = 0.002


class Rival(NamedTuple):
    method: str
    graph: GraphStructure | None
    failure: str | None = None


class Dispute(NamedTuple):
    edge: Edge  # as the graph has it; with the mark "" if it has none
    verdicts: tuple[str, ...]  # one for each rival graph


def fit_rivals(table: Table, method: str, **shared: Any) -> list[Rival]:
    """One method from each other family. `shared` are keywords for those that take them."""
    rivals = []
    for name in _suited_to(table, METHODS[method]):
        own = dict(shared)
        if METHODS[name].kind == "pag":  # left to choose curves, its tests could take an hour
            own["model"] = "rank" if table.findings and table.findings.skewed else "linear"
        if name != method:
            rivals.append(_rival(METHODS[name], lambda: table, own))
    return rivals


def fit_series_rivals(ready: Prepared, method: str, **shared: Any) -> list[Rival]:
    others = [METHODS[name] for name in _FOR_SERIES if name != method]
    return [_rival(one, partial(ready.window, one.window_depth), shared) for one in others]


def _rival(method: Method, table: Callable[[], Table], offered: dict[str, Any]) -> Rival:
    """The table is made here, since a series may be too short for this method's window."""
    say(f"Comparing with {method.name}.")
    try:
        result = method.load()(table(), **method.taken({"max_depth": MAX_DEPTH, **offered}))
        return Rival(method.name, claimed(result))
    except InputError as error:
        return Rival(method.name, None, str(error))


def _suited_to(table: Table, method: Method) -> list[str]:
    if (found := table.environments) is not None:
        are_all_named = len(found.targets) == len(found.names)
        return ["auto", "gies"] if are_all_named else ["auto"]
    if method.kind == "pag":
        return ["gfci", "fci", "auto"]
    names = ["auto", "pc", "gfci"]
    return [*names, "direct_lingam"] if _suits_lingam(table) else names


def _suits_lingam(table: Table) -> bool:
    values = table.values
    if any(table.levels) or not len(values) or np.isnan(values).any():
        return False
    spans = np.ptp(values, axis=0)
    if not 2 <= np.count_nonzero(spans) <= _MOST_FOR_LINGAM:
        return False
    series = ((values - values.mean(axis=0))[:, spans > 0] / spans[spans > 0]).T
    return bool(np.mean(normality_p_values(series) < _CLEARLY_NOT_GAUSSIAN) >= 0.5)


def disputes(graph: GraphStructure, others: list[GraphStructure]) -> list[Dispute]:
    """The pairs on which any other graph contradicts this one, the most contested first.

    Settling what this graph leaves open, or the reverse, contradicts nothing.
    """
    own, *theirs = ({frozenset(e[::2]): e for e in g.edges()} for g in (graph, *others))
    found = []
    for pair in set(own).union(*theirs):
        a, b = sorted(pair)
        edge = own.get(pair, Edge(a, "", b))
        verdicts = tuple(_verdict(edge, edges.get(pair)) for edges in theirs)
        if against := sum(verdict not in ("agrees", "open") for verdict in verdicts):
            found.append((-against, not edge.mark, a, b, Dispute(edge, verdicts)))
    return [entry[-1] for entry in sorted(found)]


def _verdict(own: Edge, other: Edge | None) -> str:
    """agrees, open, lacks, adds, reversed, confounded or causal."""
    if other is None or not own.mark:
        return "adds" if other else "lacks" if own.mark else "agrees"
    ours, theirs = _claims(own), _claims(other)
    if all(theirs.get(name, mark) == mark for name, mark in ours.items()):
        return "agrees" if ours.keys() <= theirs.keys() else "open"
    return "confounded" if other.mark == "<->" else "causal" if own.mark == "<->" else "reversed"


def _claims(edge: Edge) -> dict[str, int]:
    """The ends that an edge settles. A circle settles none, and nor does a plain line."""
    ends = zip(edge[::2], ENDS[edge.mark], strict=True)
    return {name: end for name, end in ends if end in (TAIL, ARROW) and ">" in edge.mark}
