"""Turning a column into the rows' environments, and checking what is said to be set in each."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from andrey.advice import option
from andrey.errors import InputError, suggestion
from andrey.tables.environments import Environments
from andrey.tables.table import Table, check_size
from andrey.tables.types import as_categories
from andrey.tables.words import is_number, spelling_of, tidy

Targets = Mapping[Any, Iterable[str] | str]

_FEWEST_ROWS_EACH = 3  # on average


def with_environments(table: Table, name: str) -> Table:
    """That column names each row's environment, and is no longer a variable."""
    j = table.names.index(name)
    check_size(0, len(table.names) - 1)
    column = as_categories(table.take([j]), [0])
    codes, names = column.values[:, 0], column.levels[0] or ()
    if (is_gap := np.isnan(codes)).any():
        raise InputError(
            f"Every row needs an environment, but data row {is_gap.argmax() + 1} of {name!r} has a "
            "gap. Give the rows without an experiment a name of their own, such as 'control'."
        )
    if len(names) * _FEWEST_ROWS_EACH > len(codes):
        raise InputError(
            f"{name!r} has {len(names):,} values in {len(codes):,} rows, so it cannot name "
            "environments: each needs several rows."
        )
    found = Environments(name, names, codes.astype(int), {})
    rest = table.take([k for k in range(len(table.names)) if k != j])
    return replace(rest, environments=found.at_rows(np.arange(len(codes))))


def with_targets(table: Table, targets: Targets) -> Table:
    """A target among the columns that were left out is passed over."""
    if (found := table.environments) is None:
        raise InputError(f"{option('targets')} needs {option('environment')}, to name the column.")
    known, offered = {}, dict.fromkeys((*table.names, *table.excluded))
    for key, listed in targets.items():
        if (name := environment_named(key, found.names)) is None:
            raise InputError(
                f"targets: {found.column!r} has no environment {str(key)!r}"
                f"{suggestion(key, found.names)}."
            )
        columns = list(map(str, [listed] if isinstance(listed, str) else listed))
        columns = [column if column in offered else tidy(column) for column in columns]
        for column in columns:
            if column not in offered:
                raise InputError(
                    f"targets: there is no column {column!r}{suggestion(column, table.names)}, "
                    f"which is named for {name!r}."
                )
        known[name] = tuple(column for column in dict.fromkeys(columns) if column in table.names)
    return replace(table, environments=found._replace(targets=known))


def with_recorded_targets(table: Table, targets: Targets) -> Table:
    """Those of a fit, as far as this table has their environments and names none of its own."""
    if (found := table.environments) is None or found.targets:
        return table
    recorded = {}
    for key, listed in targets.items():
        if environment_named(key, found.names):
            columns = [listed] if isinstance(listed, str) else listed
            recorded[key] = [v for v in columns if {v, tidy(v)} & set(table.names)]
    return with_targets(table, recorded)


def environment_named(key: object, names: tuple[str, ...]) -> str | None:
    """A key may be the number or the truth value that the column held."""
    word = str(key)
    spellings = [word, tidy(word)]
    if isinstance(key, bool | np.bool_) or word in ("True", "False"):
        spellings += [word.lower(), str(int(word == "True"))]
    elif is_number(word):
        spellings.append(spelling_of(float(word)))
    return next((spelling for spelling in spellings if spelling in names), None)
