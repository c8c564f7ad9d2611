"""Pairs of columns that share too few rows to show whether they are linked.

Such a pair gets no edge. Yet a missing edge is also what orients the edges around it, so every mark
that rests on this one is left open.
"""

import functools
from collections.abc import Collection
from itertools import combinations

import numpy as np

from andrey.graphs.adjacency import graph_of, unshielded_triples
from andrey.graphs.equivalence import dag_marks, extension_order, is_cpdag
from andrey.graphs.marks import ARROW, CIRCLE, NONE, TAIL, index_pairs
from andrey.graphs.meek import apply_meek_rules
from andrey.graphs.mixed import Mixed, to_matrix, to_mixed
from andrey.graphs.structure import GraphStructure
from andrey.graphs.zhang import add_arrowheads, add_tails
from andrey.knowledge import FORBIDDEN
from andrey.methods.constraints.reconcile import reconcile
from andrey.models.problem import Problem
from andrey.notes import Topic, note
from andrey.statistics.association import shared_variance
from andrey.statistics.gaps import gap_counts, shared_rows
from andrey.tables.table import Table

Pairs = list[tuple[int, int]]

_FEWEST_ROWS = 30
# The chi-square that a path through a common neighbour must be expected to give. At this much, it
# is mistaken for a collider about once in a hundred times.
_TELLING = 14.0
PAIRS_KEPT = 200  # in the facts of a note
_PAIRS_SHOWN = 5


def scarce_pairs(problem: Problem, linked: np.ndarray) -> Pairs:
    """The pairs without an edge that gaps have left too few rows.

    That is a handful, or far fewer than showed the edges to a common neighbour, and too few to
    show a path through it.
    """
    if 4 * max(gap_counts(problem.table).values(), default=0) <= problem.table.rows:
        return []  # any two columns share half of the rows
    shared = shared_rows(problem.table, problem.columns)
    is_scarce = np.triu((2 * shared < problem.table.rows) & ~linked, 1)
    is_blind = is_scarce & (shared < _FEWEST_ROWS)

    @functools.cache
    def strength(z: int, v: int) -> float:
        return shared_variance(problem.table, problem.columns[z], problem.columns[v])

    for z in range(len(linked)):
        around = np.flatnonzero(linked[z])
        for x, y in around[np.argwhere(is_scarce[np.ix_(around, around)])].tolist():
            if not is_blind[x, y] and 2 * shared[x, y] < max(shared[x, z], shared[y, z]):
                is_blind[x, y] = shared[x, y] * strength(z, x) * strength(z, y) < _TELLING
    return index_pairs(is_blind)


def leave_open(
    problem: Problem, marks: np.ndarray, kind: str, pairs: Pairs
) -> tuple[np.ndarray, str]:
    """The marks and kind of a class without what rests on these pairs, which a note then names."""
    pairs = [pair for pair in pairs if marks[pair] == NONE]
    if not pairs:
        return marks, kind
    problem.notes.append(_blind_pairs(named_pairs(problem, pairs), len(pairs)))
    blank = np.int8(CIRCLE if kind == "pag" else TAIL)
    sure = (marks != NONE) * blank
    is_known = (problem.rules > 0) if kind == "pag" else (problem.rules == FORBIDDEN)
    sure[is_known] = marks[is_known]
    m = maybe_adjacent(to_mixed(marks), pairs)
    for z, row in enumerate(m):
        for x, y in combinations([v for v, mark in row.items() if mark == ARROW], 2):
            if x not in m[y]:
                sure[z, x] = sure[z, y] = ARROW
    implied = _close_pag(sure, marks, pairs) if kind == "pag" else _close_pdag(sure, pairs)
    opened = np.where((implied == marks) | (marks == NONE), marks, blank)
    if kind == "cpdag" and not is_cpdag(opened):
        return opened, "pdag"
    return opened, kind


def extendable(graph: GraphStructure, table: Table) -> GraphStructure:
    """The graph, or one DAG in its place if it needs a collider that `leave_open` has erased.

    New colliders go to the pairs that share the fewest rows. The table has the graph's columns.
    """
    marks = graph.to_numpy()
    if graph.kind != "pdag" or graph.defect or not gap_counts(table):
        return graph
    if extension_order(graph_of(marks)) is not None:
        return graph
    by_name = np.argsort(graph.labels)  # so that ties fall alike in any order of the columns
    g, shared = graph_of(marks[np.ix_(by_name, by_name)]), shared_rows(table, by_name)
    triples = unshielded_triples(g)
    triples = triples[np.argsort(-shared[triples[:, 0], triples[:, 2]], kind="stable")]
    order = by_name[reconcile(g, triples, np.zeros(len(triples), bool))]
    return GraphStructure(dag_marks(marks, order), "dag", graph.labels)


def _close_pdag(sure: np.ndarray, pairs: Pairs) -> np.ndarray:
    g = graph_of(sure)
    # The rules walk the lists of neighbours, and read marks to learn who is adjacent.
    for x, y in pairs:
        g.marks[x, y] = g.marks[y, x] = CIRCLE
    apply_meek_rules(g)
    return g.marks


def _close_pag(sure: np.ndarray, marks: np.ndarray, pairs: Pairs) -> np.ndarray:
    m = maybe_adjacent(to_mixed(sure), pairs)
    add_arrowheads(m, lambda _, v, last: marks[v, last] == ARROW)
    add_tails(m)
    return to_matrix(m)


class _Row(dict[int, int]):
    """The marks at a node. It also contains the nodes that may be adjacent, but lists none."""

    def __init__(self, marks: dict[int, int], unknown: Collection[int]) -> None:
        super().__init__(marks)
        self._unknown = unknown

    def __contains__(self, v: object) -> bool:
        return super().__contains__(v) or v in self._unknown


def maybe_adjacent(m: Mixed, pairs: Pairs) -> Mixed:
    """The graph for Zhang's rules, which then conclude nothing from these missing edges."""
    unknown: dict[int, set[int]] = {}
    for x, y in pairs:
        unknown.setdefault(x, set()).add(y)
        unknown.setdefault(y, set()).add(x)
    return [_Row(row, unknown[v]) if v in unknown else row for v, row in enumerate(m)]


def named_pairs(problem: Problem, pairs: Pairs) -> list[list[str]]:
    """For a note: the first of them by name."""
    return sorted(map(sorted, problem.names()[np.array(pairs)].tolist()))[:PAIRS_KEPT]


def list_pairs(pairs: list[list[str]], count: int) -> str:
    listed = "; ".join(f"{a!r} and {b!r}" for a, b in pairs[:_PAIRS_SHOWN])
    rest = count - _PAIRS_SHOWN
    return listed + (f"; and {rest:,} more pair{'s' * (rest > 1)}" if rest > 0 else "")


@note(Topic.EVIDENCE)
def _blind_pairs(pairs: list[list[str]], count: int) -> str:
    return (
        "The rows with values in both are too few, or too alike, to tell whether these are linked: "
        f"{list_pairs(pairs, count)}. No edge joins them, and no direction rests on that."
    )
