"""A quick stand-in for the model of many environments, from which its own search starts."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from andrey.knowledge import Knowledge
from andrey.models.base import Model, ScoreSettings
from andrey.scores.gaussian import gaussian_bic
from andrey.scores.interface import Score
from andrey.tables.table import Table


@dataclass(frozen=True, eq=False)
class WithinModel(Model):
    """Linear relations about the means of the environments, as if nothing were set in any."""

    correlation: np.ndarray

    name = "within environments"
    is_quick = True

    @classmethod
    def of(cls, table: Table, knowledge: Knowledge | None, *, canonical: bool = True) -> Self:
        raise NotImplementedError  # see `ChangingNumbers.thinned`

    def scores(self, settings: ScoreSettings, max_parents: int) -> Callable[[], Score]:
        penalty = self.edge_penalty(settings)
        return lambda: gaussian_bic(self.correlation, self.rows, penalty, max_parents)
