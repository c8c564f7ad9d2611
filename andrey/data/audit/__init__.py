"""The checks before every fit, which catch what would silently ruin a graph."""

from collections.abc import Container, Iterable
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
    suspects = screen(table, profile)
    left_out = environments.fixed_columns(table, profile)
    left_out |= roles.unusable_columns(table, profile, suspects.no_variable)
    if not any(suspects) and not any(table.levels) and not left_out:
        return remember_profile(replace(table, findings=Findings({})), profile), []

    raw = remember_profile(replace(table), profile)  # a copy, since the caller's cells may change
    problems = faults.totals_row(raw, profile, _numbers(raw, suspects.total, left_out), left_out)
    problems += strays.doubtful_text(raw, left_out)
    problems += faults.impossible_values(raw, profile, _numbers(raw, suspects.impossible, left_out))
    untyped = raw.with_columns(dict.fromkeys(left_out, (0.0, None)))
    typed, coded = infer_types(untyped) if suspects.few_valued else (untyped, [])
    if kept is None and not problems and not raw.is_counted:
        aliens, said = alien_rows.find(typed)
        if said:
            kept = np.delete(np.arange(raw.rows), aliens)
            rest = replace(raw.take_rows(kept), settled=raw.settled, notes=(*raw.notes, *said))
            return _examine_rows(rest, profile_of(rest), finds_codes, kept)
    table, coded = (typed, coded) if finds_codes else (untyped, [])

    measured = _numbers(table, profile.span.nonzero()[0].tolist(), left_out)
    problems = problems or indicators.dependent_codes(raw, table, coded, measured)
    copied, on_copies = copies.problems_and_notes(table, bool(measured))
    untold, on_counts = tallies.problems_and_notes(raw, profile, left_out)
    row_numbers = range(1, raw.rows + 1) if kept is None else (kept + 1).tolist()
    named = {raw.names[j]: role for j, role in left_out.items()}
    notes = on_copies + on_counts + roles.notes_on(named) + strays.near_twins(table, row_numbers)
    notes += cautions.notes_on(raw, profile, suspects, set(measured), row_numbers)
    skewed = cautions.skewed(raw, profile, _numbers(table, suspects.skewed, left_out))
    checked = replace(
        table, notes=(*table.notes, *notes), findings=Findings(named, tuple(coded), skewed)
    )
    if table is raw or measured:
        remember_profile(checked, profile_of(table))
    return checked, problems or copied or untold


def _numbers(table: Table, columns: Iterable[int], left_out: Container[int]) -> list[int]:
    return [j for j in columns if not table.levels[j] and j not in left_out]
