"""Families that follow how physical, biological and economic measurements arise and are kept."""

import numpy as np
from scipy.signal import lfilter
from scipy.special import expit

from andrey.pairs.mechanisms import log_uniform, standardised

from .synthetic import gaussian_process


def _recorded(rng, values):
    """With an instrument's error and resolution, and now and then a slip."""
    n, spread = len(values), values.std() or 1
    if rng.random() < 0.4:
        values = values + rng.normal(0, spread * log_uniform(rng, 0.01, 0.3), n)
    if rng.random() < 0.15:
        values = np.where(rng.random(n) < 0.01, rng.permutation(values), values)
    if rng.random() < 0.6:
        values = np.round(values / (spread * log_uniform(rng, 0.01, 0.5)))
    return values


def _as_recorded(scene):
    """Causes and effects are recorded alike, so the recording gives no direction away."""

    def recorded_scene(rng, n):
        cause, draw_effect = scene(rng, n)
        return _recorded(rng, cause * 1.0), lambda: _recorded(rng, draw_effect() * 1.0)

    return recorded_scene


def _factor(rng, n, low, high):
    """The product of many small influences."""
    return rng.lognormal(0, log_uniform(rng, low, high), n)


def _law(rng, x):
    """Of a positive input: proportional, a power, saturating, decaying, or logarithmic."""
    x, rate = x / x.mean(), log_uniform(rng, 0.3, 3)
    laws = [x, x ** rng.choice([-1, 0.5, 1.5, 2]), x / (x + rate), np.exp(-rate * x), np.log1p(x)]
    return laws[rng.integers(len(laws))]


def _scattered(rng, signal, low, high):
    """With added or proportional noise, from `low` to `high` times the signal's spread."""
    noise = log_uniform(rng, low, high) * signal.std() * rng.normal(size=len(signal))
    if rng.random() < 0.5:
        return signal + noise
    return signal * np.exp(noise / max(np.abs(signal).mean(), noise.std(), 1e-12))


def experiment(rng, n):
    """Settings chosen on an even or a geometric grid, beside a second setting that is not kept."""
    grid = (np.linspace, np.geomspace)[rng.integers(2)]
    settings = grid(1, log_uniform(rng, 2, 50), round(log_uniform(rng, 4, 100)))
    x, other = rng.choice(settings, n), rng.integers(1, 5, n)
    return x, lambda: _scattered(rng, _law(rng, x) * other ** rng.uniform(-0.3, 0.3), 0.02, 0.8)


def machines(rng, n):
    """A few designs, each made in many sizes and with its own efficiency."""
    design = rng.choice(5, n, p=rng.dirichlet(np.ones(5)))
    x = _factor(rng, 5, 0.1, 0.8)[design] * _factor(rng, n, 0.1, 0.5)
    return x, lambda: _scattered(rng, _law(rng, x) * _factor(rng, 5, 0.02, 0.3)[design], 0.1, 1)


def terrain(rng, n):
    """Fields over a map, read at scattered sites. Other fields act on the effect too."""
    sites = rng.random((2, n)) ** rng.uniform(1, 2)

    def field():
        return standardised(gaussian_process(rng, sites, log_uniform(rng, 0.05, 0.5)))

    x = np.exp(log_uniform(rng, 0.05, 0.9) * field())

    def effect():
        signal = standardised(_law(rng, x)) + log_uniform(rng, 0.1, 1.5) * field()
        return signal + rng.normal(0, log_uniform(rng, 0.05, 0.5), n)

    return x, effect


def _lagged(values, memory):
    return lfilter([1 - memory], [1, -memory], values, zi=[memory * values[0]])[0]


def _drift(rng, n):
    return standardised(_lagged(rng.normal(size=n + 100), rng.uniform(0.3, 0.97))[100:])


def forcing(rng, n):
    """A series with a cycle and drift drives a store, which responds with a lag."""
    phase = np.linspace(0, 2 * np.pi * log_uniform(rng, 1, 30), n) + rng.uniform(0, 7)
    level = standardised(rng.uniform(0, 3) * np.sin(phase) + _drift(rng, n))
    x = np.exp(log_uniform(rng, 0.05, 0.9) * level)

    def effect():
        signal = standardised(_lagged(_law(rng, x), rng.uniform(0, 0.8)))
        signal += log_uniform(rng, 0.1, 1.5) * _drift(rng, n)
        signal += rng.uniform(0, 0.5) * np.sin(phase + rng.uniform(0, 7))
        return np.exp(log_uniform(rng, 0.02, 0.7) * standardised(signal))

    return x, effect


def growth(rng, n):
    """Organisms approach their own adult size, at their own pace."""
    age = rng.gamma(log_uniform(rng, 1.5, 12), size=n) if rng.random() < 0.6 else rng.random(n)

    def effect():
        pace = log_uniform(rng, 0.3, 3) * _factor(rng, n, 0.05, 0.4)
        size = (1 - np.exp(-pace * (age / age.mean() + 0.05))) * _factor(rng, n, 0.03, 0.3)
        return size ** rng.choice([1, 2, 3])

    return age, effect


def physiology(rng, n):
    """One trait among many influences on another, in a population of two kinds."""
    kind = rng.random(n) < rng.uniform(0.1, 0.5)
    trait = _factor(rng, n, 0.08, 0.7) * np.exp(rng.normal(0, 0.2) * kind)

    def effect():
        signal = standardised(_law(rng, trait)) + rng.normal(0, 0.6) * kind
        total = standardised(signal + rng.normal(0, log_uniform(rng, 0.3, 3), n))
        return np.exp(log_uniform(rng, 0.08, 0.7) * np.clip(total, -5, 5))

    return trait, effect


def dose_response(rng, n):
    """Hill's curve, with each subject's own sensitivity. The dose may be kept as a logarithm."""
    log_dose = rng.uniform(-2, 2, n) if rng.random() < 0.5 else rng.normal(size=n)

    def effect():
        sensitivity = rng.normal(rng.normal(0, 0.7), log_uniform(rng, 0.1, 1), n)
        share = expit(log_uniform(rng, 0.7, 3) * (log_dose + sensitivity))
        trials = round(log_uniform(rng, 3, 100))
        return rng.binomial(trials, share) if rng.random() < 0.4 else _scattered(rng, share, 0.1, 1)

    return np.exp(log_dose) if rng.random() < 0.5 else log_dose, effect


def abundance(rng, n):
    """Overdispersed counts along a gradient."""
    gradient = standardised(rng.beta(*rng.uniform(1, 6, 2), n))

    def effect():
        log_mean = rng.uniform(0.2, 1) * gradient - rng.uniform(0, 0.3) * gradient**2
        return rng.poisson(log_uniform(rng, 2, 200) * np.exp(log_mean) * _factor(rng, n, 0.1, 0.8))

    return gradient, effect


def elasticity(rng, n):
    """Amounts that are linear in their logarithms, each kept raw or as a logarithm."""
    log_size = standardised(rng.normal(size=n) + rng.uniform(0, 1.5) * rng.exponential(size=n))
    log_size *= log_uniform(rng, 0.2, 1.2)

    def kept(logs):
        return logs if rng.random() < 0.3 else np.exp(logs)

    def effect():
        shocks = rng.standard_t(8, n) * log_size.std() * log_uniform(rng, 0.15, 1.5)
        return kept(rng.uniform(0.4, 1.3) * rng.choice([1, 1, -1]) * (log_size + shocks))

    return kept(log_size), effect


def indicators(rng, n):
    """Regions' shares, amounts and indices, which all follow their wealth to some degree."""
    wealth = standardised(rng.normal(size=n) + rng.uniform(0, 3) * (rng.random(n) < 0.3))
    level = standardised(wealth + rng.normal(0, log_uniform(rng, 0.2, 2), n))

    def kept(values):
        share = expit(rng.uniform(0.5, 2) * values + rng.normal(0, 1.2))
        return [values, share, np.exp(rng.uniform(0.3, 1.1) * values)][rng.integers(3)]

    x = kept(level)

    def effect():
        signal = standardised(x) if rng.random() < 0.5 else level
        others = rng.uniform(0, 0.6) * wealth + rng.normal(0, log_uniform(rng, 0.2, 1.5), n)
        return kept(np.clip(standardised(signal + others), -5, 5))

    return x, effect


def survey(rng, n):
    """Years or grades act on an amount with a cap, an amount that is often nil, or a rating."""
    steps = round(log_uniform(rng, 2, 60))
    x = np.floor(steps * rng.beta(*rng.uniform(1, 4, 2), n))

    def effect():
        signal = standardised(x) - rng.uniform(0, 0.4) * standardised(x) ** 2
        total = standardised(signal + rng.normal(0, log_uniform(rng, 0.5, 3), n))
        amount = np.exp(rng.uniform(0.2, 0.9) * total)
        capped = np.minimum(amount, np.quantile(amount, rng.uniform(0.95, 1)))
        often_nil = amount * (total + rng.normal(size=n) > rng.uniform(-2, 0))
        rating = np.digitize(total, np.sort(rng.normal(size=rng.integers(1, 10))))
        return [capped, often_nil, rating][rng.integers(3)]

    return x, effect


FAMILIES = {
    name: [_as_recorded(scene) for scene in scenes]
    for name, scenes in {
        "physical": [experiment, machines, terrain, forcing],
        "biological": [growth, physiology, dose_response, abundance],
        "economic": [elasticity, indicators, survey],
    }.items()
}
