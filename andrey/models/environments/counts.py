"""Categories alone, over several environments."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from andrey.models.base import Families, ScoreSettings
from andrey.models.categorical import CategoricalModel
from andrey.models.environments.base import EnvironmentModel
from andrey.models.environments.gaps import Density
from andrey.scores.bound import UNBOUND, BoundScore, bind
from andrey.scores.categorical import categorical_scores
from andrey.scores.changes import SAME, SET
from andrey.scores.changing.counts import ChangingCounts, changing_counts, fit_counts
from andrey.scores.interface import Score
from andrey.scores.memory import remembering
from andrey.statistics.codes import count_codes

_LENIENCE = 0.5  # the share of the penalties at which all rows together propose a parent


@dataclass(frozen=True, eq=False)
class ChangingCategories(EnvironmentModel):
    pooled: CategoricalModel
    codes: np.ndarray  # as `Counts.codes`, by the design's rows and with any gaps filled

    name = "changing categories"
    counts_levels = True

    @property
    def levels(self) -> np.ndarray:
        return self.pooled.counts.levels

    def default_penalty(self) -> tuple[float, float | None]:
        return self.pooled.default_penalty()

    def edge_penalty(self, settings: ScoreSettings) -> float:
        return self.pooled.edge_penalty(settings)

    def scores(self, settings: ScoreSettings, max_parents: int) -> Callable[[], Score]:
        weight, edge_cost = self.parameter_penalty(settings), settings.edge_cost or 0.0
        counts = count_codes(self.codes, self.levels)
        screens = categorical_scores(counts, "bic", _LENIENCE * weight, _LENIENCE * edge_cost / 2)

        def new_score() -> Score:
            return self._score((weight, float(edge_cost)), bind(screens()))

        return remembering(new_score, len(self.codes) - 1)

    def _score(self, penalties: tuple[float, float], screen: BoundScore) -> ChangingCounts:
        design = self.design
        prices = design.fixed_prices() if self.is_fixed else design.prices(self.donors.seen)
        return changing_counts(self.codes, self.levels, design.starts, prices, penalties, screen)

    @cached_property
    def _fitter(self) -> ChangingCounts:
        return self._score((0.0, 0.0), UNBOUND)

    def family(self, y: int, parents: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        fit_counts(self._fitter, y, np.array(parents, int))
        return self._fitter.kinds.copy(), self._fitter.margins.copy()

    def density(self, y: int, parents: Sequence[int]) -> Density:
        kinds, family = self.family(y, parents)[0], [*parents, y]
        shape, environments = self.levels[family].tolist(), self.design.codes
        # Table 0 is the usual one, and each changed environment has another.
        tables = np.where(kinds == SAME, 0, (kinds != SAME).cumsum())
        cells = np.zeros((tables.max() + 1, *shape))
        np.add.at(cells, (tables[environments], *self.codes[family]), 1.0)
        for table in tables[kinds == SET]:
            cells[table] = cells[table].reshape(-1, shape[-1]).sum(axis=0)
        cells += 0.1 / shape[-1]
        logs = np.log(cells / cells.sum(axis=-1, keepdims=True))
        return lambda codes, rows: logs[
            (tables[environments[rows]], *(codes[v, rows] for v in family))
        ]

    def with_gaps_drawn(self, dag: Families, seed: int) -> Self:
        codes = self.codes.copy()
        donors = self.donors.redrawn(codes, np.arange(len(codes)), dag, self.density, seed)
        return replace(self, donors=donors, codes=codes)
