"""How often `andrey.cause_effect` names a direction, and how often that is right."""

import numpy as np
from fit_pair_weights import accuracy, choose_pull, draw_examples, fit, left_out_in_turn

import andrey
from andrey.pairs.combination import probabilities
from andrey.pairs.decision import DECISIVE

PAIRS, PAIRS_OF_A_FAMILY = 100, 300


def linear_gaussian(rng, n):
    x, correlation = rng.normal(size=n), rng.uniform(0.2, 0.98)
    return x, correlation * x + np.sqrt(1 - correlation**2) * rng.normal(size=n)


def independent(rng, n):
    return rng.exponential(size=n), rng.random(n)


def linear_uniform(rng, n):
    x = rng.random(n)
    return x, rng.uniform(0.5, 2) * x + rng.random(n)


def random_network(rng, x):
    curve = rng.normal(size=8) @ np.tanh(rng.normal(0, 1.5, (8, 1)) * x + rng.normal(size=(8, 1)))
    return (curve - curve.mean()) / curve.std()


def network_additive(rng, n):
    x = rng.normal(size=n)
    return x, random_network(rng, x) + rng.uniform(0.15, 0.7) * rng.normal(size=n)


def network_location_scale(rng, n):
    x = rng.normal(size=n)
    spread = rng.uniform(0.15, 0.7) * np.logaddexp(0.5, random_network(rng, x))
    return x, random_network(rng, x) + spread * rng.normal(size=n)


KINDS = {
    "A line with Gaussian noise": linear_gaussian,
    "Independent": independent,
    "A line with uniform noise": linear_uniform,
    "A curve with additive noise": network_additive,
    "A curve with uneven spread": network_location_scale,
}


def decisions():
    """These pairs do not come from the generators that the default's weights were fitted on."""
    answers = {"x causes y": "x->y", "y causes x": "y->x", "Undecided": "undecided"}
    for name, draw in KINDS.items():
        for n in (100, 1000):
            rng = np.random.default_rng(n)
            found = [andrey.cause_effect(*draw(rng, n)).direction for _ in range(PAIRS)]
            yield {"Pairs": name, "Rows": n} | {h: found.count(d) for h, d in answers.items()}


def families():
    """The weights are fitted again without each family, and tried on that one."""
    examples = draw_examples(PAIRS_OF_A_FAMILY, seed=1)
    for rest, out in left_out_in_turn(examples):
        weights, direct = fit(rest, choose_pull(rest)), out.where(out.cases < 2)
        found = probabilities(direct.contrasts, direct.context, weights)
        is_decided = found[:, :2].max(axis=1) >= DECISIVE
        is_right = found.argmax(axis=1) == direct.cases
        yield {
            "Family": f"`{out.families[0]}`",
            "Pairs with a direction": len(found),
            "Right, if forced": f"{accuracy(direct, weights):.0%}",
            "Decided": int(is_decided.sum()),
            "Right among those": int(is_right[is_decided].sum()),
        }
