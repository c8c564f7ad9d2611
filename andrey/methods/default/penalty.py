"""A penalty that suits the density of the graph and the size of its effects.

The usual one keeps chance edges out of a sparse graph, and is too strict where effects are small
and many. Then far more of the absent edges nearly earn it than chance would give.
"""

import math

import numpy as np

from andrey.models import Families, Model, ScoreSettings
from andrey.statistics.residuals import AbsentGains

_LOWEST = 0.8  # of the textbook's
_STEPS = 12
_CLIP = 10.0  # a few large gains are a search's slips, and no sign of a wrong model
_FEWEST_ABSENT = 20
# A search has more ways to find a chance edge than one fixed order offers.
_FREEDOM = 1.8
_BEYOND_CHANCE = 2.5  # standard deviations


def mean_gain(absent: AbsentGains) -> float:
    """By chance, it is 1."""
    gains = absent.gains
    return float(np.minimum(gains, _CLIP).mean()) if len(gains) >= _FEWEST_ABSENT else 1.0


def adapted(model: Model, usual: ScoreSettings, absent: AbsentGains) -> ScoreSettings:
    """The `absent` edges are those of the best DAG under the `usual` settings."""
    if model.keywords().get("factors"):  # their fit has taken up what chance had left
        return usual
    if model.problem.is_given.any():  # a series gains alike at every lag, so counts would mislead
        return usual
    log_rows = math.log(model.rows)
    gains = absent.gains[absent.gains > _LOWEST * log_rows]
    highest = best = model.edge_penalty(usual)
    most = 0.0
    for penalty in np.linspace(highest, _LOWEST * log_rows, _STEPS)[1:]:
        found = np.count_nonzero((penalty < gains) & (gains <= highest))
        by_chance = _by_chance(len(absent.gains), penalty, highest)
        is_real = found > by_chance + _BEYOND_CHANCE * math.sqrt(by_chance) + 1
        # The true edges that it would let in, less the false ones.
        if is_real and found - 2 * by_chance > most:
            best, most = penalty, found - 2 * by_chance
    return usual._replace(lambda_value=float(best) / log_rows) if most else usual


def has_paid(
    model: Model, usual: ScoreSettings, lower: ScoreSettings, before: Families, after: Families
) -> bool:
    """Whether most of the edges that the lower penalty has let in are more than chance.

    Among strongly correlated columns one fluke raises many absent edges, and only one comes in.
    """
    d, edges = len(before), sum(map(len, before))
    absent, gained = d * (d - 1) // 2 - edges, sum(map(len, after)) - edges
    return gained > 2 * _by_chance(absent, model.edge_penalty(lower), model.edge_penalty(usual))


def _by_chance(absent: int, low: float, high: float) -> float:
    """How many absent edges would gain between these two."""
    return _FREEDOM * absent * (_tail(low) - _tail(high))


def _tail(chi_square: float) -> float:
    return math.erfc(math.sqrt(chi_square / 2))
