"""Independence tests between a table's columns, each on the rows that are complete in them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from andrey.data.table import Table
from andrey.errors import InputError
from andrey.independence.base import IndependenceTest
from andrey.methods.models import Model

_DETERMINED = 1e-12  # with less of its variance left, a variable has nothing to test


class Measure(NamedTuple):
    statistic: float  # a chi-square, or the square of t
    dof: float
    log_p: float
    correlation: float | None  # partial, in a continuous table
    rows: int


class _Fitted(NamedTuple):
    model: Model
    test: IndependenceTest
    name: str
    number: dict[int, int]  # the test's variable for each position in the whole table


class Tester:
    """Variables are positions in the table."""

    def __init__(self, table: Table, indep_test: str | None) -> None:
        self._whole = _fit(table, range(len(table.names)), indep_test)
        if indep_test is None and self._whole.name == "chisq":
            # Among many tests the far tail decides, and there one rare cell can blow up Pearson's.
            test, name = self._whole.model.test("gsq")
            self._whole = self._whole._replace(test=test, name=name)
        problem = self._whole.model.problem
        self.name, self.notes = self._whole.name, problem.notes
        self.searched: list[int] = problem.columns.tolist()  # in an order that the data fix
        self.table = problem.table
        self._has_gaps = np.isnan(self.table.values).any(axis=0).tolist()
        self._complete = lru_cache(maxsize=1)(self._fit_complete)

    def measure(self, v: int, others: Sequence[int], given: Sequence[int]) -> list[Measure | None]:
        """Test v against each of the others. None stands for a test that cannot be made."""
        given = [u for u in given if u in self._whole.number]
        is_gappy = any(self._has_gaps[u] for u in (v, *given))
        together = [u for u in others if not (is_gappy or self._has_gaps[u])]
        found = dict(zip(together, _measure(self._whole, v, together, given), strict=True))
        for u in others:
            if u not in found:
                fitted = self._complete((v, u, *given))
                found[u] = fitted and _measure(fitted, v, [u], given)[0]
        return [found[u] for u in others]

    def _fit_complete(self, columns: tuple[int, ...]) -> _Fitted | None:
        part = self.table.take(list(columns))
        try:
            return _fit(part.take_rows(~np.isnan(part.values).any(axis=1)), columns, self.name)
        except InputError:
            return None


def _fit(table: Table, positions: Sequence[int], indep_test: str | None) -> _Fitted:
    model = Model.of(table, None, indep_test)
    number = {positions[j]: v for v, j in enumerate(model.problem.columns.tolist())}
    return _Fitted(model, *model.test(indep_test), number)


def _measure(fitted: _Fitted, v: int, others: list[int], given: list[int]) -> list[Measure | None]:
    model, test, _, number = fitted
    testable = [u for u in others if u in number and v in number]
    members, rows = [number[u] for u in given if u in number], model.problem.rows
    found: list[Measure | None] = []
    if testable and isinstance(model.data, np.ndarray):
        found = _partial_correlations(
            model.data, rows, number[v], [number[u] for u in testable], members
        )
    else:
        for u in testable:
            value, freedom, log_p = test.measure(number[v], number[u], members)
            # The mixed test gives a million where the rows are too few to say anything.
            is_void = freedom == 0 or value == 1e6
            found.append(None if is_void else Measure(value, freedom, log_p, None, rows))
    return list(map(dict(zip(testable, found, strict=True)).get, others))


def _partial_correlations(
    correlation: np.ndarray, rows: int, v: int, others: list[int], given: list[int]
) -> list[Measure | None]:
    """All the others at once, by Student's t: Fisher's z rejects too often in the far tail."""
    from scipy.special import stdtr

    spare, tested = rows - len(given) - 2, [v, *others]
    try:
        factor = np.linalg.cholesky(correlation[np.ix_(given, given)])
    except np.linalg.LinAlgError:
        return [None] * len(others)
    loadings = np.linalg.solve(factor, correlation[np.ix_(given, tested)])
    left = 1 - (loadings**2).sum(axis=0)
    is_valid = (np.minimum(left[0], left[1:]) > _DETERMINED) & (spare > 0)
    shared = correlation[v, others] - loadings[:, 0] @ loadings[:, 1:]
    partial = shared / np.sqrt(np.where(is_valid, left[0] * left[1:], 1))
    squares = np.minimum(partial**2, 1 - 1e-15)
    t = np.sqrt(max(spare, 0) * squares / (1 - squares))
    log_p = np.log(np.maximum(2 * stdtr(max(spare, 1), -t), np.finfo(float).tiny))
    columns = is_valid, t * t, log_p, partial
    return [
        Measure(value, 1.0, log_p, r, rows) if valid else None
        for valid, value, log_p, r in zip(*(column.tolist() for column in columns), strict=True)
    ]
