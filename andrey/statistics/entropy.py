"""How far the density of a series is from a Gaussian one."""

import math

import numpy as np

from andrey.compiled import kernel, routine, summing

GRID = 96
# Values are squashed to x / sqrt(x² + _SQUASH), so that one bandwidth suits the middle and any
# tail.
_SQUASH = 2.5
_REACH = 12  # of the smoothing, in steps of the grid
_RUN = 32  # factors that are multiplied before a logarithm is taken
_EQUAL = 1e-9  # in standardised values
_GAUSSIAN = -0.5 * math.log(2 * math.pi * math.e)


def spacing_entropies(series: np.ndarray) -> np.ndarray:
    """Vasicek's (1976) estimate for each series, from the gaps between its sorted values.

    Its bias depends on the number of values, and hardly on their distribution.
    """
    found = np.empty(len(series))
    for v, values in enumerate(series):
        ranked = _untied(np.sort(values[~np.isnan(values)]))
        step = max(round(len(ranked) ** 0.5 / 2), 1)
        places = np.arange(len(ranked))
        lower, upper = np.maximum(places - step, 0), np.minimum(places + step, len(ranked) - 1)
        widths = (ranked[upper] - ranked[lower]) * len(ranked) / np.maximum(upper - lower, 1)
        found[v] = np.log(np.maximum(widths, 1e-12)).mean() if len(ranked) > 1 else np.nan
    return found


def _untied(ranked: np.ndarray) -> np.ndarray:
    """Equal values are spread evenly over the stretch that rounds to them."""
    starts = np.flatnonzero(np.append(True, np.diff(ranked) > _EQUAL))
    if not 1 < len(starts) < len(ranked):
        return ranked
    distinct = ranked[starts]
    outer = [1.5 * distinct[0] - 0.5 * distinct[1]], [1.5 * distinct[-1] - 0.5 * distinct[-2]]
    edges = np.concatenate([outer[0], (distinct[1:] + distinct[:-1]) / 2, outer[1]])
    return np.interp(np.arange(len(ranked)) + 0.5, np.append(starts, len(ranked)), edges)


def density_space(rows: int) -> np.ndarray:
    """Working space for `shape_gain`: the smoothing's weights, and two grids with margins."""
    space = np.zeros((3, GRID + 2 * _REACH + 2))
    bandwidth = min(max(2.6 * (1000 / rows) ** 0.2, 1.5), _REACH / 3)
    weights = np.exp(-0.5 * (np.arange(-_REACH, _REACH + 1) / bandwidth) ** 2)
    space[0, : len(weights)] = weights / weights.sum()
    return space


@kernel
def shape_gains(series: np.ndarray, scratch: np.ndarray, space: np.ndarray) -> np.ndarray:
    gains = np.empty(len(series))
    for v in range(len(series)):
        gains[v] = shape_gain(series[v], scratch[0], scratch[1], space)
    return gains


@routine
def shape_gain(
    values: np.ndarray, places: np.ndarray, factors: np.ndarray, space: np.ndarray
) -> float:
    """Twice the log-likelihood that a smoothed histogram of centred values gains over a Gaussian.

    Each value is left out of its own density, so Gaussian values gain less than nothing.
    """
    rows = len(values)
    squares, sizes = sums_of_powers(values)
    if squares <= 0:
        return 0.0
    # The mean size follows the middle of a heavy-tailed series better than its deviation does.
    scale = 0.8 * rows / sizes
    weights, counts, density = space[0], space[1], space[2]
    for k in range(len(counts)):
        counts[k] = 0.0
    _squash(values, np.float32(scale), places, factors)
    for place in places:
        below = np.uint32(place)
        counts[below] += 1 - (place - below)
        counts[below + np.uint32(1)] += place - below
    fit = 0.0
    for k in range(_REACH, _REACH + GRID + 1):
        density[k] = 0.0
        for step in range(2 * _REACH + 1):
            density[k] += weights[step] * counts[k + step - _REACH]
        if counts[k] > 0:
            fit += counts[k] * math.log(max(density[k] - weights[_REACH], 0.3 * weights[_REACH]))
    fit += rows * math.log(GRID / 2 * _SQUASH * scale / rows) + 3 * sum_of_logs(factors)
    return 2 * (fit - rows * (_GAUSSIAN - 0.5 * math.log(squares / rows)))


@summing
def _squash(values: np.ndarray, scale: np.float32, places: np.ndarray, factors: np.ndarray) -> None:
    half, margin = np.float32(GRID / 2), np.float32(GRID / 2 + _REACH)
    for i in range(len(values)):
        x = values[i] * scale
        factors[i] = np.float32(1) / np.sqrt(x * x + np.float32(_SQUASH))
        places[i] = x * factors[i] * half + margin


@summing
def sums_of_powers(values: np.ndarray) -> tuple[float, float]:
    """Of the squares, and of the sizes."""
    squares = sizes = 0.0
    for i in range(len(values)):
        squares += np.float64(values[i]) * values[i]
        sizes += abs(values[i])
    return squares, sizes


@summing
def sum_of_logs(values: np.ndarray) -> float:
    total = 0.0
    for start in range(0, len(values), _RUN):
        run, product = values[start : start + _RUN], 1.0
        for i in range(len(run)):
            product *= run[i]
        total += math.log(product)
    return total
