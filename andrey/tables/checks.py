"""What a table must satisfy before a Gaussian test or score can read it."""

from typing import NoReturn

import numpy as np

from andrey.advice import option
from andrey.errors import InputError, quoted
from andrey.tables.table import Table
from andrey.tables.words import is_number

# From this many rows, a sparse search means something even with more columns than rows.
ROWS_FOR_ANY_WIDTH = 30
# A partial correlation given all other columns needs this many more rows than columns.
SPARE_ROWS = 4


def require_rows(table: Table) -> None:
    rows, columns = table.rows, len(table.names)
    needed = min(columns + SPARE_ROWS, ROWS_FOR_ANY_WIDTH)
    if rows < needed:
        raise InputError(
            f"{rows} rows are too few for {columns} columns: at least {needed} rows are needed."
        )


def require_continuous(table: Table) -> None:
    if not any(table.levels):
        return
    columns = [j for j, levels in enumerate(table.levels) if levels]
    names = [table.names[j] for j in columns]
    levels = table.levels[columns[0]] or ()
    words = [code for code, level in enumerate(levels) if not is_number(level)]
    example = f"{names[0]!r} is declared as categories"
    if words:
        row = int(np.isin(table.values[:, columns[0]], words).argmax())
        word = levels[int(table.values[row, columns[0]])]
        example = f"data row {row + 1} of {names[0]!r} holds {word[:60]!r}"
    raise InputError(
        f"This method needs numbers, but {quoted(names)} {'are' if names[1:] else 'is'} "
        f"categorical: {example}. Correct the cells, or leave "
        f"{'them' if names[1:] else 'it'} out with {option('exclude', names[:8])}."
    )


def refuse_non_finite(table: Table, column: int) -> NoReturn:
    name, values = table.names[column], table.values[:, column]
    for what, rows in [("missing", np.isnan(values)), ("infinite", np.isinf(values))]:
        if rows.any():
            raise InputError(
                f"Column {name!r} has {rows.sum()} {what} value{'s' * int(rows.sum() > 1)}, the "
                f"first in data row {rows.argmax() + 1}. Fill in or remove those rows."
            )
    raise InputError(f"Column {name!r} holds numbers too large to subtract. Rescale it.")
