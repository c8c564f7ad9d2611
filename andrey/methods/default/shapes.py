"""What the rows say against a straight model, given a good DAG of it."""

import math
from typing import NamedTuple

import numpy as np

from andrey.methods.lingam.normality import normality_p_values
from andrey.models import Families, Model
from andrey.statistics.entropy import spacing_entropies
from andrey.statistics.groups import less_means
from andrey.statistics.residuals import ancestors, regressions, residuals
from andrey.statistics.sample import canonical_sample, series_of
from andrey.tables.table import Table

_MOST_CELLS = 1_000_000
_FEWEST_ROWS, _MOST_ROWS = 1000, 5000
_CLIP = 3.0
_BEND_ALARMS, _SHAPE_ALARMS = 0.01, 0.0005  # for each table


class Remains(NamedTuple):
    """The numbers of a sample of the rows, as series, and what a DAG leaves of them."""

    variables: np.ndarray
    series: np.ndarray
    left: np.ndarray
    is_explained: np.ndarray  # False for the past of a series, of which the model says nothing


def sample_of(model: Model) -> Table:
    columns = model.problem.columns
    most = min(max(_MOST_CELLS // len(columns), _FEWEST_ROWS), _MOST_ROWS)
    table = model.problem.table
    return table if table.rows <= most else canonical_sample(table, columns, most)


def remains(model: Model, dag: Families, sample: Table) -> Remains:
    """`sample` has the model's columns, on its scale."""
    columns = model.problem.columns
    series, signs = series_of(sample, columns)
    is_number = np.array([not sample.levels[j] for j in columns], bool)
    is_given = model.problem.is_given
    if is_number.all() and not np.isnan(series.sum()) and model.blocks:
        fitted = regressions(model.blocks[0], dag)
        turned = fitted.slopes * signs[fitted.children] * signs[fitted.parents]
        left = residuals(series, fitted._replace(slopes=turned))
        return Remains(np.arange(len(dag)), series, left, ~is_given)
    numbers = np.flatnonzero(is_number)
    left = np.array([_residual(series, is_number, y, dag[y]) for y in numbers.tolist()])
    return Remains(numbers, series[numbers], left.reshape(len(numbers), -1), ~is_given[numbers])


def _residual(series: np.ndarray, is_number: np.ndarray, y: int, parents: list[int]) -> np.ndarray:
    """On the rows that are complete in the family, and NaN in the others."""
    rows, left = ~np.isnan(series[[y, *parents]]).any(axis=0), np.full(series.shape[1], np.nan)
    if rows.sum() > len(parents) + 2:
        numbers = series[[y, *(x for x in parents if is_number[x])]][:, rows].T
        codes = [series[x, rows].astype(int) for x in parents if not is_number[x]]
        numbers = less_means(numbers, codes or [np.zeros(len(numbers), int)], None, sweeps=5)[0]
        left[rows] = (
            numbers[:, 0] - numbers[:, 1:] @ np.linalg.lstsq(numbers[:, 1:], numbers[:, 0])[0]
        )
    return left


def is_shaped(found: Remains) -> bool:
    """Whether some residual is clearly not Gaussian."""
    if not len(left := found.left[found.is_explained]):
        return False
    is_seen, left = ~np.isnan(left), np.nan_to_num(left)
    if is_seen.all():
        p_values = normality_p_values(left - left.mean(axis=1, keepdims=True))
    else:
        seen = [series[own] for series, own in zip(left, is_seen, strict=True) if own.any()]
        p_values = np.array([normality_p_values((s - s.mean())[None])[0] for s in seen] or [1.0])
    return bool(p_values.min() < _SHAPE_ALARMS / len(left))


def information(found: Remains) -> float:
    """Twice the rows times what the parents say of each number, whatever its scale and shape."""
    left = found.left[found.is_explained]
    whole = np.where(np.isnan(left), np.nan, found.series[found.is_explained])
    gains = spacing_entropies(whole) - spacing_entropies(left)
    return 2 * found.series.shape[1] * float(np.nansum(gains))


def bends(found: Remains, dag: Families) -> float:
    """In chi-squares beyond chance: what squares and cubes of non-descendants would explain."""
    d, rows = found.series.shape
    if d < 2:
        return 0.0
    x = np.clip(np.nan_to_num(found.series), -_CLIP, _CLIP).astype(np.float32)
    # Each residual is clipped too, since a test of a long tail against another is unreliable.
    left = _unit(np.nan_to_num(found.left[found.is_explained]).astype(np.float32))
    left = _unit(np.clip(left, -_CLIP / rows**0.5, _CLIP / rows**0.5))
    earlier, statistics = [_unit(x)], np.zeros((len(left), d), np.float32)
    for power in (x * x, x * x * x):
        power = _unit(power)
        for other in earlier:
            power -= np.einsum("ij,ij->i", power, other)[:, None] * other
        earlier.append(_unit(power))
        statistics += rows * (left @ earlier[-1].T) ** 2
    is_below = ancestors(dag).T[np.ix_(found.variables[found.is_explained], found.variables)]
    excess = statistics[~is_below] - 2 * math.log(d * d / _BEND_ALARMS)
    return float(excess[excess > 0].sum())


def _unit(series: np.ndarray) -> np.ndarray:
    centred = series - series.mean(axis=1, keepdims=True)
    lengths = np.sqrt(np.einsum("ij,ij->i", centred, centred))
    return centred / np.where(lengths > 1e-4, lengths, np.inf)[:, None].astype(series.dtype)
