"""A score in which each variable is rated by one of several scores, all of one class."""

import weakref
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from andrey.compiled import implements, routine
from andrey.scores import interface
from andrey.scores.bound import BoundScore
from andrey.scores.derived import targets_one_by_one


class ByVariable(NamedTuple):
    first: BoundScore  # for its operations, which the others share
    addresses: np.ndarray  # of each variable's score. They all live as long as this array does


def by_variable(scores: Sequence[BoundScore], choices: np.ndarray) -> ByVariable:
    """`choices` gives each variable's place in `scores`."""
    addresses = np.array([score.address for score in scores])[choices]
    weakref.finalize(addresses, len, scores)
    return ByVariable(scores[0], addresses)


@routine
def _score_of(score: ByVariable, y: int) -> BoundScore:
    _, cost, additions, removals, targets, fields = score.first
    return BoundScore(score.addresses[y], cost, additions, removals, targets, fields)


@implements(interface.family_cost, ByVariable)
def _family_cost(score: ByVariable, y: int, parents: np.ndarray) -> float:
    return interface.family_cost(_score_of(score, y), y, parents)


@implements(interface.scan_additions, ByVariable)
def _scan_additions(score: ByVariable, y: int, parents: np.ndarray, merits: np.ndarray) -> None:
    interface.scan_additions(_score_of(score, y), y, parents, merits)


@implements(interface.scan_removals, ByVariable)
def _scan_removals(score: ByVariable, y: int, parents: np.ndarray, gains: np.ndarray) -> float:
    return interface.scan_removals(_score_of(score, y), y, parents, gains)


@implements(interface.scan_targets, ByVariable)
def _scan_targets(score: ByVariable, parents: np.ndarray, costs: np.ndarray) -> None:
    targets_one_by_one(score, parents, costs)
