"""Tests for a column that is a sum of curves of its causes, with noise of any size."""

import math
import sys
from collections.abc import Sequence

import numpy as np

from andrey.analysis.checking.partial_correlation import Measure
from andrey.analysis.curves import Spline, basis_beside, score_statistic
from andrey.analysis.span import Span
from andrey.statistics.ranks import normal_scores
from andrey.tables.table import Table

_ROWS_PER_COLUMN = 3


class CurveTests:
    """Does one more column add to a regression on splines of the given ones?"""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._terms = [_terms(table, j) for j in range(len(table.names))]
        self._is_gap = np.isnan(table.values.T)
        self._has_gaps = self._is_gap.any(axis=1)

    def measure(self, v: int, others: Sequence[int], given: Sequence[int]) -> list[Measure | None]:
        is_complete = ~self._is_gap[[v, *given]].any(axis=0)
        shared, found = self._fit(v, given, is_complete), []
        for u in others:
            kept, fit = is_complete, shared
            if self._has_gaps[u]:
                kept = is_complete & ~self._is_gap[u]
                fit = self._fit(v, given, kept)
            terms = self._terms[u] if kept.all() else self._terms[u][kept]
            found.append(fit and _tested(*fit, terms))
        return found

    def _fit(
        self, v: int, given: Sequence[int], kept: np.ndarray
    ) -> tuple[Span, np.ndarray] | None:
        width = 1 + sum(self._terms[u].shape[1] for u in given)
        if kept.sum() < _ROWS_PER_COLUMN * width:
            return None
        span = Span(np.ones(kept.sum()), [])
        if given:
            span.add(np.hstack([self._terms[u][kept] for u in given]))
        outcome = self._table.values[kept, v, None]
        return span, span.residuals((outcome - outcome.min()) / (np.ptp(outcome) or 1))[:, 0]


def _terms(table: Table, j: int) -> np.ndarray:
    """A spline of the values suits their middle, and one of their ranks suits long tails."""
    values = table.values[:, j]
    if levels := table.levels[j]:
        columns = 1.0 * (values[:, None] == np.arange(len(levels)))
    else:
        scores = normal_scores(values)
        columns = np.hstack([Spline.of(values).line(values), Spline.of(scores).columns(scores)])
    return basis_beside(columns, columns[:, :0])


def _tested(span: Span, residuals: np.ndarray, columns: np.ndarray) -> Measure | None:
    from scipy.special import chdtrc

    statistic, freedom = score_statistic(span, residuals, columns)
    if not freedom:
        return None
    log_p = math.log(max(chdtrc(freedom, statistic), sys.float_info.min))
    return Measure(statistic, float(freedom), log_p, None, len(residuals))
