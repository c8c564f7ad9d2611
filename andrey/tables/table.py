"""The typed table that every method reads."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from andrey.errors import InputError, quoted
from andrey.graphs.marks import MAX_NODES
from andrey.knowledge import Knowledge
from andrey.notes import Note
from andrey.tables.environments import Environments

MAX_CELLS = 2_000_000_000
MAX_ROWS = 200_000_000

Levels = tuple[str, ...] | None


class Covariance(NamedTuple):
    """What stands in for the rows, where only their summary is known."""

    matrix: np.ndarray
    rows: int


class Findings(NamedTuple):
    """What the audit did to a table, and what it saw."""

    left_out: Mapping[str, str]  # what each such column is; the table now holds a constant there
    coded: tuple[str, ...] = ()  # columns of numbers that were taken as categories
    skewed: tuple[str, ...] = ()
    transform: str | None = None
    outlying_rows: tuple[int, ...] | None = None  # those set aside, from 1; None if none was sought
    # For each transformed column: its distinct new values in order, above the old ones.
    originals: Mapping[str, np.ndarray] | None = None


class Timing(NamedTuple):
    """When each row was, and whose it is."""

    steps: np.ndarray  # whole numbers; one that a unit lacks is a hole
    units: np.ndarray  # numbered from 0
    time: str | None  # the columns that said so
    unit: str | None
    step: str  # its length, in words

    def at_rows(self, rows: np.ndarray) -> "Timing":
        return self._replace(steps=self.steps[rows], units=self.units[rows])


@dataclass(frozen=True, eq=False)
class Table:
    """Named, typed columns. Get one from `read_table`, `as_table` or `select`."""

    names: tuple[str, ...]
    # float64, rows by columns, NaN where missing. It may be the caller's memory: never write to it.
    values: np.ndarray
    # None for a continuous column. Any other holds positions in its levels, which all occur.
    levels: tuple[Levels, ...]
    settled: frozenset[str] = frozenset()  # columns whose type was declared, and is not in doubt
    notes: tuple[Note, ...] = ()  # for every result that comes from this table
    covariance: Covariance | None = None  # with it, `values` has no rows
    findings: Findings | None = None  # None until the audit has passed it
    knowledge: Knowledge | None = None  # what its file held, for a fit that is given none
    excluded: tuple[str, ...] = ()  # columns that `select` took out, which knowledge may still name
    weights: np.ndarray | None = None  # a sampling weight for each row, all positive
    # The declared scales, each with its levels from the lowest, or with none if it holds numbers.
    orders: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    row_numbers: np.ndarray | None = None  # in the data as given, from 1, once some rows are gone
    environments: Environments | None = None  # where rows come from several experiments or sites
    is_counted: bool = False  # its rows were repeated by a column of counts
    steps: tuple[dict[str, Any], ...] = ()  # what `select` has done to it; see `andrey.data.steps`
    timing: Timing | None = None
    lags: int | str | None = None  # as asked
    index: Any = None  # a DataFrame's own, of all its rows, which may hold times and units
    recipe: Any = None  # with it, this is a window of series; see `andrey.data.series`
    share_spent: float = 0.0  # of a window's rows, on the levels, trend and seasons taken out
    # The audit's summary of `values`, to spare another pass. No derived table inherits it.
    profile: Any = field(default=None, init=False, repr=False)

    @property
    def rows(self) -> int:
        return len(self.values) if self.covariance is None else self.covariance.rows

    @property
    def effective_rows(self) -> int:
        """As many rows of equal weight would be as informative (Kish 1965)."""
        if self.weights is None:
            return round(self.rows * (1 - self.share_spent))
        return round(float(self.weights.sum() ** 2 / (self.weights @ self.weights)))

    @property
    def left_out(self) -> dict[str, str]:
        found = self.findings.left_out if self.findings else {}
        return {name: found[name] for name in self.names if name in found} if found else {}

    def take(self, columns: Sequence[int]) -> "Table":
        covariance = self.covariance and self.covariance._replace(
            matrix=self.covariance.matrix[np.ix_(columns, columns)]
        )
        return replace(
            self,
            names=tuple(self.names[j] for j in columns),
            values=self.values[:, columns],
            levels=tuple(self.levels[j] for j in columns),
            covariance=covariance,
        )

    def take_rows(self, rows: np.ndarray) -> "Table":
        """These rows, with the same types. Levels that no longer occur are dropped."""
        taken = self.at_rows(rows)
        values, levels = taken.values, list(self.levels)
        for j, known in enumerate(levels):
            if known:
                is_seen = ~np.isnan(values[:, j])
                kept, values[is_seen, j] = np.unique(values[is_seen, j], return_inverse=True)
                levels[j] = tuple(known[int(code)] for code in kept) or None
        return replace(taken, levels=tuple(levels), settled=frozenset(self.names))

    def at_rows(self, rows: np.ndarray) -> "Table":
        """These rows with their weights, and all else as it is."""
        weights = None if self.weights is None else self.weights[rows]
        numbers = (
            np.arange(1, len(self.values) + 1) if self.row_numbers is None else self.row_numbers
        )
        taken = replace(self, values=self.values[rows], weights=weights, row_numbers=numbers[rows])
        taken = replace(taken, timing=self.timing and self.timing.at_rows(rows))
        return replace(taken, environments=self.environments and self.environments.at_rows(rows))

    def with_columns(self, changed: Mapping[int, tuple[Any, Levels]]) -> "Table":
        """A copy with other values and levels at these positions."""
        if not changed:
            return self
        values, levels = np.array(self.values, order="F"), list(self.levels)
        for j, column in changed.items():
            values[:, j], levels[j] = column
        return replace(self, values=values, levels=tuple(levels))

    def to_frame(self) -> Any:
        import pandas

        frame = pandas.DataFrame(self.values, columns=self.names, copy=False)
        if not any(self.levels):
            return frame
        return pandas.DataFrame(
            {
                name: pandas.Categorical.from_codes(column.fillna(-1).astype(int), levels)
                if levels
                else column
                for (name, column), levels in zip(frame.items(), self.levels, strict=True)
            }
        )


def checked_names(columns: Sequence[object]) -> tuple[str, ...]:
    check_size(0, len(columns))
    names = tuple(map(str, columns))
    if len(set(names)) < len(names):
        repeated = [name for name, count in Counter(names).items() if count > 1]
        raise InputError(f"Column names must be unique; repeated: {quoted(repeated)}.")
    return names


def check_size(rows: int, columns: int) -> None:
    if not 2 <= columns <= MAX_NODES:
        raise InputError(f"A table needs from 2 to {MAX_NODES:,} columns; this has {columns:,}.")
    if rows > MAX_ROWS or rows * columns > MAX_CELLS:
        raise InputError(
            f"About {rows:,} rows of {columns:,} columns are past the limit of {MAX_ROWS:,} rows "
            f"and {MAX_CELLS:,} cells. Use a random sample of the rows."
        )
