"""LiNGAM in double precision and with no shortcuts, and data to try it on."""

import numpy as np

NOISES = {
    "uniform": lambda rng, size: rng.uniform(-1, 1, size),
    "laplace": lambda rng, size: rng.laplace(0, 1, size),
    "exponential": lambda rng, size: rng.exponential(1, size),
    "student": lambda rng, size: rng.standard_t(3, size),
    "gaussian": lambda rng, size: rng.normal(0, 1, size),
}


def model(seed, d, rows, noise="uniform", degree=2):
    """Rows in assorted units, and the weights `[cause, effect]` that made them."""
    rng = np.random.RandomState(seed)  # its stream is frozen, as the stored answers need
    weights = rng.uniform(0.5, 1.5, (d, d)) * rng.choice([-1, 1], (d, d))
    weights *= np.triu(rng.uniform(size=(d, d)) < degree / (d - 1), 1)
    values = NOISES[noise](rng, (rows, d))
    for v in range(d):
        values[:, v] += values @ weights[:, v]
    order, units = rng.permutation(d), 10 ** rng.uniform(-2, 2, d)
    return values[:, order] * units, weights[np.ix_(order, order)] * units / units[:, None]


def assorted(number):
    """A series of tables of every noise, from 3 to 20 columns, sparse and dense."""
    d, rows = 3 + 7 * number % 18, (100, 300, 1000)[number % 3]
    return model(number, d, rows, list(NOISES)[number % 5], 2 + number // 5 % 3)[0]


def standardised(values):
    return (values - values.mean(axis=0)) / values.std(axis=0)


def entropy(values):
    """Of each column, less a constant."""
    u = standardised(values)
    log_cosh = np.logaddexp(u, -u).mean(axis=0) - np.log(2)
    return -79.047 * (log_cosh - 0.37457) ** 2 - 7.4129 * (u * np.exp(-u * u / 2)).mean(axis=0) ** 2


def residuals(values, i):
    """Of each column on column i."""
    centred = values - values.mean(axis=0)
    return centred - np.outer(centred[:, i], centred.T @ centred[:, i] / sum(centred[:, i] ** 2))


def gaps(values):
    """[i, j]: the log-likelihood ratio, per row, of i --> j against j --> i."""
    d = values.shape[1]
    totals = np.zeros((d, d))
    for i in range(d):
        others = np.arange(d) != i
        totals[i, others] = entropy(values[:, i]) + entropy(residuals(values, i)[:, others])
    return totals.T - totals


def penalties(values):
    return (np.minimum(gaps(values), 0) ** 2).sum(axis=1)


def causal_order(values):
    remaining, order = list(range(values.shape[1])), []
    while len(remaining) > 1:
        root = penalties(values).argmin()
        values = np.delete(residuals(values, root), root, axis=1)
        order.append(remaining.pop(root))
    return order + remaining


def regress(values, effect, causes):
    """Coefficients, and the residual sum of squares."""
    design = np.column_stack([values[:, list(causes)], np.ones(len(values))])
    coefficients = np.linalg.lstsq(design, values[:, effect])[0]
    return coefficients[:-1], np.sum((values[:, effect] - design @ coefficients) ** 2)
