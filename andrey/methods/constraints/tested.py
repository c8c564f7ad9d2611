"""What the test-based searches share: the test, its level, and a result that lists conflicts."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from andrey.data.table import Table
from andrey.graphs.marks import ARROW
from andrey.independence.base import IndependenceTest, UserTest
from andrey.independence.fisher_z import FisherZ
from andrey.knowledge import Knowledge
from andrey.methods.constraints.colliders import Verdicts
from andrey.methods.constraints.passes import Passes
from andrey.methods.problem import Problem, gaussian_problem
from andrey.parameters import check_parameters
from andrey.result import StructureOutput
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
        test: IndependenceTest
        if callable(params["indep_test"]):
            by_name = np.array(sorted(range(len(table.names)), key=table.names.__getitem__))
            problem = Problem.of(table, by_name, knowledge)
            test, params["indep_test"] = UserTest(params["indep_test"], by_name), "custom"
        else:
            problem, correlation = gaussian_problem(table, knowledge)
            test, params["indep_test"] = FisherZ(correlation, problem.rows), "fisherz"
        params["alpha"] = float(
            params["alpha"] or default_alpha(problem.rows, len(problem.columns))
        )
        params["collider_rule"] = params["collider_rule"] or "maxp"
        max_size = test.max_size
        if params["max_depth"] is not None:
            max_size = min(int(params["max_depth"]), max_size)
        passes = Passes(algorithm.upper(), test, params["alpha"], max_size, thread_budget(threads))
        return cls(algorithm, problem, passes, params)

    @property
    def rule(self) -> str:
        return self.params["collider_rule"]

    def add_conflicts(self, kind: str, groups: Any) -> None:
        """Record one conflict of this kind for each group of variables."""
        if len(groups):
            named = self.problem.names()[np.asarray(groups, int)].tolist()
            self.conflicts += [{"type": kind, "nodes": nodes} for nodes in named]

    def output(
        self, marks: np.ndarray, kind: str, verdicts: Verdicts, **extra: Any
    ) -> StructureOutput:
        """The result, with a list of the verdicts that `marks` contradict or that were open."""
        x, z, y = verdicts.triples.T
        drawn = (marks[z, x] == ARROW) & (marks[z, y] == ARROW)
        self.add_conflicts("collider_dropped", verdicts.triples[verdicts.is_collider & ~drawn])
        added = drawn & ~verdicts.is_collider & ~verdicts.is_open
        self.add_conflicts("collider_added", verdicts.triples[added])

        notes, count = self.problem.notes, len(self.conflicts)
        if self.passes.cut_short:
            size = self.passes.max_size
            notes.append(
                f"No test conditioned on more than {size} variable{'s' * (size != 1)}, so some "
                "edges may be indirect."
            )
        if count:
            notes.append(
                f"The tests contradict each other or the knowledge in {count} "
                f"place{'s' * (count > 1)}, listed under 'conflicts' in the metadata. "
                "Trust the arrows there less."
            )
        undecided = self.problem.names()[verdicts.triples[verdicts.is_open]].tolist()
        return self.problem.output(
            marks,
            kind,
            self.algorithm,
            self.params,
            conflicts=self.conflicts,
            undecided=undecided,
            **extra,
        )
