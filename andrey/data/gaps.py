"""Which cells of a table are missing, for the notes and the metadata of a result."""

import numpy as np

from andrey.data.profile import profile_of
from andrey.data.table import Table

_COLUMNS_LISTED = 6


def gap_counts(table: Table) -> dict[str, int]:
    """The columns that have gaps, and how many each has."""
    profile = profile_of(table)
    if profile.is_complete:
        return {}
    counts = table.rows - profile.seen
    return {table.names[j]: int(counts[j]) for j in np.flatnonzero(counts).tolist()}


def gaps_note(table: Table) -> str:
    counts = gap_counts(table)
    if not counts:
        return ""
    ranked = sorted(counts, key=lambda name: (-counts[name], name))
    listed = [f"{counts[name]:,} in {name!r}" for name in ranked[:_COLUMNS_LISTED]]
    if rest := ranked[_COLUMNS_LISTED:]:
        listed.append(f"{sum(counts[name] for name in rest):,} in {len(rest):,} more columns")
    complete = table.rows - int(np.isnan(table.values).any(axis=1).sum())
    return f"Missing values: {', '.join(listed)}; {complete:,} of {table.rows:,} rows are complete."


def shared_rows(table: Table, columns: np.ndarray) -> np.ndarray:
    """For each pair of these columns, in how many rows both have a value."""
    shared = np.zeros((len(columns),) * 2)
    step = 2**22 // len(table.names) + 1
    for start in range(0, table.rows, step):
        is_seen = (~np.isnan(table.values[start : start + step]))[:, columns].astype(np.float32)
        shared += is_seen.T @ is_seen
    return shared
