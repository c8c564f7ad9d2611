"""SHD of DirectLiNGAM and ICA-LiNGAM at their defaults, on ten rows per column."""

import numpy as np

import andrey

SEEDS = range(100, 110)
GRAPHS = {"Scale-free": "lingam_sf", "Erdős-Rényi": "linear_gauss_er"}
CASES = [("Scale-free", "uniform", d) for d in (20, 50, 100)]
CASES += [("Scale-free", "laplace", 50), ("Erdős-Rényi", "uniform", 50)]


def errors():
    for graph, noise, d in CASES:
        datasets = [andrey.data.simulate(GRAPHS[graph], d=d, seed=s, noise=noise) for s in SEEDS]
        row = {"Graph": graph, "Noise": noise, "Columns": d}
        row["Empty graph"] = len(datasets[0].truth.edges())
        for method in ("direct_lingam", "ica_lingam"):
            found = [
                andrey.metrics.score(andrey.fit(one.table, method=method), one.truth)["shd"]
                for one in datasets
            ]
            row[f"`{method}`"] = f"{np.median(found):g} ({max(found)})"
        yield row
