"""The best DAG, by dynamic programming over sets of variables (Silander and Myllymäki 2006)."""

from typing import Any, Unpack

import numpy as np

from andrey.compiled import kernel
from andrey.data.audit import audited
from andrey.errors import InputError
from andrey.graphs.adjacency import graph_of
from andrey.graphs.marks import ARROW, TAIL
from andrey.knowledge import FORBIDDEN, NO_TIER, REQUIRED
from andrey.methods.entry import method
from andrey.methods.keywords import ScoreKeywords
from andrey.methods.scored import ScoredProblem
from andrey.result import StructureOutput
from andrey.scores.interface import TIE, Score, scan_targets
from andrey.workers import Worker, must_stop, run_alone

MAX_VARIABLES = 23  # the tables then take 1.6 GB, and twice that for each variable more


@method
def exact_search(data: Any, **shared: Unpack[ScoreKeywords]) -> StructureOutput:
    """Find a DAG that no other outscores, for up to 23 columns.

    Parameters
    ----------
    data : table
        Anything that `andrey.fit` takes.
    **shared
        The table, knowledge and score keywords of `andrey.fit`.

    Returns
    -------
    StructureOutput
        A DAG. `metadata["reversible"]` lists the arrows that an equally good DAG turns round.

    Raises
    ------
    InputError
        If there are more than 23 columns, or the table or a keyword does not suit.

    References
    ----------
    Silander and Myllymäki (2006).

    Examples
    --------
    >>> data = andrey.data.load_dataset("asia", n=500).data
    >>> sorted(andrey.exact_search(data).parents("either"))
    ['lung', 'tub']
    """
    table = audited(data)
    if (width := len(table.names) - len(table.left_out)) > MAX_VARIABLES:
        raise InputError(
            f"Exact search takes {MAX_VARIABLES} columns at most, and this table has "
            f"{width}. The default method has no such limit."
        )
    scored = ScoredProblem.of(table, shared)
    d = len(scored.rules)
    bits = 1 << np.arange(d)
    required, forbidden = bits @ (scored.rules == REQUIRED), bits @ (scored.rules == FORBIDDEN)
    tiers = scored.problem.path_tiers()
    later = bits @ ((tiers[:, None] > tiers) & (tiers != NO_TIER))
    family, total = np.empty((2**d, d)), np.empty(2**d)
    score, limit = scored.new_score(), scored.max_parents
    run_alone(
        lambda worker: _fill(score, limit, required, forbidden, later, family, total, worker),
        scored.is_brief(16),
        lambda done: f"Exact search: {done / 2**d:.0%} of the sets of variables",
    )
    best = graph_of(_best_dag(family, total, later))
    return scored.dag_output(best, float(total[-1]), "exact_search")


@kernel
def _fill(
    score: Score,
    max_parents: int,
    required: np.ndarray,
    forbidden: np.ndarray,
    later: np.ndarray,
    family: np.ndarray,
    total: np.ndarray,
    worker: Worker,
) -> None:
    """Fill two tables for each set S, written as bits, from those of its subsets.

    `family[S, y]` is the lowest cost of y with parents from S; `total[S]` that of a DAG on S.
    A variable cannot be the sink of a set that holds any of those `later` than it.
    """
    d = len(required)
    members = np.empty(d, np.int64)
    for subset in range(len(total)):
        if must_stop(worker.stop):
            return
        worker.done[0] = subset
        # High bits first: they change least often, which lets a score reuse its work.
        size = 0
        for v in range(d - 1, -1, -1):
            members[size] = v
            size += subset >> v & 1
        costs = family[subset]
        if size <= max_parents:
            scan_targets(score, members[:size], costs)
        for y in range(d):
            if size > max_parents or forbidden[y] & subset or required[y] & ~subset:
                costs[y] = np.inf
        best = np.inf if size else 0.0
        for v in members[:size]:
            rest = subset - (1 << v)
            smaller = family[rest]
            if not later[v] & rest:
                best = min(best, total[rest] + smaller[v])
            for y in range(d):
                costs[y] = min(costs[y], smaller[y])
        total[subset] = best


def _best_dag(family: np.ndarray, total: np.ndarray, later: np.ndarray) -> np.ndarray:
    """Read the DAG back from the tables, sink by sink. Of equal choices, the first is taken."""
    d = family.shape[1]
    marks = np.zeros((d, d), np.int8)
    left, subset = list(range(d)), 2**d - 1
    while left:
        costs = [
            np.inf if later[y] & subset else total[subset - 2**y] + family[subset - 2**y, y]
            for y in left
        ]
        sink = left.pop(next(i for i, cost in enumerate(costs) if cost <= total[subset] + TIE))
        parents = subset = subset - 2**sink
        for v in left:
            if family[parents - 2**v, sink] <= family[subset, sink] + TIE:
                parents -= 2**v
            else:
                marks[v, sink], marks[sink, v] = TAIL, ARROW
    return marks
