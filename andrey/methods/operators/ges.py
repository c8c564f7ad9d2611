"""Greedy equivalence search (Chickering 2002), and XGES (Nazaret and Blei 2024)."""

from collections.abc import Callable
from typing import Any, Unpack

import numpy as np

from andrey.compiled import kernel
from andrey.errors import InputError
from andrey.graphs.adjacency import Graph, copy_graph, graph_of
from andrey.graphs.equivalence import find_extension
from andrey.knowledge import REQUIRED
from andrey.methods.entry import method
from andrey.methods.keywords import ScoreKeywords
from andrey.methods.operators.editing import (
    find_obedient_order,
    make_move,
    outdate_ratings,
    set_frozen,
)
from andrey.methods.operators.greedy import climb, dag_cost
from andrey.methods.operators.rating import rate
from andrey.methods.operators.state import (
    ALL_MOVES,
    DELETE,
    DELETES,
    INSERTS,
    Search,
    new_search,
)
from andrey.methods.scored import ScoredProblem
from andrey.result import StructureOutput
from andrey.scores.interface import TIE, Score
from andrey.workers import Worker, must_stop, run_alone

_BRIEF_VARIABLES = 12  # beyond this, a dense graph has too many cliques to promise anything


@method
def ges(data: Any, **shared: Unpack[ScoreKeywords]) -> StructureOutput:
    """Learn a CPDAG by adding the best edge while one helps, then removing edges likewise.

    Parameters
    ----------
    data : table
        Anything that `andrey.fit` takes.
    **shared
        The table, knowledge and score keywords of `andrey.fit`.

    Returns
    -------
    StructureOutput
        A CPDAG, or a PDAG if knowledge directs more edges.

    Raises
    ------
    InputError
        If the table or a keyword does not suit the method.

    References
    ----------
    Chickering (2002).

    Examples
    --------
    >>> data = andrey.data.load_dataset("asia", n=500).data
    >>> andrey.ges(data, columns=["tub", "lung", "either"]).parents("either")
    ['tub', 'lung']
    """
    return climb_classes("ges", _forward_and_backward, ScoredProblem.of(data, shared).for_classes())


@method
def xges(data: Any, **shared: Unpack[ScoreKeywords]) -> StructureOutput:
    """Like `ges`, but delete or reverse whenever that helps, then try doing without each edge.

    Parameters
    ----------
    data : table
        Anything that `andrey.fit` takes.
    **shared
        The table, knowledge and score keywords of `andrey.fit`.

    Returns
    -------
    StructureOutput
        A CPDAG, or a PDAG if knowledge directs more edges.

    Raises
    ------
    InputError
        If the table or a keyword does not suit the method.

    References
    ----------
    Nazaret and Blei (2024).

    Examples
    --------
    >>> data = andrey.data.load_dataset("asia", n=500).data
    >>> sorted(andrey.xges(data).parents("either"))
    ['lung', 'tub']
    """
    return climb_classes("xges", _climb_and_extend, ScoredProblem.of(data, shared).for_classes())


def climb_classes(
    name: str,
    phases: Callable[[Search, Score, Worker], None],
    scored: ScoredProblem,
    signatures: np.ndarray | None = None,
) -> StructureOutput:
    if not scored.model.is_equivalent:
        raise InputError(
            f"The model {scored.params['model']!r} tells equivalent DAGs apart, so {name} "
            "cannot search their classes with it. The methods boss, grasp, hc and tabu can."
        )
    arrows, score = scored.rules == REQUIRED, scored.new_score()
    s = new_search(scored, arrows, is_class=True, signatures=signatures)
    run_alone(
        lambda worker: phases(s, score, worker),
        scored.is_brief(_BRIEF_VARIABLES),
        lambda moves: f"{name.upper()}: {moves:,} moves, {s.graph.degree.sum() // 2:,} edges",
    )
    order = np.empty(len(s.rules), int)
    find_obedient_order(s.graph, s.rules, s.tiers, order)
    return scored.class_output(s.graph, order, dag_cost(s.graph, order, score), name)


def _forward_and_backward(s: Search, score: Score, worker: Worker) -> None:
    for kinds in (INSERTS, DELETES):
        s.moves.stale[:] = True
        climb(s, score, kinds, False, worker)


def _climb_and_extend(s: Search, score: Score, worker: Worker) -> None:
    climb(s, score, ALL_MOVES, True, worker)
    _extend(s, score, graph_of(s.graph.marks), worker)


@kernel
def _extend(s: Search, score: Score, best: Graph, worker: Worker) -> None:
    """Force each deletion in turn, climb without that arrow, and keep what is better."""
    d = len(s.merits)
    order = np.empty(d, np.int64)
    find_extension(best, order)
    best_cost = dag_cost(best, order, score)
    y = failures = 0
    ceiling = np.inf  # the deletions at y are tried from the least harmful down
    while failures < d and not must_stop(worker.stop):
        s.moves.ceiling[DELETE, y] = ceiling
        rate(s, score, y, DELETES, -np.inf, worker)
        s.moves.ceiling[DELETE, y], s.moves.stale[y] = np.inf, True
        x, gain = s.moves.partner[DELETE, y], s.moves.gain[DELETE, y]
        ceiling = gain - TIE
        if gain == -np.inf:
            y, failures, ceiling = (y + 1) % d, failures + 1, np.inf
        elif make_move(s, DELETE, y):
            s.frozen[y, x] = INSERTS  # the edge may still come back the other way round
            gain += climb(s, score, ALL_MOVES, True, worker)
            set_frozen(s, x, y, 0)
            if gain > TIE:
                climb(s, score, ALL_MOVES, True, worker)
                # Summed afresh, because rounding in the gains must not pass for progress.
                find_extension(s.graph, order)
                cost = dag_cost(s.graph, order, score)
                if cost < best_cost - TIE:
                    best_cost, failures, ceiling = cost, 0, np.inf
                    copy_graph(s.graph, best)
            copy_graph(best, s.graph)
            outdate_ratings(s)
