"""DirectLiNGAM's penalties on a CUDA GPU, from all pairs. The rows never leave the device.

Residuals are kept in double precision and not rescaled: each step's Gram matrix has their lengths.
Kernels number the remaining variables by their places in `remaining`.
"""

import math
import warnings
from typing import Any

import numpy as np
from numba import config, cuda, float64

from andrey.methods.lingam.entropy import EVEN_WEIGHT, GAUSSIAN_LOG_COSH, ODD_WEIGHT

# The simulator starts a Python thread for each GPU thread, so it gets small blocks. They also let
# a small table cross every boundary between blocks.
_SIMULATED = bool(config.ENABLE_CUDASIM)
_TILE = 3 if _SIMULATED else 16  # a block of the Gram kernel computes this many products squared
_LANES = 4 if _SIMULATED else 64  # threads that share one pair; a power of two
_PARTNERS = 2 if _SIMULATED else 4  # pairs in a block; the cache holds the series that they share
_RUN = 8  # terms that a thread adds in single precision before it moves them to a double
_THREADS = 4 * _LANES
_PADDED_TILE = _TILE + 1  # so that a column of a tile spreads over the banks of shared memory
_SUMS = 4 * _PARTNERS  # two for each residual of a pair
_LN_2 = math.log(2)
_LEAST = 1e-30


class GpuResiduals:
    def __init__(self, series: np.ndarray) -> None:
        d = len(series)
        self._series, self._everyone = cuda.to_device(series), cuda.to_device(np.arange(d))
        self._gram, self._gaps = cuda.device_array((d, d)), cuda.device_array((d, d))
        self._own, self._sums = cuda.device_array(d), cuda.device_array(d)
        self._begin_step(np.arange(d))

    def rough_penalties(self, candidates: np.ndarray, margin: float) -> np.ndarray:
        penalties = self._penalties(_rough_pairs, self._everyone, len(self._remaining), True)
        return penalties[self._remaining.searchsorted(candidates)]

    def precise_penalties(self, candidates: np.ndarray) -> np.ndarray:
        firsts = cuda.to_device(self._remaining.searchsorted(candidates))
        return self._penalties(_precise_pairs, firsts, len(candidates), False)

    def remove(self, root: int) -> None:
        place = int(self._remaining.searchsorted(root))
        _launch(_regress_out, (len(self._remaining), 1), (_THREADS, 1), *self._step, place)
        self._begin_step(np.delete(self._remaining, place))

    def _begin_step(self, remaining: np.ndarray) -> None:
        self._remaining = remaining
        self._step = self._series, cuda.to_device(remaining), self._gram  # what kernels start with
        tiles = math.ceil(len(remaining) / _TILE)
        _launch(_gram, (tiles, tiles), (_TILE, _TILE), *self._step)
        _launch(_own_negentropies, (len(remaining), 1), (_LANES, 1), *self._step, self._own)

    def _penalties(self, pairs: Any, firsts: Any, count: int, is_everyone: bool) -> np.ndarray:
        """Of the variables at the first `count` places in `firsts`."""
        gaps, partners = self._gaps, len(self._remaining)
        grid = count, math.ceil(partners / _PARTNERS)
        _launch(pairs, grid, (_LANES, _PARTNERS), *self._step, self._own, firsts, is_everyone, gaps)
        grid = math.ceil(count / _LANES), 1
        _launch(_sum_penalties, grid, (_LANES, 1), gaps, firsts, count, partners, self._sums)
        return self._sums.copy_to_host()[:count]


def _launch(kernel: Any, grid: tuple[int, int], block: tuple[int, int], *arguments: Any) -> None:
    with warnings.catch_warnings():
        # The last steps have few variables, and cannot fill the device.
        warnings.filterwarnings("ignore", message=".*Grid size")
        kernel[grid, block](*arguments)


@cuda.jit
def _gram(series: Any, remaining: Any, gram: Any) -> None:
    """Mean products of the remaining series. The tiles on one side of the diagonal fill both."""
    if cuda.blockIdx.x > cuda.blockIdx.y:
        return
    lefts = cuda.shared.array((_TILE, _PADDED_TILE), float64)
    rights = cuda.shared.array((_TILE, _PADDED_TILE), float64)
    x, y = cuda.threadIdx.x, cuda.threadIdx.y
    left, right = cuda.blockIdx.x * _TILE, cuda.blockIdx.y * _TILE
    count, rows = len(remaining), series.shape[1]
    total = 0.0
    for start in range(0, rows, _TILE):
        row = start + x
        lefts[y, x] = series[remaining[left + y], row] if left + y < count and row < rows else 0.0
        rights[y, x] = (
            series[remaining[right + y], row] if right + y < count and row < rows else 0.0
        )
        cuda.syncthreads()
        for k in range(_TILE):
            total += lefts[y, k] * rights[x, k]
        cuda.syncthreads()
    if left + y <= right + x < count:
        gram[left + y, right + x] = total / rows
        gram[right + x, left + y] = total / rows


@cuda.jit
def _regress_out(series: Any, remaining: Any, gram: Any, root: int) -> None:
    place = cuda.blockIdx.x
    if place != root:
        slope = gram[place, root] / max(gram[root, root], _LEAST)
        for row in range(cuda.threadIdx.x, series.shape[1], _THREADS):
            series[remaining[place], row] -= slope * series[remaining[root], row]


@cuda.jit(device=True)
def _add_lanes(sums: Any, first: int, count: int, lane: int) -> None:
    """Add up `count` rows of shared memory from `first` on, each into its lane 0."""
    width = _LANES // 2
    while width > 0:
        cuda.syncthreads()
        if lane < width:
            for k in range(first, first + count):
                sums[k, lane] += sums[k, lane + width]
        width //= 2


@cuda.jit(device=True)
def _negentropy(even_sum: float, odd_sum: float, rows: int) -> float:
    even, odd = even_sum / rows - _LN_2 - GAUSSIAN_LOG_COSH, odd_sum / rows
    return EVEN_WEIGHT * even * even + ODD_WEIGHT * odd * odd


def _terms_in(real: Any) -> Any:
    @cuda.jit(device=True)
    def terms(value: float) -> tuple[float, float]:
        """ln(2 cosh u) and u exp(-u² / 2)."""
        u = real(value)
        return abs(u) + math.log1p(math.exp(real(-2) * abs(u))), u * math.exp(real(-0.5) * u * u)

    return terms


_precise_terms = _terms_in(np.float64)


@cuda.jit
def _own_negentropies(series: Any, remaining: Any, gram: Any, own: Any) -> None:
    sums = cuda.shared.array((2, _LANES), float64)
    place, lane, rows = cuda.blockIdx.x, cuda.threadIdx.x, series.shape[1]
    scale = 1 / math.sqrt(max(gram[place, place], _LEAST))
    even_sum, odd_sum = 0.0, 0.0
    for row in range(lane, rows, _LANES):
        even, odd = _precise_terms(series[remaining[place], row] * scale)
        even_sum += even
        odd_sum += odd
    sums[0, lane], sums[1, lane] = even_sum, odd_sum
    _add_lanes(sums, 0, 2, lane)
    if lane == 0:
        own[place] = _negentropy(sums[0, 0], sums[1, 0], rows)


def _pairs_in(real: Any) -> Any:
    terms = _terms_in(real)

    @cuda.jit
    def pairs(
        series: Any, remaining: Any, gram: Any, own: Any, firsts: Any, is_everyone: bool, gaps: Any
    ) -> None:
        """The gaps of `firsts` with all others. If they are everyone, one thread writes both."""
        i, lane, slot = firsts[cuda.blockIdx.x], cuda.threadIdx.x, 4 * cuda.threadIdx.y
        if is_everyone and (cuda.blockIdx.y + 1) * _PARTNERS <= i + 1:
            return
        sums = cuda.shared.array((_SUMS, _LANES), float64)
        j, rows = cuda.blockIdx.y * _PARTNERS + cuda.threadIdx.y, series.shape[1]
        is_pair = j < len(remaining) and (j > i if is_everyone else j != i)
        for k in range(4):
            sums[slot + k, lane] = 0.0
        if is_pair:
            xs, ys = series[remaining[i]], series[remaining[j]]
            xx, yy, xy = max(gram[i, i], _LEAST), max(gram[j, j], _LEAST), gram[i, j]
            left = max(1 - xy * xy / (xx * yy), 1e-16)
            x_slope, x_scale = xy / yy, 1 / math.sqrt(xx * left)
            y_slope, y_scale = xy / xx, 1 / math.sqrt(yy * left)
            for start in range(lane, rows, _RUN * _LANES):
                x_even, x_odd, y_even, y_odd = real(0), real(0), real(0), real(0)
                for row in range(start, min(start + _RUN * _LANES, rows), _LANES):
                    x, y = xs[row], ys[row]
                    even, odd = terms((x - x_slope * y) * x_scale)
                    x_even, x_odd = x_even + even, x_odd + odd
                    even, odd = terms((y - y_slope * x) * y_scale)
                    y_even, y_odd = y_even + even, y_odd + odd
                sums[slot, lane] += x_even
                sums[slot + 1, lane] += x_odd
                sums[slot + 2, lane] += y_even
                sums[slot + 3, lane] += y_odd
        _add_lanes(sums, slot, 4, lane)
        if is_pair and lane == 0:
            gap = own[i] + _negentropy(sums[slot + 2, 0], sums[slot + 3, 0], rows)
            gap -= own[j] + _negentropy(sums[slot, 0], sums[slot + 1, 0], rows)
            gaps[j, i] = gap
            if is_everyone:
                gaps[i, j] = -gap

    return pairs


_rough_pairs, _precise_pairs = _pairs_in(np.float32), _pairs_in(np.float64)


@cuda.jit
def _sum_penalties(gaps: Any, firsts: Any, count: int, partners: int, penalties: Any) -> None:
    """`gaps[j, i]` is i's gap with j, so that neighbouring threads read neighbouring values."""
    k = cuda.blockIdx.x * _LANES + cuda.threadIdx.x
    if k < count:
        total = 0.0
        for j in range(partners):
            if j != firsts[k] and gaps[j, firsts[k]] < 0:
                total += gaps[j, firsts[k]] * gaps[j, firsts[k]]
        penalties[k] = total
