"""Families in the manner of published benchmarks, and pairs from inside larger systems."""

from functools import partial

import numpy as np

from andrey.pairs.mechanisms import draw_input, draw_noise, log_uniform, standardised

_WAVES = 40


def gaussian_process(rng, inputs, lengths):
    """Close to a draw with a squared-exponential kernel, which has a length for each input."""
    frequencies = rng.normal(size=(_WAVES, len(inputs))) / lengths
    waves = np.cos(frequencies @ np.array(inputs) + rng.uniform(0, 2 * np.pi, (_WAVES, 1)))
    return rng.normal(size=_WAVES) @ waves * np.sqrt(2 / _WAVES)


def _random_distribution(rng, n):
    """Normal values through a random increasing function."""
    grid = np.linspace(-5, 5, 200)
    slopes = np.exp(gaussian_process(rng, [grid], rng.gamma(5, 0.1)))
    return standardised(np.interp(rng.normal(size=n), grid, np.cumsum(slopes)))


def sim(rng, n, *, is_confounded=False, is_quiet=False, is_gaussian=False):
    """Mooij et al. (2016): noise is an input of the mechanism, and both sides have errors."""
    hidden = [_random_distribution(rng, n)] * is_confounded

    def process(inputs):
        weak = rng.gamma(2, 300 if is_quiet else 15, len(inputs) - 1)
        return standardised(gaussian_process(rng, inputs, [rng.gamma(2, 1.5), *weak]))

    def observed(values):
        return values + rng.normal(0, rng.gamma(2, 0.01 if is_quiet else 0.1), n)

    x = rng.normal(size=n) if is_gaussian else process([_random_distribution(rng, n), *hidden])
    return observed(x), lambda: observed(process([x, _random_distribution(rng, n), *hidden]))


def _process_curve(rng, x):
    return gaussian_process(rng, [x], 1)


def _sigmoid_curve(rng, x):
    inner = rng.choice([-1, 1]) * rng.uniform(0.5, 2) * (x + rng.uniform(-2, 2))
    return (1 + rng.exponential(0.25)) * inner / (1 + np.abs(inner))


def gaussian_cause(rng, n, *, curve, noise):
    """Tagasovska et al. (2020): AN, AN-s, LS, LS-s and MN-U."""
    x = rng.normal(0, rng.uniform(1, 2**0.5), n)

    def effect():
        signal = curve(rng, x)
        if noise == "multiplicative":
            return signal * rng.random(n)
        spread = signal - signal.min() if noise == "location_scale" else 1
        return signal + spread * rng.normal(0, rng.uniform(1, 2**0.5) / 5, n)

    return x, effect


def _network(rng, inputs):
    units = int(rng.integers(3, 20))
    weights = rng.normal(0, log_uniform(rng, 0.4, 1.5), (units, len(inputs)))
    layer = np.tanh(weights @ np.array(inputs) + rng.normal(size=(units, 1)))
    return standardised(rng.normal(size=units) @ layer)


def _node(rng, parents):
    """A variable of a system. Each has its own kind of mechanism."""
    noise = draw_noise(rng, len(parents[0])) * log_uniform(rng, 0.15, 1)
    kind, weights = rng.integers(5), rng.uniform(0.3, 1, len(parents))
    total = standardised(weights * rng.choice([-1, 1], len(parents)) @ np.array(parents))
    if kind == 0:
        return standardised(total + noise)
    if kind == 1:
        return standardised(standardised(weights @ [_network(rng, [p]) for p in parents]) + noise)
    if kind == 2:
        return _network(rng, [*parents, noise])
    if kind == 3:
        return standardised(_sigmoid_curve(rng, total + noise))
    return standardised(np.exp(rng.uniform(0.2, 0.7) * np.clip(total + noise, -4, 4)))


def system(rng, n):
    """An edge of a random graph: its cause is an effect too, and its effect has other parents."""
    nodes = [draw_input(rng, n) for _ in range(3)]

    def some_nodes(fewest):
        return [nodes[k] for k in rng.choice(len(nodes), rng.integers(fewest, 3), replace=False)]

    for _ in range(rng.integers(0, 5)):
        nodes.append(_node(rng, some_nodes(1)))
    cause = _node(rng, some_nodes(1))
    return cause, lambda: _node(rng, [cause, *some_nodes(0)])


def chain(rng, n):
    """An indirect cause, which is itself an effect."""
    cause = _node(rng, [draw_input(rng, n)])
    return cause, lambda: _node(rng, [_node(rng, [cause])])


FAMILIES = {
    "sim": [
        sim,
        partial(sim, is_confounded=True),
        partial(sim, is_quiet=True),
        partial(sim, is_gaussian=True),
    ],
    "an_ls_mn": [
        partial(gaussian_cause, curve=_process_curve, noise="additive"),
        partial(gaussian_cause, curve=_sigmoid_curve, noise="additive"),
        partial(gaussian_cause, curve=_process_curve, noise="location_scale"),
        partial(gaussian_cause, curve=_sigmoid_curve, noise="location_scale"),
        partial(gaussian_cause, curve=_sigmoid_curve, noise="multiplicative"),
    ],
    "systems": [system, system, chain],
}
