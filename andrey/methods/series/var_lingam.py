"""VAR-LiNGAM (Hyvärinen, Zhang, Shimizu and Hoyer 2010)."""

from typing import Any, Unpack

import numpy as np

from andrey.data.series.rows import Timeline
from andrey.graphs.lags import series_names
from andrey.methods.entry import method
from andrey.methods.keywords import KnowledgeKeywords
from andrey.methods.lingam.cpu import CpuResiduals
from andrey.methods.lingam.direct import known_precedence
from andrey.methods.lingam.ordering import find_order
from andrey.methods.lingam.pruning import prune_order
from andrey.methods.lingam.sample import Sample
from andrey.result import StructureOutput
from andrey.workers import thread_budget


@method
def var_lingam(
    data: Any,
    *,
    prune: str | None = None,
    threads: int | None = None,
    **shared: Unpack[KnowledgeKeywords],
) -> StructureOutput:
    """Learn a weighted graph with lags, from linear series with non-Gaussian noise.

    DirectLiNGAM orders what the past leaves unexplained. Each series then picks its parents from
    the past, and from those before it in that order.

    Parameters
    ----------
    data : table
        The series, with a row for each step.
    lags : int or "auto"
        How many steps back causes may lie. By default it is chosen.
    prune : {"bic", "adaptive_lasso"}
        As for `direct_lingam`.
    threads, **shared
        As for `andrey.fit`, with its table and knowledge keywords.

    Returns
    -------
    StructureOutput
        A DAG with lags. `metadata["causal_order"]` lists column positions, causes first.

    Raises
    ------
    InputError
        If the table or a keyword does not suit the method.

    References
    ----------
    Hyvärinen, Zhang, Shimizu and Hoyer (2010).

    Examples
    --------
    >>> data = andrey.data.simulate("series", d=2, n=300, noise="uniform").data
    >>> andrey.var_lingam(data, lags=1).summary_edges()[0]
    SummaryEdge(source='x0', mark='-->', target='x1', lags=(0,))
    """
    prune, sample = prune or "bic", Sample.of(data, shared.get("knowledge"))
    problem = sample.problem
    past, present = np.flatnonzero(problem.is_given), np.flatnonzero(~problem.is_given)
    shocks = _shocks(sample, past, present)
    correlation = shocks @ shocks.T / shocks.shape[1]
    precedes = known_precedence(problem)[np.ix_(present, present)]
    within = find_order(CpuResiduals(shocks, correlation, thread_budget(threads)), precedes)
    order = np.append(past, present[within])
    weights = prune_order(sample, order, prune, unordered=len(past))
    return sample.output(order, weights, "dag", "var_lingam", {"prune": prune})


def _shocks(sample: Sample, past: np.ndarray, present: np.ndarray) -> np.ndarray:
    """The standardised residuals of the autoregression. A series has one mean at all lags."""
    offsets, rows = _offsets(sample), sample.series.shape[1]
    products = sample.correlation + np.outer(offsets, offsets)
    slopes = np.zeros((len(present), len(offsets)))
    slopes[:, past] = -np.linalg.solve(
        products[np.ix_(past, past)], products[np.ix_(past, present)]
    ).T
    slopes[np.arange(len(present)), present] = 1.0
    shocks = slopes @ sample.series
    return shocks / np.sqrt(np.einsum("ij,ij->i", shocks, shocks) / rows)[:, None]


def _offsets(sample: Sample) -> np.ndarray:
    """How far each variable's mean is from that of its whole series, in its own deviations."""
    window = sample.problem.table
    assert window.timing is not None
    d, values = len(series_names(window.names)), window.values
    first_rows = Timeline(window.timing.steps, window.timing.units).ages == 0
    before = values[first_rows, d:].reshape(-1, d)
    means = values.mean(axis=0)
    whole = (means[:d] * len(values) + before.sum(axis=0)) / (len(values) + len(before))
    columns = sample.problem.columns
    return (means[columns] - whole[columns % d]) / sample.deviations
