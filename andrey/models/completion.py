"""Filling the gaps of a categorical table, by structural EM (Friedman 1998) with random draws.

Rounds alternate between finding a DAG for the filled table, and drawing each gap afresh given the
rest of its row. A drawn cell depends on another column only where the DAG already says so, so the
draws add no evidence for an absent edge.
"""

import math
from collections.abc import Callable, Collection, Iterator

import numpy as np

from andrey.messages import say
from andrey.models.base import Families
from andrey.statistics.canonical import canonical_codes
from andrey.statistics.codes import GAP, Counts, count_codes
from andrey.workers import Clock

_ROUNDS = 5
_SWEEPS = 5
_ROUNDS_OF_ALL_ROWS = 2
_MOST_ROWS_FOR_ROUNDS = 50_000
_CELLS_PER_DRAW = 2**22

# For each variable with gaps: the families that it is in, with their logarithms of chances.
Tables = dict[int, list[tuple[list[int], np.ndarray]]]


def completed(counts: Counts, find_dag: Callable[[Counts], Families], clock: Clock) -> Counts:
    """The table with no gaps, and its rows and levels in canonical order.

    The rounds of a long table work on a part of its rows, and the model that they find fills the
    rest. If the clock runs out first, that part is all that is given.
    """
    codes, levels = canonical_codes(counts), counts.levels
    rng = np.random.default_rng(0)
    gaps = _draw_from_margins(codes, np.flatnonzero(counts.has_gaps).tolist(), rng)
    step = -(-codes.shape[1] // _MOST_ROWS_FOR_ROUNDS)
    part = np.ascontiguousarray(codes[:, ::step])
    gaps_in_part = {v: rows[rows % step == 0] // step for v, rows in gaps.items()}
    for number in range(_ROUNDS):
        dag = find_dag(count_codes(part, levels))
        for _ in _sweeps(clock, f"round {number + 1} of {_ROUNDS}"):
            _draw_gaps(part, gaps_in_part, _tables(part, levels, dag, gaps), rng)
        if clock.has_run_out():
            break
    if step == 1 or clock.has_run_out():
        return count_codes(part, levels)
    for number in range(_ROUNDS_OF_ALL_ROWS):
        if number:  # so many rows would show any fault of the part's DAG as an edge
            dag = find_dag(count_codes(codes, levels))
        # At first the other rows hold draws from the margins, which would weaken every table.
        tables = _tables(codes if number else part, levels, dag, gaps)
        for _ in _sweeps(clock, f"all the rows, round {number + 1} of {_ROUNDS_OF_ALL_ROWS}"):
            _draw_gaps(codes, gaps, tables, rng)
        if clock.has_run_out():
            return count_codes(part, levels)
    return count_codes(codes, levels)


def _sweeps(clock: Clock, stage: str) -> Iterator[int]:
    for number in range(_SWEEPS):
        if clock.is_due():
            say(f"Filling the gaps: {stage}, sweep {number + 1} of {_SWEEPS}")
        yield number
        if clock.has_run_out():
            return


def _draw_from_margins(
    codes: np.ndarray, variables: list[int], rng: np.random.Generator
) -> dict[int, np.ndarray]:
    """Fill each gap from its own column, and give the rows of the gaps."""
    gaps = {}
    for v in variables:
        is_gap = codes[v] == GAP
        gaps[v] = np.flatnonzero(is_gap)
        codes[v, gaps[v]] = rng.choice(codes[v][~is_gap], len(gaps[v]))
    return gaps


def _tables(
    codes: np.ndarray, levels: np.ndarray, dag: Families, incomplete: Collection[int]
) -> Tables:
    tables: Tables = {v: [] for v in incomplete}
    for y, parents in enumerate(dag):
        family = [*parents, y]
        if members := [v for v in family if v in incomplete]:
            shape = levels[family].tolist()
            cells = np.bincount(np.ravel_multi_index(codes[family], shape), None, math.prod(shape))
            cells = cells.reshape(shape) + 0.1 / shape[-1]
            log_table = np.log(cells / cells.sum(axis=-1, keepdims=True))
            for v in members:
                # The variable's own levels come last, so that one look-up gives them all.
                others = [u for u in family if u != v]
                tables[v].append((others, np.moveaxis(log_table, family.index(v), -1).copy()))
    return tables


def _draw_gaps(
    codes: np.ndarray, gaps: dict[int, np.ndarray], tables: Tables, rng: np.random.Generator
) -> None:
    """One sweep of Gibbs sampling."""
    for v, all_rows in gaps.items():
        levels = tables[v][0][1].shape[-1]
        for rows in np.array_split(all_rows, len(all_rows) * levels // _CELLS_PER_DRAW + 1):
            # The largest of log probabilities plus Gumbel noise is a draw from them.
            merits = rng.gumbel(size=(len(rows), levels))
            for others, log_table in tables[v]:
                cells = np.zeros(len(rows), np.intp)
                for u, size in zip(others, log_table.shape, strict=False):
                    cells = cells * size + codes[u].take(rows)
                merits += log_table.reshape(-1, levels).take(cells, axis=0)
            codes[v, rows] = merits.argmax(axis=1)
