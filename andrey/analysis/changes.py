"""What each environment did to each column, for the steps that follow a fit."""

from typing import NamedTuple

import numpy as np

from andrey.analysis.plan import Plan
from andrey.graphs.marks import ARROW
from andrey.graphs.structure import GraphStructure
from andrey.methods.blind import extendable
from andrey.models.environments.choice import environment_model
from andrey.models.environments.findings import notes_on_changes
from andrey.notes import Note
from andrey.scores.changes import KINDS, SAME, SET
from andrey.tables.table import Table


class TableChanges(NamedTuple):
    kinds: np.ndarray  # [column, environment], as the table numbers them
    has_drift: bool = False
    notes: tuple[Note, ...] = ()


def changes_in(table: Table, graph: GraphStructure | None, plan: Plan) -> TableChanges:
    """Those that the fit recorded; or for other rows or another graph, those that the graph needs.

    The table starts with the graph's columns. Without a DAG, only named targets are known.
    """
    found = table.environments
    assert found is not None
    place = {name: j for j, name in enumerate(table.names)}
    number = {name: e for e, name in enumerate(found.names)}
    kinds = np.full((len(place), len(number)), SAME)
    for name, targets in found.targets.items():
        kinds[[place[v] for v in targets if v in place], number[name]] = SET
    if plan.environments and number.keys() <= plan.environments.rows.keys():
        for change in plan.environments.changes:
            if change.column in place and change.environment in number:
                kinds[place[change.column], number[change.environment]] = KINDS.index(change.kind)
        return TableChanges(kinds, plan.environments.drift > 0)
    if graph is None or graph.kind in ("mag", "pag"):
        return TableChanges(kinds, has_drift=True)

    own = table.take(range(len(graph.labels)))
    model = environment_model(own, None, plan.chosen.get("model"))
    columns, names = model.problem.columns, model.design.names
    marks = extendable(graph, own).to_dag().to_numpy()[np.ix_(columns, columns)]
    dag = [np.flatnonzero(row == ARROW).tolist() for row in marks]
    model = model.fitted_to(dag)
    changes = model.changes(dag)
    kinds[np.ix_(columns, np.array([number[name] for name in names]))] = changes.kinds
    notes = notes_on_changes(model.problem.names(), model.design, changes, model.drift)
    return TableChanges(kinds, model.drift > 0, tuple(notes))
