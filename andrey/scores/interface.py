"""What a search asks of a score. Only compiled code calls these functions.

A score is a named tuple of arrays, working space included, so each thread needs its own. A search
reaches it through `andrey.scores.bound`.

Scores are costs, on the scale of -2 log likelihood: lower is better. A graph's cost is the sum over
its families, each a variable `y` and an array of `parents`.
"""

from typing import Any

import numpy as np

from andrey.compiled import routine

Score = Any

# Costs this close are equal. Equivalent graphs differ by rounding, which must not decide anything.
TIE = 1e-4

# With gaps, an edge's penalty is multiplied by its pair's `scarcity`: the rows over the effective
# rows of that pair. The matrix is symmetric, so equivalent graphs still cost the same.
NO_GAPS = np.empty((0, 0))


@routine
def is_among(x: int, family: np.ndarray) -> bool:
    for member in family:
        if member == x:
            return True
    return False


def family_cost(score: Score, y: int, parents: np.ndarray) -> float:
    raise NotImplementedError


def scan_additions(score: Score, y: int, parents: np.ndarray, merits: np.ndarray) -> None:
    """Rate every variable as one more parent of `y`.

    A merit is positive if the cost would fall, higher the more it would, and -inf for a variable
    that cannot be added. It need not be the fall itself, which may be dearer to compute, and
    negative merits may be ranked roughly.
    """
    raise NotImplementedError


def scan_removals(score: Score, y: int, parents: np.ndarray, gains: np.ndarray) -> float:
    """Set `gains[i]` to the fall in cost without `parents[i]`. Return the family's cost."""
    raise NotImplementedError


def scan_targets(score: Score, parents: np.ndarray, costs: np.ndarray) -> None:
    """Set `costs[y]` to the cost of `y` with these parents, for every `y` not among them.

    A cost above that of having no parents may be overstated.
    """
    raise NotImplementedError
