"""SHD of DirectLiNGAM and ICA-LiNGAM at their defaults, on ten rows per column.

`python qa/lingam_accuracy.py [SEEDS]`
"""

import sys

import numpy as np

import andrey

FIRST_SEED = 100
# The method, regime, noise and sizes; and the target for the median, if there is one.
CASES = [
    ("direct_lingam", "lingam_sf", "uniform", (20, 50, 100, 200), lambda d: 2),
    ("ica_lingam", "lingam_sf", "uniform", (20, 50, 100), lambda d: 0.6 * (d - 1)),
    ("direct_lingam", "linear_gauss_er", "uniform", (50,), None),
    ("ica_lingam", "linear_gauss_er", "uniform", (50,), None),
    ("direct_lingam", "lingam_sf", "laplace", (50,), None),
    ("ica_lingam", "lingam_sf", "laplace", (50,), None),
]


def main(seeds="15"):
    for method, regime, noise, sizes, target in CASES:
        for d in sizes:
            distances = []
            for seed in range(FIRST_SEED, FIRST_SEED + int(seeds)):
                dataset = andrey.data.simulate(regime, d=d, seed=seed, noise=noise)
                result = andrey.fit(dataset.table, method=method)
                distances.append(andrey.metrics.score(result, dataset.truth)["shd"])
            median = np.median(distances)
            print(f"{method}, {regime}, {noise}, d = {d}: median {median}, worst {max(distances)}")
            assert target is None or median <= target(d)


if __name__ == "__main__":
    main(*sys.argv[1:])
