"""What a table holds, column by column, and what the audit finds in it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from andrey.data.audit import examine
from andrey.data.audit.cautions import strong_skew
from andrey.data.audit.dependence import check_numbers
from andrey.data.selection import select
from andrey.errors import InputError, printable, quoted, suggestion
from andrey.listing import figure
from andrey.notes import note_lines
from andrey.parameters import COLUMN_KEYWORDS
from andrey.statistics.gaps import gap_counts, gaps_note
from andrey.tables.profile import profile_of
from andrey.tables.table import Table

_RANGE_WIDTH = 50


class ColumnSummary(NamedTuple):
    name: str
    type: str  # continuous or categorical, or why it is left out: constant, dates, identifiers...
    gaps: int
    range: str  # in words: "0.5 to 12", or the levels


@dataclass(frozen=True)
class Inspection:
    rows: int
    columns: tuple[ColumnSummary, ...]
    notes: tuple[str, ...]  # what a fit would remark on
    problems: tuple[str, ...]  # what would stop a fit

    def to_dict(self) -> dict[str, Any]:
        columns = [column._asdict() for column in self.columns]
        lists = {"notes": list(self.notes), "problems": list(self.problems)}
        return {"rows": self.rows, "columns": columns, **lists}

    def __str__(self) -> str:
        cells = [("Column", "Type", "Gaps", "Range")]
        cells += [
            (printable(c.name), c.type, f"{c.gaps:,}", printable(c.range)) for c in self.columns
        ]
        name, kind, gaps = (min(40, max(len(row[k]) for row in cells)) for k in range(3))
        lines = [f"{self.rows:,} rows, {len(self.columns):,} columns", ""]
        lines += [f"{a:<{name}}  {b:<{kind}}  {c:>{gaps}}  {d}".rstrip() for a, b, c, d in cells]
        lines += ["", *note_lines(self.notes)]
        lines += [f"Problem: {problem}" for problem in self.problems]
        return "\n".join(
            lines if self.problems else [*lines, "Nothing stands in the way of a fit."]
        )


def inspect(data: Any, **choice: Any) -> Inspection:
    """Audit a table without fitting it.

    Parameters
    ----------
    data : table
        Anything that `andrey.fit` takes.
    **choice
        The keywords of `andrey.data.select`.

    Returns
    -------
    Inspection
        `print` it for each column's type, gaps and range. `notes` has what a fit would remark on,
        and `problems` what would stop one.

    Raises
    ------
    InputError
        If `data` is no table, or a keyword does not suit it.

    Examples
    --------
    >>> data = andrey.data.load_dataset("asia", n=500).data
    >>> andrey.inspect(data, exclude=["xray"]).problems
    ()
    """
    if unknown := [key for key in choice if key not in COLUMN_KEYWORDS]:
        raise InputError(
            f"inspect fits nothing, and takes only {quoted(COLUMN_KEYWORDS, 99)}, not "
            f"{unknown[0]!r}{suggestion(unknown[0], COLUMN_KEYWORDS)}."
        )
    raw = select(data, **choice)
    table, problems = (raw, []) if raw.findings else examine(raw)
    notes = list(table.notes)
    if table.findings and not problems:
        notes += [strong_skew(table.findings.skewed)] if table.findings.skewed else []
        notes += [gaps_note(table)] if gap_counts(table) else []
        try:
            notes += check_numbers(table)
        except InputError as error:
            problems.append(str(error))
    return Inspection(raw.rows, _summaries(raw, table), tuple(map(str, notes)), tuple(problems))


def _summaries(raw: Table, table: Table) -> tuple[ColumnSummary, ...]:
    if raw.covariance is not None:
        deviations = np.sqrt(raw.covariance.matrix.diagonal())
        return tuple(
            ColumnSummary(name, "continuous" if sd else "constant", 0, f"deviation {figure(sd, 4)}")
            for name, sd in zip(raw.names, deviations, strict=True)
        )
    profile, left_out, summaries = profile_of(raw), table.left_out, []
    for j, name in enumerate(raw.names):
        levels = table.levels[j] or raw.levels[j]
        kind = "constant" if not profile.span[j] else "categorical" if levels else "continuous"
        if levels:
            words = ", ".join(levels[:_RANGE_WIDTH])
            if len(words) > _RANGE_WIDTH:
                words = f"{len(levels):,} values: {words}"[: _RANGE_WIDTH - 3] + "..."
        else:
            ends = (profile.low[j], profile.high[j]) if profile.seen[j] else ()
            words = " to ".join(figure(end, 6) for end in ends)
        gaps = raw.rows - int(profile.seen[j])
        summaries.append(ColumnSummary(name, left_out.get(name, kind), gaps, words))
    return tuple(summaries)
