"""Bottom-up ParceLiNGAM (Tashiro et al. 2014): sinks first, up to what hidden causes confound."""

import functools
import heapq
import math
from typing import Any, Unpack

import numpy as np

from andrey.independence.hsic import Embedding, embed, residual_hsic_test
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
    d = len(sample.series)
    remaining, sinks, p_values = list(range(d)), list[int](), list[float]()
    trials: dict[int, _Trial] = {}
    progress = Progress()
    while len(remaining) > 1:
        trials = {v: trials.get(v) or _Trial(sample, v, remaining) for v in remaining}
        level = alpha / (len(remaining) - 1)
        # A trial's p-value only falls, so the first to be complete while in the lead has won.
        race = [(trial.rank, v) for v, trial in trials.items()]
        heapq.heapify(race)
        while (leader := trials[race[0][1]]).p_value >= level and not leader.is_complete:
            leader.test_next_blend()
            heapq.heapreplace(race, (leader.rank, race[0][1]))
            if progress.is_due():
                say(f"ParceLiNGAM: {len(sinks):,} of {d:,} variables are in order.")
        if leader.p_value < level:
            break
        sink = race[0][1]
        remaining.remove(sink)
        sinks.append(sink)
        p_values.append(leader.p_value)
        trials = {v: trial for v, trial in trials.items() if sink not in trial.neighbours}
    return remaining, sinks, p_values


class _Trial:
    """Whether v is a sink among those that remain. It stands until a neighbour is removed.

    A sink's residual is independent of every blend of the others, and the revealing ones are tested
    in turn. Only a neighbour, which helps to predict v, can be its child or share its hidden cause.
    And a neighbour as it stands is a nearly Gaussian sum of noises, which hides the dependence.
    """

    def __init__(self, sample: Sample, v: int, remaining: list[int]) -> None:
        self.neighbours = select_predictors(sample, v, np.array([u for u in remaining if u != v]))
        self._series, self._v = sample.series, v
        self._blends = _revealing_blends(sample.correlation, v, self.neighbours)
        self._tested, self._log_p_value = 0, 0.0

    @property
    def is_complete(self) -> bool:
        return self._tested == len(self._blends)

    @property
    def p_value(self) -> float:
        return math.exp(self._log_p_value)

    @property
    def rank(self) -> float:
        """Rounded, so that a tie falls to the canonical order and not to the last digits."""
        return -round(self._log_p_value, 7)

    def test_next_blend(self) -> None:
        verdict = residual_hsic_test(embed(self._blend(self._tested)), self._residual)
        corrected = _least_of(len(self._blends), verdict.log_p_value)
        self._tested, self._log_p_value = self._tested + 1, min(self._log_p_value, corrected)

    @functools.cached_property
    def _residual(self) -> Embedding:
        return embed(self._series[self._v] - self._blend(0))

    def _blend(self, number: int) -> np.ndarray:
        return self._blends[number] @ self._series[self.neighbours]


def _revealing_blends(correlation: np.ndarray, v: int, neighbours: np.ndarray) -> np.ndarray:
    """Rows of weights: the prediction of v, each neighbour's residual on the other neighbours, and
    the neighbours decorrelated."""
    if len(neighbours) < 2:
        return correlation[v, neighbours][:, None]
    variances, axes = np.linalg.eigh(correlation[np.ix_(neighbours, neighbours)])
    variances = np.maximum(variances, LEAST_VARIANCE)
    own_parts, decorrelated = axes / variances @ axes.T, axes / np.sqrt(variances) @ axes.T
    return np.vstack([correlation[v, neighbours] @ own_parts, own_parts, decorrelated])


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
