"""How often 95% intervals hold the true effect, when the graph is learnt from the same rows.

Each table gives pairs with a causal path, and as many that are correlated without one. Coverage
is a share of the pairs that get an interval.
"""

import numpy as np

import andrey

SEEDS = range(500, 515)
RESAMPLES = 60
PAIRS = 3
# Variables, how many of them are hidden, rows, mean degree, and the sizes of the coefficients.
STUDIES = {
    "d = 10, n = 500": (10, 0, 500, 2, (0.5, 2)),
    "d = 10, n = 60": (10, 0, 60, 2, (0.5, 2)),
    "d = 10, n = 150, weak": (10, 0, 150, 2, (0.1, 0.5)),
    "d = 20, n = 500, weak": (20, 0, 500, 2, (0.1, 0.5)),
    "d = 12, n = 300, degree 4, varied": (12, 0, 300, 4, (0.1, 0.8)),
    "PAG, d = 14, n = 1000, varied": (14, 2, 1000, 2.5, (0.1, 0.8)),
    "PAG, d = 14, n = 5000": (14, 2, 5000, 2.5, (0.5, 1)),
}


def draw(rng, d, hidden, n, degree, sizes):
    """A table in its natural units, and the true total effects among its columns."""
    weights = np.triu(rng.random((d, d)) < degree / (d - 1), 1) * rng.uniform(*sizes, (d, d))
    totals = np.linalg.inv(np.eye(d) - weights * rng.choice([-1, 1], (d, d)))
    seen = rng.permutation(d)[hidden:]
    return (rng.standard_normal((n, d)) @ totals)[:, seen], totals[np.ix_(seen, seen)].round(12)


def trials(study, seed):
    """Rows of: has a path, covered without the bootstrap, covered with it, and the two widths."""
    rng = np.random.default_rng(seed)
    data, totals = draw(rng, *study)
    result = andrey.fit(data, hidden=study[1] > 0)
    stability = andrey.bootstrap(result, data, resamples=RESAMPLES)
    is_decoy = (totals == 0) & (np.abs(np.corrcoef(data.T)) > 0.15)
    for mask in ((totals != 0) & ~np.eye(len(totals), dtype=bool), is_decoy):
        for x, y in rng.permutation(np.argwhere(mask))[:PAIRS]:
            intervals = [
                andrey.effect(stability, data, cause=f"x{x}", outcome=f"x{y}", bootstrap=n).interval
                for n in (0, None)
            ]
            covered = [one[0] <= totals[x, y] <= one[1] if one else np.nan for one in intervals]
            yield totals[x, y] != 0, *covered, *(np.ptp(one or np.nan) for one in intervals)


def _known_mean(values, form):
    return format(np.nanmean(values), form) if np.isfinite(values).any() else "-"


def coverage():
    for name, study in STUDIES.items():
        rows = np.array([row for seed in SEEDS for row in trials(study, seed)], float)
        for label, has_path in (("Not 0", 1), ("0", 0)):
            plain, resampled, narrow, wide = rows[rows[:, 0] == has_path, 1:].T
            yield {
                "Data": name,
                "True effect": label,
                "Intervals": f"{np.isfinite(resampled).sum()} of {len(resampled)}",
                "Without halves": _known_mean(plain, ".0%"),
                "Default": _known_mean(resampled, ".0%"),
                "Their mean widths": f"{_known_mean(narrow, '.2f')}, {_known_mean(wide, '.2f')}",
            }
