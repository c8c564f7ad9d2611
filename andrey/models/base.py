"""What a search may ask of a model of the table."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np

from andrey.errors import InputError
from andrey.graphs.adjacency import Graph
from andrey.independence.base import IndependenceTest
from andrey.knowledge import Knowledge
from andrey.models.classes import mark_known_class
from andrey.models.problem import Problem
from andrey.models.tags import DEFAULT_SCORE, SCORES
from andrey.scores.interface import NO_GAPS, Score
from andrey.statistics.gaps import gap_counts, shared_rows
from andrey.statistics.residuals import AbsentGains, Families, absent_gains
from andrey.tables.table import Table
from andrey.workers import Clock

# Not quite 0, which would ask for the textbook's higher price for the cells of a table of counts.
LEAST_EDGE_COST = 1e-6
_DEFAULT_SAMPLE_SIZE = 10.0
_OTHER_PARENTS = 2


class ScoreSettings(NamedTuple):
    """The keywords that set a score, with their defaults filled in."""

    lambda_value: float | None
    edge_cost: float | None
    score_func: str = DEFAULT_SCORE
    equivalent_sample_size: float | None = None


class FindDag(Protocol):
    """A quick search for a good DAG.

    Models that need one to prepare their score are handed this, since searches are built on models.
    """

    def __call__(
        self,
        model: "Model",
        settings: ScoreSettings,
        max_parents: int,
        clock: Clock,
        *,
        start: Families | None = None,
        restarts: int = 0,
    ) -> Families: ...


@dataclass(frozen=True, eq=False)
class Model(ABC):
    """A checked table, in the form that one family's test and score read."""

    problem: Problem
    # Where the correlations are estimates: by how much each pair's evidence is overstated.
    inflation: np.ndarray | None = field(default=None, kw_only=True)

    name: ClassVar[str]  # under which it is registered, and results record it
    default_test: ClassVar[str | None] = None
    # The tags.
    counts_levels: ClassVar[bool] = False  # numbers must be codes, and become categories
    minds_skew: ClassVar[bool] = False
    is_quick: ClassVar[bool] = False  # a small search is over before a thread would have started
    is_equivalent: ClassVar[bool] = True  # DAGs with the same independences cost the same

    @classmethod
    @abstractmethod
    def of(cls, table: Table, knowledge: Knowledge | None, *, canonical: bool = True) -> Self:
        """For an audited table.

        With `canonical`, the variables must be in an order that their data fix, so that ties fall
        the same way in any order of the columns.
        """

    @abstractmethod
    def scores(self, settings: ScoreSettings, max_parents: int) -> Callable[[], Score]:
        """A maker of scores, since each thread needs its own."""

    def default_penalty(self) -> tuple[float, float | None]:
        """`lambda_value` and `edge_cost`, by default of an extended BIC (Chen and Chen 2008)."""
        return 1 + self.cost_of_width / math.log(self.rows), None

    def test(self, name: str | None, *, yates: bool = False) -> IndependenceTest:
        """The test of that name, or else the `default_test`."""
        raise InputError(f"The model {self.name!r} has no test of independence.")

    def mark_class(self, g: Graph, order: np.ndarray) -> str:
        """Mark the edges of a DAG as far as model and knowledge direct them. Return the kind."""
        return self.mark_equivalents(g, order)

    def mark_equivalents(self, g: Graph, order: np.ndarray) -> str:
        """The same, without the arrows that only curves or the shape of the noise give."""
        return mark_known_class(g, order, self.problem)

    def with_shapes(self) -> "Model | None":
        """A form of it whose `mark_class` reads directions from shapes, if it has one."""
        return None if self.is_equivalent else self

    def account(self, g: Graph, order: np.ndarray) -> dict[str, Any]:
        """Further metadata for a result with the DAG that `order` makes of `g`."""
        return {}

    def for_scoring(self, find_dag: FindDag, clock: Clock) -> "Model":
        """The model after any work that its score needs, and its test does not."""
        return self

    @property
    def can_be_screened(self) -> bool:
        """Whether a search of a wide table may start from a few candidates for each variable."""
        return self.blocks is not None

    def thinned(self) -> "Model | None":
        """Where a score's time grows with the rows: a part of many rows, to search first."""
        return None

    def pruned(self, dag: Families) -> Families:
        """A search's DAG, less any edges that only make up for what the model lacks."""
        return dag

    def strengths(self, dag: Families) -> dict[tuple[int, int], float]:
        """The signed, standardised size of each `(parent, child)` that has one."""
        return {}

    def findings(self) -> dict[str, Any]:
        """What it has learnt of the table, for `metadata["model"]`."""
        return {}

    @property
    def blocks(self) -> tuple[np.ndarray, np.ndarray] | None:
        """If the score reads correlations: their matrix, and where each variable starts in it."""
        return None

    @property
    def is_number(self) -> np.ndarray:
        """For each variable, whether the model reads it as a number and not as a category."""
        levels = self.problem.table.levels
        return np.array([levels[j] is None for j in self.problem.columns], bool)

    def with_correlation(self, matrix: np.ndarray, inflation: np.ndarray | None) -> "Model":
        """For a model with `blocks`: the same, but reading these estimates."""
        raise NotImplementedError

    def keywords(self) -> dict[str, Any]:
        """The keywords of a search that give this model again."""
        return {"model": self.name}

    @property
    def rows(self) -> float:
        """How many independent rows the score counts."""
        return self.problem.rows

    @property
    def plain_correlation(self) -> np.ndarray | None:
        """The correlations of the table's own values, if those are all that the model reads."""
        return None

    @cached_property
    def has_gaps(self) -> bool:
        return bool(gap_counts(self.problem.table))

    @property
    def cost_of_width(self) -> float:
        """What an edge should cost for the number of pairs, which is the square of the columns.

        Above twice their logarithm, the expected number of chance edges falls as the table widens.
        """
        return 2.5 * math.log(max(len(self.problem.columns), 1))

    def settings(self, asked: Mapping[str, Any]) -> ScoreSettings:
        """Give the score and its own setting their defaults, and refuse another score's."""
        name = asked.get("score_func") or DEFAULT_SCORE
        for owner, tags in SCORES.items():
            if owner != name and tags.setting and asked.get(tags.setting) is not None:
                raise InputError(
                    f"{tags.setting} is a setting of the score {owner!r}, not of {name!r}."
                )
        lambda_value, edge_cost = asked.get("lambda_value"), asked.get("edge_cost")
        sample_size = None
        if SCORES[name].setting == "equivalent_sample_size":
            sample_size = float(asked.get("equivalent_sample_size") or _DEFAULT_SAMPLE_SIZE)
        elif SCORES[name].setting == "lambda_value" and lambda_value is None:
            lambda_value, usual_cost = self.default_penalty()
            edge_cost = usual_cost if edge_cost is None else edge_cost
        return ScoreSettings(lambda_value and float(lambda_value), edge_cost, name, sample_size)

    def relaxed(self, settings: ScoreSettings, amount: float) -> ScoreSettings:
        """The default settings with so much less for each edge, if `settings` are no looser."""
        usual = self.settings({})
        if usual.edge_cost is not None and settings.edge_cost:
            return settings._replace(
                edge_cost=min(settings.edge_cost, max(usual.edge_cost - amount, LEAST_EDGE_COST))
            )
        lowered = (usual.lambda_value or 1.0) - amount / math.log(self.rows)
        return settings._replace(lambda_value=min(settings.lambda_value or 1.0, lowered))

    def parameter_penalty(self, settings: ScoreSettings) -> float:
        return (settings.lambda_value or 0.0) * math.log(self.rows)

    def edge_penalty(self, settings: ScoreSettings) -> float:
        """About what a needless edge costs: the scale of a search's tolerances."""
        return (settings.lambda_value or 1.0) * math.log(self.rows) + (settings.edge_cost or 0)

    @cached_property
    def scarcity(self) -> np.ndarray:
        """The rows over the effective rows of each pair, or `NO_GAPS`."""
        if not self.has_gaps:
            return NO_GAPS if self.inflation is None else self.inflation
        problem, table = self.problem, self.problem.table
        shared = shared_rows(table, problem.columns)
        # An edge is judged beside other parents, whose gaps also cost information.
        usable = (shared.diagonal().mean() / table.rows) ** _OTHER_PARENTS
        effective = np.maximum(shared, 1) * usable
        treatment = "The score uses covariances estimated by EM, and each pair's effective rows."
        problem.note_gaps(table, "score", treatment)
        problem.missing["effective_rows"] = round(float(np.median(effective)))
        return table.rows / effective * (1 if self.inflation is None else self.inflation)

    def absent_gains(self, dag: Families) -> AbsentGains:
        """By chance, each is a chi-square of one degree. A model with categories has none."""
        if self.blocks is None or not self.is_number.all():
            return AbsentGains(np.zeros(0), 1.0)
        return absent_gains(self.blocks[0], dag, self.rows, self.scarcity, self.problem.is_given)

    def note_testwise_gaps(self) -> None:
        if self.has_gaps:
            treatment = "Each test uses the rows that are complete in its own variables."
            self.problem.note_gaps(self.problem.table, "tests", treatment)
