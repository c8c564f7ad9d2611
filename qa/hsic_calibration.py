"""How often the HSIC tests reject independent series, and a residual of independent noise.

`python qa/hsic_calibration.py [TRIALS]`
"""

import sys

import numpy as np

from andrey.independence.hsic import embed, hsic_test, residual_hsic_test

LEVELS = np.array([0.1, 0.05, 0.01])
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
    tests = hsic_test(x, noise), residual_hsic_test(x, residual), hsic_test(x, residual)
    return [test.p_value for test in tests]


def main(trials="2000"):
    rng = np.random.default_rng(0)
    print(f"Rejections at {LEVELS}: independent series; a residual; a residual by hsic_test")
    for name, draw in NOISES.items():
        for rows in (100, 2000):
            found = np.array([p_values(*draw(rng, (2, rows))) for _ in range(int(trials))])
            rates = (found[:, :, None] < LEVELS).mean(axis=0)
            print(f"{name}, {rows} rows:", *rates.round(3), flush=True)
            assert (rates[:2, 1] < 0.075).all()


if __name__ == "__main__":
    main(*sys.argv[1:])
