"""Trees: Chow and Liu's (1968), and the classifiers of Friedman, Geiger and Goldszmidt (1997)."""

from typing import Any, Unpack

import numpy as np

from andrey.advice import is_offered, option
from andrey.compiled import kernel
from andrey.data.selection import select
from andrey.errors import InputError, suggestion
from andrey.graphs.marks import ARROW, TAIL
from andrey.methods.entry import method
from andrey.methods.keywords import TableKeywords
from andrey.methods.orders.quick import find_dag
from andrey.models import Model, ScoreSettings, model_for
from andrey.models.problem import Problem
from andrey.notes import Topic, note
from andrey.result import StructureOutput
from andrey.scores.bound import bind
from andrey.scores.interface import TIE, Score, family_cost
from andrey.tables.table import Table
from andrey.workers import Clock, Worker, must_stop, run_alone

_UNPENALISED = ScoreSettings(lambda_value=None, edge_cost=None)


@method
def chow_liu(
    data: Any, *, root: str | None = None, **shared: Unpack[TableKeywords]
) -> StructureOutput:
    """Learn the tree of the greatest total mutual information.

    Parameters
    ----------
    data : table
        Anything that `andrey.fit` takes.
    root : str, optional
        The arrows point away from this column. By default it is the one that shares the most
        information with the others.
    **shared
        The table keywords of `andrey.fit`.

    Returns
    -------
    StructureOutput
        A DAG, whose arrows make no causal claim.

    Raises
    ------
    InputError
        If `root` is no column that varies, or the table or a keyword does not suit.

    References
    ----------
    Chow and Liu (1968).

    Examples
    --------
    >>> data = andrey.data.load_dataset("asia", n=500).data
    >>> andrey.chow_liu(data, root="smoke").parents("lung")
    ['smoke']
    """
    model = model_for(data)
    marks, root = _tree(model, root, [])
    model.problem.notes.append(_no_claim("root"))
    return model.problem.output(marks, "dag", "chow_liu", {"root": root})


@method
def tan(
    data: Any,
    *,
    class_node: str | None = None,
    root: str | None = None,
    **shared: Unpack[TableKeywords],
) -> StructureOutput:
    """Tree-augmented naive Bayes: `class_node` points at every column, and those form a tree.

    Parameters
    ----------
    data : table
        Anything that `andrey.fit` takes.
    class_node : str
        The column to predict, which must be categorical.
    root : str, optional
        The root of the tree, as for `chow_liu`.
    **shared
        The table keywords of `andrey.fit`.

    Returns
    -------
    StructureOutput
        A DAG for `andrey.fit_parameters`, whose arrows make no causal claim.

    Raises
    ------
    InputError
        If `class_node` is missing or is no column that varies, or the table does not suit.

    References
    ----------
    Friedman, Geiger and Goldszmidt (1997).

    Examples
    --------
    >>> data = andrey.data.load_dataset("asia", n=500, categorical=True).data
    >>> sorted(andrey.tan(data, class_node="smoke", root="bronc").parents("dysp"))
    ['bronc', 'smoke']
    """
    model, label = _classifier(data, class_node)
    marks, root = _tree(model, root, [label])
    return _with_class(model.problem, marks, label, "tan", {"class_node": class_node, "root": root})


@method
def naive_bayes(
    data: Any, *, class_node: str | None = None, **shared: Unpack[TableKeywords]
) -> StructureOutput:
    """Give the graph of a naive Bayes classifier: `class_node` points at every other column.

    Parameters
    ----------
    data : table
        Anything that `andrey.fit` takes.
    class_node : str
        The column to predict, which must be categorical.
    **shared
        The table keywords of `andrey.fit`.

    Returns
    -------
    StructureOutput
        A DAG for `andrey.fit_parameters`, whose arrows make no causal claim.

    Raises
    ------
    InputError
        If `class_node` is missing or is no column that varies, or the table does not suit.

    References
    ----------
    Friedman, Geiger and Goldszmidt (1997).

    Examples
    --------
    >>> data = andrey.data.load_dataset("asia", n=500, categorical=True).data
    >>> andrey.naive_bayes(data, class_node="smoke").parents("bronc")
    ['smoke']
    """
    model, label = _classifier(data, class_node)
    marks = np.zeros(model.problem.rules.shape, np.int8)
    return _with_class(model.problem, marks, label, "naive_bayes", {"class_node": class_node})


def _classifier(table: Table, class_node: str | None) -> tuple[Model, int]:
    if class_node is None:
        how = f"with {option('class_node')}" if is_offered("class_node") else "when you fit it"
        raise InputError(
            f"A classifier needs its class_node, the column to predict. Name it {how}."
        )
    if class_node in table.names and table.levels[table.names.index(class_node)] is None:
        if (table.values[:, table.names.index(class_node)] % 1 > 0).any():
            raise InputError(f"class_node must be categorical, but {class_node!r} is continuous.")
        table = select(table, categorical=[class_node])
    model = model_for(table)
    return model, _variable(model.problem, "class_node", class_node)


def _with_class(
    problem: Problem, marks: np.ndarray, label: int, algorithm: str, params: dict[str, Any]
) -> StructureOutput:
    marks[label], marks[:, label], marks[label, label] = TAIL, ARROW, 0
    problem.notes.append(_no_claim("class"))
    return problem.output(marks, "dag", algorithm, params)


def _variable(problem: Problem, keyword: str, name: str) -> int:
    names = problem.names().tolist()
    if name in problem.table.names and name not in names:
        raise InputError(f"{keyword} cannot be {name!r}, which does not vary.")
    if name not in names:
        raise InputError(f"{keyword} must be a column, not {name!r}{suggestion(name, names)}.")
    return names.index(name)


def _tree(model: Model, root: str | None, given: list[int]) -> tuple[np.ndarray, str | None]:
    """Prim's algorithm, on the information that each pair shares beyond `given`."""
    d = len(model.problem.columns)
    marks, shared = np.zeros((d, d), np.int8), np.zeros((d, d))
    outside = np.isin(np.arange(d), given, invert=True)
    if not outside.any():
        return marks, None
    score = bind(model.for_scoring(find_dag, Clock()).scores(_UNPENALISED, 2)())
    run_alone(
        lambda worker: _share(score, np.array([*given, 0]), outside, shared, worker),
        d * model.problem.rows < 100_000,
        lambda done: f"Mutual information: {done:,} of {d:,} variables",
    )
    shared = np.rint(shared / TIE)  # so that rounding breaks no tie
    # The tree grows from the same variable whatever the root, so that the root only turns arrows.
    centre = newest = int(np.where(outside, shared.sum(axis=1), -np.inf).argmax())
    start = centre if root is None else _variable(model.problem, "root", root)
    if start in given:
        raise InputError("root must be another column than class_node.")
    best, parent = np.full(d, -np.inf), np.full(d, centre)
    outside[centre] = False
    while outside.any():
        closer = outside & (shared[newest] > best)
        best[closer], parent[closer] = shared[newest, closer], newest
        newest = int(np.where(outside, best, -np.inf).argmax())
        outside[newest] = False
        marks[parent[newest], newest], marks[newest, parent[newest]] = TAIL, ARROW
    v = start
    while v != centre:
        marks[v, parent[v]], marks[parent[v], v] = TAIL, ARROW
        v = parent[v]
    return marks, model.problem.names()[start]


@kernel
def _share(
    score: Score, family: np.ndarray, is_feature: np.ndarray, shared: np.ndarray, worker: Worker
) -> None:
    """Twice the rows times the mutual information, given all of `family` but its last place."""
    for y in range(len(shared)):
        worker.done[0] = y
        if is_feature[y] and not must_stop(worker.stop):
            alone = family_cost(score, y, family[:-1])
            for x in range(y):
                if is_feature[x]:
                    family[-1] = x
                    shared[x, y] = shared[y, x] = alone - family_cost(score, y, family)


@note(Topic.SEARCH)
def _no_claim(choice: str) -> str:
    return (
        f"The arrows follow from the choice of {choice}. They describe the table, and claim no "
        "cause."
    )
