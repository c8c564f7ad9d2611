"""Text that is not what it seems: numbers with a stray word, and levels spelled twice."""

import functools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Sequence

import numpy as np

from andrey.advice import option, reading_option
from andrey.errors import quoted
from andrey.notes import Note, Topic, note
from andrey.tables.table import Table
from andrey.tables.words import MOST_CODES, is_figure, is_number

_LEVELS_SAMPLED = 500
_FEW_WORDS = 3
# A number that the reader could not take: in brackets, with a bound, a late sign, or a unit.
_DRESSED = re.compile(r"[<>~≈≤≥(]?=? ?[-+]?[$€£¥]?\d[\d.,]*\)?(?: ?(?P<unit>[^\d\s][^\d]{0,11}))?")
_OPEN_CLASS = re.compile(r"\d+ ?\+|[<>≤≥]=? ?\d+|\d+ ?- ?\d+|\d+ or (more|less|fewer)")


def sample_of(levels: Sequence[str]) -> Sequence[str]:
    return levels[:: len(levels) // _LEVELS_SAMPLED + 1]


def is_meant_as_numbers(levels: Sequence[str], sizes: np.ndarray) -> bool:
    """Whether a column of text is measurements that could not all be read."""
    step = len(levels) // _LEVELS_SAMPLED + 1
    sample, sizes = levels[::step], sizes[::step]
    if all(level.isdecimal() for level in sample) and all(map(str.isdecimal, levels)):
        return False  # codes with leading zeros
    is_plain = np.array([is_figure(level) for level in sample])
    if len(levels) <= 2 * MOST_CODES and is_plain.sum() <= MOST_CODES:
        words = [level for level, plain in zip(sample, is_plain, strict=True) if not plain]
        if words and all(map(_OPEN_CLASS.fullmatch, words)):
            return False
        if all(map(is_number, levels)):
            return False
        return sizes[is_plain].sum() >= 0.9 * sizes.sum()
    dressed = [_DRESSED.fullmatch(level) for level in sample]
    is_figured = is_plain.copy()
    if len({found["unit"] for found in dressed if found}) <= _FEW_WORDS:
        is_figured |= [found is not None for found in dressed]
    has_few_words = (~is_figured).sum() <= _FEW_WORDS
    return has_few_words or sizes[is_figured].sum() >= 0.9 * sizes.sum()


def doubtful_text(table: Table, left_out: Container[int]) -> list[str]:
    """A stray word must not turn a column of numbers into categories."""
    problems = []
    for j, levels in enumerate(table.levels):
        if not levels or j in left_out:
            continue
        name, codes = table.names[j], table.values[:, j]
        if name in table.settled or not any(map(_has_digit, sample_of(levels))):
            continue
        if not is_meant_as_numbers(levels, np.bincount(codes[~np.isnan(codes)].astype(int))):
            continue
        # The rarer kind of cell is the stray: 5% among plain numbers, or a word among percentages.
        words = [code for code, level in enumerate(levels) if not is_figure(level)] or [
            code for code, level in enumerate(levels) if not is_number(level)
        ]
        if words:
            rows = np.flatnonzero(np.isin(codes, words))
            problems.append(_explain(name, int(rows[0]), levels[int(codes[rows[0]])], len(rows)))
    return problems


def near_twins(table: Table, row_numbers: Sequence[int]) -> list[Note]:
    """Rare levels that look like slips for a common one. Genotypes Aa and AA are not rare."""
    notes = []
    for j, levels in enumerate(table.levels):
        if not levels or table.names[j] in table.settled or len(levels) > _LEVELS_SAMPLED:
            continue
        for group in _spelt_alike(levels):
            name, codes = table.names[j], table.values[:, j]
            sizes = [int((codes == code).sum()) for code in group]
            if 10 * min(sizes) < max(sizes):
                row = int((codes == group[sizes.index(min(sizes))]).argmax())
                spelt = [levels[code] for code in group]
                notes.append(_near_twins([name], spelt, int(row_numbers[row])))
    return notes


@functools.lru_cache(maxsize=32)  # many columns have the same levels
def _spelt_alike(levels: tuple[str, ...]) -> list[list[int]]:
    spellings = defaultdict(list)
    for code, level in enumerate(levels):
        spellings[unicodedata.normalize("NFKC", level).casefold().rstrip(".")].append(code)
    return [group for group in spellings.values() if len(group) > 1]


@note(Topic.TABLE)
def _near_twins(columns: list[str], levels: list[str], row: int) -> str:
    return (
        f"In {quoted(columns)}, {quoted(levels)} count as different levels. If data row {row} is "
        "a slip of spelling, correct it."
    )


def _has_digit(level: str) -> bool:
    return any(map(str.isdigit, level))


def _explain(name: str, row: int, word: str, count: int) -> str:
    others = f", and {count - 1:,} more rows hold no plain number" if count > 1 else ""
    if is_figure(word) and "," in word:
        remedy = f"Say which mark stands before decimals, with {reading_option('decimal')}"
    elif row == 0 and count == 1:
        remedy = (
            f"If that row holds units, use {option('drop_rows', [1])}; if it holds the names, "
            f"{reading_option('skip_rows')}"
        )
    else:
        remedy = f"Correct the cell, or pass {option('missing', [word[:60]])} if it marks a gap"
    return (
        f"Column {name!r} looks like numbers, but data row {row + 1} of {name!r} holds "
        f"{word[:60]!r}{others}. {remedy}. Naming the column under {option('exclude')} or "
        f"{option('categorical')} also settles it."
    )
