"""What the score-based searches share: the score, its penalty, the parent limit and the result."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from andrey.advice import option
from andrey.errors import InputError
from andrey.graphs.adjacency import Graph, graph_of
from andrey.graphs.equivalence import extension_order
from andrey.graphs.marks import ARROW, TAIL, positions
from andrey.knowledge import REQUIRED, Knowledge
from andrey.methods.classes import mark_known_class
from andrey.methods.models import Model
from andrey.methods.problem import Problem
from andrey.notes import Topic, note
from andrey.parameters import check_parameters
from andrey.result import StructureOutput
from andrey.scores.interface import Score
from andrey.statistics.codes import Counts
from andrey.tables.checks import SPARE_ROWS
from andrey.tables.table import Table

MOST_PARENTS = 255
_THINNING = 8


@dataclass(frozen=True, eq=False)
class ScoredProblem:
    problem: Problem
    new_score: Callable[[], Score]
    penalty: float  # about what a needless edge costs
    max_parents: int  # as asked, or as many as the table allows
    is_gaussian: bool
    params: dict[str, Any]
    # Where a score's time grows with the rows: the same for a part of them, to search first.
    rough: Callable[[], "ScoredProblem"] | None = None

    @classmethod
    def of(
        cls, table: Table, knowledge: Knowledge | None, *, finds_class: bool = True, **params: Any
    ) -> "ScoredProblem":
        """`params` are the method's settings, to check and to record."""
        check_parameters(**params, knowledge=knowledge)
        model = Model.of(table, knowledge, score_func=params["score_func"])
        return cls.over(model, params, finds_class=finds_class)

    @classmethod
    def over(
        cls, model: Model, params: dict[str, Any], *, finds_class: bool = True
    ) -> "ScoredProblem":
        """Fill in the defaults of `params`, for a table that is already prepared."""
        if finds_class and params["score_func"] == "k2":
            raise InputError(
                "K2 scores equivalent DAGs differently, so it cannot find a class of them. "
                "Use 'bdeu', or one of the methods hc, tabu and exact_search."
            )
        model.fill_in_score(params)
        problem = model.problem
        rows, d = problem.rows, len(problem.columns)
        # In a wide table enough parents fit anything, and the BIC would reward that without end.
        limit = max(d - 1, 0) if rows >= d + SPARE_ROWS else min(d - 1, rows // 4)
        limit = min(limit, MOST_PARENTS)
        if params["max_parents"] is not None:
            limit = min(limit, int(params["max_parents"]))
        scored = cls(
            problem,
            model.score_maker(params, limit),
            model.edge_penalty(params),
            limit,
            model.is_gaussian,
            params,
        )
        if isinstance(model.data, Counts) and model.rows >= _rows_worth_thinning(d):
            scored = replace(scored, rough=lambda: cls.over(model.thinned(_THINNING), params))
        if problem.knowledge is not None:
            scored.check_parent_limit(problem.rules == REQUIRED, "The knowledge requires")
        return scored

    @property
    def rules(self) -> np.ndarray:
        return self.problem.rules

    def is_brief(self, variables: int) -> bool:
        """Whether a search that is quick on so many Gaussian variables needs no thread."""
        return self.is_gaussian and len(self.rules) <= variables

    def check_parent_limit(self, arrows: np.ndarray, who: str) -> None:
        for y in np.flatnonzero(arrows.sum(axis=0) > self.max_parents):
            raise InputError(
                f"{who} {arrows[:, y].sum()} parents for {self.problem.names()[y]!r}, "
                f"but max_parents is {self.max_parents}."
            )

    def class_output(
        self, g: Graph, order: np.ndarray, cost: float, algorithm: str, **extra: Any
    ) -> StructureOutput:
        """The class of the DAG that `order` makes of the skeleton of `g`."""
        self._note_parent_limit(g, order)
        kind = mark_known_class(g, order, self.rules)
        return self.problem.output(g.marks, kind, algorithm, self.params, score=cost, **extra)

    def dag_output(self, g: Graph, cost: float, algorithm: str) -> StructureOutput:
        """The DAG `g`, with a list of the arrows that neither data nor knowledge decide."""
        order = extension_order(g)
        assert order is not None
        self._note_parent_limit(g, order)
        decided = graph_of(g.marks)
        mark_known_class(decided, order, self.rules)
        effects, causes = positions((g.marks == ARROW) & (decided.marks == TAIL))
        reversible = self.problem.names()[np.column_stack([causes, effects])].tolist()
        return self.problem.output(
            g.marks, "dag", algorithm, self.params, score=cost, reversible=reversible
        )

    def _note_parent_limit(self, g: Graph, order: np.ndarray) -> None:
        if self.max_parents in (len(order) - 1, self.params["max_parents"]):
            return
        rank = order.argsort()
        for y in np.flatnonzero(g.degree >= max(self.max_parents, 1)):
            if (rank[g.neighbours[: g.degree[y], y]] < rank[y]).sum() == self.max_parents:
                self.problem.notes.append(
                    _parent_limit([self.problem.names()[y]], self.max_parents)
                )
                return


def _rows_worth_thinning(columns: int) -> int:
    return 8_000 if columns >= 100 else 30_000


@note(Topic.SEARCH)
def _parent_limit(columns: list[str], parents: int) -> str:
    return (
        f"{columns[0]!r} has {parents} parents, the most that this table allows. "
        f"Raise {option('lambda_value')}."
    )
