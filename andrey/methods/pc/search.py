"""The PC algorithm (Spirtes, Glymour and Scheines 2000)."""

from typing import Any

import numpy as np

from andrey.data.table import Table, as_table
from andrey.graphs.adjacency import Graph, graph_of
from andrey.graphs.equivalence import extension_order
from andrey.graphs.marks import ARROW
from andrey.graphs.validity import find_cycle
from andrey.independence.base import IndependenceTest, TestFunction, UserTest
from andrey.independence.fisher_z import FisherZ
from andrey.independence.skeleton import ADJACENT, EXCLUDED, Skeleton
from andrey.knowledge import REQUIRED, Knowledge
from andrey.methods.classes import add_known_arrows, known_arrows, mark_known_class
from andrey.methods.pc.colliders import Verdicts, judge_triples
from andrey.methods.pc.passes import Passes
from andrey.methods.pc.reconcile import reconcile
from andrey.methods.pc.textbook import orient_by_textbook
from andrey.methods.problem import Problem, gaussian_problem
from andrey.parameters import check_parameters
from andrey.result import StructureOutput
from andrey.workers import thread_budget

Conflict = dict[str, Any]


def pc(
    data: Any,
    *,
    alpha: float | None = None,
    indep_test: str | TestFunction | None = None,
    collider_rule: str | None = None,
    max_depth: int | None = None,
    knowledge: Knowledge | None = None,
    threads: int | None = None,
) -> StructureOutput:
    """Learn a CPDAG by testing conditional independence.

    alpha: an edge is removed if some test's p-value exceeds this. See `default_alpha`.
    indep_test: "fisherz", or a function `(i, j, given) -> p-value` of column positions.
    collider_rule: "maxp" (the default), "majority" or "conservative" always give a valid graph.
        "sepsets" is the textbook rule: it depends on column order, and may give no CPDAG.
    max_depth: the most variables that a test conditions on.

    `metadata["conflicts"]` lists the tests' verdicts that the graph contradicts.
    """
    params = {
        "alpha": alpha,
        "indep_test": indep_test,
        "collider_rule": collider_rule,
        "max_depth": max_depth,
    }
    check_parameters(**params, knowledge=knowledge, threads=threads)
    problem, test = _problem_and_test(as_table(data), indep_test, knowledge)
    alpha = float(alpha or default_alpha(problem.rows, len(problem.columns)))
    rule = collider_rule or "maxp"
    test_name = "fisherz" if isinstance(test, FisherZ) else "custom"
    params |= {"alpha": alpha, "indep_test": test_name, "collider_rule": rule}

    max_size = test.max_size if max_depth is None else min(int(max_depth), test.max_size)
    passes = Passes(test, alpha, max_size, thread_budget(threads))
    skeleton = passes.find_skeleton(problem.rules)
    if passes.cut_short:
        problem.notes.append(
            f"No test conditioned on more than {max_size} variables, so some edges may be indirect."
        )
    conflicts = _drop_unorientable_edges(skeleton, problem) if knowledge else []
    g = graph_of(skeleton.removed_at == ADJACENT)
    verdicts = judge_triples(g, skeleton, passes, rule)
    if knowledge:
        add_known_arrows(g, problem.rules)
    if rule == "sepsets":
        kind = _orient_as_textbook(g, verdicts, problem, conflicts)
    else:
        ranked = np.lexsort((-verdicts.strength, verdicts.is_open))
        order = reconcile(g, verdicts.triples[ranked], verdicts.is_collider[ranked])
        kind = mark_known_class(g, order, problem.rules)

    names = problem.names()
    conflicts += _overruled(g, verdicts, names)
    if conflicts:
        problem.notes.append(
            f"The tests contradict each other or the knowledge in {len(conflicts)} "
            f"place{'s' * (len(conflicts) > 1)}, listed under 'conflicts' in the metadata. "
            "Trust the arrows there less."
        )
    undecided = names[verdicts.triples[verdicts.is_open]].tolist()
    return problem.output(g.marks, kind, "pc", params, conflicts=conflicts, undecided=undecided)


def default_alpha(rows: int, columns: int) -> float:
    """At most 0.05, and lower for a large table.

    False edges grow as alpha d², and true ones as d, so alpha must fall as 1 / d. More rows show a
    true edge at a stricter level, so it also falls slowly with those.
    """
    return min(0.05, 1.5 / max(columns * rows**0.25, 1))


def _problem_and_test(
    table: Table, indep_test: str | TestFunction | None, knowledge: Knowledge | None
) -> tuple[Problem, IndependenceTest]:
    if callable(indep_test):
        by_name = np.array(sorted(range(len(table.names)), key=table.names.__getitem__))
        return Problem.of(table, by_name, knowledge), UserTest(indep_test, by_name)
    problem, correlation = gaussian_problem(table, knowledge)
    return problem, FisherZ(correlation, problem.rows)


def _drop_unorientable_edges(skeleton: Skeleton, problem: Problem) -> list[Conflict]:
    """Forbidden directions can force a cycle on the skeleton. Open each by dropping an edge."""
    g = graph_of(skeleton.removed_at == ADJACENT)
    causes, effects = known_arrows(g, skeleton.rules)
    first = np.argsort(skeleton.rules[causes, effects] != REQUIRED, kind="stable")
    arrows = np.column_stack([causes, effects, causes])[first]
    rank = reconcile(g, arrows, np.ones(len(arrows), bool)).argsort()
    dropped = arrows[rank[arrows[:, 0]] > rank[arrows[:, 1]], :2]
    skeleton.removed_at[dropped, dropped[:, ::-1]] = EXCLUDED
    return [{"type": "edge_dropped", "nodes": pair} for pair in problem.names()[dropped].tolist()]


def _orient_as_textbook(
    g: Graph, verdicts: Verdicts, problem: Problem, conflicts: list[Conflict]
) -> str:
    """Orient `g` and return its kind. If it has no consistent extension, add why to `conflicts`."""
    orient_by_textbook(g, verdicts.triples[verdicts.is_collider], problem.columns)
    order = extension_order(g)
    if order is not None:
        return mark_known_class(g, order, problem.rules)
    cycle = find_cycle((a, b) for b, a in np.argwhere(g.marks == ARROW).tolist())
    nodes = problem.names()[cycle].tolist() if cycle else []
    conflicts.append({"type": "cycle" if cycle else "no_extension", "nodes": nodes})
    problem.notes.append("No DAG agrees with these arrows. The default collider rule avoids that.")
    return "pdag"


def _overruled(g: Graph, verdicts: Verdicts, names: np.ndarray) -> list[Conflict]:
    x, z, y = verdicts.triples.T
    drawn = (g.marks[z, x] == ARROW) & (g.marks[z, y] == ARROW)
    wrong = (drawn != verdicts.is_collider) & ~verdicts.is_open
    return [
        {"type": "collider_added" if is_drawn else "collider_dropped", "nodes": triple}
        for triple, is_drawn in zip(
            names[verdicts.triples[wrong]].tolist(), drawn[wrong], strict=True
        )
    ]
