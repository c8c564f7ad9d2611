"""How often each edge is found again when the method sees other rows."""

from collections import Counter
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from andrey.analysis.inputs import (
    claimed,
    graph_and_audited_table,
    require_observations,
    searched_rows,
    series_for,
)
from andrey.analysis.plan import plan_of
from andrey.analysis.series.blocks import is_by_units
from andrey.analysis.stability.cluster import refit_on_cluster
from andrey.analysis.stability.refits import Refitter, refit_on_threads
from andrey.cluster import connected
from andrey.data.selection import select
from andrey.errors import InputError
from andrey.graphs.frequencies import (
    Refit,
    Resampled,
    count_edges,
)
from andrey.methods.registry import find_method, fit
from andrey.notes import Topic, as_metadata, note
from andrey.parameters import COLUMN_KEYWORDS, check_parameters
from andrey.result import StructureOutput
from andrey.tables.table import Table
from andrey.workers import thread_budget

_CHEAP, _COSTLY = 5e6, 5e7  # the work of one half, in cells counted


def bootstrap(
    first: Any,
    /,
    data: Any = None,
    *,
    resamples: int = 200,
    seed: int = 0,
    threads: int | None = None,
    scheduler: Any = None,
    **fit_keywords: Any,
) -> StructureOutput:
    """Fit a graph to random halves of the rows, and count how often each edge and mark is found.

    `bootstrap(data, method=..., ...)` takes the keywords of `andrey.fit`, and fits the whole table
    first. `bootstrap(result, data)` resamples with the method and settings that a result records.

    Series are halved by whole units if there are many, and otherwise by blocks of time.

    Parameters
    ----------
    first : table or result
        The table to fit, or a result that a method returned.
    data : table, optional
        With a result, the table that it was fitted to.
    resamples : int
        How many halves of the rows to refit.
    seed, threads
        As for `andrey.fit`.
    scheduler : optional
        A Dask scheduler's address, or a client. The result is that of local threads.
    **fit_keywords
        With a table, the keywords of `andrey.fit`.

    Returns
    -------
    StructureOutput
        The result for the whole table. Its `frequency`, `edge_stability` and `consensus` give what
        the halves found.

    Raises
    ------
    InputError
        If the call has neither form, the table is a covariance matrix, or most halves cannot be
        fitted.

    References
    ----------
    Shah and Samworth (2013), for halves in complementary pairs.

    Examples
    --------
    >>> data = andrey.data.load_dataset("asia", n=500).data
    >>> andrey.bootstrap(data, method="ges", resamples=10).frequency("smoke", "lung")
    1.0
    """
    check_parameters(seed=seed, threads=threads)
    check_parameters(resamples=resamples)
    is_result = isinstance(first, StructureOutput)
    if is_result == (data is None) or (is_result and fit_keywords):
        raise InputError(
            "Call bootstrap(data, ...) with the keywords of andrey.fit, or "
            "bootstrap(result, data) with a result that a method returned and none of them."
        )
    choice = {key: fit_keywords.pop(key) for key in COLUMN_KEYWORDS if key in fit_keywords}
    data = select(data if is_result else first, **choice)
    require_observations(data, "Resampling")

    with nullcontext() if scheduler is None else connected(scheduler) as client:
        result = first if is_result else fit_whole(data, fit_keywords, seed=seed, threads=threads)
        refitter = Refitter(result, _table_to_halve(result, data), seed)
        if client is None:
            outcomes = refit_on_threads(refitter, resamples, thread_budget(threads))
        else:
            outcomes = refit_on_cluster(refitter, resamples, client)
    return _summarise(result, refitter, outcomes)


def default_resamples(table: Table, result: StructureOutput) -> int:
    """Fewer where a half costs more. The size decides, not the clock, so that a report repeats."""
    d, plan = len(table.names), plan_of(result)
    if plan.model_name == "curved":  # the search, or else making the splines
        work = table.rows * max(20 * d * d, 1000 * d)
    elif any(table.levels):  # categories are counted at every step
        work = table.rows * d * d
    else:  # correlations are computed once
        work = (300 + table.rows // 1000) * d * d
    if work > _COSTLY:
        return 20
    return 200 if work <= _CHEAP and not plan.factors else 50


def _table_to_halve(result: StructureOutput, data: Any) -> Table:
    if (ready := series_for(result, data)) and (method := plan_of(result).method):
        return ready.window(method.window_depth)
    return searched_rows(graph_and_audited_table(result, data)[1], plan_of(result))


def fit_whole(data: Any, keywords: dict[str, Any], **shared: Any) -> StructureOutput:
    """`shared` serve the steps that follow too, so the method need not have them."""
    method = find_method(keywords.get("method"), keywords.get("hidden", False))
    return fit(data, **keywords, **method.taken(shared))


def _summarise(
    result: StructureOutput, refitter: Refitter, outcomes: list[Refit | str]
) -> StructureOutput:
    refits = tuple(outcome for outcome in outcomes if not isinstance(outcome, str))
    reasons = Counter(outcome for outcome in outcomes if isinstance(outcome, str))
    metadata = dict(result.metadata)
    if reasons:
        failure = (
            f"{reasons.total()} of {len(outcomes)} halves of the rows could not be fitted. "
            f"The commonest reason: {reasons.most_common(1)[0][0]}"
        )
        if reasons.total() > len(refits):
            raise InputError(failure)
        for key, added in as_metadata([_halves_failed(failure, len(refits))]).items():
            metadata[key] = [*metadata.get(key, []), *added]
    frequencies = count_edges(refits, claimed(result))
    summary = {
        "resamples": len(outcomes),
        "fitted": len(refits),
        "failures": dict(reasons.most_common()),
        "rows": refitter.table.rows // 2,
        "seed": int(refitter.halves.seed),
        "method": refitter.method,
        "params": {k: v for k, v in refitter.params.items() if k not in ("knowledge", "seed")},
        "edges": frequencies,
    }
    if refitter.table.recipe is not None:
        summary["halved"] = "units" if is_by_units(refitter.table) else "blocks of time"
    metadata["stability"] = summary
    resampled = Resampled(refits, refitter.halves.seed, refitter.halves.fingerprint)
    shares = {(edge["source"], edge["target"]): edge["adjacency"] for edge in frequencies}
    result = replace(result, metadata=metadata, resampled=resampled)
    return result.with_attribute("stability", shares)


@note(Topic.EVIDENCE)
def _halves_failed(failure: str, fitted: int) -> str:
    return f"{failure} Frequencies are shares of the other {fitted}."
