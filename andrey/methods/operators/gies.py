"""Greedy interventional equivalence search (Hauser and Bühlmann 2012)."""

from typing import Any, Unpack

import numpy as np

from andrey.advice import option
from andrey.errors import InputError, quoted
from andrey.graphs.interventions import signatures_of
from andrey.methods.entry import method
from andrey.methods.keywords import ScoreKeywords
from andrey.methods.operators.ges import climb_classes
from andrey.methods.operators.greedy import climb
from andrey.methods.operators.state import DELETES, INSERTS, REVERSES, Search
from andrey.methods.operators.turning import turn_open_edge
from andrey.methods.scored import ScoredProblem
from andrey.models.choice import model_keywords
from andrey.models.curved import CurvedModel
from andrey.models.environments.choice import environment_model, refuse_other_models
from andrey.result import StructureOutput
from andrey.scores.interface import Score
from andrey.tables.environments import Environments
from andrey.workers import Worker

_MOST_ROUNDS = 1000  # rounding must not keep a search going


@method
def gies(data: Any, **shared: Unpack[ScoreKeywords]) -> StructureOutput:
    """Learn the class of DAGs that experiments with known targets leave open.

    It adds, removes and turns edges in phases, until none helps. Each variable is scored on the
    rows in which it was not set, about the means of their environments.

    Parameters
    ----------
    data : table
        Anything that `andrey.fit` takes.
    environment : str
        The column that names each row's experiment. Without it, all rows count as observed.
    targets : dict
        The columns that were set in each environment. Every environment must be listed, with an
        empty list if nothing was set. `andrey.fit` can find targets that are unknown.
    **shared
        The table, knowledge and score keywords of `andrey.fit`.

    Returns
    -------
    StructureOutput
        A PDAG, or a CPDAG if the experiments direct no further edge.

    Raises
    ------
    InputError
        If an environment's targets are not given, or the table or a keyword does not suit.

    References
    ----------
    Hauser and Bühlmann (2012). Characterization and greedy learning of interventional Markov
    equivalence classes of directed acyclic graphs. Journal of Machine Learning Research 13.

    Examples
    --------
    >>> runs = andrey.data.simulate("experiments", d=4, n=300)
    >>> result = andrey.gies(runs.data, environment=runs.environment, targets=runs.targets)
    >>> result.metadata["targets"]
    {'control': [], 'run1': ['x2']}
    """
    if data.environments is None:
        return climb_classes("gies", _in_phases, ScoredProblem.of(data, shared).for_classes())
    _require_targets(data.environments)
    refuse_other_models(dict(shared))
    if shared.get("model") == CurvedModel.name:
        raise InputError("Curves tell equivalent DAGs apart, so gies cannot take them. 'auto' can.")
    knowledge, outliers = shared.get("knowledge"), model_keywords(shared)["outliers"]
    model = environment_model(
        data, knowledge, shared.get("model"), is_fixed=True, outliers=outliers
    )
    scored = ScoredProblem.over(model, shared).for_classes()
    signatures = signatures_of(model.design.is_target)
    return climb_classes("gies", _in_phases, scored, signatures)


def _require_targets(found: Environments) -> None:
    if unknown := [name for name in found.names if name not in found.targets]:
        raise InputError(
            f"The method 'gies' needs the targets of every environment, and {option('targets')} "
            f"lacks {quoted(unknown)}. Give an empty list where nothing was set, or use the "
            "default method, which finds unknown targets."
        )


def _in_phases(s: Search, score: Score, worker: Worker) -> None:
    def phase(kinds: int) -> bool:
        s.moves.stale[:], s.moves.ceiling[:] = True, np.inf
        return climb(s, score, kinds, False, worker) > 0

    for _ in range(_MOST_ROUNDS):
        phase(INSERTS)
        has_moved = phase(DELETES) | phase(REVERSES)
        for _ in range(_MOST_ROUNDS):
            if not turn_open_edge(s, score, worker):
                break
            phase(REVERSES)
            has_moved = True
        if not has_moved:
            return
