"""The checks before every fit, which catch what would silently ruin a graph."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from andrey.data.audit import cautions, copies, faults, indicators, roles, strays, tallies
from andrey.data.audit.screening import screen
from andrey.errors import InputError
from andrey.tables.checks import require_rows
from andrey.tables.covariance import square_part
from andrey.tables.profile import profile_of, remember_profile
from andrey.tables.table import Findings, Table
from andrey.tables.types import infer_types


def audited(table: Table, *, finds_codes: bool = True) -> Table:
    """The table ready for a search, with notes on it. Raises for what the user must settle.

    With `finds_codes`, numbers with few distinct values become categories.
    """
    if table.findings is not None:
        return table
    checked, problems = examine(table, finds_codes=finds_codes)
    if problems:
        raise InputError(problems[0])
    return checked


def examine(table: Table, *, finds_codes: bool = True) -> tuple[Table, list[str]]:
    """The same, but with every problem listed. A column that has one is left as it is."""
    if table.covariance is None and square_part(table) is not None:
        return table, [
            "This table is square and symmetric, so it is a covariance or correlation matrix and "
            "not data. Give the number of rows behind it with --sample-size."
        ]
    try:
        require_rows(table)
    except InputError as error:
        return table, [str(error)]
    if table.covariance is not None:
        return replace(table, findings=Findings({})), []

    profile = profile_of(table)
    if not profile.is_complete and (is_blank := np.isnan(table.values).all(axis=1)).any():
        return examine(table.at_rows(~is_blank), finds_codes=finds_codes)
    raw, suspects = table, screen(table, profile)
    if not any(suspects) and not any(table.levels):
        return remember_profile(replace(table, findings=Findings({})), profile), []
    left_out = roles.unusable_columns(raw, profile, suspects.no_variable)

    def numbers(table: Table, columns: Iterable[int]) -> list[int]:
        return [j for j in columns if not table.levels[j] and j not in left_out]

    problems = faults.totals_row(raw, profile, numbers(raw, suspects.total), left_out)
    problems += strays.doubtful_text(raw, left_out)
    problems += faults.impossible_values(raw, profile, numbers(raw, suspects.impossible))
    table = raw.with_columns(dict.fromkeys(left_out, (0.0, None)))
    table, coded = infer_types(table) if finds_codes and suspects.few_valued else (table, [])
    problems = problems or indicators.dependent_codes(raw, table, coded)
    has_measurements = bool(numbers(table, profile.span.nonzero()[0].tolist()))
    copied, notes = copies.problems_and_notes(table, has_measurements)
    untold, on_counts = tallies.problems_and_notes(raw, profile, left_out)
    problems, notes = problems or copied or untold, notes + on_counts

    named = {raw.names[j]: role for j, role in left_out.items()}
    notes += roles.notes_on(named) + strays.near_twins(table)
    notes += cautions.outliers(raw, profile, numbers(table, suspects.outlying))
    if not raw.is_counted:
        notes += cautions.serial_rows(raw, profile, numbers(table, suspects.serial))
    # Rows of categories alone repeat of themselves.
    if suspects.repeating and has_measurements and not raw.is_counted:
        notes += cautions.repeated_rows(table.values)
    skewed = tuple(raw.names[j] for j in numbers(table, suspects.skewed))
    checked = replace(
        table, notes=(*table.notes, *notes), findings=Findings(named, tuple(coded), skewed)
    )
    return remember_profile(checked, profile) if table is raw else checked, problems
