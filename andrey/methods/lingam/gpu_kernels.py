"""The CUDA kernels of DirectLiNGAM. They do the arithmetic of `cpu.py`, on every pair.

`variables` starts with the remaining variables. Every other array is indexed by variable:

- `series`: the residuals, standardised.
- `singles`: the same in single precision, padded with zeros and cut into runs.
- `own`: the negentropy of each series.
- `gaps[i, j]`: the evidence for i --> j.

No sum uses atomic additions, so a table always gives the same digits.
"""

import math
from typing import Any

import numpy as np
from numba import config, cuda, float64

from andrey.compiled.gpu import gpu_kernel
from andrey.methods.lingam.entropy import EVEN_WEIGHT, GAUSSIAN_LOG_COSH, ODD_WEIGHT
from andrey.methods.lingam.ordering import LEAST_SHARE, TOO_CLOSE_FOR_SINGLE

# The simulator starts a Python thread for each GPU thread, so it gets small blocks. They also let
# a small table cross every boundary between blocks.
_SIMULATED = bool(config.ENABLE_CUDASIM)
LANES = 2 if _SIMULATED else 32  # threads that share a pair in single precision: one warp
TILE = 2 if _SIMULATED else 4  # a block has this many pairs squared, which share cached series
RUN = 8 if _SIMULATED else 32  # terms that a lane adds in single precision, before it uses a double
THREADS = 3 if _SIMULATED else 256  # in a block of any other kernel

_PAIRS = TILE * TILE
_LN_2 = math.log(2)
_single = np.float32


@gpu_kernel()
def regress_out(
    series: Any, singles: Any, own: Any, slopes: Any, shares: Any, variables: Any, root: int
) -> None:
    """Replace a series by its standardised residual on `root`, or on nothing if that is -1."""
    scratch = cuda.shared.array(THREADS, float64)
    v, rows = variables[cuda.blockIdx.x], series.shape[1]
    x, y = series[v], series[root if root >= 0 else v]
    slope, share = 0.0, 1.0
    if root >= 0:
        slope, share = _regression(x, y, scratch)
    scale = 1 / math.sqrt(share)
    negentropy = _precise_negentropy(x, y, slope, scale, scratch)
    for row in range(cuda.threadIdx.x, singles.shape[1] * RUN * LANES, THREADS):
        value = 0.0
        if row < rows:
            value = (x[row] - slope * y[row]) * scale
            x[row] = value
        singles[v, row // (RUN * LANES), row % (RUN * LANES)] = value
    if cuda.threadIdx.x == 0:
        own[v], slopes[v], shares[v] = negentropy, slope, share


@gpu_kernel()
def forget(slopes: Any, shares: Any, variables: Any, correlation: Any, count: int) -> None:
    """Take the last root out of the correlations, given the regressions on it."""
    i = variables[cuda.blockIdx.x]
    for place in range(cuda.threadIdx.x, count, THREADS):
        j = variables[place]
        covariance = correlation[i, j] - slopes[i] * slopes[j]
        correlation[i, j] = covariance / math.sqrt(shares[i] * shares[j])


@gpu_kernel()
def correlate(series: Any, variables: Any, correlation: Any) -> None:
    """Take one correlation from the rows again."""
    scratch = cuda.shared.array(THREADS, float64)
    i, j = variables[cuda.blockIdx.y], variables[cuda.blockIdx.x]
    if i < j:
        value = _mean_product(series[i], series[j], scratch)
        if cuda.threadIdx.x == 0:
            correlation[i, j], correlation[j, i] = value, value


# Nearly all the time goes here. With fast maths, each power of two is one instruction.
@gpu_kernel(fastmath=True)
def rough_gaps(
    singles: Any, correlation: Any, own: Any, variables: Any, gaps: Any, count: int, rows: int
) -> None:
    """Both gaps of every pair, or NaN where single precision would not do."""
    if cuda.blockIdx.y > cuda.blockIdx.x:
        return
    sums = cuda.shared.array((_PAIRS, 4, LANES), float64)
    lane, pair = cuda.threadIdx.x, cuda.threadIdx.z * TILE + cuda.threadIdx.y
    first = cuda.blockIdx.y * TILE + cuda.threadIdx.z
    second = cuda.blockIdx.x * TILE + cuda.threadIdx.y
    is_pair = first < second < count
    i, j = variables[min(first, count - 1)], variables[min(second, count - 1)]
    share = 1 - correlation[i, j] * correlation[i, j]
    if is_pair and share >= TOO_CLOSE_FOR_SINGLE:
        _rough_sums(singles[i], singles[j], correlation[i, j], lane, sums[pair])
    cuda.syncthreads()
    if is_pair and lane == 0:
        gap = math.nan
        if share >= TOO_CLOSE_FOR_SINGLE:
            padded = singles.shape[1] * RUN * LANES
            gap = own[i] + _from_lanes(sums[pair, 2], sums[pair, 3], padded, rows)
            gap -= own[j] + _from_lanes(sums[pair, 0], sums[pair, 1], padded, rows)
        gaps[i, j], gaps[j, i] = gap, -gap


@gpu_kernel()
def precise_gaps(
    series: Any, own: Any, candidates: Any, variables: Any, gaps: Any, keeps_rough: bool
) -> None:
    """One gap of one candidate, from the rows alone."""
    scratch = cuda.shared.array(THREADS, float64)
    i, j = candidates[cuda.blockIdx.y], variables[cuda.blockIdx.x]
    if i == j or (keeps_rough and not math.isnan(gaps[i, j])):
        return
    x, y = series[i], series[j]
    slope, share = _regression(x, y, scratch)
    scale = 1 / math.sqrt(share)
    forward = own[i] + _precise_negentropy(y, x, slope, scale, scratch)
    backward = own[j] + _precise_negentropy(x, y, slope, scale, scratch)
    if cuda.threadIdx.x == 0:
        gaps[i, j] = forward - backward


@gpu_kernel()
def sum_penalties(gaps: Any, variables: Any, penalties: Any, count: int) -> None:
    """Add the squares of one variable's negative gaps. A NaN among them gives NaN."""
    scratch = cuda.shared.array(THREADS, float64)
    i, total = variables[cuda.blockIdx.x], 0.0
    for place in range(cuda.threadIdx.x, count, THREADS):
        gap = gaps[i, variables[place]]
        if variables[place] != i and (gap < 0 or math.isnan(gap)):
            total += gap * gap
    total = _block_sum(total, scratch)
    if cuda.threadIdx.x == 0:
        penalties[i] = total


@cuda.jit(device=True, fastmath=True)
def _rough_sums(x_runs: Any, y_runs: Any, correlation: float, lane: int, sums: Any) -> None:
    """This lane's sums of ln(2 cosh u) and of u exp(-u² / 2): for x's residual, then for y's.

    ln(2 cosh u) is |u| + ln(1 + exp(-2 |u|)), and one logarithm of a product serves a whole run.
    The residuals are left unscaled, which saves a multiplication in each term.
    """
    scale = 1 / math.sqrt(1 - correlation * correlation)
    slope = _single(correlation)
    even_rate, odd_rate = _single(-2 * scale / _LN_2), _single(-0.5 * scale * scale / _LN_2)
    x_even, x_odd, y_even, y_odd = 0.0, 0.0, 0.0, 0.0
    for run in range(len(x_runs)):
        xs, ys = x_runs[run], y_runs[run]
        x_terms: Any = _single(0), _single(0), _single(1), _single(0)
        y_terms = x_terms
        for k in range(RUN):
            x, y = xs[k * LANES + lane], ys[k * LANES + lane]
            x_terms = _with_term(x_terms, x - slope * y, even_rate, odd_rate)
            y_terms = _with_term(y_terms, y - slope * x, even_rate, odd_rate)
        x_even += _even_sum(x_terms, scale)
        y_even += _even_sum(y_terms, scale)
        x_odd += scale * x_terms[3]
        y_odd += scale * y_terms[3]
    sums[0, lane], sums[1, lane], sums[2, lane], sums[3, lane] = x_even, x_odd, y_even, y_odd


@cuda.jit(device=True, fastmath=True)
def _with_term(terms: Any, residual: Any, even_rate: Any, odd_rate: Any) -> Any:
    sizes, lost, product, odd = terms
    sizes, lost = _compensated_sum(sizes, lost, abs(residual))
    return (
        sizes,
        lost,
        product + product * math.exp2(even_rate * abs(residual)),
        odd + residual * math.exp2(odd_rate * residual * residual),
    )


# Without fast maths, which could cancel the correction.
@cuda.jit(device=True)
def _compensated_sum(total: Any, lost: Any, term: Any) -> Any:
    """Keeps what rounding drops. With few distinct values, every row would drop the same."""
    larger = total + term
    return larger, lost + (term - (larger - total))


@cuda.jit(device=True)
def _even_sum(terms: Any, scale: float) -> float:
    sizes, lost, product, _ = terms
    return scale * (np.float64(sizes) + lost) + math.log(np.float64(product))


@cuda.jit(device=True)
def _from_lanes(even_sums: Any, odd_sums: Any, padded: int, rows: int) -> float:
    even, odd = 0.0, 0.0
    for lane in range(LANES):
        even += even_sums[lane]
        odd += odd_sums[lane]
    return _negentropy((even - padded * _LN_2) / rows, odd / rows)


@cuda.jit(device=True)
def _precise_negentropy(x: Any, y: Any, slope: float, scale: float, scratch: Any) -> float:
    """Of `(x - slope * y) * scale`."""
    even, odd = 0.0, 0.0
    for row in range(cuda.threadIdx.x, len(x), THREADS):
        u = (x[row] - slope * y[row]) * scale
        even += abs(u) + math.log1p(math.exp(-2 * abs(u))) - _LN_2
        odd += u * math.exp(-0.5 * u * u)
    return _negentropy(_block_sum(even, scratch) / len(x), _block_sum(odd, scratch) / len(x))


@cuda.jit(device=True)
def _negentropy(log_cosh: float, odd: float) -> float:
    even = log_cosh - GAUSSIAN_LOG_COSH
    return EVEN_WEIGHT * even * even + ODD_WEIGHT * odd * odd


@cuda.jit(device=True)
def _regression(x: Any, y: Any, scratch: Any) -> tuple[float, float]:
    """The slope of x on y, and the share of its variance that is left."""
    slope, squares = _mean_product(x, y, scratch), 0.0
    for row in range(cuda.threadIdx.x, len(x), THREADS):
        residual = x[row] - slope * y[row]
        squares += residual * residual
    return slope, max(_block_sum(squares, scratch) / len(x), LEAST_SHARE)


@cuda.jit(device=True)
def _mean_product(x: Any, y: Any, scratch: Any) -> float:
    total = 0.0
    for row in range(cuda.threadIdx.x, len(x), THREADS):
        total += x[row] * y[row]
    return _block_sum(total, scratch) / len(x)


@cuda.jit(device=True)
def _block_sum(value: float, scratch: Any) -> float:
    """Of one value from each thread of the block. Every thread must call it, and gets the sum."""
    thread, width = cuda.threadIdx.x, THREADS
    scratch[thread] = value
    cuda.syncthreads()
    while width > 1:
        half = (width + 1) // 2
        if thread + half < width:
            scratch[thread] += scratch[thread + half]
        cuda.syncthreads()
        width = half
    total = scratch[0]
    cuda.syncthreads()
    return total
