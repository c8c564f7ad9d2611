"""Independence tests between a table's columns, each on the rows that are complete in them."""

from collections.abc import Sequence

import numpy as np

from andrey.analysis.checking.partial_correlation import Measure, partial_tests
from andrey.independence.verdict import are_too_few, is_verdict
from andrey.models import model_for
from andrey.statistics.correlation import standardise
from andrey.tables.table import Table


class Tester:
    """Its callers' variables are positions in the table."""

    def __init__(self, table: Table, indep_test: str | None) -> None:
        model = self._model = model_for(table, indep_test=indep_test)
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
        self._correlation = model.plain_correlation
        has_numbers = self._correlation is not None and self.table.covariance is None
        self._standard = standardise(self.table, columns) if has_numbers else None

    def measure(self, v: int, others: Sequence[int], given: Sequence[int]) -> list[Measure | None]:
        """Test v against each of the others. None stands for a test that cannot be made."""
        number = self._number
        if v not in number:
            return [None] * len(others)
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
        return [
            None if y is None else found[y] if y in found else self._measure_one(x, y, members)
            for y in map(number.get, others)
        ]

    def _measure_one(self, x: int, y: int, given: list[int]) -> Measure | None:
        members = [x, y, *given]
        kept = np.flatnonzero(~self._gaps[members].any(axis=0)) if self._model.has_gaps else None
        rows = self.table.rows if kept is None else len(kept)
        if are_too_few(rows, len(members), self.table.rows):
            return None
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
