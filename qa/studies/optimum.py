"""How often each score search reaches the best score, as exact search finds it."""

import andrey
from andrey.scores.interface import TIE

METHODS = ("auto", "boss", "grasp", "xges", "ges", "tabu", "hc")
SEEDS = range(100, 150)


def reached():
    for degree in (2, 4):
        counts = dict.fromkeys(METHODS, 0)
        for seed in SEEDS:
            table = andrey.data.simulate("linear_gauss_er", d=15, degree=degree, seed=seed).table
            best = andrey.exact_search(table, model="linear").metadata["score"]
            for method in METHODS:
                score = andrey.fit(table, method=method, model="linear").metadata["score"]
                counts[method] += int(score < best + TIE)
        yield {"Mean degree": degree} | {f"`{method}`": counts[method] for method in METHODS}
