"""What the score-based searches share: the score, its penalty, the parent limit and the result."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from andrey.advice import is_offered, option
from andrey.errors import InputError
from andrey.graphs.adjacency import Graph, graph_of
from andrey.graphs.equivalence import extension_order
from andrey.graphs.marks import ARROW, NONE, TAIL, positions
from andrey.knowledge import REQUIRED
from andrey.methods.blind import leave_open, scarce_pairs
from andrey.methods.orders.chain import Chain
from andrey.methods.orders.quick import find_dag
from andrey.methods.orders.screening import screen
from andrey.models import Model, ScoreSettings, model_for
from andrey.models.choice import model_keywords
from andrey.models.problem import Problem
from andrey.models.tags import SCORES
from andrey.notes import Topic, note
from andrey.result import StructureOutput
from andrey.scores.bound import BoundScore, bind
from andrey.scores.interface import Score
from andrey.tables.checks import SPARE_ROWS
from andrey.tables.table import Table
from andrey.workers import Clock

MOST_PARENTS = 255


@dataclass(frozen=True, eq=False)
class ScoredProblem:
    model: Model
    settings: ScoreSettings
    make_score: Callable[[], Score]  # each thread needs its own
    max_parents: int  # as asked, or as many as the table allows
    params: dict[str, Any]  # the settings chosen, for the result to record
    marks_shapes: bool = True  # False leaves open the directions that only a model's shapes give

    @classmethod
    def of(cls, table: Table, asked: Mapping[str, Any], **own: Any) -> "ScoredProblem":
        """`asked` are the keywords of every score search, and `own` are this method's."""
        return cls.over(
            model_for(table, asked.get("knowledge"), **model_keywords(asked)), asked, **own
        )

    @classmethod
    def over(
        cls, model: Model, asked: Mapping[str, Any], *, clock: Clock | None = None, **own: Any
    ) -> "ScoredProblem":
        """The same, for a model that is already chosen."""
        settings, problem = model.settings(asked), model.problem
        model = model.for_scoring(find_dag, clock or Clock())
        rows, d = problem.rows, len(problem.columns)
        # In a wide table enough parents fit anything, and the BIC would reward that without end.
        limit = max(d - 1, 0) if rows >= d + SPARE_ROWS else min(d - 1, rows // 4)
        limit = min(limit, MOST_PARENTS)
        if (most := asked.get("max_parents")) is not None:
            limit = min(limit, int(most))
        params = {**model.keywords(), **settings._asdict(), "max_parents": most, **own}
        scored = cls(model, settings, model.scores(settings, limit), limit, params)
        if problem.knowledge is not None:
            scored.check_parent_limit(problem.rules == REQUIRED, "The knowledge requires")
        return scored

    def with_settings(self, settings: ScoreSettings) -> "ScoredProblem":
        maker = self.model.scores(settings, self.max_parents)
        params = self.params | settings._asdict()
        return replace(self, settings=settings, make_score=maker, params=params)

    def new_score(self) -> BoundScore:
        return bind(self.make_score())

    def new_chain(self, number: int = 0, clock: Clock | None = None) -> Chain:
        pairs, seed = screen(self.model, clock or Clock()), self.params["seed"]
        return Chain(
            self.problem, self.make_score(), self.penalty, self.max_parents, seed, number, pairs
        )

    def for_classes(self) -> "ScoredProblem":
        """Itself, for a search whose result is a class of DAGs."""
        if not SCORES[self.settings.score_func].is_equivalent:
            raise InputError(
                f"{self.settings.score_func.upper()} scores equivalent DAGs differently, so it "
                "cannot find a class of them. Use 'bdeu', or one of the methods hc, tabu and "
                "exact_search."
            )
        return self

    def rough(self) -> "ScoredProblem | None":
        """The same problem on a part of the rows, if searching that first saves time."""
        if (thinned := self.model.thinned()) is None:
            return None
        return ScoredProblem.over(thinned, self.params, seed=self.params["seed"])

    @property
    def problem(self) -> Problem:
        return self.model.problem

    @property
    def penalty(self) -> float:
        """About what a needless edge costs."""
        return self.model.edge_penalty(self.settings)

    @property
    def rules(self) -> np.ndarray:
        return self.problem.rules

    def is_brief(self, variables: int) -> bool:
        """Whether a search that is quick on so many variables needs no thread."""
        return self.model.is_quick and len(self.rules) <= variables

    def check_parent_limit(self, arrows: np.ndarray, who: str) -> None:
        sizes = arrows.sum(axis=0)
        if (sizes > self.max_parents).any():
            y = sizes.argmax()
            raise InputError(
                f"{who} {sizes[y]} parents for {self.problem.names()[y]!r}, "
                f"but max_parents is {self.max_parents}."
            )

    def class_output(
        self, g: Graph, order: np.ndarray, cost: float, algorithm: str, **extra: Any
    ) -> StructureOutput:
        """The class of the DAG that `order` makes of the skeleton of `g`."""
        self._note_parent_limit(g, order)
        extra |= self.model.account(g, order)
        if self.marks_shapes:
            kind = self.model.mark_class(g, order)
        else:
            kind = self.model.mark_equivalents(g, order)
        marks, kind = self._without_blind_marks(g, kind)
        return self.problem.output(marks, kind, algorithm, self.params, score=cost, **extra)

    def dag_output(self, g: Graph, cost: float, algorithm: str) -> StructureOutput:
        """The DAG `g`, with a list of the arrows that neither data nor knowledge decide."""
        order = extension_order(g)
        assert order is not None
        self._note_parent_limit(g, order)
        decided = graph_of(g.marks)
        marks, _ = self._without_blind_marks(decided, self.model.mark_class(decided, order))
        effects, causes = positions((g.marks == ARROW) & (marks == TAIL))
        reversible = self.problem.names()[np.column_stack([causes, effects])].tolist()
        return self.problem.output(
            g.marks, "dag", algorithm, self.params, score=cost, reversible=reversible
        )

    def _without_blind_marks(self, g: Graph, kind: str) -> tuple[np.ndarray, str]:
        if not self.problem.missing:
            return g.marks, kind
        pairs = scarce_pairs(self.problem, g.marks != NONE)
        return leave_open(self.problem, g.marks, kind, pairs)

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


@note(Topic.SEARCH)
def _parent_limit(columns: list[str], parents: int) -> str:
    advice = f" Raise {option('lambda_value')}." if is_offered("lambda_value") else ""
    return f"{columns[0]!r} has {parents} parents, the most that this table allows.{advice}"
