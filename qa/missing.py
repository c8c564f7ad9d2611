"""The default's median SHD as cells go missing completely at random."""

import numpy as np

import andrey

SEEDS = range(100, 120)
SHARES = (0, 0.1, 0.3)


def shd(d: int, n: int, seed: int, share: float) -> int:
    dataset = andrey.data.simulate("linear_gauss_er", d=d, n=n, seed=seed)
    is_gap = np.random.default_rng(seed).random((n, d)) < share
    result = andrey.fit(np.where(is_gap, np.nan, dataset.table.values))
    return andrey.metrics.score(result, dataset.truth)["shd"]


if __name__ == "__main__":
    print("| Columns | Rows | Complete | 10% missing | Its worst loss | 30% missing |")
    print("| --- " * 6 + "|")
    for d, n in [(20, 200), (50, 500), (100, 100)]:
        whole, tenth, third = np.array([[shd(d, n, s, share) for s in SEEDS] for share in SHARES])
        figures = np.median(whole), np.median(tenth), max(tenth - whole), np.median(third)
        print(f"| {d} | {n} |", " | ".join(f"{figure:g}" for figure in figures), "|", flush=True)
