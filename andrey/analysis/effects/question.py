"""What is asked: which change of the cause, and which measure of the outcome."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from andrey.advice import option
from andrey.errors import InputError, quoted, suggestion
from andrey.tables.profile import profile_of
from andrey.tables.table import Table

MOST_LEVELS_OF_A_CAUSE = 30
FEWEST_AT_A_LEVEL = 10  # rows, for an estimate that can be trusted
_MIDDLE = (0.1, 0.9)  # a step fits between these quantiles
_DEVIATIONS_IN_MIDDLE = 2.56  # of a Gaussian, for a table that has only covariances


@dataclass(frozen=True, eq=False)
class Question:
    table: Table
    x: int
    y: int
    levels: tuple[str, ...]  # of the cause; empty for amounts
    baseline: int | None  # the place of the level that the user chose to compare with
    event: str | None  # the level of the outcome whose chance is meant

    @classmethod
    def of(cls, table: Table, cause: str, outcome: str, baseline: Any, event: Any) -> "Question":
        x, y = table.names.index(cause), table.names.index(outcome)
        for j in (x, y):
            refuse_unusable(table, j)
        levels, events = levels_of(table, x), levels_of(table, y)
        if len(levels) > MOST_LEVELS_OF_A_CAUSE:
            raise InputError(
                f"The cause {cause!r} has more than {MOST_LEVELS_OF_A_CAUSE} levels. Merge some."
            )
        if events and len(events) > 2 and event is None:
            raise InputError(
                f"The outcome {outcome!r} has {len(events)} levels: {quoted(events)}. Choose the "
                f"one whose chance is meant with {option('event')}. If its codes are amounts, name "
                f"it under {option('continuous')}."
            )
        chosen = -1 if event is None else _place("event", event, outcome, events)
        start = None if baseline is None else _place("baseline", baseline, cause, levels)
        return cls(table, x, y, levels, start, events[chosen] if events else None)

    @cached_property
    def outcomes(self) -> np.ndarray:
        """The outcome in each row, or whether the event took place. Gaps stay."""
        values = self.table.values[:, self.y]
        if self.event is None:
            return values
        place = levels_of(self.table, self.y).index(self.event)
        return np.where(np.isnan(values), np.nan, values == place)

    @cached_property
    def step(self) -> float:
        """The largest power of ten that fits in the middle of a numeric cause's values."""
        if self.levels:
            return 1.0
        if (covariance := self.table.covariance) is not None:
            room = _DEVIATIONS_IN_MIDDLE * math.sqrt(covariance.matrix[self.x, self.x])
        else:
            values = self.table.values[:, self.x]
            room = np.ptp(np.nanquantile(values, _MIDDLE)) or profile_of(self.table).span[self.x]
        return 10.0 ** math.floor(math.log10(room) + 1e-9)

    @property
    def per(self) -> float:
        """The rise that the figures are for. Over more than its step, a chance could pass 1."""
        return 1.0 if self.event is None else min(self.step, 1.0)


def refuse_unusable(table: Table, j: int) -> None:
    name = table.names[j]
    if role := table.left_out.get(name):
        # The audit's note on such a column says how to bring it back.
        notes = (str(said) for said in table.notes if repr(name) in str(said))
        why = next(notes, f"It holds {role}.")
        raise InputError(f"{name!r} is kept out of the search, and left out of any effect. {why}")
    spread = (
        profile_of(table).span[j] if table.covariance is None else table.covariance.matrix[j, j]
    )
    if not spread:
        raise InputError(f"{name!r} does not vary.")


def levels_of(table: Table, j: int) -> tuple[str, ...]:
    """Empty for amounts. A column of zeros and ones says yes or no, whatever its type."""
    if levels := table.levels[j]:
        return levels
    values = table.values[:, j]
    is_flag = len(values) and ((values == 0) | (values == 1) | np.isnan(values)).all()
    return ("0", "1") if is_flag else ()


def level_counts(table: Table, cause: str, outcome: str) -> dict[str, int]:
    """Among the rows that have the outcome. Empty for a cause that holds amounts."""
    x, y = table.names.index(cause), table.names.index(outcome)
    codes = table.values[~np.isnan(table.values[:, y]), x]
    return {level: int((codes == k).sum()) for k, level in enumerate(levels_of(table, x))}


def _place(keyword: str, level: Any, name: str, levels: tuple[str, ...]) -> int:
    if not levels:
        raise InputError(
            f"{option(keyword)} names a level, but {name!r} holds amounts. If they are codes, name "
            f"it under {option('categorical')}."
        )
    # True is stored as "true", and 2.0 as "2".
    spellings = str(level), str(level).lower(), str(level).removesuffix(".0")
    for spelling in spellings:
        if spelling in levels:
            return levels.index(spelling)
    raise InputError(
        f"{keyword}: {name!r} has no level {str(level)!r}{suggestion(str(level), levels)}; its "
        f"levels are {quoted(levels)}."
    )
