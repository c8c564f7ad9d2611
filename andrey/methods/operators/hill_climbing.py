"""Hill climbing and tabu search over DAGs."""

from typing import Any, Unpack

import numpy as np

from andrey.compiled import kernel
from andrey.errors import InputError, quoted
from andrey.graphs.adjacency import Graph, copy_graph, graph_of
from andrey.graphs.cycles import find_cycle
from andrey.graphs.equivalence import extension_order
from andrey.graphs.marks import ARROW, TAIL
from andrey.graphs.structure import GraphStructure
from andrey.knowledge import FORBIDDEN, REQUIRED
from andrey.methods.entry import method
from andrey.methods.keywords import ScoreKeywords
from andrey.methods.operators.editing import make_move, outdate_ratings, set_frozen
from andrey.methods.operators.greedy import best_move, climb, dag_cost
from andrey.methods.operators.state import ALL_MOVES, DELETE, INSERT, Search, new_search
from andrey.methods.scored import ScoredProblem
from andrey.result import StructureOutput
from andrey.scores.interface import TIE, Score
from andrey.workers import Worker, run_alone

Start = GraphStructure | StructureOutput | None

_BRIEF_VARIABLES = 30


@method
def hc(data: Any, *, start: Start = None, **shared: Unpack[ScoreKeywords]) -> StructureOutput:
    """Learn a DAG by adding, removing or reversing the one edge that helps most, while any does.

    Parameters
    ----------
    data : table
        Anything that `andrey.fit` takes.
    start : result or graph, optional
        A graph over some or all of the columns. By default, the required edges.
    **shared
        The table, knowledge and score keywords of `andrey.fit`.

    Returns
    -------
    StructureOutput
        A DAG. `metadata["reversible"]` lists the arrows that an equally good DAG turns round.

    Raises
    ------
    InputError
        If the table or a keyword does not suit the method.

    Examples
    --------
    >>> data = andrey.data.load_dataset("asia", n=500).data
    >>> andrey.hc(data, max_parents=2).structure.kind
    'dag'
    """
    return _run("hc", ScoredProblem.of(data, shared, start=start))


@method
def tabu(
    data: Any,
    *,
    start: Start = None,
    tabu_length: int | None = None,
    patience: int | None = None,
    **shared: Unpack[ScoreKeywords],
) -> StructureOutput:
    """Like `hc`, but then go on with the least harmful moves, and return the best DAG met.

    Parameters
    ----------
    data : table
        Anything that `andrey.fit` takes.
    start : result or graph, optional
        As for `hc`.
    tabu_length : int, optional
        For how many moves a move cannot be undone. By default, the number of columns.
    patience : int, optional
        Stop after this many moves without a better DAG. By default, ten times the columns.
    **shared
        The table, knowledge and score keywords of `andrey.fit`.

    Returns
    -------
    StructureOutput
        A DAG. `metadata["reversible"]` lists the arrows that an equally good DAG turns round.

    Raises
    ------
    InputError
        If the table or a keyword does not suit the method.

    Examples
    --------
    >>> data = andrey.data.load_dataset("asia", n=500).data
    >>> sorted(andrey.tabu(data).parents("either"))
    ['lung', 'tub']
    """
    tabu_length = len(data.names) if tabu_length is None else tabu_length
    patience = 10 * len(data.names) if patience is None else patience
    scored = ScoredProblem.of(data, shared, start=start, tabu_length=tabu_length, patience=patience)
    return _run("tabu", scored)


def _run(name: str, scored: ScoredProblem) -> StructureOutput:
    s, score = new_search(scored, _start_arrows(scored), is_class=False), scored.new_score()
    patience = int(scored.params.get("patience", 0))

    def task(worker: Worker) -> None:
        climb(s, score, ALL_MOVES, False, worker)
        if patience:
            recent = np.full((scored.params["tabu_length"], 2), -1)
            _walk(s, score, graph_of(s.graph.marks), recent, patience, worker)
            s.frozen[:], s.moves.stale[:] = 0, True
            climb(s, score, ALL_MOVES, False, worker)

    run_alone(
        task,
        scored.is_brief(_BRIEF_VARIABLES) and patience < 1000,
        lambda moves: f"{name}: {moves:,} moves, {s.graph.degree.sum() // 2:,} edges",
    )
    order = extension_order(s.graph)
    assert order is not None
    return scored.dag_output(s.graph, dag_cost(s.graph, order, score), name)


def _start_arrows(scored: ScoredProblem) -> np.ndarray:
    """The start graph and the required edges. Also puts the start in a form that can be saved."""
    arrows = scored.rules == REQUIRED
    start = scored.params["start"]
    if start is None:
        return arrows
    dag = getattr(start, "structure", start).to_dag()
    if unknown := sorted(set(dag.labels) - set(scored.problem.table.names)):
        raise InputError(f"The start graph has nodes that the data lack: {quoted(unknown)}.")
    scored.params["start"] = [list(edge) for edge in dag.edges()]
    names = scored.problem.names()
    index = {name: v for v, name in enumerate(names)}
    for a, _, b in dag.edges():
        if a in index and b in index:  # a constant column keeps no edge
            if scored.rules[index[a], index[b]] == FORBIDDEN:
                raise InputError(f"The knowledge forbids {a!r} --> {b!r} of the start graph.")
            arrows[index[a], index[b]] = True
    if cycle := find_cycle(names[np.argwhere(arrows)].tolist()):
        raise InputError(f"The start graph and the required edges form a cycle: {quoted(cycle)}.")
    marks = np.int8(TAIL) * arrows + np.int8(ARROW) * arrows.T
    if extension_order(graph_of(marks), scored.problem.path_tiers()) is None:
        raise InputError("The start graph has a path from a later tier to an earlier one.")
    scored.check_parent_limit(arrows, "The start graph has")
    return arrows


@kernel
def _walk(
    s: Search, score: Score, best: Graph, recent: np.ndarray, patience: int, worker: Worker
) -> None:
    """Make the best move that undoes none of the `recent` ones. End at the best graph met."""
    for y in range(len(s.merits)):
        s.moves.stale[y] = True
    behind = 0.0  # how much worse the graph is than `best`
    step = since_best = 0
    while since_best < patience:
        kind, y = best_move(s, score, ALL_MOVES, False, -np.inf, worker)
        if kind < 0:
            break
        x = s.moves.partner[kind, y]
        gain = s.moves.gain[kind, y]
        if not make_move(s, kind, y):
            continue
        behind -= gain
        oldest = recent[step % len(recent)]
        if oldest[0] >= 0:
            set_frozen(s, oldest[0], oldest[1], 0)
        oldest[0], oldest[1] = x, y
        undoing = INSERT if kind == DELETE else DELETE if kind == INSERT else kind
        set_frozen(s, x, y, s.frozen[x, y] | 1 << undoing)
        step += 1
        since_best += 1
        worker.done[0] += 1
        if behind < -TIE:
            copy_graph(s.graph, best)
            behind, since_best = 0.0, 0
    copy_graph(best, s.graph)
    outdate_ratings(s)
