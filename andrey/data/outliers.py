"""Rows that lie far from all the others, when their numbers are taken together.

A few of them can make or hide any edge. A long tail is no such thing: its farthest rows follow on
from the next farthest. So rows are set aside only beyond a gap that no tail like the others'
leaves.
"""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from andrey.advice import option
from andrey.data.audit.dependence import check_numbers
from andrey.errors import InputError, quoted
from andrey.notes import Topic, note
from andrey.statistics.groups import less_means
from andrey.statistics.incomplete import expected_covariance, with_expected_gaps
from andrey.statistics.products import products_of
from andrey.statistics.ranks import looks_normal, normal_scores
from andrey.tables.profile import profile_of, remember_profile
from andrey.tables.table import Table

_FEWEST_ROWS = 50
_MOST_SET_ASIDE = 0.08  # of the rows
_TRIMMED = 0.12  # the covariances come from the other rows
_TAIL = 0.1  # the share of the rows from which the length of the tail is judged
_FALSE_ALARMS = 0.002  # for each table
_JOINT = 0.2  # what the other values must add to the distance that the farthest one gives
_LEAST_GAP, _WIDE_GAP = 1.3, 6.0  # as ratios of squared distances
_ROWS_PER_COLUMN = 4  # with fewer, the distance ignores the correlations
_MOST_COLUMNS = 600  # likewise with more
_FEW_COLUMNS = 100  # beyond, single precision is enough, and quicker
_MOST_TIES = 0.5
_MOST_CELLS_RANKED = 5_000_000
_CELLS_PER_BLOCK, _ROWS_PER_BLOCK = 2**16, 2**13
_RIDGE, _SINGLE_RIDGE = 1e-9, 1e-3
_SMALL_TRIANGLE = 32

# Each row's squared distance from the rows flagged as the bulk.
_FromBulk = Callable[[np.ndarray], np.ndarray]


def without_outliers(table: Table) -> Table:
    """For an audited table. Its findings and notes name the rows."""
    assert table.findings is not None
    if table.findings.outlying_rows is not None:
        return table
    rows = _outlying_rows(table) if len(table.values) >= _FEWEST_ROWS else np.zeros(0, int)
    if len(rows) and _are_all_that_part_some_columns(table, rows):
        rows = rows[:0]
    numbers = sorted((rows + 1 if table.row_numbers is None else table.row_numbers[rows]).tolist())
    findings = table.findings._replace(outlying_rows=tuple(numbers))
    if not numbers:
        return remember_profile(replace(table, findings=findings), profile_of(table))
    kept = table.take_rows(np.delete(np.arange(table.rows), rows))
    profile = profile_of(kept)
    # What the audit saw of single columns may have been these rows.
    normal = {
        name for name, is_normal in zip(kept.names, looks_normal(profile), strict=True) if is_normal
    }
    notes = [said for said in table.notes if said.code != "far_outliers"]
    findings = findings._replace(skewed=tuple(v for v in findings.skewed if v not in normal))
    said = _rows_set_aside(sorted(set(numbers)))
    kept = replace(kept, settled=table.settled, findings=findings, notes=(*notes, said))
    return remember_profile(kept, profile)


def _are_all_that_part_some_columns(table: Table, rows: np.ndarray) -> bool:
    """Without them a column would follow from others, and the table would be refused."""
    try:
        check_numbers(table.take_rows(np.delete(np.arange(table.rows), rows)))
    except InputError:
        return True
    return False


def _outlying_rows(table: Table) -> np.ndarray:
    p = profile_of(table)
    columns = [j for j in np.flatnonzero(p.span).tolist() if not table.levels[j]]
    is_odd = ~looks_normal(p)
    columns = [j for j in columns if not (is_odd[j] and _is_mostly_one_value(table.values[:, j]))]
    if len(columns) < 2 or _is_large_and_clean(table, np.array(columns)):
        return np.zeros(0, int)
    series = table.values.T[columns]
    series -= p.mean[columns, None]
    series /= p.deviation[columns, None]
    found = _far_rows(_within_levels(table, series))
    if not len(found) and is_odd[columns].any() and series.size <= _MOST_CELLS_RANKED:
        # Long tails hide a row that is far out in every column.
        for v in np.flatnonzero(is_odd[columns]):
            series[v] = normal_scores(series[v])
        found = _far_rows(_within_levels(table, series))
    return found[~_are_a_level(table, found)]


def _is_large_and_clean(table: Table, columns: np.ndarray) -> bool:
    """Where the distance ignores the correlations, most tables can be cleared without a copy."""
    d, p = len(columns), profile_of(table)
    is_large = d > _MOST_COLUMNS and d * table.rows > _MOST_CELLS_RANKED
    if not is_large or not p.is_complete or any(table.levels) or table.environments:
        return False
    distances, step = np.empty(table.rows), _CELLS_PER_BLOCK // d + 1
    means, deviations = p.mean[columns], p.deviation[columns]
    for start in range(0, table.rows, step):
        block = (table.values[start : start + step, columns] - means) / deviations
        distances[start : start + step] = np.einsum("ij,ij->i", block, block)
    return bool(distances.max() <= _far(distances, d))


def _far(distances: np.ndarray, d: int) -> float:
    """No Gaussian row lies so far out (Laurent and Massart 2000)."""
    odds = math.log(len(distances) / _FALSE_ALARMS)
    return float(np.median(distances)) * (1 + 2 * math.sqrt(odds / d) + 2 * odds / d)


def _is_mostly_one_value(values: np.ndarray) -> bool:
    """Its other values would all look far out."""
    seen = values[~np.isnan(values)]
    return np.mean(seen == np.partition(seen, len(seen) // 2)[len(seen) // 2]) > _MOST_TIES


def _groupings(table: Table) -> list[np.ndarray]:
    """The codes of each category, and of any environments."""
    columns = [j for j, levels in enumerate(table.levels) if levels]
    codes = [np.nan_to_num(table.values[:, j] + 1).astype(int) for j in columns]
    return codes if table.environments is None else [*codes, table.environments.codes]


def _within_levels(table: Table, series: np.ndarray) -> np.ndarray:
    """A category may shift its rows as far as it likes."""
    codes = _groupings(table)
    if not codes or sum(c.max() for c in codes) > table.rows / 4:
        return series
    return less_means(series.T, codes, None, sweeps=3)[0].T


def _are_a_level(table: Table, rows: np.ndarray) -> np.ndarray:
    """Rows that make up most of a level are what that level is like."""
    found = np.zeros(len(rows), bool)
    if not len(rows):
        return found
    for codes in _groupings(table):
        own = codes[rows]
        found |= 2 * np.bincount(own)[own] > np.bincount(codes)[own]
    return found


def _far_rows(series: np.ndarray) -> np.ndarray:
    """Those beyond a gap, less any that one value alone puts there. Ranks can deal with those."""
    distances = _distances(series)
    far = _far(distances, len(series))
    found = _beyond_a_gap(distances, far) if distances.max() > far else np.zeros(0, int)
    if not len(found):
        return found
    bulk = series[:, distances <= np.quantile(distances, 1 - _TRIMMED)]
    sizes = (series[:, found].T - np.nanmean(bulk, axis=1)) / np.maximum(
        np.nanstd(bulk, axis=1), 1e-9
    )
    alone = np.nan_to_num(sizes**2).max(axis=1)
    return found[distances[found] - alone > np.maximum(far / 2, _JOINT * alone)]


def _distances(series: np.ndarray) -> np.ndarray:
    """Each row's squared Mahalanobis distance from the bulk of the others (Rousseeuw and Van
    Driessen 1999). Outliers would inflate the covariances that judge them, so the far rows have no
    part in those."""
    d, rows = series.shape
    distances = np.einsum("ij,ij->j", series, series)
    if has_gaps := bool(np.isnan(distances).any()):
        seen = np.maximum(np.count_nonzero(series == series, axis=0), 1)
        distances = np.nansum(series**2, axis=0) * d / seen
    if rows < _ROWS_PER_COLUMN * d or d > _MOST_COLUMNS:
        return distances
    from_bulk = _with_gaps(series) if has_gaps else _without_gaps(series)
    trimmed = int(_TRIMMED * rows)
    # A wide table gets one round, since its outliers stand out in the first place.
    for _ in range(3 if d <= 50 and not has_gaps else 2 if d <= _FEW_COLUMNS else 1):
        is_bulk = distances <= np.partition(distances, -trimmed)[-trimmed]
        distances = from_bulk(is_bulk)
        # As if each row of the bulk had been left out of it too.
        distances[is_bulk] /= np.maximum(1 - distances[is_bulk] / is_bulk.sum(), 0.01)
    return distances


def _without_gaps(series: np.ndarray) -> _FromBulk:
    """The bulk's sums are those of all rows, less those of the few others."""
    d, rows = series.shape
    ridge: np.ndarray = np.eye(d) * _RIDGE
    if d > _FEW_COLUMNS:
        series, ridge = series.astype(np.float32), np.eye(d, dtype=np.float32) * _SINGLE_RIDGE
    products, sums = products_of(series), series.sum(axis=1)

    def from_bulk(is_bulk: np.ndarray) -> np.ndarray:
        others, size = series.compress(~is_bulk, axis=1), int(np.count_nonzero(is_bulk))
        centre = (sums - others.sum(axis=1)) / size
        covariance = (products - products_of(others)) / size - np.outer(centre, centre)
        whitening = _inverse_factor(covariance + ridge)
        shift = (whitening @ centre).astype(np.float32)[:, None]
        whitening, distances = whitening.astype(np.float32), np.empty(rows)
        for start in range(0, rows, _ROWS_PER_BLOCK):  # so that a long table is not copied again
            block = slice(start, start + _ROWS_PER_BLOCK)
            whitened = whitening @ series[:, block].astype(np.float32, copy=False)
            whitened -= shift
            distances[block] = np.einsum("ij,ij->j", whitened, whitened)
        return distances

    return from_bulk


def _with_gaps(series: np.ndarray) -> _FromBulk:
    """Each estimate of the covariances starts from the last."""
    rows, covariance = np.ascontiguousarray(series.T), None
    is_seen = rows == rows
    plain = np.where(is_seen, rows, 0.0)

    def from_bulk(is_bulk: np.ndarray) -> np.ndarray:
        nonlocal covariance
        centred = rows - is_bulk @ plain / np.maximum(is_seen[is_bulk].sum(axis=0), 1)
        covariance = expected_covariance(centred[is_bulk], covariance, is_rough=True)
        covariance += _RIDGE * np.eye(len(series))
        filled = with_expected_gaps(centred, covariance)
        whitened = _inverse_factor(covariance) @ filled.T
        return np.einsum("ij,ij->j", whitened, whitened)

    return from_bulk


def _inverse_factor(covariance: np.ndarray) -> np.ndarray:
    return _inverse_of_triangle(np.linalg.cholesky(covariance))


def _inverse_of_triangle(lower: np.ndarray) -> np.ndarray:
    """By halves. NumPy would take it for a full matrix, and SciPy is slow to import."""
    if len(lower) <= _SMALL_TRIANGLE:
        return np.linalg.inv(lower)
    half, inverse = len(lower) // 2, np.zeros_like(lower)
    first = inverse[:half, :half] = _inverse_of_triangle(lower[:half, :half])
    second = inverse[half:, half:] = _inverse_of_triangle(lower[half:, half:])
    inverse[half:, :half] = -second @ lower[half:, :half] @ first
    return inverse


def _beyond_a_gap(distances: np.ndarray, far: float) -> np.ndarray:
    """Down a tail that falls as a power, k times the gap below the k-th farthest row, on a scale of
    logarithms, is exponential with one mean (Rényi 1953). A lighter tail has smaller gaps."""
    rows, order = len(distances), distances.argsort()[::-1]
    logs = np.log(np.maximum(distances[order], 1e-300))
    most, tail = int(_MOST_SET_ASIDE * rows), max(int(_TAIL * rows), 15)
    ranks = np.arange(1, most + tail + 1)
    gaps = logs[: most + tail] - logs[1 : most + tail + 1]
    sums = np.cumsum(ranks * gaps)
    ranks, gaps, usual = ranks[:most], gaps[:most], (sums[tail:] - sums[:most]) / tail
    # The false alarms are shared out among the ranks, and `usual` is itself an estimate.
    limit = tail * ((_FALSE_ALARMS / (ranks * (ranks + 1))) ** (-1 / tail) - 1)
    is_gap = (ranks * gaps > limit * usual) & (gaps > math.log(_LEAST_GAP))
    # Few rows say little of a tail. But if all the rest could be Gaussian, a wide gap is enough.
    is_gap |= (gaps > math.log(_WIDE_GAP)) & (distances[order[1 : most + 1]] < far)
    is_gap &= distances[order[:most]] > far
    return order[: ranks[is_gap].max(initial=0)]


@note(Topic.OUTLIERS)
def _rows_set_aside(rows: list[int]) -> str:
    which = f"data rows {quoted(rows, 20)}" if rows[1:] else f"data row {rows[0]}"
    return (
        f"Set aside, as far from all the other rows: {which}. A few such rows can make or hide any "
        f"edge. If they are sound, {option('outliers', 'keep')} keeps them."
    )
