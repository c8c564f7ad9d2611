"""What scores share, such as scans that ask for one family after another."""

import numpy as np

from andrey.compiled import routine
from andrey.scores.interface import Score, family_cost, is_among


@routine
def removals_one_by_one(score: Score, y: int, parents: np.ndarray, gains: np.ndarray) -> float:
    """The score needs a `trial` array as long as the largest family."""
    cost = family_cost(score, y, parents)
    for out in range(len(parents)):
        for i in range(len(parents) - 1):
            score.trial[i] = parents[i + (i >= out)]
        gains[out] = cost - family_cost(score, y, score.trial[: len(parents) - 1])
    return cost


@routine
def targets_one_by_one(score: Score, parents: np.ndarray, costs: np.ndarray) -> None:
    for y in range(len(costs)):
        costs[y] = np.inf if is_among(y, parents) else family_cost(score, y, parents)


@routine
def is_candidate(x: int, y: int, parents: np.ndarray) -> bool:
    return x != y and not is_among(x, parents)


@routine
def bar_family(y: int, parents: np.ndarray, merits: np.ndarray) -> None:
    merits[y] = -np.inf
    for parent in parents:
        merits[parent] = -np.inf


@routine
def insert_sorted(items: np.ndarray, size: int, item: int) -> int:
    place = size
    while place > 0 and items[place - 1] > item:
        items[place] = items[place - 1]
        place -= 1
    items[place] = item
    return size + 1


@routine
def family_key(random: np.ndarray, y: int, parents: np.ndarray) -> int:
    """A hash that ignores the parents' order. `random` has a row for y and a row for parents."""
    key = random[0, y]
    for parent in parents:
        key += random[1, parent]
    return key
