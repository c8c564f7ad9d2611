"""The BIC of continuous and categorical columns together, as blocks of Gaussian ones."""

from typing import NamedTuple

import numpy as np

from andrey.compiled import implements, routine
from andrey.scores import interface
from andrey.scores.derived import is_candidate, removals_one_by_one
from andrey.scores.interface import NO_GAPS
from andrey.statistics.embedding import Embedding, log_residual, with_own_space


class MixedBic(NamedTuple):
    embedding: Embedding
    penalty: float  # for each coefficient
    edge_cost: float
    scarcity: np.ndarray
    trial: np.ndarray


def mixed_bic(
    embedding: Embedding, penalty: float, edge_cost: float, scarcity: np.ndarray = NO_GAPS
) -> MixedBic:
    trial = np.empty(len(embedding.first), int)
    return MixedBic(with_own_space(embedding), penalty, edge_cost, scarcity, trial)


@implements(interface.family_cost, MixedBic)
def _family_cost(score: MixedBic, y: int, parents: np.ndarray) -> float:
    return _cost(score, y, parents, -1)


@implements(interface.scan_additions, MixedBic)
def _scan_additions(score: MixedBic, y: int, parents: np.ndarray, merits: np.ndarray) -> None:
    cost = _cost(score, y, parents, -1)
    for x in range(len(merits)):
        merits[x] = cost - _cost(score, y, parents, x) if is_candidate(x, y, parents) else -np.inf


@implements(interface.scan_removals, MixedBic)
def _scan_removals(score: MixedBic, y: int, parents: np.ndarray, gains: np.ndarray) -> float:
    return removals_one_by_one(score, y, parents, gains)


@implements(interface.scan_targets, MixedBic)
def _scan_targets(score: MixedBic, parents: np.ndarray, costs: np.ndarray) -> None:
    for y in range(len(costs)):
        costs[y] = _cost(score, y, parents, -1) if is_candidate(y, -1, parents) else np.inf


@routine
def _cost(score: MixedBic, y: int, parents: np.ndarray, also: int) -> float:
    e = score.embedding
    fit, penalty = e.rows * log_residual(e, y, parents, also), 0.0
    for i in range(len(parents) + (also >= 0)):
        x = parents[i] if i < len(parents) else also
        coefficients = (e.first[x + 1] - e.first[x]) * (e.first[y + 1] - e.first[y])
        scarcity = score.scarcity[y, x] if len(score.scarcity) else 1.0
        penalty += scarcity * (score.penalty * coefficients + score.edge_cost)
    # A family too wide to fit explains nothing, and pays its penalty all the same.
    return penalty if np.isnan(fit) else fit + penalty
