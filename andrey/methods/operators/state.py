"""A graph under search, with the best known move into each variable."""

from typing import NamedTuple

import numpy as np

from andrey.graphs.adjacency import Graph, graph_of
from andrey.graphs.equivalence import extension_order, mark_class
from andrey.graphs.interventions import mark_experiments
from andrey.graphs.marks import ARROW, TAIL
from andrey.methods.scored import ScoredProblem

# Kinds of move, in the order that XGES prefers them. A set of kinds is an integer of bits.
DELETE, REVERSE, INSERT = 0, 1, 2
DELETES, REVERSES, INSERTS = 1 << DELETE, 1 << REVERSE, 1 << INSERT
ALL_MOVES = DELETES | REVERSES | INSERTS


class Moves(NamedTuple):
    """`[kind, y]`: the best move that gives y the parent `partner`, or takes it from y."""

    gain: np.ndarray  # the fall in cost. It may be out of date, but then too high, unless `stale`
    partner: np.ndarray
    ceiling: np.ndarray  # moves that gain this much or more were tried, and must be passed over
    stale: np.ndarray  # per variable
    # [y, v]: a path from y through v may be what forbids a better move, so breaking it matters.
    watched: np.ndarray
    clique: np.ndarray  # [kind]: for the variable last rated, the move's clique and then -1


class Search(NamedTuple):
    graph: Graph
    rated: Graph  # the graph that `moves` speak of
    moves: Moves
    is_class: bool
    max_parents: int
    rules: np.ndarray  # see andrey.knowledge
    has_rules: bool
    tiers: np.ndarray  # see `Problem.path_tiers`
    signatures: np.ndarray  # see `mark_experiments`; empty without experiments
    frozen: np.ndarray  # [y, x]: the kinds of move with this partner that are barred for now
    # Working space.
    nodes: np.ndarray
    reached: np.ndarray
    merits: np.ndarray


def new_search(
    scored: ScoredProblem,
    arrows: np.ndarray,
    *,
    is_class: bool,
    signatures: np.ndarray | None = None,
) -> Search:
    """A search from the DAG that has `arrows[cause, effect]`, or from its class."""
    d = len(arrows)
    graph = graph_of(np.int8(TAIL) * arrows + np.int8(ARROW) * arrows.T)
    if is_class and (order := extension_order(graph)) is not None:
        mark_class(graph, order)
        if signatures is not None:
            mark_experiments(graph, order, signatures)
    moves = Moves(
        gain=np.zeros((3, d)),
        partner=np.zeros((3, d), int),
        ceiling=np.full((3, d), np.inf),
        stale=np.ones(d, bool),
        watched=np.zeros((d, d), bool),
        clique=np.empty((3, d), int),
    )
    return Search(
        graph=graph,
        rated=graph_of(graph.marks),
        moves=moves,
        is_class=is_class,
        max_parents=scored.max_parents,
        rules=scored.rules,
        has_rules=bool(scored.rules.any()),
        tiers=scored.problem.path_tiers(),
        signatures=np.zeros(0, int) if signatures is None else signatures,
        frozen=np.zeros((d, d), np.int8),
        nodes=np.empty((6, d), int),
        reached=np.zeros(d, bool),
        merits=np.empty(d),
    )
