"""How many results change when a table's columns are put in another order.

Each registered method runs at its defaults on unnamed columns, so only the data can break a tie.
"""

import numpy as np

import andrey
from andrey.methods.exact import MAX_VARIABLES
from andrey.methods.registry import METHODS

SIZES = (10, 12, 14, 16, 20, 30)
MODELS, ORDERS_PER_MODEL = 24, 3
# The classifiers need a categorical class, which these models lack.
COMPARED = [v for v, m in METHODS.items() if not m.needs_time and "class_node" not in m.options]


def count_changes(method: str, models: int) -> tuple[int, int]:
    """How many of the reorderings changed the graph, and how many there were."""
    changed = 0
    for seed in range(models):
        d = SIZES[seed % len(SIZES)]
        if method == "exact_search" and d > MAX_VARIABLES:
            d = SIZES[0]
        values = andrey.data.simulate(
            "latent_gauss_er", d=d, degree=2 + seed % 5 / 2, seed=seed
        ).table.values
        marks = andrey.fit(values, method=method).structure.to_numpy()
        rng = np.random.default_rng(seed)
        for _ in range(ORDERS_PER_MODEL):
            order = rng.permutation(len(marks))
            found = andrey.fit(values[:, order], method=method).structure.to_numpy()
            changed += not np.array_equal(found, marks[np.ix_(order, order)])
    return changed, models * ORDERS_PER_MODEL


def changes():
    for method in COMPARED:
        changed, runs = count_changes(method, MODELS)
        yield {"Method": f"`{method}`", "Reorderings": runs, "Graphs that changed": changed}
