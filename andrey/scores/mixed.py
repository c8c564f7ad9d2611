"""The BIC of continuous and categorical columns together, as blocks of Gaussian ones."""

from typing import NamedTuple

import numpy as np

from andrey.compiled import implements, routine
from andrey.data.embedding import Embedding, log_residual, width, with_own_space
from andrey.scores import interface
from andrey.scores.derived import is_candidate, removals_one_by_one


class MixedBic(NamedTuple):
    embedding: Embedding
    penalty: float  # for each coefficient
    edge_cost: float
    trial: np.ndarray


def mixed_bic(embedding: Embedding, penalty: float, edge_cost: float) -> MixedBic:
    return MixedBic(
        with_own_space(embedding), penalty, edge_cost, np.empty(len(embedding.first), int)
    )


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
    predictors = width(e, parents) + (e.first[also + 1] - e.first[also] if also >= 0 else 0)
    fit = e.rows * log_residual(e, y, parents, also)
    penalty = score.penalty * predictors * (e.first[y + 1] - e.first[y])
    penalty += score.edge_cost * (len(parents) + (also >= 0))
    # A family too wide to fit explains nothing, and pays its penalty all the same.
    return penalty if np.isnan(fit) else fit + penalty
