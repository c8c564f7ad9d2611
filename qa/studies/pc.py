"""Mean SHD of PC under each collider rule at the default alpha, and of max-p at alpha 0.05."""

import numpy as np

import andrey
from andrey.data import load_dataset, simulate
from andrey.metrics import score

SEEDS = range(100, 120)
DATA = {
    "d = 20": lambda seed: simulate("linear_gauss_er", d=20, seed=seed),
    "d = 20, weak": lambda seed: simulate("linear_gauss_er", d=20, weights=(0.1, 0.5), seed=seed),
    "d = 100": lambda seed: simulate("linear_gauss_er", d=100, seed=seed),
    "d = 100, weak": lambda seed: simulate("linear_gauss_er", d=100, weights=(0.1, 0.5), seed=seed),
    "d = 400": lambda seed: simulate("linear_gauss_er", d=400, seed=seed),
    "ALARM": lambda seed: load_dataset("alarm", seed=seed),
}
SETTINGS: dict[str, dict] = {
    **{
        f"`{rule}`": {"collider_rule": rule}
        for rule in ("maxp", "majority", "conservative", "sepsets")
    },
    "`maxp`, alpha 0.05": {"alpha": 0.05},
}


def collider_rules():
    for name, make in DATA.items():
        datasets, row = list(map(make, SEEDS)), {"Data": name}
        for heading, settings in SETTINGS.items():
            errors = [score(andrey.pc(one.table, **settings), one.truth)["shd"] for one in datasets]
            row[heading] = f"{np.mean(errors):.1f}"
        yield row
