"""Hyvärinen's (1998) approximation of entropy, in loops that the compiler vectorises.

It reads two means of a standardised series u: of ln cosh u, and of u exp(-u² / 2). Calls to `exp`
and `log` would keep a loop scalar, so polynomials stand in for them.
"""

import functools
import math
from typing import Any

import numpy as np

from andrey.compiled import kernel, routine, summing

EVEN_WEIGHT, ODD_WEIGHT, GAUSSIAN_LOG_COSH = 79.047, 7.4129, 0.37457

# Series are padded with zeros, which add nothing to either sum, to whole vectors of this length.
PADDING = 64

_inlined = functools.partial(routine, fastmath={"contract", "nnan"}, forceinline=True)

_BLOCK = 960  # keeps single-precision sums accurate, and a product of factors up to 2 finite
_LN_2 = math.log(2)

_single = np.float32


def _interpolant(function: np.ufunc, low: float, high: float, degree: int) -> tuple[Any, ...]:
    """The polynomial through the function at Chebyshev's points, highest power first."""
    angles = (np.arange(degree + 1) + 0.5) * np.pi / (degree + 1)
    points = low + (high - low) * (1 + np.cos(angles)) / 2
    return tuple(np.linalg.solve(np.vander(points), function(points)).astype(_single))


_EXP2 = _interpolant(np.exp2, -0.5, 0.5, 5)
_LOG1P = _interpolant(np.log1p, 0, 1, 8)
_EXP_SERIES = tuple(1 / math.factorial(k) for k in range(10, -1, -1))


@kernel
def negentropies(series: np.ndarray) -> np.ndarray:
    """Of each standardised series."""
    values = np.empty(len(series))
    for v in range(len(series)):
        values[v] = precise_negentropy(series[v], series[v], 0.0, 1.0, series.shape[1])
    return values


@routine
def negentropy(log_cosh: float, odd: float) -> float:
    """How far the entropy falls short of a Gaussian's, given the two means."""
    return EVEN_WEIGHT * (log_cosh - GAUSSIAN_LOG_COSH) ** 2 + ODD_WEIGHT * odd**2


@summing
def rough_negentropy(x: np.ndarray, y: np.ndarray, slope: float, scale: float, rows: int) -> float:
    """Of `(x - slope * y) * scale`, for single-precision series."""
    b, s = _single(slope), _single(scale)
    log_cosh, odd = 0.0, 0.0
    for start in range(0, len(x), _BLOCK):
        xs, ys = x[start : start + _BLOCK], y[start : start + _BLOCK]
        block_log_cosh, block_odd = _single(0), _single(0)
        for k in range(len(xs)):
            u = (xs[k] - b * ys[k]) * s
            block_log_cosh += _rough_log_cosh(u)
            block_odd += u * _rough_exp2(u * u * _single(-0.5 / _LN_2))
        log_cosh += float(block_log_cosh)
        odd += float(block_odd)
    return negentropy(log_cosh / rows, odd / rows)


@summing
def precise_negentropy(
    x: np.ndarray, y: np.ndarray, slope: float, scale: float, rows: int
) -> float:
    """The same in double precision. One logarithm of a product serves a whole block."""
    log_cosh, odd = 0.0, 0.0
    for start in range(0, len(x), _BLOCK):
        xs, ys = x[start : start + _BLOCK], y[start : start + _BLOCK]
        sizes, product = 0.0, 1.0
        for k in range(len(xs)):
            u = (xs[k] - slope * ys[k]) * scale
            sizes += abs(u)
            product *= 1 + _precise_exp(-2 * abs(u))
            odd += u * _precise_exp(-0.5 * u * u)
        log_cosh += sizes + math.log(product) - len(xs) * _LN_2
    return negentropy(log_cosh / rows, odd / rows)


@summing
def residual_squares(x: np.ndarray, y: np.ndarray, slope: float) -> float:
    total = 0.0
    for k in range(len(x)):
        total += (x[k] - slope * y[k]) ** 2
    return total


@_inlined
def _rough_log_cosh(u: np.float32) -> np.float32:
    x = _rough_exp2(abs(u) * _single(-2 / _LN_2))
    c = _LOG1P
    high = (((c[0] * x + c[1]) * x + c[2]) * x + c[3]) * x + c[4]
    return abs(u) + ((((high * x + c[5]) * x + c[6]) * x + c[7]) * x + (c[8] - _single(_LN_2)))


@_inlined
def _rough_exp2(power: np.float32) -> np.float32:
    """2 to a power of at most 0. The power's whole part is written into the exponent's bits."""
    power = power if power > _single(-40) else _single(-40)
    whole = np.rint(power)
    x, c = power - whole, _EXP2
    fraction = _single(((((c[0] * x + c[1]) * x + c[2]) * x + c[3]) * x + c[4]) * x + c[5])
    return np.int32(fraction.view(np.int32) + (np.int32(whole) << 23)).view(np.float32)


@_inlined
def _precise_exp(power: float) -> float:
    """e to a power of at most 0: the Taylor series of its 64th root, squared six times."""
    x, c = (power if power > -40 else -40.0) / 64, _EXP_SERIES
    value = ((((c[0] * x + c[1]) * x + c[2]) * x + c[3]) * x + c[4]) * x + c[5]
    value = ((((value * x + c[6]) * x + c[7]) * x + c[8]) * x + c[9]) * x + c[10]
    for _ in range(6):
        value *= value
    return value
