"""Linear models whose effects are known, and tables that have exactly their covariance."""

import numpy as np
import pandas as pd


def random_weights(arrows, rng):
    return arrows * rng.uniform(0.4, 1.2, arrows.shape) * rng.choice([-1, 1], arrows.shape)


def total_effects(weights):
    """[i, j]: the sum, over the directed paths from i to j, of the products of their weights."""
    return np.linalg.inv(np.eye(len(weights)) - weights)


def exact_table(weights, rng, rows=60):
    """Its noises are exactly uncorrelated, so a valid adjustment is right to the last digit."""
    noise = rng.standard_normal((rows, len(weights)))
    noise = np.linalg.qr(noise - noise.mean(axis=0))[0] * rows**0.5
    return frame(noise @ total_effects(weights))


def collider_table():
    """x0 --> x2 <-- x1, and x2 --> x3. The effect of x0 on x3 is 0.4."""
    weights = np.zeros((4, 4))
    weights[0, 2], weights[1, 2], weights[2, 3] = 0.8, -0.7, 0.5
    return frame(np.random.default_rng(3).standard_normal((600, 4)) @ total_effects(weights))


def frame(values):
    return pd.DataFrame(values, columns=[f"x{i}" for i in range(values.shape[1])])


def slope(covariance, x, y, given):
    """The coefficient of x, and its variance times the rows."""
    members = [x, *given]
    inverse = np.linalg.inv(covariance[np.ix_(members, members)])
    slopes = inverse @ covariance[members, y]
    return slopes[0], inverse[0, 0] * (covariance[y, y] - slopes @ covariance[members, y])
