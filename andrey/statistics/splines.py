"""A few functions of each variable, the smoothest first, from which its curves are made."""

from typing import NamedTuple

import numpy as np

from andrey.statistics.ranks import normal_scores

_CLIP = 3.5  # deviations; the splines of a far value are those of one this far out
_TAIL = 0.01  # the share of the rows beyond each outer knot, where the splines are straight
_ROWS_FOR_A_FUNCTION = 25
_LIKE_ITS_SCORES = 8.0  # the rows times the variance that a normal sample's scores leave, at most
_MOST_TIES = 0.12  # the share of the rows at one value, in a column that has a density
_LEAST_NEW = 1e-7


class Block(NamedTuple):
    """Functions of one variable, as series of mean 0 and variance 1."""

    series: np.ndarray
    lines: int  # 1: its values come first. 2: then the normal scores of its ranks. 0: a category
    stops: list[int]  # a model takes the first so many series, for one of these numbers
    is_smooth: bool  # it has few enough ties for a density to describe it


def number_block(values: np.ndarray, is_straight: bool) -> Block:
    """Natural cubic splines, whose knots are nested: the middle, the quarters, then the eighths."""
    rows = len(values)
    distinct, sizes = np.unique(values, return_counts=True)
    is_smooth = sizes.max() <= max(_MOST_TIES * rows, 1)
    lines = [_standard(values)]
    if is_straight:
        return Block(np.array(lines), 1, [1], bool(is_smooth))
    scores = _standard(normal_scores(values))
    if is_smooth and rows * (1 - np.mean(lines[0] * scores) ** 2) > _LIKE_ITS_SCORES:
        lines.append(scores)
    series, stops = list(lines), list(range(1, len(lines) + 1))
    # Between the values and their scores, so that neither a long tail nor a hollow takes the knots.
    axis = (np.clip(lines[0], -_CLIP, _CLIP) + scores) / 2
    ranked = np.sort(axis)
    low, high = ranked[int(_TAIL * rows)], ranked[-1 - int(_TAIL * rows)]
    if high <= low:
        return Block(np.array(series), len(lines), stops, bool(is_smooth))
    done = np.linalg.qr(np.array(lines).T)[0].T * rows**0.5
    from_lowest = _cubic(axis, low, high)
    for parts in (2, 4, 8, 16):
        if parts > len(distinct) - 1 or parts * _ROWS_FOR_A_FUNCTION * max(parts / 2 - 2, 1) > rows:
            break
        for share in np.arange(1, parts, 2) / parts:
            knot = (ranked[round(share * (rows - 1))] + low + share * (high - low)) / 2
            spline = _standard(from_lowest - _cubic(axis, min(knot, high - 1e-9), high))
            for _ in range(2):  # the second pass takes out what rounding has left
                spline -= done @ spline / rows @ done
            if spline @ spline > _LEAST_NEW * rows:
                series.append(_standard(spline))
                done = np.vstack([done, series[-1]])
        stops.append(len(series))
    return Block(np.array(series), len(lines), stops, bool(is_smooth))


def category_block(codes: np.ndarray) -> Block:
    indicators = codes[:, None] == np.unique(codes)[1:]
    series = np.linalg.qr(indicators - indicators.mean(axis=0))[0].T * len(codes) ** 0.5
    return Block(series, 0, [len(series)], False)


def _cubic(axis: np.ndarray, knot: float, last: float) -> np.ndarray:
    """A difference of two of these is straight beyond the outer knots (Hastie et al. 2009, 5.5)."""
    after, beyond = np.maximum(axis - knot, 0), np.maximum(axis - last, 0)
    return (after * after * after - beyond * beyond * beyond) / (last - knot)


def _standard(values: np.ndarray) -> np.ndarray:
    centred = values - values.sum() / len(values)
    return centred / ((centred @ centred / len(values)) ** 0.5 or 1)
