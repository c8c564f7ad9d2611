"""`rank_pairs`: every pair of a table's columns, the clearest direction first."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from andrey.advice import option
from andrey.errors import InputError
from andrey.messages import say
from andrey.notes import note_lines
from andrey.pairs.cases import BACKWARD, CASES, FORWARD, UNDECIDED
from andrey.pairs.decision import FORMAT_VERSION, CauseEffect, p_in_words
from andrey.pairs.evidence import DEFAULT_METHOD, check_method
from andrey.pairs.inputs import checked_table, is_constant, numbers_of, pair_of_columns
from andrey.pairs.variable import Variable
from andrey.parameters import check_parameters
from andrey.tables.table import Table
from andrey.version import VERSION
from andrey.workers import Progress

MOST_COLUMNS = 300
_MOST_CELLS_KEPT = 200_000  # a variable holds about a kilobyte for each row


class RankedPair(NamedTuple):
    x: str  # the likelier cause, so that `score` is never negative
    y: str
    score: float
    direction: str  # "x->y" or "undecided"
    probabilities: dict[str, float]
    dependence_p_value: float
    rows: int


@dataclass(frozen=True)
class PairRanking:
    pairs: tuple[RankedPair, ...]  # the decided ones, then the rest; each by falling score
    method: str
    notes: tuple[str, ...]

    def to_frame(self) -> Any:
        """A row for each pair, with a column for each case's probability."""
        import pandas

        rows = [pair._asdict() | pair.probabilities for pair in self.pairs]
        return pandas.DataFrame(rows).drop(columns="probabilities")

    def to_json(self) -> str:
        document = {"format_version": FORMAT_VERSION, "method": self.method}
        document |= {"pairs": [pair._asdict() for pair in self.pairs], "notes": self.notes}
        return json.dumps(document | {"version": VERSION}, indent=1) + "\n"

    def describe(self) -> str:
        """A table of the pairs. `str` adds the notes."""
        rows = [["x", "", "y", "Score", "x->y", "y->x", "Common", "Indep.", "Rows", "Dependence"]]
        for p in self.pairs:
            mark = " ? " if p.direction == UNDECIDED else "-->"
            chances = (f"{p.probabilities[case]:.0%}" for case in CASES)
            test = p_in_words(p.dependence_p_value)
            rows.append([p.x, mark, p.y, f"{p.score:.3f}", *chances, f"{p.rows:,}", test])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [
            "  ".join(
                f"{cell:{side}{width}}"
                for cell, side, width in zip(row, "<<<>>>>>><", widths, strict=True)
            ).rstrip()
            for row in rows
        ]
        return "\n".join(
            [
                *lines,
                "",
                f"Method: {self.method}. ? is undecided. Each pair is judged without the other "
                "columns, so a cause may be an indirect one.",
            ]
        )

    def __str__(self) -> str:
        return "\n".join([self.describe(), *note_lines(self.notes)])


def rank_pairs(data: Any, *, method: str = DEFAULT_METHOD, seed: int = 0) -> PairRanking:
    """Apply `cause_effect` to each pair of columns, on the rows where both are known.

    Parameters
    ----------
    data : table
        Anything that `andrey.fit` takes.
    method, seed
        As for `cause_effect`.

    Returns
    -------
    PairRanking
        Its `pairs` are the decided ones and then the rest, each by falling score. `to_frame()`
        gives them as a DataFrame.

    Raises
    ------
    InputError
        If the columns are too many, or no pair can be judged.

    Examples
    --------
    >>> data = andrey.data.simulate("curved", d=3, n=200).data
    >>> len(andrey.rank_pairs(data).pairs)
    3
    """
    check_method(method)
    check_parameters(seed=seed)
    table = checked_table(data)
    usable, notes = _usable_columns(table)
    if len(usable) > MOST_COLUMNS:
        raise InputError(
            f"Pairs are ranked for up to {MOST_COLUMNS} columns, not {len(usable):,}. "
            f"Choose some with {option('columns')}."
        )
    ranked, progress, total = [], Progress(), len(usable) * (len(usable) - 1) // 2
    variable_of = _remembering_variables(table.rows)
    for done, columns in enumerate(combinations(usable, 2), 1):
        try:
            pair = pair_of_columns(table, *columns)
        except InputError as error:
            notes.append(f"Left out: {error}")
            continue
        ranked.append(_cause_first(CauseEffect(pair, method, seed, variable_of)))
        if progress.is_due():
            say(f"Judged {done:,} of {total:,} pairs.")
    if not ranked:
        raise InputError(" ".join(["No pair of columns can be judged.", *notes[:3]]))
    if any(pair.rows < table.rows for pair in ranked):
        notes.append("Some pairs leave out rows with a missing value, or one far from all others.")
    ranked.sort(key=lambda p: (p.direction == UNDECIDED, -round(p.score, 9), p.x, p.y))
    return PairRanking(tuple(ranked), method, (*map(str, table.notes), *notes))


def _remembering_variables(rows: int) -> Callable[[np.ndarray], Variable]:
    """A column's ranks, splines and features serve each of its pairs that has the same rows."""
    from_bytes = lru_cache(max(_MOST_CELLS_KEPT // rows, 2))(lambda b: Variable(np.frombuffer(b)))
    return lambda values: from_bytes(values.tobytes())


def _usable_columns(table: Table) -> tuple[list[int], list[str]]:
    """In the order of their names, which then settles ties; and a note for each of the others."""
    usable, notes = [], []
    for column in sorted(range(len(table.names)), key=table.names.__getitem__):
        try:
            values = numbers_of(table, column)
            known = values[~np.isnan(values)]
            if not len(known) or is_constant(known):
                raise InputError(f"{table.names[column]!r} does not vary.")
            usable.append(column)
        except InputError as error:
            notes.append(f"Left out: {error}")
    return usable, notes


def _cause_first(result: CauseEffect) -> RankedPair:
    (x, y), chances = result.names, result.probabilities
    if result.score < 0:
        x, y = y, x
        chances |= {FORWARD: chances[BACKWARD], BACKWARD: chances[FORWARD]}
    direction = UNDECIDED if result.doubt else FORWARD
    return RankedPair(
        x, y, abs(result.score), direction, chances, result.dependence_p_value, result.rows
    )
