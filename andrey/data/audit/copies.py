"""Categorical columns that are one variable under other labels, as 0 and 1 beside no and yes."""

from collections import defaultdict

import numpy as np

from andrey.advice import option
from andrey.errors import quoted
from andrey.notes import Note, Topic, note
from andrey.tables.table import Table

_ROWS_SCREENED = 256
_LEAST_OFF_MODE = 10  # two columns that hardly vary may agree by chance


def problems_and_notes(table: Table, has_measurements: bool) -> tuple[list[str], list[Note]]:
    """Among categories alone a copy may be a true mechanism, and counts can handle it."""
    groups = _copies(table)
    if not groups:
        return [], []
    if has_measurements:
        return [
            f"Columns {quoted(names)} are the same categories under other labels. Remove "
            f"{'one' if len(names) == 2 else 'all but one'}."
            for names in groups
        ], []
    return [], [_copied_categories(groups[0], len(groups) - 1)]


@note(Topic.TABLE)
def _copied_categories(columns: list[str], more_groups: int) -> str:
    others = f", and so are those of {more_groups} more groups" if more_groups else ""
    return (
        f"Columns {quoted(columns)} are the same categories under other labels{others}. The data "
        "cannot tell which copy an edge belongs to. Unless one causes the other, leave one out "
        f"with {option('exclude')}."
    )


def _copies(table: Table) -> list[list[str]]:
    """The groups of columns that split the rows alike."""
    columns = [j for j, levels in enumerate(table.levels) if len(levels or ()) > 1]
    if len(columns) < 2:
        return []
    # Copies change from one row to the next in the same places, whatever their labels.
    head = table.values[:_ROWS_SCREENED, columns]
    changes = np.packbits(head[1:] != head[:-1], axis=0)
    alike = defaultdict(list)
    for j, pattern in zip(columns, changes.T, strict=True):
        alike[len(table.levels[j] or ()), pattern.tobytes()].append(j)

    by_partition = defaultdict(list)
    for j in (j for group in alike.values() if len(group) > 1 for j in group):
        _, first, inverse, sizes = np.unique(table.values[:, j], True, True, True)
        if table.rows - sizes.max() >= _LEAST_OFF_MODE:
            by_partition[hash(first[inverse].tobytes())].append(table.names[j])
    return [names for names in by_partition.values() if len(names) > 1]
