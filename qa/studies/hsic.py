"""How often the HSIC tests reject independent series, and a residual of independent noise."""

import numpy as np

from andrey.independence.hsic import embed, hsic_test, residual_hsic_test

TRIALS = 500
NOISES = {
    "uniform": lambda rng, size: rng.uniform(-1, 1, size),
    "gaussian": lambda rng, size: rng.normal(0, 1, size),
    "exponential": lambda rng, size: rng.exponential(1, size),
    "student 3": lambda rng, size: rng.standard_t(3, size),
    "poisson 1": lambda rng, size: rng.poisson(1, size).astype(float),
}


def p_values(x, noise):
    residual = noise - np.polyval(np.polyfit(x, noise, 1), x)
    x, noise, residual = embed(x), embed(noise), embed(residual)
    tests = hsic_test(x, noise), residual_hsic_test(x, residual)
    return [test.p_value for test in tests]


def level():
    rng = np.random.default_rng(0)
    for name, draw in NOISES.items():
        row = {"Noise": name}
        for rows in (100, 2000):
            found = np.array([p_values(*draw(rng, (2, rows))) for _ in range(TRIALS)])
            for tested, share in zip(
                ("Pair", "Residual"), (found < 0.05).mean(axis=0), strict=True
            ):
                row[f"{tested}, {rows:,} rows"] = f"{share:.1%}"
        yield row
