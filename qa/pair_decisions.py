"""How often `andrey.cause_effect` names a direction where it should not, and where it should.

    python qa/pair_decisions.py [METHOD] [PAIRS]

These pairs do not come from the generator that the default's weights were fitted on.
"""

import sys

import numpy as np

import andrey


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


KINDS = [linear_gaussian, independent, linear_uniform, network_additive, network_location_scale]

if __name__ == "__main__":
    method = sys.argv[1] if len(sys.argv) > 1 else "combined"
    count = int(sys.argv[2]) if len(sys.argv) > 2 else 200
    print("| Pairs | Rows | x->y | y->x | Undecided | Positive score |\n" + "| --- " * 6 + "|")
    for kind in KINDS:
        for n in (100, 1000, 10000) if kind is linear_gaussian else (100, 1000):
            rng = np.random.default_rng(n)
            results = (andrey.cause_effect(*kind(rng, n), method=method) for _ in range(count))
            found = [
                [*(r.direction == d for d in ("x->y", "y->x", "undecided")), r.score > 0]
                for r in results
            ]
            shares = " | ".join(f"{share:.1%}" for share in np.mean(found, axis=0))
            print(f"| {kind.__name__} | {n:,} | {shares} |", flush=True)
