"""Independence tests between a table's columns, each on the rows that are complete in them."""

import math
import sys
from collections.abc import Sequence

import numpy as np

from andrey.analysis.checking.blur import Blur
from andrey.analysis.checking.curve_tests import CurveTests
from andrey.analysis.checking.partial_correlation import Measure, partial_tests
from andrey.analysis.checking.result import SPLINES
from andrey.analysis.inputs import parents_by_name
from andrey.analysis.modelled import given_factors, straight_model
from andrey.analysis.plan import Plan
from andrey.graphs.structure import GraphStructure
from andrey.independence.verdict import are_too_few, is_verdict
from andrey.methods.blind import extendable
from andrey.models.wrapped import Wrapped
from andrey.statistics.correlation import standardise
from andrey.tables.table import Table


class Tester:
    """Its callers' variables are positions in the table."""

    def __init__(
        self, table: Table, indep_test: str | None, found: tuple[GraphStructure, Plan] | None = None
    ) -> None:
        """`found` is a graph and its plan, whose model the tests then keep to."""
        graph, plan = found or (None, Plan())
        model = straight_model(table, plan, indep_test)
        # The numbers that the model reads: the table's own, or the normal scores of their ranks.
        read = model.inner if isinstance(model, Wrapped) else model
        latent, straight = model.findings().get("latent"), model
        has_factors = plan.factors > 0 and model.blocks is not None
        if has_factors and graph is not None:
            member = extendable(graph, model.problem.table).to_mag()
            model = given_factors(model, plan.factors, parents_by_name(member))
        self._model, self.counts_levels = model, model.counts_levels
        if indep_test is None and model.counts_levels:
            # Among many tests the far tail decides, and there G² is the truer.
            indep_test = "gsq"
        self._test, self.name = model.test(indep_test), indep_test or str(model.default_test)
        self.table, self.notes = model.problem.table, model.problem.notes
        columns = model.problem.columns
        self.searched: list[int] = columns.tolist()  # in an order that the data fix
        self._number = {j: v for v, j in enumerate(self.searched)}
        self._gaps = np.isnan(self.table.values).T[columns]
        self._is_complete = (~self._gaps.any(axis=1)).tolist()
        self._correlation = None
        if read.plain_correlation is not None and model.blocks:
            self._correlation = model.blocks[0]
        has_numbers = self._correlation is not None and self.table.covariance is None
        self._standard = standardise(read.problem.table, columns) if has_numbers else None
        self._is_corrected = has_factors or bool(latent)
        self._blur = Blur(model, read.problem.table, latent) if latent else None
        self._caution = 1.0  # for factors, whose fit has taken up some of the rows' evidence
        if has_factors and model.inflation is not None:
            blurred = 1.0 if straight.inflation is None else straight.inflation[0, 0]
            self._caution = model.inflation[0, 0] / blurred
        self._curves = None
        if plan.model_name == "curved" and indep_test is None and len(self.table.values):
            self._curves, self.name = CurveTests(self.table), SPLINES

    def measure(self, v: int, others: Sequence[int], given: Sequence[int]) -> list[Measure | None]:
        """Test v against each of the others. None stands for a test that cannot be made."""
        number = self._number
        if v not in number:
            return [None] * len(others)
        if self._curves and not self.table.levels[v]:
            return self._curves.measure(v, others, [u for u in given if u in number])
        x, members = number[v], [number[u] for u in given if u in number]
        found: dict[int, Measure | None] = {}
        correlation = self._correlation
        if correlation is not None and all(self._is_complete[u] for u in (x, *members)):
            # All at once, since a graph of hundreds of variables implies so many tests.
            ys = [number[u] for u in others if u in number and self._is_complete[number[u]]]
            tests = partial_tests(
                correlation, self.table.effective_rows, self._standard, [x, *ys], members
            )
            found = dict(zip(ys, tests, strict=True))
        for y in map(number.get, others):
            if y is not None and y not in found:
                found[y] = self._measure_one(x, y, members)
        inflation = np.full(len(found), self._caution)
        if self._blur:
            inflation *= self._blur.of_residuals([x], members)
            inflation *= self._blur.of_residuals(list(found), members)
        found = dict(zip(found, map(_deflated, found.values(), inflation.tolist()), strict=True))
        return [found[number[u]] if u in number else None for u in others]

    def _measure_one(self, x: int, y: int, given: list[int]) -> Measure | None:
        members = [x, y, *given]
        kept = np.flatnonzero(~self._gaps[members].any(axis=0)) if self._model.has_gaps else None
        rows = self.table.rows if kept is None else len(kept)
        if are_too_few(rows, len(members), self.table.rows):
            return None
        if self._is_corrected and self._correlation is not None:
            return partial_tests(self._correlation, rows, None, [x, y], given)[0]
        if self._standard is None or kept is None or self.table.weights is not None:
            value, freedom, log_p = self._test.measure(x, y, given)
            is_void = freedom == 0 or not is_verdict(log_p)
            return None if is_void else Measure(value, freedom, log_p, None, rows)
        block = self._standard[kept[:, None], members]
        if not np.ptp(block, axis=0).all():
            return None
        block = (block - block.mean(axis=0)) / block.std(axis=0)
        return partial_tests(
            block.T @ block / rows, rows, block, [0, 1], [*range(2, len(members))]
        )[0]


def _deflated(measure: Measure | None, inflation: float) -> Measure | None:
    """For a statistic that chance alone makes so many times larger than its test assumes."""
    if measure is None or inflation <= 1:
        return measure

    from scipy.special import chdtrc

    statistic = measure.statistic / inflation
    log_p = math.log(max(chdtrc(measure.dof, statistic), sys.float_info.min))
    return measure._replace(statistic=statistic, log_p=max(log_p, measure.log_p))
