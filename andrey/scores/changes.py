"""What an environment may do to one variable, and how its scores rate further parents."""

import numpy as np

from andrey.compiled import routine

# CHANGED is for categories, whose whole table of chances may differ.
SAME, SHIFTED, RESCALED, SET, CHANGED = range(5)
KINDS = ("same", "shifted", "rescaled", "set", "changed")


@routine
def bar_family(y: int, parents: np.ndarray, merits: np.ndarray) -> None:
    merits[y] = -np.inf
    for parent in parents:
        merits[parent] = -np.inf
