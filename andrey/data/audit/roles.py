"""Columns that are no variables: empty ones, row numbers, identifiers, dates and free text."""

import re
from collections.abc import Iterable, Mapping

import numpy as np

from andrey.advice import option
from andrey.data.audit.screening import FEWEST_VALUES
from andrey.data.audit.strays import is_meant_as_numbers, sample_of
from andrey.notes import Note, Topic, note
from andrey.tables.profile import Profile, profile_of
from andrey.tables.table import Table
from andrey.tables.words import MOST_CODES

CONSTANT = "constant"

_ROWS_OF_A_USEFUL_LEVEL = 5
# Measurements that would repeat a value this often by chance, and never do, were handed out.
_EXPECTED_REPEATS = 15
_MOST_COUNTERS = 3  # more columns that run from 1 to n are ranks

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = "|".join(
    [
        r"\d{4}([-/.])[01]?\d\1[0-3]?\d",
        r"[0-3]?\d([-/.])[0-3]?\d\2(\d\d){1,2}",
        r"(19|20)\d\d[-/](0\d|1[0-2])",
        rf"([0-3]?\d\.?[- ]?)?{_MONTH}[- ]?(\d\d?(st|nd|rd|th)?,? )?(\d\d){{1,2}}",
    ]
)
_TIME = r"\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([ap]m)? ?(z|utc|[-+]\d\d:?(\d\d)?)?"
_DATE = re.compile(rf"(?:{_DAY})([t ,]+{_TIME})?|{_TIME}", re.IGNORECASE)
_WORDS_OF_A_NAME = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_IDENTIFYING = frozenset({"id", "uid", "uuid", "key", "zip", "zipcode", "postcode", "phone"})
_NUMBERING = frozenset({"index", "idx", "row", "no", "nr", "record", "case", "serial", "unnamed"})


def unusable_columns(table: Table, profile: Profile, suspects: Iterable[int]) -> dict[int, str]:
    """What each such column is, by position. One whose type was declared need only have values."""
    roles, counters = {}, []
    for j in suspects:
        role = None
        if profile.seen[j] < min(FEWEST_VALUES, table.rows / 2):
            role = "nearly empty" if profile.seen[j] else "empty"
        elif profile.span[j] == 0:
            # The searches pass over a constant of their own accord, but not over gaps or levels.
            role = CONSTANT if profile.seen[j] < table.rows or table.levels[j] else None
        elif table.names[j] in table.settled:
            continue
        elif table.levels[j]:
            role = _role_of_text(table.levels[j] or (), table.values[:, j])
        elif profile.span[j] >= min(MOST_CODES, table.rows - 1):
            role = _role_of_whole_numbers(table.names[j], table.values[:, j], profile, j)
        if role:
            roles[j] = role
        if role == "row numbers":
            counters.append(j)
    if len(counters) > min(_MOST_COUNTERS, len(table.names) - 2):
        return {j: role for j, role in roles.items() if j not in counters}
    return roles


def row_labels(table: Table) -> list[int]:
    """The columns of whole numbers that only name the rows."""
    profile = profile_of(table)
    whole = np.flatnonzero((profile.fraction == 0) & (profile.span > 0)).tolist()
    roles = unusable_columns(table, profile, whole)
    return [j for j, role in roles.items() if role in ("row numbers", "identifiers")]


def notes_on(left_out: Mapping[str, str]) -> list[Note]:
    roles = {name: role for name, role in left_out.items() if role != CONSTANT}
    return [_kept_out(list(roles), list(roles.values()))] if roles else []


@note(Topic.TABLE)
def _kept_out(columns: list[str], roles: list[str]) -> str:
    listed = [f"{name!r} ({role})" for name, role in zip(columns, roles, strict=True)]
    sentence = f"Kept out of the search, and so left without edges: {', '.join(listed)}."
    if all("empty" in role for role in roles):
        return sentence
    keywords = f"{option('categorical')} or {option('continuous')}"
    return f"{sentence} Naming a column under {keywords} brings it back."


def _role_of_text(levels: tuple[str, ...], codes: np.ndarray) -> str | None:
    sample = sample_of(levels)
    if sum(bool(_DATE.fullmatch(level)) for level in sample) >= 0.8 * len(sample):
        return "dates"
    if len(levels) <= MOST_CODES:
        return None
    sizes = np.bincount(codes[~np.isnan(codes)].astype(int))
    if 2 * sizes[sizes >= _ROWS_OF_A_USEFUL_LEVEL].sum() >= sizes.sum():
        return None
    if 3 * len(levels) < sizes.sum() or is_meant_as_numbers(levels, sizes):
        return None
    return "free text" if 2 * sum(" " in level for level in sample) > len(sample) else "identifiers"


def _role_of_whole_numbers(name: str, values: np.ndarray, profile: Profile, j: int) -> str | None:
    seen, low, high, span = profile.seen[j], profile.low[j], profile.high[j], profile.span[j]
    words = [word.lower() for word in _WORDS_OF_A_NAME.findall(name)] or [""]
    if low >= 1900_01_01 and high <= 2100_12_31:
        month, day = np.divmod(values[~np.isnan(values)] % 10_000, 100)
        if ((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)).all():
            return "dates"
    if {"date", "datetime", "timestamp"}.intersection(words) and low > 20_000:
        return "dates"
    is_named = words[-1] in _IDENTIFYING or words[0] == "id"
    is_crowded = span + 1 == seen or seen**2 > 2 * _EXPECTED_REPEATS * span
    if not is_named and not (span + 1 >= seen and (is_crowded or words[-1] in _NUMBERING)):
        return None
    distinct = len(np.unique(values[~np.isnan(values)]))
    if distinct == seen == span + 1:
        return "row numbers"
    return "identifiers" if distinct == seen or (is_named and distinct > MOST_CODES) else None
