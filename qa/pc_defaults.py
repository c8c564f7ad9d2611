"""Mean SHD of PC under each collider rule at the default alpha, and of max-p at alpha 0.05."""

import logging

import numpy as np

import andrey
from andrey.data import load_dataset, simulate

SEEDS = range(100, 130)
DATA = {
    "d = 20": lambda seed: simulate("linear_gauss_er", d=20, seed=seed),
    "d = 20, weak": lambda seed: simulate("linear_gauss_er", d=20, weights=(0.1, 0.5), seed=seed),
    "d = 100": lambda seed: simulate("linear_gauss_er", d=100, seed=seed),
    "d = 100, weak": lambda seed: simulate("linear_gauss_er", d=100, weights=(0.1, 0.5), seed=seed),
    "d = 400": lambda seed: simulate("linear_gauss_er", d=400, seed=seed),
    "ALARM": lambda seed: load_dataset("alarm", seed=seed),
}
SETTINGS: dict[str, dict] = {
    **{rule: {"collider_rule": rule} for rule in ("maxp", "majority", "conservative", "sepsets")},
    "maxp, alpha 0.05": {"alpha": 0.05},
}


def main() -> None:
    logging.getLogger("andrey").setLevel("WARNING")
    print("| Data |", " | ".join(SETTINGS), "|")
    print("| --- " * (len(SETTINGS) + 1) + "|")
    for name, make in DATA.items():
        distances = [
            [
                andrey.metrics.score(andrey.pc(one.table, **p), one.truth)["shd"]
                for p in SETTINGS.values()
            ]
            for one in map(make, SEEDS)
        ]
        print(f"| {name} |", " | ".join(f"{mean:.1f}" for mean in np.mean(distances, axis=0)), "|")


if __name__ == "__main__":
    main()
