"""The checks before every fit, which catch what would silently ruin a graph."""

from dataclasses import replace

import numpy as np

from andrey.data.audit import cautions, faults, indicators, roles, strays
from andrey.data.checks import require_rows
from andrey.data.covariance import square_part
from andrey.data.profile import profile_of, remember_profile
from andrey.data.table import Findings, Table
from andrey.data.types import infer_types
from andrey.errors import InputError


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
    if profile.seen.max() < table.rows and (is_blank := np.isnan(table.values).all(axis=1)).any():
        return examine(replace(table, values=table.values[~is_blank]), finds_codes=finds_codes)
    left_out = roles.unusable_columns(table, profile)
    is_variable = profile.span > 0
    is_variable[list(left_out)] = False
    is_number = is_variable & np.logical_not([*map(bool, table.levels)])
    problems = faults.totals_row(table, profile, is_number)
    problems += strays.doubtful_text(table, is_variable & ~is_number)
    problems += faults.impossible_values(table, profile, is_number)

    raw = table
    table = table.with_columns(dict.fromkeys(left_out, (0.0, None)))
    table, coded = infer_types(table) if finds_codes else (table, [])
    if not problems:
        problems = indicators.dependent_codes(raw, table, coded)
    is_continuous = is_number & np.logical_not([*map(bool, table.levels)])
    skewed, notes = cautions.shapes(raw, profile, is_continuous)
    notes += cautions.rows(raw, profile, is_variable, is_continuous)
    notes += strays.near_twins(table)
    named = {table.names[j]: role for j, role in left_out.items()}
    checked = replace(
        table,
        notes=(*table.notes, *roles.notes_on(named), *notes),
        findings=Findings(named, tuple(coded), skewed),
    )
    return remember_profile(checked, profile) if table is raw else checked, problems
