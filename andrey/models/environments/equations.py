"""The equations that the score of changing numbers fits, read out for Python."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from andrey.models.base import Families
from andrey.models.environments.design import Design
from andrey.models.environments.latent import Gaussian
from andrey.scores.changes import RESCALED, SAME, SET
from andrey.scores.changing.numbers import changing_bic, choose_members, fit_column, gain_of_noise
from andrey.scores.changing.regression import MEAN, VARIANCE
from andrey.scores.changing.series import Series, Terms


class Equation(NamedTuple):
    """Of one column. Its residual is the sum of the slopes times the members."""

    members: np.ndarray
    slopes: np.ndarray
    kinds: np.ndarray
    margins: np.ndarray
    offsets: np.ndarray
    variances: np.ndarray
    usual_mean: float
    usual_variance: float
    cost: float


class Equations:
    """It fits means and variances also where a search takes the targets as fixed."""

    def __init__(self, series: Series, terms: Terms, design: Design) -> None:
        self._score = changing_bic(series, terms._replace(is_fixed=False))
        self._is_target = design.is_target

    def of(self, y: int, parents: Sequence[int]) -> list[Equation]:
        """One for each column of y."""
        score, s, found = self._score, self._score.series, []
        count, f = max(choose_members(score, y, np.array(parents, int)), 0), score.fit
        for k in range(s.own[y]):
            cost, size = fit_column(score, y, k, count), count + k + 1
            if self._is_target[y].all():  # it has no usual equation
                f.slopes[:size], f.slopes[size - 1] = 0.0, 1.0
                f.usual[MEAN], f.usual[VARIANCE] = 0.0, 1.0
            arrays = f.members[:size], f.slopes[:size], f.kinds, f.margins, f.offsets
            figures = f.squares / s.sizes, f.usual[MEAN], f.usual[VARIANCE], cost
            found.append(Equation._make([*map(np.copy, arrays), *figures]))
        return found

    def cost_with_shape(self, y: int, parents: Sequence[int]) -> float:
        """Without the price of the edges, of which equivalent DAGs have as many."""
        found = self.of(y, sorted(parents))
        count = len(found[0].members) - 1
        gain = gain_of_noise(self._score, y, np.array(sorted(parents), int), count)
        return sum(q.cost + self._score.terms.column * len(q.members) for q in found) - gain

    def gaussians(self, y: int, parents: Sequence[int]) -> list[Gaussian]:
        s, found = self._score.series, []
        for q in self.of(y, sorted(parents)):
            column, is_set = q.members[-1], q.kinds == SET
            slopes = np.where(is_set[:, None], q.members == column, q.slopes)
            means = np.where(q.kinds == SAME, q.usual_mean, q.offsets)
            variances = np.where(q.kinds == RESCALED, q.variances, q.usual_variance)
            means[is_set] = s.means[column, is_set]
            variances[is_set] = np.exp(s.alone[column] / s.sizes - 1)[is_set]
            variances = np.maximum(variances, s.floors[column])
            found.append(Gaussian(q.members, slopes.T, means, variances))
        return found

    def is_bent(self, y: int, parents: Sequence[int]) -> bool:
        members = self.of(y, sorted(parents))[0].members
        return len(members) > self._score.series.own[list(parents)].sum() + 1

    def strengths(self, dag: Families) -> dict[tuple[int, int], float]:
        """The usual slopes of straight edges, in deviations within environments."""
        s, found = self._score.series, {}
        deviations = np.sqrt(np.einsum("ij,ij->i", s.centred, s.centred))
        for y in np.flatnonzero((s.own == 1) & (deviations[s.first[:-1]] > 0)).tolist():
            q = self.of(y, sorted(dag[y]))[0]
            slopes = -q.slopes * deviations[q.members] / deviations[s.first[y]]
            for x in dag[y]:
                is_own = (s.first[x] <= q.members) & (q.members < s.first[x + 1])
                if np.count_nonzero(is_own) == 1:
                    found[x, y] = float(slopes[is_own][0])
        return found
