"""How often each score search reaches the best score, as exact search finds it."""

import logging

import andrey
from andrey.scores.interface import TIE

METHODS = ("auto", "boss", "grasp", "xges", "ges", "tabu", "hc")
SEEDS = range(100, 200)


def main() -> None:
    logging.getLogger("andrey").setLevel("WARNING")
    print("| Mean degree |", " | ".join(METHODS), "|")
    print("| --- " * (len(METHODS) + 1) + "|")
    for degree in (2, 4):
        reached = dict.fromkeys(METHODS, 0)
        for seed in SEEDS:
            table = andrey.data.simulate("linear_gauss_er", d=15, degree=degree, seed=seed).table
            best = andrey.exact_search(table, model="linear").metadata["score"]
            for method in METHODS:
                reached[method] += (
                    andrey.fit(table, method=method, model="linear").metadata["score"] < best + TIE
                )
        print(f"| {degree} |", " | ".join(map(str, reached.values())), "|")


if __name__ == "__main__":
    main()
