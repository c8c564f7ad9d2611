"""Tests choose the pairs that may be adjacent, and a score search chooses among those."""

from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from andrey.errors import InputError
from andrey.independence.skeleton import ADJACENT
from andrey.knowledge import FORBIDDEN
from andrey.methods.constraints.tested import TestedProblem
from andrey.methods.entry import method
from andrey.methods.keywords import ScoreKeywords
from andrey.methods.orders.annealing import anneal
from andrey.methods.orders.output import order_output
from andrey.methods.scored import ScoredProblem
from andrey.result import StructureOutput

# The score removes what chance lets through, but cannot put back what a test has removed.
_LENIENT_ALPHA = 0.05


@method
def hybrid(
    data: Any,
    *,
    alpha: float | None = None,
    indep_test: str | None = None,
    max_depth: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    **shared: Unpack[ScoreKeywords],
) -> StructureOutput:
    """Learn a CPDAG by the default's search, within PC's skeleton.

    Parameters
    ----------
    data : table
        Anything that `andrey.fit` takes.
    alpha, indep_test, max_depth
        As for `pc`, but `alpha` is 0.05 by default, and the test must be given by its name.
    seed, threads, **shared
        As for `andrey.fit`, with its table, knowledge and score keywords.

    Returns
    -------
    StructureOutput
        A CPDAG, or a PDAG if knowledge directs more edges.

    Raises
    ------
    InputError
        If the table or a keyword does not suit the method.

    References
    ----------
    Tsamardinos et al. (2006).

    Examples
    --------
    >>> data = andrey.data.load_dataset("asia", n=500).data
    >>> andrey.hybrid(data, columns=["tub", "lung", "either"]).parents("either")
    ['tub', 'lung']
    """
    if callable(indep_test):
        raise InputError("hybrid takes the name of a test, which must suit its score.")
    tested = TestedProblem.of(
        "hybrid",
        data,
        shared,
        threads,
        alpha=_LENIENT_ALPHA if alpha is None else alpha,
        indep_test=indep_test,
        max_depth=max_depth,
        seed=seed,
    )
    assert tested.model is not None
    scored = ScoredProblem.over(tested.model, shared, **tested.params).for_classes()
    skeleton = tested.complete_skeleton()
    tested.passes.thin(skeleton)
    tested.note_untried(skeleton)
    rules = np.where(skeleton.removed_at == ADJACENT, scored.rules, np.int8(FORBIDDEN))
    within = replace(
        scored, model=replace(scored.model, problem=replace(scored.problem, rules=rules))
    )
    best, search = anneal(within, tested.passes.threads)
    return order_output(scored, best, "hybrid", search=f"PC's skeleton, then {search}")
