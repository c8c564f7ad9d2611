"""The PC algorithm (Spirtes, Glymour and Scheines 2000)."""

from typing import Any, Unpack

import numpy as np

from andrey.graphs.adjacency import Graph, graph_of, unshielded_triples
from andrey.graphs.cycles import find_cycle
from andrey.graphs.equivalence import extension_order
from andrey.graphs.marks import ARROW, index_pairs
from andrey.independence.base import TestFunction
from andrey.independence.skeleton import ADJACENT, EXCLUDED, Skeleton
from andrey.knowledge import NO_TIER, REQUIRED
from andrey.methods.constraints.colliders import Verdicts, judge_triples
from andrey.methods.constraints.reconcile import reconcile
from andrey.methods.constraints.tested import TestedProblem
from andrey.methods.entry import method
from andrey.methods.keywords import TestKeywords
from andrey.methods.pc.textbook import orient_by_textbook
from andrey.models.classes import add_known_arrows, known_arrows, mark_known_class
from andrey.models.problem import Problem
from andrey.notes import Topic, note
from andrey.result import StructureOutput


@method
def pc(
    data: Any,
    *,
    alpha: float | None = None,
    indep_test: str | TestFunction | None = None,
    collider_rule: str | None = None,
    max_depth: int | None = None,
    threads: int | None = None,
    **shared: Unpack[TestKeywords],
) -> StructureOutput:
    """Learn a CPDAG by testing conditional independence.

    Parameters
    ----------
    data : table
        Anything that `andrey.fit` takes.
    alpha : float, optional
        An edge is removed if some test's p-value exceeds this. By default `min(0.05, 1.5 / (columns
        * rows ** 0.25))`.
    indep_test : str or function, optional
        "fisherz", "chisq", "gsq", "mixed", "rcot" for curved relations, or a function `(i, j,
        given) -> p-value` of column positions. By default it follows from the columns.
    collider_rule : {"maxp", "majority", "conservative", "sepsets"}, optional
        "maxp" (the default), "majority" and "conservative" always give a valid graph. "sepsets" is
        the textbook rule: it depends on column order, and may give no CPDAG.
    max_depth : int, optional
        The most variables that a test conditions on. By default, except with "sepsets", the sets
        stop growing at a variable whose neighbours have too many, and a note says so.
    threads, outliers, **shared
        As for `andrey.fit`, with its table and knowledge keywords.

    Returns
    -------
    StructureOutput
        A CPDAG, or a PDAG if knowledge directs more edges. `metadata["conflicts"]` lists the tests'
        verdicts that the graph contradicts.

    Raises
    ------
    InputError
        If the table or a keyword does not suit the method.

    References
    ----------
    Spirtes, Glymour and Scheines (2000). Colombo and Maathuis (2014), for the stable skeleton.

    Examples
    --------
    >>> data = andrey.data.load_dataset("asia", n=500).data
    >>> andrey.pc(data, alpha=0.01, columns=["tub", "lung", "either"]).parents("either")
    ['tub', 'lung']
    """
    tested = TestedProblem.of(
        "pc",
        data,
        shared,
        threads,
        canonical=collider_rule != "sepsets",  # there the order of the columns is the rule
        is_textbook=collider_rule == "sepsets",
        alpha=alpha,
        indep_test=indep_test,
        collider_rule=collider_rule,
        max_depth=max_depth,
    )
    knowledge, rules = tested.problem.knowledge, tested.problem.rules
    skeleton = tested.complete_skeleton()
    tested.passes.thin(skeleton)
    if knowledge:
        _drop_unorientable_edges(skeleton, tested)
    g = graph_of(skeleton.removed_at == ADJACENT)
    verdicts = judge_triples(unshielded_triples(g), skeleton, tested.passes, tested.rule)
    blind = tested.blind_pairs(skeleton)
    verdicts = verdicts.open_at(blind)
    if knowledge:
        add_known_arrows(g, rules)
    if tested.rule == "sepsets":
        kind = _orient_as_textbook(g, verdicts, tested)
    else:
        kind = _orient_consistently(g, verdicts.strongest_first(), tested.problem)
    return tested.output(g.marks, kind, skeleton, verdicts, blind)


def _orient_consistently(g: Graph, ranked: Verdicts, problem: Problem) -> str:
    order = reconcile(g, ranked.triples, ranked.is_collider, problem.path_tiers())
    return mark_known_class(g, order, problem)


def _drop_unorientable_edges(skeleton: Skeleton, tested: TestedProblem) -> None:
    """Forbidden directions can force a cycle on the skeleton. Open each by dropping an edge."""
    g = graph_of(skeleton.removed_at == ADJACENT)
    causes, effects = known_arrows(g, skeleton.rules)
    first = np.argsort(skeleton.rules[causes, effects] != REQUIRED, kind="stable")
    arrows = np.column_stack([causes, effects, causes])[first]
    rank = reconcile(g, arrows, np.ones(len(arrows), bool), tested.problem.path_tiers()).argsort()
    dropped = arrows[rank[arrows[:, 0]] > rank[arrows[:, 1]], :2]
    skeleton.removed_at[dropped, dropped[:, ::-1]] = EXCLUDED
    tested.add_conflicts("edge_dropped", dropped)


def _orient_as_textbook(g: Graph, verdicts: Verdicts, tested: TestedProblem) -> str:
    """Orient `g` and return its kind. If it has no consistent extension, record why."""
    problem, tiers, known = tested.problem, tested.problem.path_tiers(), g.marks.copy()
    orient_by_textbook(g, verdicts.triples[verdicts.is_collider])
    order = extension_order(g, tiers)
    if order is not None:
        return mark_known_class(g, order, problem)
    if (tiers != NO_TIER).any():
        # The textbook's arrows might run from a later tier to an earlier one.
        g.marks[:] = known
        return _orient_consistently(g, verdicts, problem)
    cycle = find_cycle((cause, effect) for effect, cause in index_pairs(g.marks == ARROW))
    tested.add_conflicts("cycle" if cycle else "no_extension", [cycle or []])
    problem.notes.append(_no_dag())
    return "pdag"


@note(Topic.SEARCH)
def _no_dag() -> str:
    return "No DAG agrees with these arrows. The default collider rule avoids that."
