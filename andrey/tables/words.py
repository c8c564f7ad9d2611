"""What the cells of a text column mean: gaps, numbers as people write them, or categories."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np

from andrey.tables.table import Levels

MISSING = frozenset(
    r"NA N/A n/a n.a. #N/A <NA> NaN nan -nan NAN NaT null Null NULL \N ? *".split()
) | {""}
# Among measurements these are gaps too, but among categories they may be answers.
_MISSING_NUMBER = frozenset({".", "None", "na"})
MOST_CODES = 10  # a column of numbers with more distinct values is continuous

_PADDING = " \t\r\n\0\u00a0\u202f\u3000\u200b\ufeff"
_SPACES = r" '\u2019"


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{thousands}{_SPACES}]\d{{3}})+|\d+"
    digits = rf"(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+"
    return re.compile(
        rf"(?P<sign>[-+]?)(?P<before>[$€£¥]?) ?(?P<digits>-?(?:{digits})(?:[eE][-+]?\d+)?)"
        r" ?(?P<after>[$€£%]?)"
    )


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_WITHOUT_GROUPING = {
    ".": str.maketrans("", "", ", '\u2019"),
    ",": str.maketrans(",", ".", ". '\u2019"),
}
# Accounts put a negative amount in brackets, with its currency or percent sign inside or outside.
_BRACKETED = re.compile(r"([$€£¥]?) *\( *([^-+() ][^()]*?) *\) *([$€£%]?)")
_TRAILING_MINUS = re.compile(r"\d[\d.,]*-")  # as some ledgers export
_PAIR = re.compile(r"\(\d+,\d+\)")  # as likely an interval or a place as a negative number
_ZERO_PADDED = re.compile(r"0\d+")


def tidy(word: str) -> str:
    return unicodedata.normalize("NFC", word.strip(_PADDING))


def spelling_of(number: float) -> str:
    """As a level or in a message: with all its digits, and a whole one without a point."""
    return repr(number).removesuffix(".0")


def is_number(text: str) -> bool:
    """Whether it is a number as programs write them."""
    try:
        float(text)
    except ValueError:
        return False
    return "_" not in text


def is_figure(word: str) -> bool:
    """Whether it is a number as programs or people write them."""
    return is_number(word) or any(pattern.fullmatch(_plain(word)) for pattern in _NUMBER.values())


def decimal_mark(words: Iterable[str]) -> str | None:
    """The mark that most numbers use, of those that can be read in one way only."""
    lead = 0
    for word in words:
        if ("." in word or "," in word) and not _PAIR.fullmatch(word):
            word = _plain(word)
            lead += bool(_NUMBER["."].fullmatch(word)) - bool(_NUMBER[","].fullmatch(word))
    return "." if lead > 0 else "," if lead < 0 else None


def read_words(words: Sequence[str], decimal: str | None = None) -> tuple[np.ndarray, Levels]:
    """For each distinct cell of a column its number, or its position in the levels, or NaN."""
    words = [tidy(word) for word in words]
    gaps = _gaps_among(set(words))
    seen = [word for word in words if word not in gaps]
    if any(map(is_figure, seen[:: len(seen) // 100 + 1])) and not _are_codes(seen):
        plain = _plain_numbers(seen, decimal_mark(seen) or decimal)
        others = {word for word in seen if not is_number(plain.get(word, word))}
        if 2 * len(others) < len(seen):  # among mostly words, a figure keeps its spelling
            words, seen = [plain.get(w, w) for w in words], [plain.get(w, w) for w in seen]
        is_numeric = not others or (others <= _MISSING_NUMBER and len(seen) > MOST_CODES)
        # Leading zeros mark a code, such as a postal one.
        if is_numeric and not any(map(_ZERO_PADDED.fullmatch, seen)):
            return np.array([np.nan if w in gaps or w in others else float(w) for w in words]), None
    elif len(seen) <= 6 and {word.lower() for word in seen} <= {"true", "false"}:
        words = [word if word in gaps else word.lower() for word in words]
    return as_levels(words, gaps)


def as_levels(words: Sequence[str], gaps: Iterable[str] = ()) -> tuple[np.ndarray, Levels]:
    levels = sorted(set(words).difference(gaps))
    position = dict(zip(levels, range(len(levels)), strict=True))
    return np.array([position.get(word, np.nan) for word in words], float), tuple(levels) or None


def recode(codes: np.ndarray, meanings: np.ndarray) -> np.ndarray:
    """`meanings[code]` for each code, and NaN for NaN."""
    return np.append(meanings, np.nan)[np.where(np.isnan(codes), -1, codes).astype(int)]


def _gaps_among(words: set[str]) -> frozenset[str]:
    gaps = MISSING - {"*"} if "**" in words else MISSING  # a rating in stars
    others = words - gaps
    # Beside EU and AS, NA is North America.
    if len(others) > 1 and all(len(w) == 2 and w.isalpha() and w.isupper() for w in others):
        return gaps - {"NA"}
    return gaps


def _plain(word: str) -> str:
    word = unicodedata.normalize("NFKC", word).replace("\u2212", "-")
    if _TRAILING_MINUS.fullmatch(word):
        return "-" + word[:-1]
    bracketed = _BRACKETED.fullmatch(word)
    return "-" + "".join(bracketed.groups()) if bracketed else word


def _are_codes(words: Sequence[str]) -> bool:
    """(1), (2) and (3) number the answers to a question, and 2- is a grade."""
    if len(words) > MOST_CODES:
        return False
    are_answers = all(re.fullmatch(r"\(\d\d?\)", word) for word in words)
    return are_answers or any(re.fullmatch(r"\d\d?-", word) for word in words)


def _plain_numbers(words: Iterable[str], decimal: str | None) -> dict[str, str]:
    """How a program would write the numbers among these, if they share one currency or unit."""
    mark, plain, symbols = decimal or ".", {}, set()
    for word in words:
        found = _NUMBER[mark].fullmatch(_plain(word))
        if found and (decimal or "," not in word):
            plain[word] = found["sign"] + found["digits"].translate(_WITHOUT_GROUPING[mark])
            if plain[word].strip("0."):
                symbols.add(found["before"] + found["after"])
    return plain if len(symbols) <= 1 else {}
