"""Best order score search (Andrews, Ramsey, Sanchez-Romero, Camchong and Kummerfeld 2023)."""

from typing import Any, Unpack

from andrey.methods.entry import method
from andrey.methods.keywords import ScoreKeywords
from andrey.methods.orders.chain import BRIEF_VARIABLES, KICKS_AT_LEAST
from andrey.methods.orders.output import order_output
from andrey.methods.orders.state import Ordering
from andrey.methods.scored import ScoredProblem
from andrey.result import StructureOutput
from andrey.workers import Worker, run_alone

_RESTARTS = 4


@method
def boss(
    data: Any, *, restarts: int | None = _RESTARTS, seed: int = 0, **shared: Unpack[ScoreKeywords]
) -> StructureOutput:
    """Learn a CPDAG by moving each variable to its best place in a causal order.

    Parameters
    ----------
    data : table
        Anything that `andrey.fit` takes.
    restarts : int, optional
        Each disturbs the best order in about as many places as there are variables, searches on
        from each, and keeps what is better.
    seed, **shared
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
    Andrews, Ramsey, Sanchez-Romero, Camchong and Kummerfeld (2023).

    Examples
    --------
    >>> data = andrey.data.load_dataset("asia", n=500).data
    >>> sorted(andrey.boss(data).parents("either"))
    ['lung', 'tub']
    """
    scored = ScoredProblem.of(data, shared, restarts=restarts, seed=seed).for_classes()
    return order_output(
        scored, search_orders(scored, _RESTARTS if restarts is None else restarts), "boss"
    )


def search_orders(scored: ScoredProblem, restarts: int) -> Ordering:
    chain, d = scored.new_chain(), len(scored.rules)

    def task(worker: Worker) -> None:
        chain.search(worker)
        for _ in range(restarts):
            if worker.stop[0]:
                return
            chain.restart(worker, max(d, KICKS_AT_LEAST))

    run_alone(
        task,
        scored.is_brief(BRIEF_VARIABLES) and restarts <= 10,
        lambda moves: f"BOSS: {moves:,} moves, score {chain.cost:,.0f}",
    )
    return chain.state
