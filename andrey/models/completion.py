"""Filling the gaps of a categorical table, by structural EM (Friedman 1998) with random draws.

Rounds alternate between finding a DAG for the filled table, and drawing each gap afresh given the
rest of its row. A drawn cell depends on another column only where the DAG already says so, so the
draws add no evidence for an absent edge.
"""

import math
from collections.abc import Callable

import numpy as np

from andrey.messages import say
from andrey.models.base import Families
from andrey.statistics.canonical import canonical_codes
from andrey.statistics.codes import GAP, Counts, count_codes
from andrey.workers import Clock

_ROUNDS = 5
_SWEEPS = 5
_CELLS_PER_DRAW = 2**22


def completed(counts: Counts, find_dag: Callable[[Counts], Families], clock: Clock) -> Counts:
    """The table with no gaps, and its rows and levels in canonical order."""
    codes, levels = canonical_codes(counts), counts.levels
    gaps = {v: np.flatnonzero(codes[v] == GAP) for v in np.flatnonzero(counts.has_gaps).tolist()}
    rng = np.random.default_rng(0)
    for v, rows in gaps.items():
        codes[v, rows] = rng.choice(codes[v][codes[v] != GAP], len(rows))
    for number in range(_ROUNDS):
        dag = find_dag(count_codes(codes, levels))
        families = [[*parents, y] for y, parents in enumerate(dag)]
        for _ in range(_SWEEPS):
            if clock.is_due():
                say(f"Filling the gaps: round {number + 1} of {_ROUNDS}")
            _draw_gaps(codes, levels, gaps, families, rng)
    return count_codes(codes, levels)


def _draw_gaps(
    codes: np.ndarray,
    levels: np.ndarray,
    gaps: dict[int, np.ndarray],
    families: Families,
    rng: np.random.Generator,
) -> None:
    """One sweep of Gibbs sampling."""
    tables: dict[int, list[tuple[list[int], np.ndarray]]] = {v: [] for v in gaps}
    for family in families:
        if incomplete := [v for v in family if v in gaps]:
            shape = levels[family].tolist()
            cells = np.bincount(np.ravel_multi_index(codes[family], shape), None, math.prod(shape))
            cells = cells.reshape(shape) + 0.1 / shape[-1]
            log_table = np.log(cells / cells.sum(axis=-1, keepdims=True))
            for v in incomplete:
                tables[v].append((family, log_table))
    for v, all_rows in gaps.items():
        for rows in np.array_split(all_rows, len(all_rows) * levels[v] // _CELLS_PER_DRAW + 1):
            # The largest of log probabilities plus Gumbel noise is a draw from them.
            merits = rng.gumbel(size=(len(rows), levels[v]))
            for family, log_table in tables[v]:
                choices = np.arange(levels[v])
                merits += log_table[
                    tuple(choices if u == v else codes[u, rows, None] for u in family)
                ]
            codes[v, rows] = merits.argmax(axis=1)
