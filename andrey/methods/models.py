"""From the types of a table's columns to the test and the score that suit them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from andrey.advice import option
from andrey.data.audit import audited
from andrey.data.audit.cautions import strong_skew
from andrey.data.audit.dependence import check_numbers
from andrey.errors import InputError, quoted
from andrey.independence.base import IndependenceTest
from andrey.independence.categorical import contingency_test
from andrey.independence.fisher_z import FisherZ
from andrey.independence.mixed import mixed_test
from andrey.independence.rcot import RandomFeatureTest
from andrey.independence.testwise import testwise_test
from andrey.knowledge import Knowledge
from andrey.methods.completion import completed
from andrey.methods.problem import Problem, gaussian_problem
from andrey.notes import Topic, note
from andrey.scores.categorical import categorical_scores
from andrey.scores.gaussian import gaussian_bic
from andrey.scores.interface import NO_GAPS, Score
from andrey.scores.mixed import mixed_bic
from andrey.statistics.canonical import canonical_order, thinned
from andrey.statistics.codes import Counts, count_table
from andrey.statistics.correlation import standardise
from andrey.statistics.embedding import LEAST_ROWS_OF_A_LEVEL, Embedding, embed, standard_blocks
from andrey.statistics.gaps import gap_counts, shared_rows
from andrey.tables.table import Table
from andrey.tables.types import all_as_categories
from andrey.tables.words import MOST_CODES

_COUNTING = ("chisq", "gsq", "bdeu", "k2")
TESTS_OF_NUMBERS = ("fisherz", "rcot")
_DEFAULT_SAMPLE_SIZE = 10.0
_OTHER_PARENTS = 2


@dataclass(frozen=True, eq=False)
class Model:
    """A checked table, in the form that its tests and scores read."""

    problem: Problem
    data: np.ndarray | Counts | Embedding  # correlations, if every column is continuous

    @classmethod
    def of(
        cls,
        table: Table,
        knowledge: Knowledge | None,
        indep_test: str | None = None,
        score_func: str | None = None,
        *,
        canonical: bool = True,
    ) -> "Model":
        """A named test or score decides the types of numeric columns; otherwise their values do."""
        counting = next((name for name in (indep_test, score_func) if name in _COUNTING), None)
        if counting and indep_test in (*TESTS_OF_NUMBERS, "mixed"):
            raise InputError(f"{indep_test!r} and {counting!r} suit different kinds of table.")
        if table.covariance is not None and indep_test not in (None, "fisherz"):
            raise InputError(f"{indep_test!r} needs rows, and a covariance matrix has none.")
        table = audited(table, finds_codes=indep_test not in TESTS_OF_NUMBERS)
        if counting:
            table = all_as_categories(table, repr(counting))
        if indep_test in TESTS_OF_NUMBERS or not (any(table.levels) or indep_test == "mixed"):
            model = cls(*gaussian_problem(table, knowledge, canonical=canonical))
        elif indep_test == "mixed" or any(
            not levels and np.ptp(column) != 0
            for levels, column in zip(table.levels, table.values.T, strict=True)
        ):
            model = cls._mixed(table, knowledge)
        else:
            model = cls._categorical(table, knowledge, canonical)
        if table.findings and table.findings.skewed and not counting and indep_test != "rcot":
            model.problem.notes.append(strong_skew(table.findings.skewed))
        model._note_types()
        return model

    @classmethod
    def _categorical(cls, table: Table, knowledge: Knowledge | None, canonical: bool) -> "Model":
        columns = np.flatnonzero([len(levels or ()) > 1 for levels in table.levels])
        counts = count_table(table, columns)
        if canonical:
            order = canonical_order(counts, [table.names[j] for j in columns])
            counts, columns = counts.take(order), columns[order]
        return cls(Problem.of(table, columns, knowledge), counts)

    @classmethod
    def _mixed(cls, table: Table, knowledge: Knowledge | None) -> "Model":
        notes = check_numbers(table)
        embedding, columns = embed(table)
        reason = f"Constant, or with no two levels of {LEAST_ROWS_OF_A_LEVEL} rows"
        problem = Problem.of(table, columns, knowledge, reason)
        problem.notes += notes
        return cls(problem, embedding)

    def _note_types(self) -> None:
        table = self.problem.table
        assert table.findings is not None
        coded = table.findings.coded
        names = [name for name, levels in zip(table.names, table.levels, strict=True) if levels]
        if names:
            self.problem.notes.append(_categorical(names, [*coded], len(names) == len(table.names)))

    @property
    def is_gaussian(self) -> bool:
        return isinstance(self.data, np.ndarray)

    @property
    def rows(self) -> int:
        return self.data.codes.shape[1] if isinstance(self.data, Counts) else self.problem.rows

    def thinned(self, factor: int) -> "Model":
        """For the score of a categorical table: one row in every `factor`."""
        return Model(self.problem, thinned(self._complete_counts, self.rows // factor))

    @cached_property
    def _complete_counts(self) -> Counts:
        assert isinstance(self.data, Counts)
        if not self.has_gaps:
            return self.data
        treatment = "The score counts a table whose gaps were drawn by structural EM."
        self.problem.note_gaps(self.problem.table, "score", treatment)
        lambda_value, edge_cost = self._default_penalties()
        return completed(self.data, lambda_value, edge_cost or 0.0)

    @cached_property
    def has_gaps(self) -> bool:
        if isinstance(self.data, Counts):
            return bool(self.data.has_gaps.any())
        return bool(gap_counts(self.problem.table))

    def test(self, name: str | None, *, yates: bool = False) -> tuple[IndependenceTest, str]:
        """The test, and its name."""
        table, columns = self.problem.table, self.problem.columns
        if self.has_gaps:
            treatment = "Each test uses the rows that are complete in its own variables."
            self.problem.note_gaps(table, "tests", treatment)
        if isinstance(self.data, Counts):
            return contingency_test(self.data, name or "chisq", yates=yates), name or "chisq"
        if name == "rcot":
            return RandomFeatureTest(standardise(table, columns)), name
        if self.has_gaps and isinstance(self.data, Embedding):
            first = self.data.first
            is_contrast = np.repeat([bool(table.levels[j]) for j in columns], np.diff(first))
            standard = standard_blocks(table, columns)
            return testwise_test(standard, first, is_contrast, is_fisher_z=False), "mixed"
        if self.has_gaps:
            first, standard = np.arange(len(columns) + 1), standardise(table, columns)
            return testwise_test(standard, first, first[1:] < 0, is_fisher_z=True), "fisherz"
        if isinstance(self.data, Embedding):
            return mixed_test(self.data), "mixed"
        return FisherZ(self.data, self.problem.rows), "fisherz"

    def fill_in_score(self, params: dict[str, Any]) -> None:
        """Give `score_func` and the setting of that score their defaults, and refuse the other."""
        name = params["score_func"] = params["score_func"] or "bic"
        for key, owner in (("lambda_value", "bic"), ("equivalent_sample_size", "bdeu")):
            if params[key] is not None and name != owner:
                raise InputError(f"{key} is a setting of the score {owner!r}, not of {name!r}.")
        if name == "bic":
            if params["lambda_value"] is None:
                params["lambda_value"], edge_cost = self._default_penalties()
                params["edge_cost"] = (
                    edge_cost if params["edge_cost"] is None else params["edge_cost"]
                )
            params["lambda_value"] = float(params["lambda_value"])
        elif name == "bdeu":
            params["equivalent_sample_size"] = float(
                params["equivalent_sample_size"] or _DEFAULT_SAMPLE_SIZE
            )

    def _default_penalties(self) -> tuple[float, float | None]:
        """`lambda_value` and `edge_cost` of an extended BIC (Chen and Chen 2008).

        The number of pairs grows as the square of the columns. If an edge costs more than twice
        their logarithm, the expected number of chance edges falls as the table widens.
        """
        for_width = 2.5 * math.log(max(len(self.problem.columns), 1))
        if isinstance(self.data, Counts):
            # A needless parameter gains about 1, so 2.4 holds it off. What else the rows allow
            # is charged by the edge, since most cells of a large table hold hardly a row.
            return max(0.2, 2.4 / math.log(self.rows)), for_width + math.log(
                max(self.rows / 500, 1)
            )
        if isinstance(self.data, Embedding):
            return 1.0, for_width
        return 1 + for_width / math.log(self.problem.rows), None

    def score_maker(self, params: dict[str, Any], max_parents: int) -> Callable[[], Score]:
        """Each thread needs a score of its own."""
        data, rows = self.data, self.rows
        penalty = (params["lambda_value"] or 0.0) * math.log(rows)
        edge_cost = float(params["edge_cost"] or 0)
        if isinstance(data, Counts):
            weight = params["equivalent_sample_size"] or penalty
            data = self._complete_counts
            return categorical_scores(data, params["score_func"], weight, edge_cost)
        scarcity = self._scarcity() if self.has_gaps else NO_GAPS
        if isinstance(data, Embedding):
            return lambda: mixed_bic(data, penalty, edge_cost, scarcity)
        return lambda: gaussian_bic(data, rows, penalty + edge_cost, max_parents, scarcity)

    def _scarcity(self) -> np.ndarray:
        """The rows over the effective rows of each pair."""
        problem = self.problem
        shared = shared_rows(problem.table, problem.columns)
        # An edge is judged beside other parents, whose gaps also cost information.
        effective = (
            np.maximum(shared, 1) * (shared.diagonal().mean() / problem.rows) ** _OTHER_PARENTS
        )
        treatment = "The score uses covariances estimated by EM, and each pair's effective rows."
        problem.note_gaps(problem.table, "score", treatment)
        problem.missing["effective_rows"] = round(float(np.median(effective)))
        return problem.rows / effective

    def edge_penalty(self, params: dict[str, Any]) -> float:
        """About what a needless edge costs: the scale of a search's tolerances."""
        penalty = (params["lambda_value"] or 1.0) * math.log(self.rows)
        if isinstance(self.data, Counts):
            penalty *= 2 * float(np.median(self.data.levels) - 1) ** 2  # beside one other parent
        return penalty + (params["edge_cost"] or 0)


@note(Topic.TABLE)
def _categorical(columns: list[str], coded: list[str], is_all: bool) -> str:
    sentence = f"Taken as categorical: {'All columns' if is_all else quoted(columns, 20)}."
    if not coded:
        return sentence
    return (
        f"{sentence} Numbers with up to {MOST_CODES} distinct values count as codes, as in "
        f"{quoted(coded, 4)}; {option('continuous')} overrides that."
    )
