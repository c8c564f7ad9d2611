"""Greedy relaxations of the sparsest permutation (Lam, Andrews and Ramsey 2022)."""

from typing import Any, Unpack

import numpy as np

from andrey.compiled import kernel, routine
from andrey.knowledge import FORBIDDEN
from andrey.methods.entry import method
from andrey.methods.keywords import ScoreKeywords
from andrey.methods.orders.chain import BRIEF_VARIABLES
from andrey.methods.orders.moves import tuck
from andrey.methods.orders.output import order_output
from andrey.methods.orders.start import start_greedily
from andrey.methods.orders.state import (
    Ordering,
    Saved,
    draw,
    new_ordering,
    new_saved,
    restore,
    save,
    total_cost,
)
from andrey.methods.scored import ScoredProblem
from andrey.result import StructureOutput
from andrey.scores.interface import TIE, Score, is_among
from andrey.workers import Worker, must_stop, run_alone

# The paper follows up only tucks that leave the score as it is. Also following those that cost up
# to this many edges finds better graphs, and costs little because only nearby tucks are tried.
_SLACK = 2.0


@method
def grasp(
    data: Any, *, depth: int = 3, seed: int = 0, **shared: Unpack[ScoreKeywords]
) -> StructureOutput:
    """Learn a CPDAG by tucks: reversing an edge, and repairing the causal order around it.

    Parameters
    ----------
    data : table
        Anything that `andrey.fit` takes.
    depth : int
        The longest sequence of tucks tried in search of a better order.
    seed, **shared
        As for `andrey.fit`, with its table, knowledge and score keywords.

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
    Lam, Andrews and Ramsey (2022).

    Examples
    --------
    >>> data = andrey.data.load_dataset("asia", n=500).data
    >>> sorted(andrey.grasp(data).parents("either"))
    ['lung', 'tub']
    """
    scored = ScoredProblem.of(data, shared, depth=depth, seed=seed).for_classes()
    s, score = new_ordering(scored.problem, scored.max_parents, seed), scored.new_score()

    def task(worker: Worker) -> None:
        start_greedily(s, score, scored.problem.tiers(), worker)
        _relax(s, score, new_saved(s, depth), _SLACK * scored.penalty, worker)

    is_brief = scored.is_brief(BRIEF_VARIABLES) and depth <= 3
    run_alone(task, is_brief, lambda tucks: f"GRaSP: {tucks:,} tucks, score {s.cost.sum():,.0f}")
    return order_output(scored, s, "grasp")


@kernel
def _relax(s: Ordering, score: Score, saved: Saved, slack: float, worker: Worker) -> None:
    """Try the edges into each variable in turn, until no variable's lead anywhere."""
    d, depth = len(s.order), len(saved.cost)
    edges = np.empty((depth, 2 * d, 2), np.int64)
    left = np.empty(depth, np.int64)
    y = draw(s.random, d) if d else 0
    failures = 0
    while failures < d and not must_stop(worker.stop):
        # Depth first. `edges[level, :left[level]]` are yet to be tucked in saved copy `level`.
        level = 0
        save(s, saved, level)
        left[0] = _first_tucks(s, y, edges[0])
        failures += 1
        while level >= 0 and not must_stop(worker.stop):
            restore(s, score, saved, level)
            if left[level] == 0:
                level -= 1
                continue
            left[level] -= 1
            a, b = edges[level, left[level], 0], edges[level, left[level], 1]
            worker.done[0] += 1
            if not tuck(s, score, a, b):
                continue
            change = total_cost(s) - saved.cost[0]
            if change < -TIE:
                failures = 0
                break
            if change <= slack + TIE and level + 1 < depth:
                level += 1
                save(s, saved, level)
                left[level] = _edges_touching(s, a, b, edges[level])
        y = (y + 1) % d


@routine
def _first_tucks(s: Ordering, y: int, edges: np.ndarray) -> int:
    """List the edges into `y`, and the later variables that would help it as parents."""
    count = 0
    for x in s.order[s.place[y] + 1 :]:
        if (
            s.helpful[y, x]
            and s.rules[x, y] != FORBIDDEN
            and not is_among(y, s.parents[x, : s.size[x]])
        ):
            edges[count, 0], edges[count, 1] = y, x
            count += 1
    for x in s.parents[y, : s.size[y]]:
        edges[count, 0], edges[count, 1] = x, y
        count += 1
    return count


@routine
def _edges_touching(s: Ordering, a: int, b: int, edges: np.ndarray) -> int:
    """List the edges at just one of `a` and `b`. Tucks elsewhere do not depend on theirs."""
    count = 0
    for y in range(len(s.order)):
        for x in s.parents[y, : s.size[y]]:
            if (x == a or x == b) != (y == a or y == b):
                edges[count, 0], edges[count, 1] = x, y
                count += 1
    return count
