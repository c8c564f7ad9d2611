"""The checks before every fit, which catch what would silently ruin a graph."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from andrey.advice import option
from andrey.data.audit import (
    alien_rows,
    cautions,
    copies,
    environments,
    faults,
    indicators,
    matrices,
    roles,
    strays,
    tallies,
)
from andrey.data.audit.screening import screen
from andrey.errors import InputError
from andrey.tables.checks import require_rows
from andrey.tables.covariance import square_part
from andrey.tables.profile import Profile, profile_of, remember_profile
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
            f"not data. Give the number of rows behind it with {option('sample_size')}."
        ]
    try:
        require_rows(table)
        if table.covariance is not None:
            return replace(matrices.checked_matrix(table), findings=Findings({})), []
    except InputError as error:
        return table, [str(error)]

    profile = profile_of(table)
    if not profile.is_complete and (is_blank := np.isnan(table.values).all(axis=1)).any():
        return examine(table.at_rows(~is_blank), finds_codes=finds_codes)
    return _examine_rows(table, profile, finds_codes, None)


def _examine_rows(
    table: Table, profile: Profile, finds_codes: bool, kept: np.ndarray | None
) -> tuple[Table, list[str]]:
    """Once alien rows are gone, `kept` holds the positions that the others had."""
    raw, suspects = table, screen(table, profile)
    fixed = environments.fixed_columns(table, profile)
    if not any(suspects) and not any(table.levels) and not fixed:
        return remember_profile(replace(table, findings=Findings({})), profile), []
    left_out = fixed | roles.unusable_columns(raw, profile, suspects.no_variable)

    def numbers(table: Table, columns: Iterable[int]) -> list[int]:
        return [j for j in columns if not table.levels[j] and j not in left_out]

    problems = faults.totals_row(raw, profile, numbers(raw, suspects.total), left_out)
    problems += strays.doubtful_text(raw, left_out)
    problems += faults.impossible_values(raw, profile, numbers(raw, suspects.impossible))
    raw = remember_profile(replace(raw), profile)  # a copy, since the caller's cells may change
    table = raw.with_columns(dict.fromkeys(left_out, (0.0, None)))
    typed, coded = infer_types(table) if suspects.few_valued else (table, [])
    if kept is None and not problems and not raw.is_counted:
        aliens, said = alien_rows.find(typed)
        if said:
            kept = np.delete(np.arange(raw.rows), aliens)
            rest = replace(raw.take_rows(kept), settled=raw.settled, notes=(*raw.notes, *said))
            return _examine_rows(rest, profile_of(rest), finds_codes, kept)
    table, coded = (typed, coded) if finds_codes else (table, [])
    measured = numbers(table, profile.span.nonzero()[0].tolist())
    has_measurements = bool(measured)
    problems = problems or indicators.dependent_codes(raw, table, coded, measured)
    copied, notes = copies.problems_and_notes(table, has_measurements)
    untold, on_counts = tallies.problems_and_notes(raw, profile, left_out)
    problems, notes = problems or copied or untold, notes + on_counts

    row_numbers = range(1, raw.rows + 1) if kept is None else (kept + 1).tolist()
    named = {raw.names[j]: role for j, role in left_out.items()}
    notes += roles.notes_on(named) + strays.near_twins(table, row_numbers)
    notes += cautions.outliers(raw, profile, numbers(table, suspects.outlying), row_numbers)
    if not raw.is_counted and raw.timing is None:
        notes += cautions.serial_rows(raw, profile, numbers(table, suspects.serial))
    # Rows of categories alone repeat of themselves.
    if suspects.repeating and has_measurements and not raw.is_counted:
        notes += cautions.repeated_rows(table.values)
    skewed = cautions.skewed(raw, profile, numbers(table, suspects.skewed))
    checked = replace(
        table, notes=(*table.notes, *notes), findings=Findings(named, tuple(coded), skewed)
    )
    if table is raw:
        return remember_profile(checked, profile), problems
    return remember_profile(checked, profile_of(checked)) if measured else checked, problems
