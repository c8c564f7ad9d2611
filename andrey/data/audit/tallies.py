"""Tables that list each combination of levels once, beside how often it was observed."""

import re
from collections.abc import Container

import numpy as np

from andrey.advice import option
from andrey.notes import Note, Topic, note
from andrey.tables.profile import Profile
from andrey.tables.table import Table

_NAME = re.compile(r"n|freq(uency|uencies)?|counts?|n_?obs|tally", re.IGNORECASE)
_MOST_ROWS = 100_000
# The share of all combinations that are listed. Below it, rows may differ by chance.
_LEAST_FILL, _LEAST_FILL_IF_NAMED = 0.7, 0.3


def problems_and_notes(
    table: Table, profile: Profile, left_out: Container[int]
) -> tuple[list[str], list[Note]]:
    """An experiment with one run in each cell looks the same, so only its name can stop a fit."""
    if table.is_counted or table.weights is not None or table.rows > _MOST_ROWS:
        return [], []
    kept = [j for j in np.flatnonzero(profile.span).tolist() if j not in left_out]
    named = [j for j in kept if _NAME.fullmatch(table.names[j])]
    candidates = named or [j for j in kept if not table.levels[j]]
    if len(candidates) != 1 or len(kept) < 3:
        return [], []
    j, name = candidates[0], table.names[candidates[0]]
    if table.levels[j] or name in table.settled or profile.fraction[j] or profile.low[j] < 0:
        return [], []
    others = table.values[:, [k for k in kept if k != j]]
    combinations = np.prod([float(len(np.unique(column))) for column in others.T])
    if table.rows < (_LEAST_FILL_IF_NAMED if named else _LEAST_FILL) * combinations:
        return [], []
    if len(np.unique(others, axis=0)) < table.rows:
        return [], []
    found = _table_of_counts([name])
    return ([str(found)], []) if named else ([], [found])


@note(Topic.TABLE)
def _table_of_counts(columns: list[str]) -> str:
    [name] = columns
    return (
        f"Each combination of the other columns has one row, so {name!r} looks like the count of "
        f"each. If it is, pass {option('counts', name)}; if it was measured, pass "
        f"{option('continuous', [name])}."
    )
