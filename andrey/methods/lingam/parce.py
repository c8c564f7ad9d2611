"""Bottom-up ParceLiNGAM (Tashiro et al. 2014): sinks first, up to what hidden causes confound."""

import math
from typing import Any, NamedTuple, Unpack

import numpy as np

from andrey.independence.hsic import embed, residual_hsic_test
from andrey.messages import say
from andrey.methods.entry import method
from andrey.methods.keywords import TableKeywords
from andrey.methods.lingam.pruning import extended_penalty, prune_order, select_predictors
from andrey.methods.lingam.regression import LEAST_VARIANCE
from andrey.methods.lingam.sample import Sample
from andrey.notes import Topic, note
from andrey.result import StructureOutput
from andrey.workers import Progress

_DEFAULT_ALPHA = 0.1


class Trial(NamedTuple):
    """The test of whether one variable is a sink among those that remain."""

    log_p_value: float
    neighbours: list[int]  # the verdict stands until one of these is removed


@method
def bottom_up_parce_lingam(
    data: Any, *, alpha: float | None = _DEFAULT_ALPHA, **shared: Unpack[TableKeywords]
) -> StructureOutput:
    """Order the variables that no hidden cause confounds, and learn their weighted direct causes.

    A sink is a variable whose residual on the others is independent of them. Sinks are taken off
    until none passes that test; the variables left form a block, whose edges are all `o-o`.

    Parameters
    ----------
    data : table
        Anything that `andrey.fit` takes.
    alpha : float, optional
        The level of the test, divided by the number of other variables that remain. A higher one
        stops sooner, and so leaves more open.
    **shared
        The table keywords of `andrey.fit`.

    Returns
    -------
    StructureOutput
        A PAG with weights. `metadata["causal_order"]` lists column positions, causes first, with
        the block as one nested list. `metadata["p_values"]` holds those of the sinks, in the order
        in which they were taken.

    Raises
    ------
    InputError
        If the table or a keyword does not suit the method.

    References
    ----------
    Tashiro et al. (2014).

    Examples
    --------
    >>> simulated = andrey.data.simulate("lingam_sf", d=3, n=500)
    >>> andrey.bottom_up_parce_lingam(simulated.data).metadata["causal_order"]
    [[0, 2], 1]
    """
    alpha = float(alpha or _DEFAULT_ALPHA)
    sample = Sample.of(data)
    block, sinks, p_values = _take_sinks(sample, alpha)
    order = np.array(block + sinks[::-1], np.int64)
    weights = prune_order(sample, order, "adaptive_lasso", extended_penalty(sample), len(block))
    if len(block) > 1:
        sample.problem.notes.append(_unordered(sample.problem.names()[block].tolist()))
    return sample.output(
        order,
        weights,
        "pag",
        "bottom_up_parce_lingam",
        {"alpha": alpha},
        len(block),
        p_values=p_values,
    )


def _take_sinks(sample: Sample, alpha: float) -> tuple[list[int], list[int], list[float]]:
    remaining = list(range(len(sample.series)))
    sinks: list[int] = []
    p_values = []
    trials: dict[int, Trial] = {}
    progress = Progress()
    while len(remaining) > 1:
        for v in remaining:
            if v not in trials:
                trials[v] = _try_as_sink(sample, v, remaining)
            if progress.is_due():
                say(
                    f"ParceLiNGAM: {len(sinks):,} of {len(sample.series):,} variables are in order."
                )
        # Rounded, so that a tie falls to the canonical order and not to the last digits.
        sink = max(remaining, key=lambda v: round(trials[v].log_p_value, 7))
        p_value = math.exp(trials[sink].log_p_value)
        if p_value < alpha / (len(remaining) - 1):
            break
        remaining.remove(sink)
        sinks.append(sink)
        p_values.append(p_value)
        trials = {v: trial for v, trial in trials.items() if sink not in trial.neighbours}
    return remaining, sinks, p_values


def _try_as_sink(sample: Sample, v: int, remaining: list[int]) -> Trial:
    """A sink's residual is independent of every blend of the others. Test the revealing ones.

    Only a neighbour, which helps to predict v, can be its child or share its hidden cause. And a
    neighbour as it stands is a nearly Gaussian sum of many noises, which hides the dependence.
    """
    neighbours = select_predictors(sample, v, np.array([u for u in remaining if u != v]))
    if len(neighbours) == 0:
        return Trial(0.0, [])
    series = sample.series[neighbours]
    variances, axes = np.linalg.eigh(sample.correlation[np.ix_(neighbours, neighbours)])
    variances = np.maximum(variances, LEAST_VARIANCE)
    own_parts = axes / variances @ axes.T @ series  # each one's residual on the other neighbours
    prediction = sample.correlation[v, neighbours] @ own_parts
    blends = [prediction]
    if len(neighbours) > 1:
        decorrelated = axes / np.sqrt(variances) @ axes.T @ series
        blends += [*own_parts, *decorrelated]
    residual = embed(sample.series[v] - prediction)
    least = min(residual_hsic_test(embed(blend), residual).log_p_value for blend in blends)
    return Trial(_least_of(len(blends), least), neighbours.tolist())


def _least_of(count: int, log_p_value: float) -> float:
    """Šidák's correction of the least of several p-values; unlike Bonferroni's, it has no ties."""
    if not -30 < log_p_value < -1e-12:
        return min(log_p_value + math.log(count), 0.0)
    return math.log(-math.expm1(count * math.log(-math.expm1(log_p_value))))


@note(Topic.MODEL)
def _unordered(columns: list[str]) -> str:
    return (
        f"{len(columns)} variables could not be ordered, because of a hidden cause or a relation "
        "that is not linear. Among them o-o joins every pair, whether linked or not."
    )
