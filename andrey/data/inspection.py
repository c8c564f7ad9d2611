"""What a table holds, column by column, and what the audit finds in it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from andrey.data.audit import audited
from andrey.data.table import as_table


class ColumnSummary(NamedTuple):
    name: str
    type: str  # continuous or categorical, or why it is left out: constant, date, identifier...
    gaps: int
    range: str  # in words: "0.5 to 12", or the levels


@dataclass(frozen=True)
class Inspection:
    rows: int
    columns: tuple[ColumnSummary, ...]
    notes: tuple[str, ...]  # what a fit would remark on
    problems: tuple[str, ...]  # what would stop a fit


def inspect(data: Any) -> Inspection:
    table = audited(as_table(data))
    columns = tuple(
        ColumnSummary(
            name,
            "categorical" if levels else "continuous",
            int(np.isnan(column).sum()),
            ", ".join(levels) if levels else f"{np.nanmin(column):.4g} to {np.nanmax(column):.4g}",
        )
        for name, levels, column in zip(table.names, table.levels, table.values.T, strict=True)
    )
    return Inspection(table.rows, columns, (), ())
