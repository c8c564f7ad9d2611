"""ParceLiNGAM with one node in five hidden: errors among its directed edges.

`python qa/lingam_hidden.py [SEEDS]`. An error is a true direct cause that is not drawn as `-->`, or
a `-->` that is none. A path through hidden nodes alone counts as direct.
"""

import sys

import numpy as np

import andrey

SIZES = (8, 12, 16, 20, 24)
FIRST_SEED = 100


def hidden_case(regime, observed, seed):
    """The observed rows, and which observed variable directly causes which."""
    d = observed * 5 // 4
    dataset = andrey.data.simulate(regime, d=d, n=2000, seed=seed, noise="uniform")
    causes = dataset.truth.to_numpy() == 1
    for hidden in range(observed, d):  # the columns are shuffled, so these are any
        causes |= np.outer(causes[:, hidden], causes[hidden])
    return dataset.table.values[:, :observed], causes[:observed, :observed]


def main(seeds):
    print("regime, observed: mean errors (false arrows), the empty graph's, size of the block")
    for regime in ("linear_gauss_er", "lingam_sf"):
        for observed in SIZES:
            counts = []
            for seed in range(FIRST_SEED, FIRST_SEED + seeds):
                values, truth = hidden_case(regime, observed, seed)
                marks = andrey.bottom_up_parce_lingam(values).structure.to_numpy()
                drawn, block = marks == 1, (marks == 3).any(axis=0)
                counts.append([(drawn != truth).sum(), (drawn > truth).sum(), truth.sum(), sum(block)])
            errors, false, empty, size = np.mean(counts, axis=0)
            print(f"{regime}, {observed}: {errors:.1f} ({false:.1f}), {empty:.1f}, {size:.1f}")
            assert errors < empty


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20)
