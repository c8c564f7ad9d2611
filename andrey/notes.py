"""What a user should know beside a result. A note is data, and is put into words last."""

import functools
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from itertools import zip_longest
from typing import Any, ParamSpec

Facts = ParamSpec("Facts")

_WORDINGS: dict[str, Callable[..., str]] = {}
_QUOTED = r"""(?<!\w)(?:'[^']*'|"[^"]*")"""
_PARTICULARS = re.compile(rf"{_QUOTED}(?:(?:, | and ){_QUOTED})*|\d(?:[\d,.]*\d)?")
_SENTENCE = re.compile(rf"(?:{_QUOTED}|.)+?(?:\.(?= )|$)", re.DOTALL)
_MOST_ALIKE = 5


class Topic(StrEnum):
    """What a note bears on. The report files each under the assumption that it puts in doubt."""

    TABLE = "table"  # how it was read, and its columns' types
    GAPS = "gaps"
    SHAPE = "shape"  # skew
    OUTLIERS = "outliers"
    DEPENDENT_ROWS = "dependent_rows"
    GAUSSIAN_NOISE = "gaussian_noise"
    EVIDENCE = "evidence"  # the rows are too few for some question
    MODEL = "model"
    SEARCH = "search"


@dataclass(frozen=True)
class Note:
    """`str` gives its sentences, with advice for Python or for the command that is running."""

    code: str
    topic: Topic
    facts: Mapping[str, Any]  # as JSON can hold them. Names of columns are under "columns"

    def __str__(self) -> str:
        return _WORDINGS[self.code](**self.facts)

    def to_dict(self) -> dict[str, Any]:
        return {"code": self.code, "topic": str(self.topic), **self.facts}


def note(topic: Topic) -> Callable[[Callable[Facts, str]], Callable[Facts, Note]]:
    """Turn a function from facts to words into one that makes a note of those facts.

    The function's name is the note's code, which results store.
    """

    def declare(wording: Callable[Facts, str]) -> Callable[Facts, Note]:
        code = wording.__name__.lstrip("_")
        if _WORDINGS.setdefault(code, wording).__module__ != wording.__module__:
            raise ValueError(f"Another module has a note named {code!r}.")
        names = wording.__code__.co_varnames[: wording.__code__.co_argcount]

        @functools.wraps(wording)
        def make(*args: Facts.args, **keywords: Facts.kwargs) -> Note:
            return Note(code, topic, dict(zip(names, args, strict=False)) | keywords)

        return make

    return declare


def as_metadata(notes: Iterable[Note]) -> dict[str, list[Any]]:
    """A result keeps each note twice, in the same order: in words, and as data."""
    notes = list(notes)
    return {"notes": list(map(str, notes)), "note_facts": [n.to_dict() for n in notes]}


def grouped(notes: Iterable[str]) -> list[str]:
    """Notes that differ only in names and numbers become one, which repeats no sentence."""
    alike: dict[str, list[str]] = {}
    for words in dict.fromkeys(map(str, notes)):
        alike.setdefault(_PARTICULARS.sub("", words), []).append(words)
    return [group[0] if len(group) == 1 else _merged(group) for group in alike.values()]


def note_lines(notes: Iterable[str]) -> list[str]:
    return [f"Note: {words}" for words in grouped(notes)]


def _merged(notes: list[str]) -> str:
    sentences = []
    for versions in zip_longest(*map(_SENTENCE.findall, notes), fillvalue=""):
        distinct = list(dict.fromkeys(filter(None, map(str.strip, versions))))
        sentences += distinct[:_MOST_ALIKE]
        if rest := len(distinct[_MOST_ALIKE:]):
            sentences.append(f"The like holds in {rest:,} more case{'s' * (rest > 1)}.")
    return " ".join(sentences)
