"""FCI (Spirtes, Glymour and Scheines 2000), and GFCI (Ogarrio, Spirtes and Ramsey 2016)."""

from dataclasses import replace
from typing import Any

import numpy as np

from andrey.errors import quoted
from andrey.graphs.marks import NONE, positions
from andrey.independence.base import TestFunction
from andrey.independence.skeleton import ADJACENT, Skeleton
from andrey.knowledge import Knowledge
from andrey.methods.constraints.tested import TestedProblem
from andrey.methods.fci.distant import MOST_SETS, remove_distant_links
from andrey.methods.fci.orientation import orient
from andrey.methods.fci.separators import Separator, Separators
from andrey.methods.fci.start import complete_start, scored_start
from andrey.methods.models import Model
from andrey.methods.orders.annealing import anneal
from andrey.methods.scored import ScoredProblem
from andrey.notes import Topic, note
from andrey.result import StructureOutput
from andrey.tables.conversion import as_table

# One hidden cause of many columns gives hubs whose edges no test removes, at an exponential cost.
_MOST_TESTS_IN_A_PASS = 10**8


def fci(
    data: Any,
    *,
    alpha: float | None = None,
    indep_test: str | TestFunction | None = None,
    collider_rule: str | None = None,
    max_depth: int | None = None,
    knowledge: Knowledge | None = None,
    threads: int | None = None,
) -> StructureOutput:
    """Learn a PAG by testing conditional independence, allowing for unmeasured common causes.

    The keywords are those of `pc`. Every collider rule gives a valid PAG.
    """
    tested = TestedProblem.of(
        "fci",
        as_table(data),
        knowledge,
        threads,
        alpha=alpha,
        indep_test=indep_test,
        collider_rule=collider_rule,
        max_depth=max_depth,
    )
    return _test_and_orient(tested, complete_start(tested.problem.rules), None)


def gfci(
    data: Any,
    *,
    alpha: float | None = None,
    indep_test: str | TestFunction | None = None,
    collider_rule: str | None = None,
    max_depth: int | None = None,
    lambda_value: float | None = None,
    edge_cost: float | None = None,
    score_func: str | None = None,
    equivalent_sample_size: float | None = None,
    seed: int = 0,
    knowledge: Knowledge | None = None,
    threads: int | None = None,
) -> StructureOutput:
    """Learn a PAG: find a DAG as `andrey.fit` does, then test the edges that hidden causes may add.

    The keywords are those of `pc` and of `auto`. Without `max_depth`, the tests stop short of a
    pass of 100 million, and a note says so.
    """
    table = as_table(data)
    tested = TestedProblem.of(
        "gfci",
        table,
        knowledge,
        threads,
        alpha=alpha,
        indep_test=indep_test,
        collider_rule=collider_rule,
        max_depth=max_depth,
        lambda_value=lambda_value,
        edge_cost=edge_cost,
        score_func=score_func,
        equivalent_sample_size=equivalent_sample_size,
        seed=seed,
    )
    if max_depth is None:
        tested.passes.most_tests = _MOST_TESTS_IN_A_PASS
    model = tested.model or Model.of(table, None, score_func=score_func)
    columns, free_rules = model.problem.columns, np.zeros_like(model.problem.rules)
    # A hidden cause can make a DAG need an arrow that is no causal one, and may be forbidden. So
    # the score search runs without the knowledge, which the later stages apply.
    free = replace(model, problem=replace(model.problem, knowledge=None, rules=free_rules))
    scored = ScoredProblem.over(free, tested.params | {"max_parents": None})
    tested.params |= {key: scored.params[key] for key in tested.params}
    best, search = anneal(scored, tested.passes.threads)

    number = np.empty(len(table.names), int)
    number[tested.problem.columns] = np.arange(len(tested.problem.columns))
    same_model = tested.params["indep_test"] not in ("custom", "rcot")
    start = scored_start(tested, best, number[columns], same_model=same_model)
    return _test_and_orient(tested, *start, search=f"{search}, then tests")


def _test_and_orient(
    tested: TestedProblem, skeleton: Skeleton, first: Separator | None, **extra: Any
) -> StructureOutput:
    tested.passes.thin(skeleton)
    separators = Separators(tested, skeleton, first)
    verdicts, unsettled = remove_distant_links(separators)
    if unsettled:
        names = tested.problem.names()
        tested.problem.notes.append(_unsettled_pairs(names[np.array(unsettled)].tolist()))
    marks = orient(separators, verdicts, tested.problem.rules)
    changed = np.column_stack(positions((marks != NONE) != (skeleton.removed_at == ADJACENT)))
    for x, y in changed[changed[:, 0] < changed[:, 1]].tolist():
        tested.add_conflicts("edge_added" if marks[x, y] else "edge_dropped", [(x, y)])
    return tested.output(marks, "pag", verdicts, **extra)


@note(Topic.SEARCH)
def _unsettled_pairs(pairs: list[list[str]]) -> str:
    return (
        f"The search for a separating set stopped after {MOST_SETS:,} tries for the pairs "
        f"{quoted(map(tuple, pairs))}, so their edges may be false."
    )
