"""Fit the weights of `andrey.cause_effect`'s default, on simulated pairs alone.

    python qa/fit_pair_weights.py

It rewrites andrey/pairs/weights.json in a few minutes. Run it after any change to the features or
the families. The held-out mechanisms play no part, and no campaign uses this seed.
"""

import json
import sys
from typing import NamedTuple

import numpy as np
from pair_families import FAMILIES, draw_pair
from scipy.optimize import minimize

from andrey.files import write_atomically
from andrey.pairs import combination
from andrey.pairs.cases import CASES
from andrey.pairs.combination import Weights
from andrey.pairs.decision import cause_effect
from andrey.pairs.features import pair_features

PAIRS, SEED = 1500, 9002  # of each family
PULLS = [0, 0.01, 0.1, 1]  # of the votes towards equal weights
RIDGE = 2e-4


class Examples(NamedTuple):
    contrasts: np.ndarray
    context: np.ndarray
    cases: np.ndarray  # positions in CASES
    families: np.ndarray

    def where(self, is_kept):
        return Examples(*(column[is_kept] for column in self))


def features_of(pair):
    evidence = cause_effect(pair.x, pair.y, method="r2").evidence  # which needs no weights
    return pair_features(evidence.forward, evidence.backward)


def draw_examples(count, seed):
    rows = []
    for family in FAMILIES:
        for number in range(count):
            pair = draw_pair(family, seed, number)
            features = (list(named.values()) for named in features_of(pair))
            rows.append((*features, CASES.index(pair.case), family))
        print(f"Drew {family}.", file=sys.stderr)
    return Examples(*map(np.array, zip(*rows, strict=True)))


def fit_vote(examples, pull):
    """Logistic regression with no negative weight. The result has no probabilities yet."""
    direct = examples.where(examples.cases < 2)
    spreads = np.quantile(np.abs(direct.contrasts), 0.75, axis=0)
    spreads[0] = 0.5  # "linear" is a verdict from -1 to 1, and mostly abstains
    support = np.tanh(direct.contrasts / spreads) * (1 - 2 * direct.cases[:, None])

    def loss(votes):
        return np.logaddexp(0, -support @ votes).mean() + pull * len(votes) * votes.var()

    votes = minimize(loss, np.full(len(spreads), 0.3), bounds=[(0, None)] * len(spreads)).x
    return Weights(spreads, votes / votes.sum(), None, None, None)


def log_loss(found, cases):
    return -np.log(found[np.arange(len(cases)), cases] + 1e-12).mean()


def fit(examples, pull):
    vote = fit_vote(examples, pull)

    def loss(numbers):
        weights = Weights(*vote[:2], *numbers.reshape(3, -1))
        found = combination.probabilities(examples.contrasts, examples.context, weights)
        return log_loss(found, examples.cases) + RIDGE * numbers @ numbers

    numbers = minimize(loss, np.zeros(3 * (examples.context.shape[1] + 1)), tol=1e-4).x
    return Weights(*(part.round(4) for part in (*vote[:2], *numbers.reshape(3, -1))))


def left_out_in_turn(examples):
    for family in dict.fromkeys(examples.families):
        is_out = examples.families == family
        yield examples.where(~is_out), examples.where(is_out)


def accuracy(examples, weights):
    direct = examples.where(examples.cases < 2)
    return np.mean((combination.lead(direct.contrasts, weights) > 0) == (direct.cases == 0))


def choose_pull(examples):
    """By the mean family's accuracy and the worst one's, each left out of the fit."""

    def merit(pull):
        right = [accuracy(out, fit_vote(rest, pull)) for rest, out in left_out_in_turn(examples)]
        return np.mean(right) + min(right)

    return max(PULLS, key=merit)


def save(weights):
    contrasts, context = features_of(draw_pair(FAMILIES[0], SEED, 0))
    names = [contrasts] * 2 + [[*context, "lead"]] * 3
    named = {
        field: dict(zip(keys, numbers.tolist(), strict=True))
        for field, keys, numbers in zip(Weights._fields, names, weights, strict=True)
    }
    write_atomically(combination.WEIGHTS_FILE, json.dumps(named, indent=1) + "\n")


if __name__ == "__main__":
    drawn = draw_examples(PAIRS, SEED)
    save(fit(drawn, choose_pull(drawn)))
