"""The chances of a categorical variable's levels, given whatever else is known in each row."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from functools import partial
from graphlib import TopologicalSorter
from typing import NamedTuple

import numpy as np

from andrey.messages import say
from andrey.networks.distributions import Columns, Distribution
from andrey.workers import Progress

DRAWS = 2000
_LARGEST_FACTOR = 2**18  # in cells for each row. Past it, sampling is far quicker
_CELLS_AT_ONCE = 2**20

Nodes = Mapping[str, Distribution]
Scope = tuple[str, ...]  # sorted, so that a factor's axes are in the order of any wider one's


class Question(NamedTuple):
    """The part of a network that bears on the target, when certain variables are known."""

    families: tuple[str, ...]  # the variables whose distributions enter, parents first
    unknown: Scope  # the target, and the other variables of those families that have no value


def log_joints(nodes: Nodes, target: str, evidence: Columns, rows: int) -> np.ndarray:
    """For each row and level, the log of its chance up to a constant. NaN is an unknown value."""
    logs, done, progress = np.empty((rows, len(nodes[target].levels or ()))), 0, Progress()
    for question, members in _rows_by_question(nodes, target, evidence, rows).items():
        known = {u for v in question.families for u in _family(nodes, v)} - set(question.unknown)
        answer, cells = _method(nodes, target, question)
        # Without evidence, every row has the same answer.
        step = max(_CELLS_AT_ONCE // cells, 1) if known else len(members)
        for start in range(0, len(members), step):
            part = members[start : start + step]
            logs[part] = answer(
                {v: evidence[v][part].astype(int if nodes[v].levels else float) for v in known}
            )
            done += len(part)
            if progress.is_due():
                say(f"Predicting: {done:,} of {rows:,} rows")
    return logs


def markov_blanket(nodes: Nodes, target: str) -> list[str]:
    """Given these, no other variable tells anything about the target."""
    families = [_family(nodes, v) for v in nodes if target in _family(nodes, v)]
    return list({u: None for family in families for u in family if u != target})


def _rows_by_question(
    nodes: Nodes, target: str, evidence: Columns, rows: int
) -> dict[Question, np.ndarray]:
    is_known = np.column_stack([np.ones(rows, bool), *(~np.isnan(c) for c in evidence.values())])
    keys = np.packbits(is_known, axis=1)
    _, firsts, places = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    order = tuple(TopologicalSorter({v: nodes[v].parents for v in sorted(nodes)}).static_order())
    patterns = defaultdict(list)
    for number, row in enumerate(firsts):
        known = {name for name, flag in zip(evidence, is_known[row, 1:], strict=True) if flag}
        patterns[_question(nodes, order, target, known)].append(number)
    return {q: np.flatnonzero(np.isin(places, numbers)) for q, numbers in patterns.items()}


def _question(nodes: Nodes, order: tuple[str, ...], target: str, known: set[str]) -> Question:
    """Only ancestors of what is known or asked matter, and only if unknowns link them to it."""
    ancestors = known | {target}
    entered_by: dict[str, list[str]] = defaultdict(list)
    for v in reversed(order):
        if v in ancestors:
            ancestors.update(nodes[v].parents)
            for u in _family(nodes, v):
                entered_by[u].append(v)
    unknown, families = [target], set()
    for u in unknown:
        for v in entered_by[u]:
            families.add(v)
            unknown += [w for w in _family(nodes, v) if w not in known and w not in unknown]
    return Question(tuple(v for v in order if v in families), tuple(sorted(unknown)))


def _method(
    nodes: Nodes, target: str, question: Question
) -> tuple[Callable[[Columns], np.ndarray], int]:
    """How to answer, and the cells that it holds for each row."""
    if all(nodes[v].levels for v in question.unknown):
        order, largest = _elimination_order(nodes, target, question)
        if largest <= _LARGEST_FACTOR:
            return partial(_eliminate, nodes, question, order), largest
    return partial(_weigh_draws, nodes, target, question), DRAWS


def _elimination_order(nodes: Nodes, target: str, question: Question) -> tuple[list[str], int]:
    """Greedily, the variable whose factors have the smallest product. Also the largest of those."""
    linked: dict[str, set[str]] = {v: set() for v in question.unknown}
    for v in question.families:
        scope = _scope(nodes, v, question.unknown)
        for u in scope:
            linked[u].update(scope)

    def size(v: str) -> int:
        return math.prod(len(nodes[u].levels or ()) for u in linked[v])

    order, largest = [], len(nodes[target].levels or ())
    while len(linked) > 1:
        v = min((u for u in linked if u != target), key=size)
        order.append(v)
        largest = max(largest, size(v))
        neighbours = linked.pop(v) - {v}
        for u in neighbours:
            linked[u] = (linked[u] | neighbours) - {v}
    return order, largest


def _eliminate(nodes: Nodes, question: Question, order: list[str], known: Columns) -> np.ndarray:
    """Variable elimination, in logarithms. A factor's first axis is that of the rows."""
    factors = [_factor(nodes, v, question.unknown, known) for v in question.families]
    for v in order:
        scope, logs = _product([factor for factor in factors if v in factor[0]])
        factors = [factor for factor in factors if v not in factor[0]]
        summed = np.logaddexp.reduce(logs, axis=1 + scope.index(v))
        factors.append((tuple(u for u in scope if u != v), summed))
    return _product(factors)[1]


def _factor(nodes: Nodes, v: str, unknown: Scope, known: Columns) -> tuple[Scope, np.ndarray]:
    scope = _scope(nodes, v, unknown)
    _, *grids = np.ix_([0], *(range(len(nodes[u].levels or ())) for u in scope))
    columns = dict(zip(scope, grids, strict=True))
    for u in set(_family(nodes, v)) - set(scope):
        columns[u] = known[u].reshape(-1, *[1] * len(scope))
    return scope, nodes[v].log_density(columns[v], columns)


def _product(factors: list[tuple[Scope, np.ndarray]]) -> tuple[Scope, np.ndarray]:
    scope = tuple(sorted({v for own, _ in factors for v in own}))
    total = np.zeros(1)
    for own, logs in factors:
        total = total + np.expand_dims(logs, [k for k, v in enumerate(scope, 1) if v not in own])
    return scope, total


def _weigh_draws(nodes: Nodes, target: str, question: Question, known: Columns) -> np.ndarray:
    """Likelihood weighting. Each row and level meets the same random numbers."""
    by_level = []
    for level in range(len(nodes[target].levels or ())):
        rng, logs = np.random.default_rng(0), np.zeros((1, DRAWS))
        columns = {v: column[:, None] for v, column in known.items()} | {target: np.array([level])}
        for v in question.families:
            if v in columns:
                logs = logs + nodes[v].log_density(columns[v], columns)
            else:
                columns[v] = nodes[v].draw(DRAWS, columns, rng)
        by_level.append(np.logaddexp.reduce(logs, axis=1))
    return np.column_stack(by_level)


def _family(nodes: Nodes, v: str) -> tuple[str, ...]:
    return (v, *nodes[v].parents)


def _scope(nodes: Nodes, v: str, unknown: Collection[str]) -> Scope:
    return tuple(sorted(u for u in _family(nodes, v) if u in unknown))
