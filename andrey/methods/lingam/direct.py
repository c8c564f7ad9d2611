"""DirectLiNGAM (Shimizu et al. 2011), with the pairwise likelihood measure."""

from typing import Any, Unpack

import numpy as np

from andrey.knowledge import REQUIRED
from andrey.methods.entry import method
from andrey.methods.keywords import KnowledgeKeywords
from andrey.methods.lingam.cpu import CpuResiduals
from andrey.methods.lingam.device import load_cuda
from andrey.methods.lingam.ordering import find_order
from andrey.methods.lingam.pruning import prune_order
from andrey.methods.lingam.sample import Sample
from andrey.models.problem import Problem
from andrey.result import StructureOutput
from andrey.workers import thread_budget


@method
def direct_lingam(
    data: Any,
    *,
    prune: str | None = None,
    device: str | None = None,
    threads: int | None = None,
    **shared: Unpack[KnowledgeKeywords],
) -> StructureOutput:
    """Learn a weighted DAG from linear relations with non-Gaussian noise and no hidden cause.

    Parameters
    ----------
    data : table
        Anything that `andrey.fit` takes.
    prune : {"bic", "adaptive_lasso"}, optional
        How each variable's parents are picked from those before it. "bic" (the default) is a
        stepwise search by extended BIC; "adaptive_lasso" gives the lingam package's graph.
    device : {"cpu", "cuda"}, optional
        Where the search runs. By default "cpu".
    knowledge : Knowledge, optional
        Tiers and required edges bind the order; a forbidden edge is only left out.
    threads, **shared
        As for `andrey.fit`, with its table and knowledge keywords.

    Returns
    -------
    StructureOutput
        A DAG with weights. `metadata["causal_order"]` lists column positions, causes first.

    Raises
    ------
    InputError
        If the table or a keyword does not suit the method.

    References
    ----------
    Shimizu et al. (2011). Hyvärinen and Smith (2013), for the pairwise measure.

    Examples
    --------
    >>> simulated = andrey.data.simulate("lingam_sf", d=3, n=500)
    >>> andrey.direct_lingam(simulated.data).structure == simulated.truth
    True
    """
    prune, device = prune or "bic", device or "cpu"
    on_gpu = load_cuda() if device == "cuda" else None
    sample = Sample.of(data, shared.get("knowledge"))
    if on_gpu and len(sample.series) > 1:
        residuals = on_gpu(sample.series, sample.correlation)
    else:
        residuals = CpuResiduals(sample.series, sample.correlation, thread_budget(threads))
    order = find_order(residuals, known_precedence(sample.problem))
    weights = prune_order(sample, order, prune)
    return sample.output(order, weights, "dag", "direct_lingam", {"prune": prune, "device": device})


def known_precedence(problem: Problem) -> np.ndarray:
    tiers = problem.tiers()
    return (problem.rules == REQUIRED) | ((tiers[:, None] >= 0) & (tiers[:, None] < tiers))
