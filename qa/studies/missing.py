"""The default's median SHD as cells go missing completely at random."""

import numpy as np

import andrey

SEEDS = range(100, 110)
SHARES = (0, 0.1, 0.3)


def shd(d: int, n: int, seed: int, share: float) -> int:
    dataset = andrey.data.simulate("linear_gauss_er", d=d, n=n, seed=seed)
    is_gap = np.random.default_rng(seed).random((n, d)) < share
    result = andrey.fit(np.where(is_gap, np.nan, dataset.table.values))
    return andrey.metrics.score(result, dataset.truth)["shd"]


def errors():
    for d, n in [(20, 200), (50, 500), (100, 100)]:
        whole, tenth, third = np.array([[shd(d, n, s, share) for s in SEEDS] for share in SHARES])
        yield {
            "Columns": d,
            "Rows": n,
            "Complete": f"{np.median(whole):g}",
            "10% missing": f"{np.median(tenth):g}",
            "Its worst loss": int(max(tenth - whole)),
            "30% missing": f"{np.median(third):g}",
        }
