"""What the test-based searches share: the test, its level, and a result that lists conflicts."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from andrey.independence.base import IndependenceTest, UserTest
from andrey.knowledge import Knowledge
from andrey.methods.constraints.colliders import Verdicts, sort_out
from andrey.methods.constraints.passes import Passes
from andrey.methods.models import Model
from andrey.methods.problem import Problem
from andrey.notes import Topic, note
from andrey.parameters import check_parameters
from andrey.result import StructureOutput
from andrey.tables.table import Table
from andrey.workers import thread_budget


def default_alpha(rows: int, columns: int) -> float:
    """At most 0.05, and lower for a large table.

    False edges grow as alpha d², and true ones as d, so alpha must fall as 1 / d. More rows show a
    true edge at a stricter level, so it also falls slowly with those.
    """
    return min(0.05, 1.5 / max(columns * rows**0.25, 1))


@dataclass(eq=False)
class TestedProblem:
    algorithm: str
    problem: Problem
    passes: Passes
    params: dict[str, Any]
    model: Model | None  # None with a test of the user's own
    conflicts: list[dict[str, Any]] = field(default_factory=list)

    @classmethod
    def of(
        cls,
        algorithm: str,
        table: Table,
        knowledge: Knowledge | None,
        threads: int | None,
        **params: Any,
    ) -> "TestedProblem":
        """`params` are the method's settings, to check and to record."""
        check_parameters(**params, knowledge=knowledge, threads=threads)
        # Ties must fall alike in any order of the columns, except where that order is the rule.
        canonical = (algorithm, params.get("collider_rule")) != ("pc", "sepsets")
        test: IndependenceTest
        model = None
        if callable(params["indep_test"]):
            order = np.argsort(table.names) if canonical else np.arange(len(table.names))
            problem = Problem.of(table, order, knowledge)
            test, params["indep_test"] = UserTest(params["indep_test"], order), "custom"
        else:
            names = params["indep_test"], params.get("score_func")
            model = Model.of(table, knowledge, *names, canonical=canonical)
            problem = model.problem
            test, params["indep_test"] = model.test(params["indep_test"])
        params["alpha"] = float(
            params["alpha"] or default_alpha(problem.rows, len(problem.columns))
        )
        if "collider_rule" in params:
            params["collider_rule"] = params["collider_rule"] or "maxp"
        max_size = test.max_size
        if params["max_depth"] is not None:
            max_size = min(int(params["max_depth"]), max_size)
        passes = Passes(algorithm.upper(), test, params["alpha"], max_size, thread_budget(threads))
        return cls(algorithm, problem, passes, params, model)

    @property
    def rule(self) -> str:
        return self.params["collider_rule"]

    def add_conflicts(self, kind: str, groups: Any) -> None:
        """Record one conflict of this kind for each group of variables."""
        self.conflicts += [{"type": kind, "nodes": nodes} for nodes in self._named(groups)]

    def _named(self, groups: Any) -> list[list[str]]:
        return self.problem.names()[np.asarray(groups, int)].tolist() if len(groups) else []

    def output(
        self, marks: np.ndarray, kind: str, verdicts: Verdicts, **extra: Any
    ) -> StructureOutput:
        """The result, with a list of the verdicts that `marks` contradict or that were open."""
        dropped, added, undecided = sort_out(verdicts, marks)
        self.add_conflicts("collider_dropped", dropped)
        self.add_conflicts("collider_added", added)

        if self.passes.cut_short:
            self.problem.notes.append(_depth_limited(self.passes.max_size))
        if self.conflicts:
            self.problem.notes.append(_conflicts(len(self.conflicts)))
        return self.problem.output(
            marks,
            kind,
            self.algorithm,
            self.params,
            conflicts=self.conflicts,
            undecided=self._named(undecided),
            **extra,
        )


@note(Topic.SEARCH)
def _depth_limited(size: int) -> str:
    return (
        f"No test conditioned on more than {size} variable{'s' * (size != 1)}, so some edges may "
        "be indirect."
    )


@note(Topic.SEARCH)
def _conflicts(count: int) -> str:
    return (
        f"The tests contradict each other or the knowledge in {count} place{'s' * (count > 1)}, "
        "listed under 'conflicts' in the metadata. Trust the arrows there less."
    )
