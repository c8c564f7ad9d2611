"""Of the adjacencies and directions found in 90% of the halves or more, how many are true?

An arrowhead is true if the true graph has it too; in a PAG, if its variable is no ancestor of the
other.
"""

from collections import Counter

import andrey
from andrey.data import load_dataset, simulate
from andrey.graphs.marks import ARROW, ENDS

SEEDS = range(300, 315)
RESAMPLES = 60
WEAK, VARIED = (0.1, 0.5), (0.1, 0.8)


def linear(regime="linear_gauss_er", **settings):
    return lambda seed: simulate(regime, seed=seed, **settings)


GAUSSIAN = {
    "d = 20, n = 200": linear(d=20, n=200),
    "d = 10, n = 60": linear(d=10, n=60),
    "d = 20, n = 150, weak": linear(d=20, n=150, weights=WEAK),
    "d = 20, n = 500, weak": linear(d=20, n=500, weights=WEAK),
    "d = 15, n = 300, degree 4": linear(d=15, n=300, degree=4),
    "d = 15, n = 300, degree 4, varied": linear(d=15, n=300, weights=VARIED, degree=4),
}
STUDIES = {
    "auto": GAUSSIAN
    | {"ASIA, n = 2000": lambda seed: load_dataset("asia", n=2000, seed=seed, categorical=True)},
    "pc": GAUSSIAN,
    "gfci": {
        "d = 20, n = 500, hidden, varied": linear("latent_gauss_er", d=20, n=500, weights=VARIED)
    },
    "direct_lingam": {"d = 10, n = 300, varied": linear("lingam_sf", d=10, n=300, weights=VARIED)},
}


def tally(method, dataset):
    truth = dataset.truth.to_mag()
    marks, index = truth.to_numpy(), {name: i for i, name in enumerate(truth.labels)}
    counts = Counter(edges=len(truth.edges()))
    for edge in andrey.bootstrap(dataset.table, method=method, resamples=RESAMPLES).edges:
        a, b = index[edge.source], index[edge.target]
        if edge.adjacency >= 0.9:
            counts.update(joined=1, joined_true=int(marks[a, b] > 0))
        for side, (at, to) in enumerate([(a, b), (b, a)]):
            if sum(s for form, s in edge.marks.items() if ENDS[form][side] == ARROW) >= 0.9:
                counts.update(heads=1, heads_true=int(marks[at, to] == ARROW))
    return counts


def stable_edges():
    for method, studies in STUDIES.items():
        for name, make in studies.items():
            counts = sum((tally(method, make(seed)) for seed in SEEDS), Counter())
            yield {
                "Method": f"`{method}`",
                "Data": name,
                "True edges": counts["edges"],
                "Stable links that are true": f"{counts['joined_true']} of {counts['joined']}",
                "Stable arrowheads that are true": f"{counts['heads_true']} of {counts['heads']}",
            }
