"""Independence tests within environments, without the rows in which a variable was set."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from andrey.analysis.changes import changes_in
from andrey.analysis.checking.partial_correlation import Measure, partial_tests
from andrey.analysis.checking.tester import Tester
from andrey.analysis.inputs import searched_rows
from andrey.analysis.plan import Plan
from andrey.errors import quoted
from andrey.graphs.structure import GraphStructure
from andrey.independence.verdict import are_too_few
from andrey.models.environments.choice import UNTRUE_OF_ENVIRONMENTS
from andrey.notes import Topic, note
from andrey.scores.changes import RESCALED, SET
from andrey.statistics.mixture import mixture_scores
from andrey.tables.table import Table

_TESTERS_KEPT = 4
_MOST_CELLS_FOR_SKEW = 2_000_000  # with more rows, skew hardly bends a test


def tester_for(table: Table, indep_test: str | None, graph: GraphStructure, plan: Plan) -> Tester:
    if table.environments is None:
        return Tester(table, indep_test, (graph, plan))
    return EnvironmentTester(searched_rows(table, plan), indep_test, graph, plan)


class EnvironmentTester(Tester):
    """Numbers are taken about the means of their environments. Other tests are given the column."""

    def __init__(
        self, table: Table, indep_test: str | None, graph: GraphStructure, plan: Plan
    ) -> None:
        super().__init__(table, indep_test)
        assert self.table.environments is not None
        self._environments, self._indep_test = self.table.environments, indep_test
        self._kinds, _, doubts = changes_in(self.table, graph, plan)
        self.notes = [said for said in self.notes if said.code not in UNTRUE_OF_ENVIRONMENTS]
        self.notes += [*doubts, _tested_within_environments(self._environments.column)]
        if plan.model.latent:
            self.notes.append(_coarse_amid_environments(plan.model.latent))
        self._tester_without = lru_cache(_TESTERS_KEPT)(self._new_tester)
        self._found = graph, plan
        if indep_test is None and (plan.model_name == "curved" or plan.model.latent):
            self._standard = None  # those models have tests of their own
        if self._standard is None:
            self.name = self._tester_without(()).name
            return
        codes = self._environments.codes
        for column in self._standard.T:
            if plan.model_name in ("rank", "curved"):
                column[:] = mixture_scores(column, codes)
            column[:] = _centred(column, codes)
        self._products = self._standard.T @ self._standard

    def measure(self, v: int, others: Sequence[int], given: Sequence[int]) -> list[Measure | None]:
        is_set = self._kinds[v] == SET
        if v not in self._number or is_set.all():
            return [None] * len(others)
        if self._standard is None:
            tester = self._tester_without(tuple(np.flatnonzero(is_set).tolist()))
            return tester.measure(v, others, [*given, len(self.table.names)])

        number = self._number
        family = [number[v], *(number[u] for u in given if u in number)]
        weights, found = self._weights(family, self._kinds[v]), {}
        ys = [number[u] for u in others if u in number]
        if all(self._is_complete[u] for u in family):
            complete = [y for y in ys if self._is_complete[y]]
            found = dict(zip(complete, self._measure_all(family, complete, weights), strict=True))
        found |= {y: self._measure_amid_gaps(family, y, weights) for y in ys if y not in found}
        return [found[number[u]] if u in number else None for u in others]

    def _weights(self, family: list[int], kinds: np.ndarray) -> np.ndarray:
        """For each row: 0 where the variable was set, and else the precision of its noise."""
        assert self._standard is not None
        codes, weights = self._environments.codes, (kinds != SET).astype(float)
        if (is_rescaled := kinds == RESCALED).any():
            is_used = (weights[codes] > 0) & ~self._gaps[family].any(axis=0)
            block, used = self._standard[:, family][is_used], codes[is_used]
            left = block[:, 0] - block[:, 1:] @ np.linalg.lstsq(block[:, 1:], block[:, 0])[0]
            squares, sizes = (np.bincount(used, w, len(kinds)) for w in (left**2, None))
            # One row of the usual noise steadies a small environment.
            usual = squares[~is_rescaled].sum() / max(sizes[~is_rescaled].sum(), 1) or 1.0
            weights[is_rescaled] = ((sizes + 1) / (squares / usual + 1))[is_rescaled]
        return weights[codes]

    def _measure_all(
        self, family: list[int], ys: list[int], weights: np.ndarray
    ) -> list[Measure | None]:
        """The products of all rows are corrected, which is quick where few rows are special."""
        assert self._standard is not None
        members, is_special = [*family, *ys], weights != 1
        special = self._standard[is_special][:, members]
        products = self._products[np.ix_(members, members)]
        products -= special.T * (1 - weights[is_special]) @ special
        kept, block = np.flatnonzero(weights), None
        if len(kept) * len(members) <= _MOST_CELLS_FOR_SKEW:
            block = self._standard[kept[:, None], members] * np.sqrt(weights[kept, None])
        return _tests(products, len(family), self._environments.codes[kept], block)

    def _measure_amid_gaps(self, family: list[int], y: int, weights: np.ndarray) -> Measure | None:
        assert self._standard is not None
        members = [*family, y]
        kept = np.flatnonzero((weights > 0) & ~self._gaps[members].any(axis=0))
        if are_too_few(len(kept), len(members), self.table.rows):
            return None
        codes = self._environments.codes[kept]
        block = np.array([_centred(self._standard[kept, u], codes) for u in members])
        block *= np.sqrt(weights[kept])
        return _tests(block @ block.T, len(family), codes, block.T)[0]

    def _new_tester(self, environments: tuple[int, ...]) -> Tester:
        """On the other rows, with the environment as a last column."""
        table, found = self.table, self._environments
        wider = replace(
            table,
            names=(*table.names, found.column),
            values=np.column_stack([table.values, found.codes]),
            levels=(*table.levels, found.names),
            environments=None,
        )
        kept = np.flatnonzero(~np.isin(found.codes, environments))
        return Tester(wider.take_rows(kept), self._indep_test, self._found)


def _centred(values: np.ndarray, codes: np.ndarray) -> np.ndarray:
    counts = np.bincount(codes, ~np.isnan(values))
    return values - (np.bincount(codes, np.nan_to_num(values)) / np.maximum(counts, 1))[codes]


def _tests(
    products: np.ndarray, family: int, codes: np.ndarray, block: np.ndarray | None
) -> list[Measure | None]:
    """The first member against each after the `family`. Every environment's mean costs a row."""
    varies = products.diagonal() > 1e-9 * len(codes)
    deviations = np.sqrt(np.where(varies, products.diagonal(), np.inf))
    correlation = products / np.outer(deviations, deviations)
    ys, given = np.flatnonzero(varies)[varies[:family].sum() :].tolist(), varies[1:family]
    rows = len(codes) - int(np.count_nonzero(np.bincount(codes))) + 1
    standard = None if block is None else block * len(codes) ** 0.5 / deviations
    tests = partial_tests(
        correlation, rows, standard, [0, *ys], (np.flatnonzero(given) + 1).tolist()
    )
    found = dict(zip(ys, tests, strict=True)) if varies[0] else {}
    measures = map(found.get, range(family, len(products)))
    return [measure and measure._replace(rows=len(codes)) for measure in measures]


@note(Topic.MODEL)
def _tested_within_environments(column: str) -> str:
    return (
        f"Each test is made within the environments of {column!r}, and leaves out those in which "
        "its effect was set."
    )


@note(Topic.MODEL)
def _coarse_amid_environments(columns: list[str]) -> str:
    return (
        f"A coarse reading, as in {quoted(columns)}, passes on some dependence that its latent "
        "variable would stop. Across environments the tests allow for only part of that, so a true "
        "graph can fail."
    )
