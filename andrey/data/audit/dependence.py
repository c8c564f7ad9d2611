"""Finding columns that are a linear function of others, exactly or up to their rounding."""

import functools
import math
from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from andrey.advice import option
from andrey.compiled import kernel
from andrey.errors import InputError, quoted
from andrey.notes import Note, Topic, note
from andrey.statistics.cholesky import add_row
from andrey.statistics.correlation import Correlation, correlate
from andrey.statistics.gaps import gap_counts
from andrey.tables.checks import SPARE_ROWS
from andrey.tables.profile import take_with_profile
from andrey.tables.table import Table
from andrey.tables.types import ROWS_PER_CODE
from andrey.tables.words import MOST_CODES

# These are variances, as shares of a column's own. Honest data reach 1e-15: down a long chain of
# strong causes, the noise that each step adds is dwarfed by what it inherits.
_SUSPECT = 1e-3  # a column with more than this unexplained is no function of others
_SUSPECT_ACROSS_GAPS = 1e-2
_DELICATE = 1e-7  # below this, rounding in a correlation can outweigh a tie between scores
_RIDGE = 1e-12  # lets a singular correlation matrix factorise
BLURRED = 1e-14  # tests and scores, which read correlations, have two digits left here
_EXACT = 1e-18

_FEW_COLUMNS = 60  # up to here, calling LAPACK costs more than the factorisation
_VALUES_INSPECTED = 200
_CELLS_PER_BLOCK = 2**22
_FAULTS_COMPARED = 10
_MEMBERS_TRIED = 100
_MOST_LEVELS_OFFERED = 50

# Whether these columns of a table may be dependent, and yet do no harm.
Excuse = Callable[[Table, np.ndarray], bool]


class _Relation(NamedTuple):
    """A weighted sum of standardised columns that hardly varies."""

    members: np.ndarray
    weights: np.ndarray
    variance: float


class Dependence(NamedTuple):
    is_delicate: bool  # the last bits of the correlations matter
    notes: list[Note]


def check_numbers(table: Table, excuse: Excuse | None = None) -> list[Note]:
    """`check_dependence` for the continuous columns of any table. Returns its notes."""
    if any(table.levels):
        table = take_with_profile(table, [j for j, own in enumerate(table.levels) if not own])
    return check_dependence(table, correlate(table), excuse).notes if table.names[1:] else []


def check_dependence(
    table: Table, correlation: Correlation, excuse: Excuse | None = None
) -> Dependence:
    """Raise if some columns determine another, and report on those that very nearly do."""
    if table.covariance is not None:
        return Dependence(False, [])  # the audit has judged it; see `matrices`
    if gap_counts(table):
        _check_across_gaps(table, correlation, excuse)
        return Dependence(False, [])
    if len(correlation.matrix) <= _FEW_COLUMNS and _least_pivot(correlation.matrix) > _SUSPECT:
        return Dependence(False, [])

    @functools.cache
    def rounding(v: int) -> float:
        return _rounding_share(table.values[:, correlation.columns[v]], correlation.deviations[v])

    rows = len(table.values)
    faults: list[_Relation] = []
    blurred: set[int] = set()
    is_delicate = False
    for members, weights, variance in _close_relations(table, correlation):
        # Members with a weight that sampling error could explain take no part.
        real = weights**2 > 25 * max(variance / rows, _RIDGE)
        members, squares = members[real], weights[real] ** 2
        is_exact = variance <= 4 * _EXACT * squares.sum()
        if is_exact or variance <= 2 * (squares @ [rounding(v) for v in members.tolist()]):
            if excuse is None or not excuse(table, correlation.columns[members]):
                faults.append(_Relation(members, weights[real], 0.0 if is_exact else variance))
            if len(faults) == _FAULTS_COMPARED:
                break
            continue
        is_delicate |= variance <= _DELICATE * squares.sum()
        if variance <= BLURRED * squares.sum():
            blurred.update(correlation.columns[members[squares > 0.01 * squares.max()]].tolist())
    if faults:
        fewest, is_exact = _smallest_fault(table, correlation, faults, rounding)
        raise InputError(explain_dependence(table, np.sort(correlation.columns[fewest]), is_exact))
    if not blurred:
        return Dependence(is_delicate, [])
    return Dependence(is_delicate, [_nearly_determined([table.names[j] for j in sorted(blurred)])])


def fewest_members(
    members: np.ndarray, squares: np.ndarray, holds: Callable[[np.ndarray], bool]
) -> np.ndarray:
    """Few members among which a relation still `holds`. `squares` are their squared weights."""
    ranked = members[np.argsort(-squares, kind="stable")]
    found = [_pruned(ranked, holds)]
    # Where several relations overlap, a shorter one lacks some member of the first.
    for member in found[0][:_FAULTS_COMPARED]:
        if 2 < len(found[0]) <= _MEMBERS_TRIED and holds(ranked[ranked != member]):
            found.append(_pruned(ranked[ranked != member], holds))
    return min(found, key=len)


def _pruned(kept: np.ndarray, holds: Callable[[np.ndarray], bool]) -> np.ndarray:
    """Drop members, the last first, while it holds."""
    while len(kept) > 4 and holds(kept[: len(kept) // 2]):
        kept = kept[: len(kept) // 2]
    if len(kept) > _MEMBERS_TRIED:
        return kept
    for member in kept[::-1]:
        if len(kept) > 2 and holds(kept[kept != member]):
            kept = kept[kept != member]
    return kept


def _smallest_fault(
    table: Table,
    correlation: Correlation,
    faults: list[_Relation],
    rounding: Callable[[int], float],
) -> tuple[np.ndarray, bool]:
    """The fewest dependent columns, and whether they are exactly so.

    Columns that go closely together all take weight in a relation that needs few of them.
    """
    shortest = min(faults, key=lambda fault: len(fault.members))
    if len(shortest.members) <= 2:
        return shortest.members, shortest.variance == 0
    squares = np.zeros(len(correlation.columns))
    for fault in faults:
        squares[fault.members] += fault.weights**2
    members = np.flatnonzero(squares)
    factor = _precise_factor(table, correlation, members)
    shares = np.array([rounding(v) for v in members.tolist()])

    def is_within(places: np.ndarray, variances: np.ndarray) -> bool:
        scaled = factor[places] / np.sqrt(variances[places] + 2 * _EXACT)[:, None]
        return bool(np.linalg.svd(scaled, compute_uv=False)[-1] ** 2 <= 2)

    everyone = np.arange(len(members))
    few = fewest_members(everyone, squares[members], lambda places: is_within(places, shares))
    if len(few) >= len(shortest.members):
        return shortest.members, shortest.variance == 0
    return members[few], is_within(few, np.zeros(len(members)))


@note(Topic.TABLE)
def _nearly_determined(columns: list[str]) -> str:
    return (
        f"Columns {quoted(columns)} determine each other to seven digits, the limit of the "
        "arithmetic. The edges among them are unreliable."
    )


def _check_across_gaps(table: Table, correlation: Correlation, excuse: Excuse | None) -> None:
    """The estimated correlations point to suspects, which their complete rows then convict."""
    matrix = correlation.matrix
    # In a wide table the estimate is shrunk, and even a copy looks like a mere relative.
    closest = 0.7 if table.rows < 4 * len(matrix) else 1 - _SUSPECT_ACROSS_GAPS
    groups = set(map(tuple, _close_pairs(matrix, closest)))
    if table.rows >= len(matrix) + SPARE_ROWS:
        precision = np.linalg.inv(matrix + _RIDGE * np.eye(len(matrix)))
        for v in np.flatnonzero(precision.diagonal() > 1 / _SUSPECT_ACROSS_GAPS):
            squares = (precision[v] / precision[v, v]) ** 2
            groups.add(tuple(np.flatnonzero(squares > 25 / (precision[v, v] * table.rows))))
    for group in sorted(groups, key=len):
        part = table.take(sorted(correlation.columns[list(group)]))
        part = part.take_rows(~np.isnan(part.values).any(axis=1))
        if len(group) > 1 and part.rows >= 2 * len(group) + SPARE_ROWS:
            check_numbers(part, excuse)


def _close_pairs(matrix: np.ndarray, share: float) -> list[list[int]]:
    """Those in which each explains more than this share of the other."""
    pairs, least = [], math.sqrt(share)
    for x, row in enumerate(matrix):  # a wide table leaves no room for a second matrix
        pairs += [[x, x + 1 + k] for k in (np.abs(row[x + 1 :]) > least).nonzero()[0].tolist()]
    return pairs


@kernel
def _least_pivot(matrix: np.ndarray) -> float:
    """The least share of a column that the earlier ones leave unexplained, or a suspect one."""
    lower, variables = np.empty((len(matrix), len(matrix))), np.empty(len(matrix), np.int64)
    least = 1.0
    for i in range(len(matrix)):
        variables[i] = i
        least = min(least, add_row(matrix, variables[:i], i, lower))
        if least <= _SUSPECT:
            break
    return least


def _close_relations(table: Table, correlation: Correlation) -> list[_Relation]:
    rows, matrix = len(table.values), correlation.matrix
    if rows < len(matrix) + SPARE_ROWS:
        # In a table this wide every column is a function of the rest, so only pairs mean anything.
        return [
            relation._replace(members=pair)
            for pair in np.array(_close_pairs(matrix, 1 - _SUSPECT))
            for relation in _relations(_precise_factor(table, correlation, pair), rows)
        ]
    diagonal = np.einsum("ii->i", matrix)
    diagonal += _RIDGE
    relations = _relations(np.linalg.cholesky(matrix), rows)
    diagonal[:] = 1.0
    if any(variance < 100 * _RIDGE * (weights @ weights) for _, weights, variance in relations):
        return _relations(_precise_factor(table, correlation, np.arange(len(matrix))), rows)
    return relations


def _relations(factor: np.ndarray, rows: int) -> list[_Relation]:
    """From a Cholesky factor: each column that the earlier ones nearly explain."""
    pivots = factor.diagonal()
    suspects = np.flatnonzero(pivots**2 < _SUSPECT)
    if len(suspects) == 0:
        return []

    from scipy.linalg.blas import dtrsm

    scaled_units = np.zeros((len(factor), len(suspects)), order="F")
    scaled_units[suspects, np.arange(len(suspects))] = pivots[suspects]
    weights = dtrsm(1.0, factor.T, scaled_units)
    return [
        _Relation(np.arange(len(factor)), column, pivots[v] ** 2 * rows / (rows - v - 1))
        for v, column in zip(suspects.tolist(), weights.T, strict=True)
    ]


def _precise_factor(table: Table, correlation: Correlation, variables: np.ndarray) -> np.ndarray:
    """The same factor by QR of the rows, which keeps the digits that forming products loses."""
    rows, width = len(table.values), len(variables)
    columns, deviations = correlation.columns[variables], correlation.deviations[variables]
    origin = table.values[0, columns]
    upper = np.eye(width + 1) * np.sqrt(_EXACT * rows)
    upper[0, 0] = 0.0  # the column of ones, which takes out the means
    step = max(_CELLS_PER_BLOCK // width, 2 * width)
    for start in range(0, rows, step):
        block = (table.values[start : start + step, columns] - origin) / deviations
        with_ones = np.column_stack([np.ones(len(block)), block])
        upper = np.linalg.qr(np.vstack([upper, with_ones]), mode="r")
    return upper[1:, 1:].T / np.sqrt(rows)


def _rounding_share(values: np.ndarray, deviation: float) -> float:
    """The variance that storing a column added to it, judging by the digits of its values."""
    first = float(values[0])
    if len(Decimal(repr(first)).as_tuple().digits) > 14 and not _fits_single_precision(first):
        return (np.spacing(first) / deviation) ** 2  # a full double, the usual case
    distinct = np.unique(values[values != 0])
    sample = distinct[:: len(distinct) // _VALUES_INSPECTED + 1]
    numbers = [Decimal(repr(value)).normalize() for value in sample.tolist()]
    leading = np.array([number.adjusted() for number in numbers])
    digits = np.array([len(number.as_tuple().digits) for number in numbers])
    # A file fixes the last decimal place or the count of digits; the coarser is the true one.
    steps = 10.0 ** np.maximum((leading - digits + 1).min(), leading - digits.max() + 1)
    if all(map(_fits_single_precision, sample.tolist())):
        steps = np.maximum(steps, np.abs(sample) * 2.0**-22)
    share = float(np.mean((steps / deviation) ** 2) / 12)
    # Steps this coarse belong to flags and small counts, which are exact.
    return share if share < _SUSPECT else 0.0


def _fits_single_precision(value: float) -> bool:
    return (math.frexp(value)[0] * 2**24).is_integer()


def explain_dependence(table: Table, columns: np.ndarray, is_exact: bool) -> str:
    names = quoted(table.names[j] for j in columns)
    precision = "" if is_exact else ", up to the rounding of their values"
    values = table.values[:, columns]
    if len(values) and np.isin(values, (0, 1)).all() and (values.sum(axis=1) == 1).all():
        return explain_indicators([table.names[j] for j in columns])
    if len(columns) == 2:
        return f"Columns {names} are the same quantity in some units{precision}. Remove one."
    return (
        f"Columns {names} are linearly dependent{precision}: one is a total or a weighted sum of "
        f"the others. Remove that one.{_offer_categories(table, columns)}"
    )


def _offer_categories(table: Table, columns: np.ndarray) -> str:
    """Counts can handle a category that follows from others, as the sum of two dice does."""
    sizes = {table.names[j]: len(np.unique(table.values[:, j])) for j in columns}
    names = [name for name, size in sizes.items() if size > MOST_CODES]
    if not names or max(sizes.values()) > min(_MOST_LEVELS_OFFERED, table.rows / ROWS_PER_CODE):
        return ""
    return f" If it is their effect, keep it as a category with {option('categorical', names)}."


def explain_indicators(names: list[str]) -> str:
    return (
        f"Columns {quoted(names)} are the indicators of one category, so each follows from the "
        "others. Pass one categorical column in their place, or remove one of them."
    )
