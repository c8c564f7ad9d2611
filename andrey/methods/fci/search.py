"""FCI (Spirtes, Glymour and Scheines 2000), and GFCI (Ogarrio, Spirtes and Ramsey 2016)."""

from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from andrey.errors import quoted
from andrey.graphs.marks import NONE, positions
from andrey.independence.base import TestFunction
from andrey.independence.skeleton import ADJACENT, Skeleton
from andrey.methods.constraints.tested import TestedProblem
from andrey.methods.default.reading import read
from andrey.methods.default.sureness import with_confidences
from andrey.methods.default.verdict import described
from andrey.methods.entry import method
from andrey.methods.fci.distant import MOST_SETS, remove_distant_links
from andrey.methods.fci.orientation import orient
from andrey.methods.fci.separators import Separator, Separators
from andrey.methods.fci.start import complete_start, scored_start
from andrey.methods.keywords import ScoreKeywords, TestKeywords
from andrey.methods.orders.annealing import anneal
from andrey.methods.orders.quick import find_dag
from andrey.methods.scored import ScoredProblem
from andrey.models import model_for
from andrey.models.choice import model_keywords
from andrey.models.problem import Problem
from andrey.models.tags import TESTS
from andrey.notes import Topic, note
from andrey.result import StructureOutput
from andrey.workers import Clock

_SHARE_FOR_SCORES = 0.7  # of a time limit


@method
def fci(
    data: Any,
    *,
    alpha: float | None = None,
    indep_test: str | TestFunction | None = None,
    collider_rule: str | None = None,
    max_depth: int | None = None,
    threads: int | None = None,
    **shared: Unpack[TestKeywords],
) -> StructureOutput:
    """Learn a PAG by testing conditional independence, allowing for unmeasured common causes.

    Parameters
    ----------
    data : table
        Anything that `andrey.fit` takes.
    alpha, indep_test, collider_rule, max_depth
        As for `pc`. Every collider rule gives a valid PAG.
    threads, outliers, **shared
        As for `andrey.fit`, with its table and knowledge keywords.

    Returns
    -------
    StructureOutput
        A PAG. `metadata["conflicts"]` lists the tests' verdicts that it contradicts.

    Raises
    ------
    InputError
        If the table or a keyword does not suit the method.

    References
    ----------
    Spirtes, Glymour and Scheines (2000). Zhang (2008), for the orientation rules.

    Examples
    --------
    >>> data = andrey.data.load_dataset("asia", n=500).data
    >>> result = andrey.fci(data, columns=["tub", "lung", "either"])
    >>> [" ".join(edge) for edge in result.structure.edges()]
    ['tub o-> either', 'lung o-> either']
    """
    tested = TestedProblem.of(
        "fci",
        data,
        shared,
        threads,
        is_textbook=collider_rule == "sepsets",
        alpha=alpha,
        indep_test=indep_test,
        collider_rule=collider_rule,
        max_depth=max_depth,
    )
    return _test_and_orient(tested, complete_start(tested), None)


@method
def gfci(
    data: Any,
    *,
    alpha: float | None = None,
    indep_test: str | TestFunction | None = None,
    collider_rule: str | None = None,
    max_depth: int | None = None,
    time_limit: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    **shared: Unpack[ScoreKeywords],
) -> StructureOutput:
    """Learn a PAG: find a DAG as `andrey.fit` does, then test the edges that hidden causes may add.

    Parameters
    ----------
    data : table
        Anything that `andrey.fit` takes.
    alpha, indep_test, collider_rule, max_depth
        As for `pc`.
    time_limit : float, optional
        As for `auto`.
    seed, threads, **shared
        As for `andrey.fit`, with its table, knowledge and score keywords.

    Returns
    -------
    StructureOutput
        A PAG. `metadata["conflicts"]` lists the tests' verdicts that it contradicts.

    Raises
    ------
    InputError
        If the table or a keyword does not suit the method.

    References
    ----------
    Ogarrio, Spirtes and Ramsey (2016).

    Examples
    --------
    >>> data = andrey.data.load_dataset("asia", n=500).data
    >>> result = andrey.gfci(data, columns=["tub", "lung", "either"])
    >>> [" ".join(edge) for edge in result.structure.edges()]
    ['tub o-> either', 'lung o-> either']
    """
    clock = Clock(time_limit)
    found: dict[str, Any] = {}
    is_set = any(v is not None for v in (alpha, indep_test, shared.get("lambda_value")))
    # A hidden cause can make a DAG need an arrow that is no causal one, and may be forbidden. So
    # the model and the score search do without the knowledge, which the later stages apply.
    if is_set:
        name = None if callable(indep_test) else indep_test
        free = model_for(data, indep_test=name, **model_keywords({**shared, "alpha": alpha}))
        free = free.for_scoring(find_dag, clock)
    else:
        reading = read(data, {**shared, "knowledge": None}, clock, is_for_pags=True)
        free, found = reading.model, {"model": described(reading, reading.model)}
    known = Problem.of(free.problem.table, free.problem.columns, shared.get("knowledge"))
    problem = replace(free.problem, knowledge=known.knowledge, rules=known.rules)
    tested = TestedProblem.of(
        "gfci",
        data,
        shared,
        threads,
        alpha=alpha,
        indep_test=indep_test,
        collider_rule=collider_rule,
        max_depth=max_depth,
        model=replace(free, problem=problem),
    )
    scored = ScoredProblem.over(free, shared, clock=clock, time_limit=time_limit, seed=seed)
    tested.params |= scored.for_classes().params
    best, search = anneal(scored, tested.passes.threads, clock.share(_SHARE_FOR_SCORES))

    columns, number = free.problem.columns, np.empty(len(data.names), int)
    number[tested.problem.columns] = np.arange(len(tested.problem.columns))
    tags = TESTS.get(tested.params["indep_test"])
    same_model = tags is not None and (tags.shares_the_scores_model or not free.is_equivalent)
    start = scored_start(tested, best, number[columns], same_model=same_model)
    result = _test_and_orient(tested, *start, search=f"{search}, then tests", **found)
    if is_set:
        return result
    # The knowledge still directs edges, whatever the DAGs drawn without it say.
    return with_confidences(result, scored, best, tested.passes.threads, clock, rules=problem.rules)


def _test_and_orient(
    tested: TestedProblem, skeleton: Skeleton, first: Separator | None, **extra: Any
) -> StructureOutput:
    tested.passes.thin(skeleton)
    separators = Separators(tested, skeleton, first)
    verdicts, unsettled = remove_distant_links(separators)
    if unsettled:
        names = tested.problem.names()
        tested.problem.notes.append(_unsettled_pairs(names[np.array(unsettled)].tolist()))
    blind = tested.blind_pairs(skeleton)
    verdicts = verdicts.open_at(blind)
    marks = orient(separators, verdicts, tested.problem.rules, tested.problem.path_tiers(), blind)
    changed = np.column_stack(positions((marks != NONE) != (skeleton.removed_at == ADJACENT)))
    for x, y in changed[changed[:, 0] < changed[:, 1]].tolist():
        tested.add_conflicts("edge_added" if marks[x, y] else "edge_dropped", [(x, y)])
    return tested.output(marks, "pag", skeleton, verdicts, blind, **extra)


@note(Topic.SEARCH)
def _unsettled_pairs(pairs: list[list[str]]) -> str:
    return (
        f"The search for a separating set stopped after {MOST_SETS:,} tries for the pairs "
        f"{quoted(map(tuple, pairs))}, so their edges may be false."
    )
