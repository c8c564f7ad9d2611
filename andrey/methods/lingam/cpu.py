"""DirectLiNGAM's penalties on the CPU, from the few pairs that decide the winner.

A penalty is a sum of non-negative terms. So only the candidate with the lowest partial sum is ever
extended, and the first to finish has won. Each meets first the partners that hurt it most before.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from andrey.compiled import kernel, routine
from andrey.methods.lingam.entropy import (
    PADDING,
    precise_negentropy,
    residual_squares,
    rough_negentropy,
)
from andrey.methods.lingam.ordering import (
    GAP_ERROR_MOST,
    LEAST_SHARE,
    TOO_CLOSE_FOR_SINGLE,
    TOO_SMALL_TO_UPDATE,
)
from andrey.statistics.sums import dot
from andrey.workers import Worker, must_stop, run_briefly, run_team

# Remaining variables times rows, from which a step is worth starting threads for.
_CELLS_FOR_A_TEAM = 250_000


class State(NamedTuple):
    rows: int
    series: np.ndarray  # variables by padded rows: the residuals, standardised
    singles: np.ndarray  # the same in single precision
    negentropies: np.ndarray  # of each of `singles`
    correlation: np.ndarray  # of the series, between remaining variables
    shrinkage: np.ndarray  # the share of each variance left since `correlation` came from the rows
    partners: np.ndarray  # row i starts with the other remaining variables, most hurtful first
    gaps: np.ndarray  # [i, j]: this step's gap, or NaN. Threads that race write the same value


class Race(NamedTuple):
    """One step's contest. An entry belongs to the worker whose number it has, modulo the team."""

    candidates: np.ndarray
    partner_count: int
    margin: float
    penalties: np.ndarray  # each candidate's partial sum
    met: np.ndarray  # how many partners that sum covers
    limit: np.ndarray  # one value: a sum above it has lost. A lost update only leaves it higher


class CpuResiduals:
    def __init__(self, series: np.ndarray, correlation: np.ndarray, threads: int) -> None:
        d, rows = series.shape
        padded = np.zeros((d, -(-rows // PADDING) * PADDING))
        padded[:, :rows] = series
        closeness = np.abs(correlation)
        np.fill_diagonal(closeness, -1)
        self._state = State(
            rows,
            padded,
            np.empty(padded.shape, np.float32),
            np.empty(d),
            correlation.copy(),
            np.ones(d),
            np.argsort(-closeness, axis=1),
            np.full((d, d), np.nan, np.float32),
        )
        self._remaining = np.arange(d)
        self._threads = threads
        if d:
            self._regress_out(-1)

    def rough_penalties(self, candidates: np.ndarray, margin: float) -> np.ndarray:
        count, partners = len(candidates), len(self._remaining) - 1
        limit = np.full(1, np.inf)
        race = Race(candidates, partners, margin, np.zeros(count), np.zeros(count, np.int64), limit)
        self._run(lambda worker: _run_race(self._state, race, worker))
        return np.where(race.met == partners, race.penalties, np.inf)

    def precise_penalties(self, candidates: np.ndarray) -> np.ndarray:
        state, others = self._state, self._remaining
        gaps = np.zeros((len(candidates), len(others)))
        self._run(lambda worker: _precise_gaps(state, candidates, others, gaps, worker))
        return (np.minimum(gaps, 0) ** 2).sum(axis=1)

    def remove(self, root: int) -> None:
        state = self._state
        remaining = self._remaining = self._remaining[self._remaining != root]
        self._regress_out(root)
        if _forget(state, remaining, root) < TOO_SMALL_TO_UPDATE:
            series = state.series[remaining]
            state.correlation[np.ix_(remaining, remaining)] = series @ series.T / state.rows
            state.shrinkage[:] = 1

    def pairs_evaluated(self) -> int:
        """In this step."""
        return int(np.isfinite(self._state.gaps[np.ix_(*[self._remaining] * 2)]).sum()) // 2

    def _regress_out(self, root: int) -> None:
        self._run(lambda worker: _regress_out(self._state, self._remaining, root, worker))

    def _run(self, task: Callable[[Worker], object]) -> None:
        remaining = len(self._remaining)
        cells = remaining * self._state.rows
        if cells < _CELLS_FOR_A_TEAM:
            run_briefly(task)
        else:
            team = min(self._threads, remaining, 2 * cells // _CELLS_FOR_A_TEAM)
            run_team(task, team, lambda _: f"DirectLiNGAM: {remaining:,} variables are left.")


@kernel
def _run_race(state: State, race: Race, worker: Worker) -> None:
    while not must_stop(worker.stop):
        leader, lowest, runner_up = -1, np.inf, np.inf
        for k in range(worker.number, len(race.candidates), worker.team):
            if race.penalties[k] < runner_up and race.met[k] < race.partner_count:
                runner_up = race.penalties[k]
                if runner_up < lowest:
                    leader, lowest, runner_up = k, runner_up, lowest
        if leader < 0 or lowest > race.limit[0]:
            return
        while race.met[leader] < race.partner_count and lowest <= min(runner_up, race.limit[0]):
            lowest += _meet_next(state, race.candidates[leader], race.met[leader])
            race.met[leader] += 1
        race.penalties[leader] = lowest
        if race.met[leader] == race.partner_count:
            race.limit[0] = min(race.limit[0], (math.sqrt(lowest) + race.margin) ** 2)


@routine
def _meet_next(state: State, i: int, met: int) -> float:
    """The next term of i's penalty. The partners it has met stay sorted by their gaps."""
    partners, gaps = state.partners[i], state.gaps[i]
    j = partners[met]
    if math.isnan(gaps[j]):
        low, high = min(i, j), max(i, j)
        rough = _rough_gap(state, low, high)
        state.gaps[low, high], state.gaps[high, low] = rough, -rough
    gap = gaps[j]
    if gap >= 0:
        return 0.0
    while met > 0 and gaps[partners[met - 1]] > gap:
        partners[met] = partners[met - 1]
        met -= 1
    partners[met] = j
    return np.float64(gap) ** 2


@routine
def _rough_gap(state: State, i: int, j: int) -> float:
    slope, rows = state.correlation[i, j], state.rows
    own = state.negentropies[i] - state.negentropies[j]
    if 1 - slope**2 < TOO_CLOSE_FOR_SINGLE:
        return own + _precise_residual_gap(state.series[i], state.series[j], rows)
    x, y, scale = state.singles[i], state.singles[j], 1 / math.sqrt(1 - slope**2)
    forward = rough_negentropy(y, x, slope, scale, rows)
    return own + forward - rough_negentropy(x, y, slope, scale, rows)


@routine
def _precise_residual_gap(x: np.ndarray, y: np.ndarray, rows: int) -> float:
    """The part of a gap that the two residuals make."""
    slope = dot(x, y) / rows
    scale = 1 / math.sqrt(max(residual_squares(x, y, slope) / rows, LEAST_SHARE))
    forward = precise_negentropy(y, x, slope, scale, rows)
    return forward - precise_negentropy(x, y, slope, scale, rows)


@kernel
def _precise_gaps(
    state: State, candidates: np.ndarray, others: np.ndarray, gaps: np.ndarray, worker: Worker
) -> None:
    """Fill in the gaps of candidates that finished the race, but for those clearly above zero."""
    series, rows = state.series, state.rows
    own = np.zeros(len(series))
    for i in candidates:
        own[i] = precise_negentropy(series[i], series[i], 0.0, 1.0, rows)
    for place in range(worker.number, len(others), worker.team):
        j = others[place]
        for k in range(len(candidates)):
            i = candidates[k]
            if i == j or state.gaps[i, j] > GAP_ERROR_MOST or must_stop(worker.stop):
                continue
            if own[j] == 0:
                own[j] = precise_negentropy(series[j], series[j], 0.0, 1.0, rows)
            gaps[k, place] = own[i] - own[j] + _precise_residual_gap(series[i], series[j], rows)


@kernel
def _regress_out(state: State, remaining: np.ndarray, root: int, worker: Worker) -> None:
    """Replace each series by its standardised residual on `root`, or on nothing if that is -1."""
    y = state.series[root]
    for place in range(worker.number, len(remaining), worker.team):
        v = remaining[place]
        x, single = state.series[v], state.singles[v]
        if root >= 0:
            slope = dot(x, y) / state.rows
            scale = 1 / math.sqrt(max(residual_squares(x, y, slope) / state.rows, LEAST_SHARE))
            for k in range(len(x)):
                x[k] = (x[k] - slope * y[k]) * scale
        for k in range(len(x)):
            single[k] = x[k]
        state.negentropies[v] = rough_negentropy(single, single, 0.0, 1.0, state.rows)


@kernel
def _forget(state: State, remaining: np.ndarray, root: int) -> float:
    """Take `root` out of the correlations and the partners. Returns the least shrinkage."""
    slopes, scales = state.correlation[root], np.zeros(len(state.correlation))
    least = 1.0
    for i in remaining:
        left = max(1 - slopes[i] ** 2, LEAST_SHARE)
        scales[i] = 1 / math.sqrt(left)
        state.shrinkage[i] *= left
        least = min(least, state.shrinkage[i])
    for i in remaining:
        row, gaps, partners = state.correlation[i], state.gaps[i], state.partners[i]
        slope, scale = slopes[i], scales[i]
        for j in range(len(row)):
            row[j] = (row[j] - slope * slopes[j]) * (scale * scales[j])
            gaps[j] = np.nan
        kept = 0
        for place in range(len(remaining)):
            partners[kept] = partners[place]
            kept += partners[place] != root
    return least
