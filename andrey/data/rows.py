"""Columns that say what each row stands for: a count of observations, or a sampling weight."""

from dataclasses import replace

import numpy as np

from andrey.advice import option
from andrey.data.audit.roles import row_labels
from andrey.errors import InputError, quoted
from andrey.notes import Topic, note
from andrey.tables.table import Table, check_size


def with_counts(table: Table, name: str) -> Table:
    """Each row as many times as that column says, and the column itself gone."""
    counts = _amounts(table, "counts", name)
    if (broken := counts % 1 > 0).any():
        raise InputError(
            f"counts must be whole numbers, but data row {broken.argmax() + 1} of {name!r} holds "
            f"{counts[broken][0]:g}. For sampling weights, use {option('weights', name)}."
        )
    check_size(int(counts.sum()), len(table.names) - 1)
    # Once the rows repeat, their numbers could no longer be told from a variable.
    labels = [table.names[j] for j in row_labels(table) if table.names[j] != name]
    table = _without(table, [name, *labels])
    counted = _at_rows(table, np.repeat(np.arange(len(counts)), counts.astype(int)))
    said = _counted([name], len(counts), counted.rows, labels)
    return replace(counted, notes=(*table.notes, said), is_counted=True)


def with_weights(table: Table, name: str) -> Table:
    """The column becomes the rows' weights. Rows of weight 0 are left out."""
    weights = _amounts(table, "weights", name)
    weighted = replace(_without(table, [name]), weights=weights / weights.max())
    if not weights.all():
        weighted = _at_rows(weighted, weights > 0)
    said = _weighted([name], weighted.rows, weighted.effective_rows)
    return replace(weighted, notes=(*table.notes, said))


def _amounts(table: Table, role: str, name: str) -> np.ndarray:
    j = table.names.index(name)
    amounts = table.values[:, j]
    if table.levels[j]:
        raise InputError(
            f"{role} must be numbers, but {name!r} holds {quoted(table.levels[j] or (), 3)}."
        )
    if (is_wrong := ~(np.isfinite(amounts) & (amounts >= 0))).any():
        found = amounts[is_wrong][0]
        raise InputError(
            f"{role} cannot be negative or missing, but data row {is_wrong.argmax() + 1} of "
            f"{name!r} {'has a gap' if np.isnan(found) else f'holds {found:g}'}."
        )
    if not amounts.any():
        raise InputError(f"The {role} in {name!r} are all 0.")
    return amounts


def _without(table: Table, names: list[str]) -> Table:
    kept = [j for j, name in enumerate(table.names) if name not in names]
    check_size(0, len(kept))
    return table.take(kept)


def _at_rows(table: Table, rows: np.ndarray) -> Table:
    """Without the levels that no longer occur, and with the types still open."""
    return replace(table.take_rows(rows), settled=table.settled)


@note(Topic.TABLE)
def _counted(columns: list[str], rows: int, total: int, labels: list[str]) -> str:
    dropped = f" Left out, as labels of the rows: {quoted(labels)}." if labels else ""
    return f"By {quoted(columns)}, the {rows:,} rows stand for {total:,} observations.{dropped}"


@note(Topic.TABLE)
def _weighted(columns: list[str], rows: int, effective_rows: int) -> str:
    return (
        f"Weighted by {quoted(columns)}, the {rows:,} rows are worth {effective_rows:,} of equal "
        "weight."
    )
