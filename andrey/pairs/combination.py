"""The default method: a weighted vote on the direction, and from it the four cases' probabilities.

The vote alone gives the direction. The context only says how far to trust it, and whether either
variable causes the other at all. `qa/fit_pair_weights.py` writes the weights.
"""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

WEIGHTS_FILE = Path(__file__).with_name("weights.json")


class Weights(NamedTuple):
    # For each contrast:
    spreads: np.ndarray  # its usual size, beyond which it gains little say
    votes: np.ndarray  # never negative, and 1 in all
    # For each item of the context, and then for the size of the lead:
    trust: np.ndarray  # the log of the factor from the lead to the log odds of x->y against y->x
    common_cause: np.ndarray  # log odds against a direct cause
    independent: np.ndarray


@cache
def stored() -> Weights:
    named = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    return Weights(*(np.array(list(named[field].values())) for field in Weights._fields))


def lead(contrasts: np.ndarray, weights: Weights) -> np.ndarray:
    """Of x->y over y->x in the vote, from -1 to 1."""
    return np.tanh(contrasts / weights.spreads) @ weights.votes


def probabilities(contrasts: np.ndarray, context: np.ndarray, weights: Weights) -> np.ndarray:
    """Pairs by `CASES`, from features that are pairs by features."""
    leads = lead(contrasts, weights)
    context = np.column_stack([context, np.abs(leads)])
    log_odds = leads * np.exp(context @ weights.trust)
    directions = [-np.logaddexp(0, -log_odds), -np.logaddexp(0, log_odds)]
    odds = np.exp([*directions, context @ weights.common_cause, context @ weights.independent])
    return (odds / (odds[0] + odds[1] + odds[2] + odds[3])).T
