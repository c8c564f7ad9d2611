"""The rows of several environments that bear on one effect."""

from dataclasses import replace

import numpy as np

from andrey.analysis.changes import changes_in
from andrey.analysis.plan import Plan
from andrey.errors import InputError, quoted
from andrey.graphs.cycles import reach
from andrey.graphs.marks import ARROW, NONE
from andrey.graphs.structure import GraphStructure
from andrey.scores.changes import CHANGED, SAME, SET
from andrey.tables.table import Table


def rows_for_effect(
    table: Table, graph: GraphStructure | None, plan: Plan, ends: tuple[str, str], is_direct: bool
) -> tuple[Table, list[str]]:
    """Without the environments that cut the effect's path, and with notes that say so.

    A regression allows for the mean of each environment that is left. Those that change nothing on
    the path become one, so that what they do to the cause counts as evidence. That needs the
    graph's own adjustment: with the user's, `graph` is None.
    """
    if (found := table.environments) is None:
        return table, []
    x, y = map(table.names.index, ends)
    kinds, has_drift, _ = changes_in(table, graph, plan)
    path = [y] if graph is None or is_direct else _carriers(graph, x, y)
    cuts = np.isin(kinds[path], (SET, CHANGED))
    is_cut, names = cuts.sum(axis=0) > 0, np.array(found.names, object)
    setters = [table.names[v] for v, own in zip(path, cuts, strict=True) if own.any()]
    if is_cut.all():
        raise InputError(
            f"Every environment sets {quoted(setters)}, or one of them, so no row shows the effect "
            f"of {ends[0]!r} on {ends[1]!r}."
        )
    notes = [f"This allows for the differences between the environments of {found.column!r}."]
    if is_cut.any():
        notes.append(
            f"The rows of {quoted(names[is_cut])} are left out, since the effect's path is cut "
            f"there, at {quoted(setters)}."
        )
    codes = np.arange(len(names))
    if graph is not None and not has_drift:
        is_plain = (kinds[path] == SAME).all(axis=0)
        codes[is_plain] = is_plain.argmax()
    merged = replace(table, environments=found._replace(codes=codes[found.codes]))
    return merged.at_rows(np.flatnonzero(~is_cut[found.codes])), notes


def _carriers(graph: GraphStructure, x: int, y: int) -> list[int]:
    """The outcome, and whatever may lie on a path to it from the cause."""
    marks = graph.to_numpy()
    may_cause = (marks != NONE) & (marks != ARROW)
    may_cause[y], may_cause[:, x] = False, False
    below = reach([x], lambda v: np.flatnonzero(may_cause[v]).tolist())
    above = reach([y], lambda v: np.flatnonzero(may_cause[:, v]).tolist())
    return sorted((below & above | {y}) - {x})
