"""Sums and differences that are named after their two terms, as `pulse_after_before` may be.

Values alone cannot tell which of three such columns was computed, since each follows from the other
two. So any other dependence is left for the user to settle; see `dependence`.
"""

import functools
import re
from collections.abc import Container
from itertools import combinations

import numpy as np

from andrey.advice import option
from andrey.data.audit.screening import FEWEST_VALUES
from andrey.errors import quoted
from andrey.notes import Note, Topic, note
from andrey.tables.table import Table
from andrey.tables.words import MOST_CODES

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_MOST_WORDS = 6
_ROUNDING = 0.02  # of the least deviation of the three, in any row


def derived_columns(table: Table, left_out: Container[int]) -> dict[int, tuple[int, int]]:
    """The position of each, and those of its two terms."""
    found = {}
    for j, first, second in _named_after_two(table.names):
        are_numbers = not any(table.levels[k] or k in left_out for k in (j, first, second))
        if are_numbers and table.names[j] not in table.settled:
            if _is_sum_or_difference(table.values[:, [j, first, second]]):
                found[j] = first, second
    return found


def roles_of(table: Table, derived: dict[int, tuple[int, int]]) -> dict[int, str]:
    return {j: _origin([table.names[k] for k in terms]) for j, terms in derived.items()}


def notes_on(table: Table, derived: dict[int, tuple[int, int]]) -> list[Note]:
    return [_derived([table.names[k] for k in (j, *terms)]) for j, terms in derived.items()]


@functools.lru_cache(maxsize=4)
def _named_after_two(names: tuple[str, ...]) -> list[tuple[int, int, int]]:
    """Each column whose name has all the words of two shorter ones, and those two."""
    words = [frozenset(word.casefold() for word in _WORDS.findall(name)) for name in names]
    position = {words[j]: j for j in sorted(range(len(names)), key=names.__getitem__)}
    triples = []
    for j, own in enumerate(words):
        sizes = range(1, len(own)) if len(own) <= _MOST_WORDS else ()
        parts = (frozenset(part) for size in sizes for part in combinations(sorted(own), size))
        terms = [part for part in parts if part in position]
        triples += [(j, position[a], position[b]) for a, b in combinations(terms, 2)]
    return triples


def _is_sum_or_difference(values: np.ndarray) -> bool:
    """Of the first column. One with few values may be an effect, as the sum of two dice is."""
    own, first, second = values[np.isfinite(values).all(axis=1)].T
    if len(own) < FEWEST_VALUES or len(np.unique(own)) <= MOST_CODES:
        return False
    slack = _ROUNDING * min(own.std(), first.std(), second.std())
    options = first + second, first - second, second - first
    return any(np.abs(own - computed).max() < slack for computed in options)


def _origin(terms: list[str]) -> str:
    return f"computed from {quoted(terms)}"


@note(Topic.TABLE)
def _derived(columns: list[str]) -> str:
    return (
        f"{columns[0]!r} is {_origin(columns[1:])}, so it is kept out of the search, and left "
        "without edges. To have it in place of one of those, name that one under "
        f"{option('exclude')}."
    )
