"""Rows from a linear system: first as it runs, and then with one variable set at a time."""

import numpy as np

from andrey.datasets.mechanisms import NOISES
from andrey.graphs.marks import ARROW, TAIL
from andrey.graphs.structure import GraphStructure, default_labels
from andrey.tables.table import Table, check_size

COLUMN, CONTROL = "environment", "control"
_LEVEL = 2.0  # a variable is set to values around this, or its negative, with deviation 1
_VARIABLES_EACH, _SHARE_OF_ROWS = 3, 0.2  # for an experiment

Targets = dict[str, list[str]]


def sample_experiments(
    d: int,
    arrows: list[tuple[int, int]],
    n: int,
    weights: tuple[float, float],
    noise: str,
    rng: np.random.Generator,
) -> tuple[Table, GraphStructure, Targets]:
    """`n` observed rows, and a fifth as many for each of a third of the variables.

    The arrows run from lower numbers to higher ones. The table's last column is `COLUMN`.
    """
    labels, place = default_labels(d), rng.permutation(d)
    chosen = np.sort(rng.choice(d, max(d // _VARIABLES_EACH, 1), replace=False)).tolist()
    sizes = [n] + [max(round(_SHARE_OF_ROWS * n), 1)] * len(chosen)
    check_size(sum(sizes), d + 1)
    values, marks = np.empty((sum(sizes), d + 1), order="F"), np.zeros((d, d), np.int8)
    values[:, d] = np.repeat(np.arange(len(sizes)), sizes)
    for cause, effect in arrows:
        marks[place[cause], place[effect]], marks[place[effect], place[cause]] = TAIL, ARROW
    for v in place.tolist():
        values[:, v] = rng.uniform(0.6, 1) * NOISES[noise](rng, len(values))
        for parent in np.flatnonzero(marks[v] == ARROW):
            values[:, v] += rng.choice([-1, 1]) * rng.uniform(*weights) * values[:, parent]
        if v in chosen:
            is_set = values[:, d] == chosen.index(v) + 1
            values[is_set, v] = rng.normal(rng.choice([-_LEVEL, _LEVEL]), 1, is_set.sum())
    targets: Targets = {CONTROL: []}
    targets |= {f"run{k + 1}": [labels[v]] for k, v in enumerate(chosen)}
    table = Table((*labels, COLUMN), values, (None,) * d + (tuple(targets),))
    return table, GraphStructure(marks, "dag", labels), targets
