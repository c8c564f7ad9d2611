"""PCMCI+ (Runge 2020)."""

import math
from typing import Any, NamedTuple, Unpack

import numpy as np

from andrey.data.series.products import shifted_correlation
from andrey.graphs.lags import series_names
from andrey.graphs.marks import ARROW, TAIL
from andrey.independence.base import TestFunction, UserTest
from andrey.independence.fisher_z import FisherZ
from andrey.knowledge import FORBIDDEN
from andrey.methods.constraints.tested import hubs_note
from andrey.methods.entry import method
from andrey.methods.keywords import KnowledgeKeywords
from andrey.methods.series.momentary import Limits, Links, Momentary, lagged_parents, skeleton
from andrey.methods.series.orienting import Directions
from andrey.methods.series.testing import NOTHING, Tests, one_by_one, partial_correlation_tests
from andrey.models import Model, model_for
from andrey.models.linear import LinearModel
from andrey.models.problem import Problem
from andrey.notes import Note, Topic, note
from andrey.result import StructureOutput
from andrey.tables.table import Table

_ALPHA = 0.01
_MOST_WITHIN = 8  # the sets of a step's neighbours double with each one more
_BUDGET = 50_000


@method
def pcmciplus(
    data: Any,
    *,
    alpha: float | None = None,
    indep_test: str | TestFunction | None = None,
    max_depth: int | None = None,
    **shared: Unpack[KnowledgeKeywords],
) -> StructureOutput:
    """Learn lagged and same-step links between series by testing conditional independence.

    Parameters
    ----------
    data : table
        The series, with a row for each step.
    lags : int or "auto"
        How many steps back causes may lie. By default it is chosen.
    alpha : float
        A link is removed if some test's p-value exceeds this. By default 0.01.
    indep_test : str or function, optional
        As for `pc`. "fisherz" is here the t test of a partial correlation. A function gets
        positions in the window: `lag * columns + column`, for up to twice `lags`.
    max_depth : int, optional
        The most series of the same step that a test conditions on. By default 8, or fewer at a
        series whose neighbours have too many sets, which a note then names.
    **shared
        The table and knowledge keywords of `andrey.fit`.

    Returns
    -------
    StructureOutput
        A PDAG with lags, whose edges have their highest `p_value`. An edge that the tests would
        have point both ways is open, and listed in `metadata["conflicts"]`.

    Raises
    ------
    InputError
        If the table or a keyword does not suit the method.

    References
    ----------
    Runge (2020). Discovering contemporaneous and lagged causal relations in autocorrelated
    nonlinear time series datasets. UAI.

    Examples
    --------
    >>> data = andrey.data.simulate("series", d=2, n=300).data
    >>> andrey.pcmciplus(data, lags=1).summary_edges()[0]
    SummaryEdge(source='x0', mark='-->', target='x1', lags=(0,))
    """
    window, alpha = data, float(alpha or _ALPHA)
    most = _MOST_WITHIN if max_depth is None else int(max_depth)
    d = len(series_names(window.names))
    shown = window.take(range(d * (window.recipe.lags + 1)))
    tests, name, has_signs, deep = _chosen_tests(window, indep_test, alpha)
    problem = Problem.of(shown, np.arange(len(shown.names)), shared.get("knowledge"))
    problem.notes, problem.missing = deep.notes, deep.missing
    rules = problem.rules[:, :d].copy()
    is_unused = np.ones(len(window.names), bool)
    is_unused[deep.columns] = False
    rules[is_unused[: len(rules)]] = rules[:, is_unused[:d]] = FORBIDDEN

    limits = Limits(np.full(d, min(most, d)), _BUDGET if max_depth is None else math.inf)
    momentary = Momentary(tests, lagged_parents(tests, rules, alpha))
    links = skeleton(momentary, rules, alpha, limits)
    directions = Directions(links, rules)
    directions.find(momentary, alpha, limits)

    xs, ys = np.nonzero(links.is_linked)
    marks = np.zeros(problem.rules.shape, np.int8)
    marks[xs, ys], marks[ys, xs] = TAIL, np.where(xs < d, TAIL, ARROW)
    for cause, effect in directions.arrows:
        marks[effect, cause] = ARROW
    names = shown.names
    conflicts = [
        {"type": "both_ways", "nodes": [names[a], names[b]]}
        for a, b in sorted(directions.conflicts)
        if a < b
    ]
    problem.notes += [_both_ways(len(conflicts))] if conflicts else []
    problem.notes += _notes_on_untried(problem, links, limits.reach, most)
    params = {"alpha": alpha, "indep_test": name, "max_depth": max_depth}
    result = problem.output(marks, "pdag", "pcmciplus", params, conflicts=conflicts)
    pairs = [(names[x], names[y]) for x, y in zip(xs.tolist(), ys.tolist(), strict=True)]
    found = {"p_value": links.p_values}
    if has_signs:
        found["strength"] = links.strengths
    for key, values in found.items():
        result = result.with_attribute(key, dict(zip(pairs, values[xs, ys].tolist(), strict=True)))
    return result


class _Chosen(NamedTuple):
    tests: Tests
    name: str
    has_signs: bool  # the strengths are partial correlations
    problem: Problem  # over the whole window, which reaches twice as far back as the graph


def _chosen_tests(window: Table, indep_test: str | TestFunction | None, alpha: float) -> _Chosen:
    variables = np.full(len(window.names), NOTHING)
    if callable(indep_test):
        columns = np.arange(len(variables))
        tests = one_by_one(UserTest(indep_test, columns), columns)
        return _Chosen(tests, "custom", False, Problem.of(window, columns, None))
    is_linear = indep_test in (None, LinearModel.default_test) and not any(window.levels)
    if is_linear and (correlation := shifted_correlation(window)) is not None:
        columns = np.arange(len(variables))
        tests = partial_correlation_tests(correlation, columns, window.effective_rows, alpha)
        return _Chosen(tests, LinearModel.default_test, True, Problem.of(window, columns, None))
    model: Model
    if is_linear:
        # The series have been checked, and their window may be wider than it is long.
        model = LinearModel.over(window, None, canonical=False, checks_dependence=False)
    else:
        model = model_for(window, indep_test=indep_test)
    variables[model.problem.columns] = np.arange(len(model.problem.columns))
    test, name = model.test(indep_test), indep_test or str(model.default_test)
    if isinstance(test, FisherZ):
        tests = partial_correlation_tests(test.correlation, variables, test.rows, alpha)
        return _Chosen(tests, name, True, model.problem)
    return _Chosen(one_by_one(test, variables), name, False, model.problem)


def _notes_on_untried(problem: Problem, links: Links, reach: np.ndarray, most: int) -> list[Note]:
    is_cut_short = links.is_linked[: len(reach)].sum(axis=0) > reach + 1
    notes = [_few_conditions(most)] if is_cut_short[reach == most].any() else []
    if len(hubs := np.flatnonzero(is_cut_short & (reach < most))):
        notes.append(hubs_note(problem.names()[hubs], reach[hubs]))
    return notes


@note(Topic.SEARCH)
def _both_ways(count: int) -> str:
    return (
        f"The tests disagree on the direction of {count} edge{'s' * (count > 1)}, left open and "
        "listed under 'conflicts' in the metadata."
    )


@note(Topic.SEARCH)
def _few_conditions(size: int) -> str:
    return (
        f"No test conditioned on more than {size} series of a step, so some edges may be indirect."
    )
