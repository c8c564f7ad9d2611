"""The experiment, site or regime that each row comes from."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np


class Environments(NamedTuple):
    column: str  # which named them, and is no longer in the table
    names: tuple[str, ...]  # all occur
    codes: np.ndarray  # for each row, a position in `names`
    targets: Mapping[str, tuple[str, ...]]  # the columns set in each, where that is known

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.names))

    def at_rows(self, rows: np.ndarray) -> "Environments":
        kept, codes = np.unique(self.codes[rows], return_inverse=True)
        names = tuple(self.names[e] for e in kept.tolist())
        targets = {name: self.targets[name] for name in names if name in self.targets}
        return Environments(self.column, names, codes, targets)
