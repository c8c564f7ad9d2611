"""Numbers that are no observations: a row of totals, infinities, and codes for a gap."""

import math
import re
from collections.abc import Container

import numpy as np

from andrey.advice import option
from andrey.data.audit.environments import is_setting
from andrey.data.audit.screening import TOTAL_ROUNDING
from andrey.listing import figure
from andrey.tables.profile import Profile
from andrey.tables.table import Table
from andrey.tables.words import MOST_CODES, spelling_of

_SUMMARY = re.compile(
    r"((grand|sub) ?)?totale?s?|sum|summe|gesamt|(?P<middle>average|mean|median)|итого|合计|合計",
    re.IGNORECASE,
)
_NINES = re.compile(r"-?9*[789](\.9+)?")
_CHANCE = 2e-3
_COLUMNS_PER_CHANCE_TOTAL = 25
_STANDS_OUT = 3.5  # deviations
_FAR = 3.0  # a repeated value this many ranges away from all others is a code, whatever its digits


def totals_row(
    table: Table, profile: Profile, suspects: list[int], left_out: Container[int]
) -> list[str]:
    row = _labelled_summary(table, profile) if any(table.levels) else None
    if row is None and suspects:
        is_number = [not levels and j not in left_out for j, levels in enumerate(table.levels)]
        row = _row_of_sums(table, profile, suspects, is_number & (profile.span > 0))
    if row is None:
        return []
    return [
        f"Data row {row + 1} holds totals of the other rows, and is no observation. "
        f"Remove it, or pass {option('drop_rows', [row + 1])}."
    ]


def impossible_values(table: Table, p: Profile, suspects: list[int]) -> list[str]:
    problems = []
    for j in suspects:
        name, values = table.names[j], table.values[:, j]
        if p.span[j] == np.inf:
            problems.append(_explain_infinity(name, values))
        elif name not in table.settled:
            codes = [
                code
                for code in (p.low[j], p.high[j])
                if _is_code(values, float(code))
                and not _may_be_tail(table, j, float(code))
                # Nines may also say that a site measured nothing.
                and not is_setting(
                    table, j, code, must_be_named=bool(_NINES.fullmatch(spelling_of(float(code))))
                )
            ]
            if codes:
                problems.append(_explain_code(table, j, float(codes[0])))
    return problems


def _labelled_summary(table: Table, profile: Profile) -> int | None:
    for j, levels in enumerate(table.levels):
        if not levels:
            continue
        for row in (table.rows - 1, 0):
            code = table.values[row, j]
            label = "" if np.isnan(code) else levels[int(code)].rstrip(":")
            if (found := _SUMMARY.fullmatch(label)) and (table.values[:, j] == code).sum() == 1:
                # "Average" is also a grade, so the column must name rows, or the numbers agree.
                names_rows = len(levels) >= 0.9 * profile.seen[j]
                word = found["middle"]
                if not word or names_rows or _holds_middles(table, profile, row, word):
                    return row
    return None


def _holds_middles(table: Table, profile: Profile, row: int, word: str) -> bool:
    filled = np.flatnonzero(~np.isnan(table.values[row]) & (profile.span > 0)).tolist()
    numbers = [j for j in filled if not table.levels[j]]
    if len(numbers) < min(len(filled) - len(numbers), 2):
        return False  # among several words, one number may lie at its mean by chance
    middles = profile.mean[numbers]
    if word.lower() == "median":
        middles = np.nanmedian(table.values[:, numbers], axis=0)
    misses = np.abs(middles - table.values[row, numbers]) / profile.deviation[numbers]
    return bool(np.median(misses) < 0.02)


def _row_of_sums(
    table: Table, profile: Profile, suspects: list[int], is_number: np.ndarray
) -> int | None:
    """A total is half of its column's sum. Unless the others cancel, it is also its extreme."""
    halves = profile.mean * profile.seen / 2
    extremes = np.where(halves > 0, profile.high, profile.low)
    tried = set()
    for j in suspects:
        rows = np.flatnonzero(table.values[:, j] == extremes[j])
        # In a sparse column of counts, one value is often the sum of the few others.
        if len(rows) > 1 or rows[0] in tried or np.count_nonzero(table.values[:, j]) <= MOST_CODES:
            continue
        tried.add(rows[0])
        cells = table.values[rows[0]]
        slack = TOTAL_ROUNDING * (np.abs(halves) + profile.deviation)
        is_total = (np.abs(cells - halves) < slack) & is_number
        is_mean = np.abs(cells - profile.mean) < 10 * TOTAL_ROUNDING * profile.deviation
        filled = is_number & ~np.isnan(cells) & (is_total | ~is_mean)
        # One cell alone must also stand out, as the total of many values does.
        distance = abs(cells[j] - profile.mean[j]) / profile.deviation[j]
        if is_total.sum() == 1 and distance < min(_STANDS_OUT, 0.8 * math.sqrt(table.rows - 1)):
            continue
        # Among many columns that sum to about 0, some cell of any row is half of that sum.
        by_chance = filled.sum() // _COLUMNS_PER_CHANCE_TOTAL
        if is_total.sum() >= by_chance + min(3, max(filled.sum() / 2, min(2, filled.sum()))):
            return int(rows[0])
    return None


def _is_code(values: np.ndarray, code: float) -> bool:
    digits = spelling_of(code)
    is_nines = bool(_NINES.fullmatch(digits)) and (abs(code) >= 97 or abs(code) == 9)
    if not is_nines and (code == 0 or (values == code).sum() < 2):
        return False
    rest = values[np.abs(values - code) > (2 if is_nines and abs(code) > 9 else 0)]
    if len(rest) == 0:
        return False
    gap, span, distinct = np.abs(rest - code).min(), np.ptp(rest), len(np.unique(rest))
    if not is_nines or abs(code) == 9:
        is_far = gap > (1 if is_nines else _FAR) * span
        return bool(is_far and distinct > 2 * MOST_CODES and 2 * len(rest) > len(values))
    is_far = gap > max(span, abs(code) / 3) or (code < 0 <= rest.min() and code < -98)
    return bool(is_far and distinct > 1)


def _may_be_tail(table: Table, j: int, code: float) -> bool:
    """Whether, in a table of this size, a lognormal column might reach these nines by itself."""
    from scipy.special import ndtr, stdtr

    values = table.values[:, j]
    is_code = np.abs(values - code) <= 2
    logs = np.log(values[(values > 0) & ~is_code])
    if code < 0 or (values < 0).any() or len(logs) < 2 or not logs.std():
        return False
    distance = (np.log(code) - logs.mean()) / (logs.std(ddof=1) * np.sqrt(1 + 1 / len(logs)))
    # Rounding down to counts squeezes the low values together, but leaves the upper quantiles.
    low, high = np.log(np.quantile(values[(values >= 0) & ~is_code], ndtr([1, 2])) + 0.5)
    if high > low > 0:
        distance = min(distance, 1 + (np.log(code) - low) / (high - low))
    # To be taken for a code, a value that far out must also hit one of three numbers.
    of_one = len(values) * stdtr(len(logs) - 1, -distance) * 3 / code
    return bool(len(table.names) * min(of_one, 0.5) ** is_code.sum() > _CHANCE)


def _explain_code(table: Table, j: int, code: float) -> str:
    name, values, digits = table.names[j], table.values[:, j], spelling_of(code)
    rows, rest = np.flatnonzero(values == code), values[np.abs(values - code) > 0]
    holders = np.flatnonzero((table.values == code).any(axis=0))
    is_real_elsewhere = any(not _is_code(table.values[:, k], code) for k in holders)
    remedy = option("missing", [f"{name}={digits}" if is_real_elsewhere else digits])
    return (
        f"Column {name!r} holds {digits} in {len(rows):,} row{'s' * (len(rows) > 1)}, first in "
        f"data row {rows[0] + 1}, far from its other values ({figure(rest.min(), 4)} to "
        f"{figure(rest.max(), 4)}). If that marks a gap, pass {remedy}; if it was measured, pass "
        f"{option('continuous', [name])}."
    )


def _explain_infinity(name: str, values: np.ndarray) -> str:
    rows = np.flatnonzero(np.isinf(values))
    if len(rows) == 0:
        return f"Column {name!r} holds numbers too large to subtract. Rescale it."
    return (
        f"Column {name!r} has {len(rows):,} infinite value{'s' * (len(rows) > 1)}, the first in "
        f"data row {rows[0] + 1}. Correct that, or pass {option('missing', ['inf'])} to take it "
        "as a gap."
    )
