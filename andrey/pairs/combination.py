"""The default method: small networks from a pair's features to the four cases' probabilities.

Each network reads the pair as given and swapped, so swapping the variables swaps the two directions
exactly. `qa/fit_pair_weights.py` writes the weights.
"""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
_REACH = 4.0  # in standard deviations: a feature unlike any simulated one is not extrapolated


class Weights(NamedTuple):
    centres: np.ndarray  # of each feature; 0 for the contrasts
    spreads: np.ndarray
    hidden: np.ndarray  # networks by features + 1 by units
    output: np.ndarray  # networks by units + 1 by (this direction, common cause, independent)


@cache
def stored() -> Weights:
    numbers = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    return Weights(*(np.array(numbers[name]) for name in Weights._fields))


def probabilities(contrasts: np.ndarray, context: np.ndarray, weights: Weights) -> np.ndarray:
    """Pairs by `CASES`, from features that are pairs by features."""
    given, swapped = (
        with_constant(np.maximum(inputs @ weights.hidden, 0)) @ weights.output
        for inputs in both_readings(contrasts, context, weights)
    )
    return case_probabilities(given, swapped).mean(axis=0)


def both_readings(contrasts: np.ndarray, context: np.ndarray, weights: Weights) -> list[np.ndarray]:
    """The networks' inputs for the pairs as given, and swapped."""
    features = [np.hstack([sign * contrasts, context]) for sign in (1, -1)]
    scaled = [(one - weights.centres) / weights.spreads for one in features]
    return [with_constant(_REACH * np.tanh(one / _REACH)) for one in scaled]


def case_probabilities(given: np.ndarray, swapped: np.ndarray) -> np.ndarray:
    logits = np.concatenate([given[..., :1], swapped[..., :1], (given + swapped)[..., 1:]], axis=-1)
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def with_constant(values: np.ndarray) -> np.ndarray:
    return np.concatenate([values, np.ones_like(values[..., :1])], axis=-1)
