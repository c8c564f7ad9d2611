"""Fit the weights of `andrey.cause_effect`'s default, on simulated pairs alone.

    python qa/fit_pair_weights.py

It rewrites andrey/pairs/weights.json in about five minutes. Run it after any change to the features
or the generator. The held-out mechanisms play no part, and no campaign uses these seeds.
"""

import json

import numpy as np

from andrey.files import write_atomically
from andrey.pairs import combination
from andrey.pairs.cases import CASES
from andrey.pairs.combination import Weights, with_constant
from andrey.pairs.features import MOST_ROWS, pair_features
from andrey.pairs.inputs import FEWEST_ROWS
from andrey.pairs.mechanisms import FITTED
from andrey.pairs.models import Hypothesis
from andrey.pairs.simulation import simulate_pairs
from andrey.pairs.variable import Variable

# Pairs, fewest rows, most rows, seed.
TRAINING = [(2000, FEWEST_ROWS, 100, 9001), (19000, 100, 2000, 9002), (2000, 2000, MOST_ROWS, 9003)]
VALIDATION = [(2000, 100, 2000, 9004)]
NETWORKS, UNITS = 3, 32
EPOCHS, BATCH, STEP, DECAY = 40, 128, 0.004, 0.08


def examples(parts):
    """The contrasts, the context and the case of each pair."""
    rows = []
    for count, fewest, most, seed in parts:
        for pair in simulate_pairs(count, n=most, min_n=fewest, seed=seed, mechanisms=list(FITTED)):
            x, y = Variable(pair.x), Variable(pair.y)
            rows.append(
                (*pair_features(Hypothesis(x, y), Hypothesis(y, x)), CASES.index(pair.case))
            )
            if len(rows) % 1000 == 0:
                print(f"{len(rows):,} pairs", flush=True)
    return [np.array(column) for column in zip(*rows, strict=True)]


def gradients(readings, cases, hidden, output):
    """Of the mean log loss of one network."""
    units = [with_constant(np.maximum(inputs @ hidden, 0)) for inputs in readings]
    errors = combination.case_probabilities(*(one @ output for one in units)) - np.eye(4)[cases]
    of_hidden, of_output = 0, 0
    for side, (inputs, active) in enumerate(zip(readings, units, strict=True)):
        own = errors[:, [side, 2, 3]] / len(cases)
        of_output += active.T @ own
        of_hidden += inputs.T @ (own @ output.T * (active > 0))[:, :-1]
    return of_hidden, of_output


def train(readings, cases, rng):
    """Adam with decoupled weight decay, and a step that falls to zero."""
    width = readings[0].shape[1]
    layers = [rng.normal(0, width**-0.5, (width, UNITS)), rng.normal(0, 0.05, (UNITS + 1, 3))]
    means, squares = [0, 0], [0, 0]
    batches = [
        batch
        for _ in range(EPOCHS)
        for batch in np.array_split(rng.permutation(len(cases)), len(cases) // BATCH)
    ]
    for done, batch in enumerate(batches, 1):
        step = STEP * (1 - done / len(batches))
        for k, slope in enumerate(gradients([r[batch] for r in readings], cases[batch], *layers)):
            means[k] = 0.9 * means[k] + 0.1 * slope
            squares[k] = 0.999 * squares[k] + 0.001 * slope**2
            scale = np.sqrt(squares[k] / (1 - 0.999**done)) + 1e-8
            layers[k] -= step * (means[k] / (1 - 0.9**done) / scale + DECAY * layers[k])
    return layers


def fit(contrasts, context, cases):
    centres = np.concatenate([np.zeros(contrasts.shape[1]), context.mean(axis=0)])
    spreads = np.sqrt(np.square(np.hstack([contrasts, context]) - centres).mean(axis=0))
    scaling = Weights(centres, spreads, None, None)
    readings = combination.both_readings(contrasts, context, scaling)
    networks = [train(readings, cases, np.random.default_rng(seed)) for seed in range(NETWORKS)]
    layers = map(np.array, zip(*networks, strict=True))
    return Weights(*(numbers.round(4) for numbers in (centres, spreads, *layers)))


def describe(weights, contrasts, context, cases):
    found = combination.probabilities(contrasts, context, weights)
    is_right = (found[:, 0] > found[:, 1]) == (cases == 0)
    loss = -np.log(found[np.arange(len(cases)), cases]).mean()
    return f"log loss {loss:.3f}, direction {is_right[cases < 2].mean():.1%} right"


def save(weights):
    lines = [f'"{name}": {json.dumps(v.tolist())}' for name, v in weights._asdict().items()]
    text = "{\n" + ",\n".join(lines).replace("], ", "],\n") + "\n}\n"
    write_atomically(combination.WEIGHTS_FILE, text)


if __name__ == "__main__":
    training = examples(TRAINING)
    fitted = fit(*training)
    print("Training:", describe(fitted, *training))
    print("Validation:", describe(fitted, *examples(VALIDATION)))
    save(fitted)
