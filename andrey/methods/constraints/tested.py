"""What the test-based searches share: the test, its level, and a result that lists conflicts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from andrey.advice import is_offered, option
from andrey.errors import quoted
from andrey.graphs.marks import index_pairs
from andrey.independence.base import IndependenceTest, UserTest
from andrey.independence.skeleton import ADJACENT, Skeleton
from andrey.methods.blind import Pairs, leave_open, list_pairs, named_pairs, scarce_pairs
from andrey.methods.constraints.colliders import Verdicts, sort_out
from andrey.methods.constraints.passes import Passes, complete_skeleton
from andrey.models import Model, model_for
from andrey.models.choice import model_keywords
from andrey.models.problem import Problem
from andrey.notes import Note, Topic, note
from andrey.result import StructureOutput
from andrey.statistics.bits import pack_rows
from andrey.statistics.gaps import gap_counts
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
        shared: Mapping[str, Any],
        threads: int | None,
        *,
        canonical: bool = True,
        is_textbook: bool = False,
        model: Model | None = None,
        **params: Any,
    ) -> "TestedProblem":
        """`shared` are the keywords of several methods, and `params` are this one's, to record.

        With `canonical`, ties fall alike in any order of the columns. A `model` is one that is
        already chosen. The textbook's search tries every set, with tests that are not corrected.
        """
        knowledge = shared.get("knowledge")
        test: IndependenceTest
        if callable(params["indep_test"]):
            order = np.argsort(table.names) if canonical else np.arange(len(table.names))
            problem, model = Problem.of(table, order, knowledge), None
            test, params["indep_test"] = UserTest(params["indep_test"], order), "custom"
        else:
            named = model_keywords({**shared, **params})
            name = params["indep_test"]
            model = model or model_for(
                table, knowledge, indep_test=name, canonical=canonical, **named
            )
            problem, test = model.problem, model.test(name)
            params["indep_test"] = name or model.default_test
        params["alpha"] = float(
            params["alpha"] or default_alpha(problem.rows, len(problem.columns))
        )
        if "collider_rule" in params:
            params["collider_rule"] = params["collider_rule"] or "maxp"
        max_size = test.max_size
        if params["max_depth"] is not None:
            max_size = min(int(params["max_depth"]), max_size)
        if is_textbook:
            test = test.as_textbook()
        is_exhaustive = is_textbook or params["max_depth"] is not None
        passes = Passes(
            algorithm.upper(),
            test,
            params["alpha"],
            max_size,
            thread_budget(threads),
            is_exhaustive,
        )
        return cls(algorithm, problem, passes, params, model)

    @property
    def rule(self) -> str:
        return self.params["collider_rule"]

    def add_conflicts(self, kind: str, groups: Any) -> None:
        """Record one conflict of this kind for each group of variables."""
        self.conflicts += [{"type": kind, "nodes": nodes} for nodes in self._named(groups)]

    def _named(self, groups: Any) -> list[list[str]]:
        return self.problem.names()[np.asarray(groups, int)].tolist() if len(groups) else []

    def complete_skeleton(self) -> Skeleton:
        table, columns = self.problem.table, self.problem.columns
        seen = np.zeros((len(columns), 0), np.uint64)
        if self.model is not None and gap_counts(table):
            seen = pack_rows(~np.isnan(table.values).T[columns])
        return complete_skeleton(self.problem.rules, seen)

    def blind_pairs(self, skeleton: Skeleton) -> Pairs:
        """The pairs that the skeleton keeps apart on too few rows."""
        untested = _pairs_without_verdict(skeleton, 0)
        if not skeleton.seen.size:
            return untested
        return sorted({*untested, *scarce_pairs(self.problem, skeleton.removed_at == ADJACENT)})

    def note_untried(self, skeleton: Skeleton) -> None:
        """Say which conditioning sets the passes left out, or had too few rows for."""
        notes = self.problem.notes
        if self.passes.cut_short:
            notes.append(_depth_limited(self.passes.max_size))
        hubs = np.flatnonzero(skeleton.reach < ADJACENT)
        degrees = (skeleton.removed_at[hubs] == ADJACENT).sum(axis=1)
        hubs = hubs[degrees > skeleton.reach[hubs] + 1]
        if len(hubs):
            notes.append(hubs_note(self.problem.names()[hubs], skeleton.reach[hubs]))
        if kept := _pairs_without_verdict(skeleton, ADJACENT):
            notes.append(_edges_not_fully_tested(named_pairs(self.problem, kept), len(kept)))

    def output(
        self,
        marks: np.ndarray,
        kind: str,
        skeleton: Skeleton,
        verdicts: Verdicts,
        blind: Pairs,
        **extra: Any,
    ) -> StructureOutput:
        """The result, with a list of the verdicts that `marks` contradict or that were open."""
        dropped, added, undecided = sort_out(verdicts, marks)
        self.add_conflicts("collider_dropped", dropped)
        self.add_conflicts("collider_added", added)

        marks, kind = leave_open(self.problem, marks, kind, blind)
        self.note_untried(skeleton)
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


def _pairs_without_verdict(skeleton: Skeleton, removed_at: int) -> Pairs:
    if not skeleton.lacks_verdict.any():
        return []
    return [
        (x, y)
        for x, y in index_pairs(skeleton.lacks_verdict)
        if x < y and skeleton.removed_at[x, y] == removed_at
    ]


def hubs_note(names: np.ndarray, reach: np.ndarray) -> Note:
    """For variables whose neighbours were tried only in sets of up to `reach`."""
    order = np.argsort(reach, kind="stable")
    return _hubs(names[order].tolist(), reach[order].tolist())


@note(Topic.SEARCH)
def _hubs(columns: list[str], sizes: list[int]) -> str:
    most = f"{sizes[0]}" if sizes[0] == sizes[-1] else f"{sizes[0]} to {sizes[-1]}"
    sentence = (
        f"No test conditioned on more than {most} of the many neighbours of {quoted(columns, 5)}, "
        "since larger sets are too many to try. Some edges there may be indirect."
    )
    if not is_offered("max_depth"):
        return sentence
    return f"{sentence} {option('max_depth', sizes[0] + 1)} tries all sets up to that size."


@note(Topic.EVIDENCE)
def _edges_not_fully_tested(pairs: list[list[str]], count: int) -> str:
    return (
        f"Some conditional tests of {list_pairs(pairs, count)} had too few rows. "
        f"{'Those edges' if count > 1 else 'That edge'} stayed, and may be indirect."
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
