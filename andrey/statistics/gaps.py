"""Which cells of a table are missing, for the notes and the metadata of a result."""

from collections.abc import Sequence

import numpy as np

from andrey.notes import Note, Topic, note
from andrey.statistics.products import products_of
from andrey.tables.profile import profile_of
from andrey.tables.table import Table

_COLUMNS_LISTED = 6


def gap_counts(table: Table) -> dict[str, int]:
    """The columns that have gaps, and how many each has."""
    profile = profile_of(table)
    if profile.is_complete:
        return {}
    counts = table.rows - profile.seen
    return {table.names[j]: int(counts[j]) for j in np.flatnonzero(counts).tolist()}


def gaps_note(table: Table, treatments: Sequence[str] = ()) -> Note:
    """For a table that has gaps. Each treatment is a sentence on what is done about them."""
    counts = gap_counts(table)
    ranked = sorted(counts, key=lambda name: (-counts[name], name))
    complete = table.rows - int(np.isnan(table.values).any(axis=1).sum())
    return _gaps(ranked, [counts[name] for name in ranked], complete, table.rows, [*treatments])


@note(Topic.GAPS)
def _gaps(
    columns: list[str], counts: list[int], complete: int, rows: int, treatments: list[str]
) -> str:
    shown = zip(columns[:_COLUMNS_LISTED], counts, strict=False)
    listed = [f"{count:,} in {name!r}" for name, count in shown]
    if rest := counts[_COLUMNS_LISTED:]:
        listed.append(f"{sum(rest):,} in {len(rest):,} more columns")
    sentence = f"Missing values: {', '.join(listed)}; {complete:,} of {rows:,} rows are complete."
    return " ".join([sentence, *treatments])


def shared_rows(table: Table, columns: np.ndarray) -> np.ndarray:
    """For each pair of these columns, in how many rows both have a value."""
    shared = np.zeros((len(columns),) * 2)
    step = 2**22 // len(table.names) + 1
    for start in range(0, table.rows, step):
        is_seen = (~np.isnan(table.values[start : start + step]))[:, columns].astype(np.float32)
        shared += products_of(is_seen.T)
    return shared
