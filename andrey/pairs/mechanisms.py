"""The ingredients of simulated pairs: inputs, noise, and the curves from cause to effect."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

Mechanism = Callable[[Generator, np.ndarray], np.ndarray]
"""Draws one curve of its family, and applies it to a standardised input."""


def standardised(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / (values.std() or 1)


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


def draw_input(rng: Generator, n: int) -> np.ndarray:
    """Bell-shaped, bounded, skewed, clustered, heavy-tailed, on a grid, or counted."""
    groups, steps = int(rng.integers(2, 5)), round(log_uniform(rng, 2, 60))
    draws: list[tuple[float, Callable[[], np.ndarray]]] = [
        (0.24, lambda: rng.normal(size=n)),
        (0.14, lambda: rng.random(n)),
        (0.14, lambda: rng.beta(log_uniform(rng, 0.7, 5), log_uniform(rng, 0.7, 5), n)),
        (0.11, lambda: rng.gamma(log_uniform(rng, 0.8, 10), size=n)),
        (0.08, lambda: rng.lognormal(0, rng.uniform(0.2, 1.1), n)),
        (0.15, lambda: _clusters(rng, n, groups)),
        (0.03, lambda: rng.standard_t(rng.uniform(3, 8), n)),
        (0.08, lambda: rng.choice(steps, n, p=rng.dirichlet(np.full(steps, 8))) * 1.0),
        (0.03, lambda: rng.poisson(log_uniform(rng, 1, 20), n) * 1.0),
    ]
    return _one_of(rng, draws)


def draw_noise(rng: Generator, n: int) -> np.ndarray:
    draws: list[tuple[float, Callable[[], np.ndarray]]] = [
        (0.45, lambda: rng.normal(size=n)),
        (0.13, lambda: rng.random(n)),
        (0.08, lambda: rng.laplace(size=n)),
        (0.10, lambda: rng.standard_t(rng.uniform(3, 8), n)),
        (0.19, lambda: rng.gamma(log_uniform(rng, 1, 12), size=n)),
        (0.05, lambda: _clusters(rng, n, 2)),
    ]
    return _one_of(rng, draws)


def _one_of(rng: Generator, draws: list[tuple[float, Callable[[], np.ndarray]]]) -> np.ndarray:
    _, draw = draws[rng.choice(len(draws), p=[chance for chance, _ in draws])]
    return standardised(draw()) * rng.choice([-1, 1])


def _clusters(rng: Generator, n: int, groups: int) -> np.ndarray:
    group = rng.choice(groups, n, p=rng.dirichlet(np.full(groups, 3)))
    return rng.normal(rng.normal(0, 1.5, groups)[group], rng.uniform(0.4, 1.2, groups)[group])


def _s_shaped(rng: Generator, x: np.ndarray) -> np.ndarray:
    steep = log_uniform(rng, 0.5, 3) * (x - rng.uniform(-1.2, 1.2))
    return np.tanh(steep) if rng.random() < 0.5 else steep / (1 + np.abs(steep))


def _square_root(rng: Generator, x: np.ndarray) -> np.ndarray:
    """Diminishing returns: a root, from the square root down to nearly a logarithm."""
    return (x - x.min() + log_uniform(rng, 0.02, 1)) ** rng.choice([0.5, 0.5, 0.25, 0.05])


def _growth(rng: Generator, x: np.ndarray) -> np.ndarray:
    return np.exp(rng.uniform(0.2, 1) * 4 * np.tanh(x / 4))


def _smooth(rng: Generator, x: np.ndarray) -> np.ndarray:
    """Close to a draw from a Gaussian process, often on top of a trend."""
    frequencies = rng.normal(0, log_uniform(rng, 0.5, 2), (12, 1))
    curve = rng.normal(size=12) @ np.cos(frequencies * x + rng.uniform(0, 2 * np.pi, (12, 1)))
    return standardised(curve) + rng.choice([0, 1, 3]) * x


def _kinked(rng: Generator, x: np.ndarray) -> np.ndarray:
    corners = rng.uniform(-1.2, 1.2, (2, 1))
    slope, bends = rng.normal(0, 0.5), rng.choice([-1, 1], 2) * rng.uniform(0.5, 1.5, 2)
    return slope * x + bends @ np.abs(x - corners)


FITTED: dict[str, Mechanism] = {
    "linear": lambda rng, x: x,
    "s_shaped": _s_shaped,
    "parabola": lambda rng, x: (x - rng.uniform(-2.5, 2.5)) ** 2,
    "square_root": _square_root,
    "growth": _growth,
    "smooth": _smooth,
}
"""The families that the default's weights were fitted on."""

HELD_OUT: dict[str, Mechanism] = {
    "cubic": lambda rng, x: (x - rng.uniform(-0.5, 0.5)) ** 3 + rng.uniform(-2, 2) * x,
    "wave": lambda rng, x: np.sin(rng.uniform(1, 3) * x + rng.uniform(0, 7)) + rng.random() * x,
    "kinked": _kinked,
    "bump": lambda rng, x: 1 / (1 + (rng.uniform(0.7, 2) * (x - rng.uniform(-1, 1))) ** 2),
}
"""Families for evaluation alone."""

MECHANISMS = FITTED | HELD_OUT
