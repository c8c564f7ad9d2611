"""Of the adjacencies and directions found in 90% of the halves or more, how many are true?

`python qa/stability.py [METHOD...]`. An arrowhead is true if the true graph has it too; in a PAG,
if its variable is no ancestor of the other.
"""

import logging
import sys
from collections import Counter

import andrey
from andrey.data import load_dataset, simulate
from andrey.graphs.marks import ARROW, ENDS

SEEDS = range(300, 330)
RESAMPLES = 100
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


def main() -> None:
    logging.getLogger("andrey").setLevel("WARNING")
    print("| Method | Data | True edges | Stable adjacencies | True | Stable arrowheads | True |")
    print("| --- " * 7 + "|")
    for method in sys.argv[1:] or STUDIES:
        for name, make in STUDIES.get(method, GAUSSIAN).items():
            c = sum((tally(method, make(seed)) for seed in SEEDS), Counter())
            cells = [
                f"{c[key]} | {c[f'{key}_true'] / c[key]:.1%}" if c[key] else "0 |"
                for key in ("joined", "heads")
            ]
            print(f"| `{method}` | {name} | {c['edges']} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
