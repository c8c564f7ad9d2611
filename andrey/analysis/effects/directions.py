"""Treating an unsure arrow at the cause as an open edge."""

from collections.abc import Collection

from andrey.analysis.effects.adjustment import Case, Search, descendants
from andrey.graphs.cycles import reach
from andrey.graphs.marks import ARROW
from andrey.graphs.mixed import Mixed, is_parent, parents, to_mixed
from andrey.graphs.structure import GraphStructure


def with_other_directions(
    cases: list[Case], graph: GraphStructure, search: Search, unsure: Collection[int]
) -> list[Case]:
    """Add a case in which all unsure arrows leave the cause, and one in which all enter it.

    Reversing an arrow leaves the graph's class, so these adjust for the cause's own parents.
    """
    m, x, y = to_mixed(graph.to_numpy()), search.x, search.y
    leads_to_y = reach([y], lambda v: (u for u in m[v] if u != x and m[u][v] != ARROW))
    matters = {y} if search.is_direct else leads_to_y | descendants(m, y)
    doubted = [v for v in m[x] if v in unsure and v in matters]
    entering = [v for v in doubted if is_parent(m, v, x)]
    leaving = [v for v in doubted if is_parent(m, x, v)]
    sure_parents = set(parents(m, x)).difference(entering)
    if y in sure_parents:
        return cases
    if y in leaving:
        leaving = [y]  # reversing that one alone ends the effect
    as_found = (*((v, x) for v in entering), *((x, v) for v in leaving))
    cases = [case._replace(assumed=case.assumed + as_found) for case in cases]
    if entering:
        given = set(parents(m, y)) - {x} if search.is_direct else sure_parents
        cases.append(Case(tuple((x, v) for v in entering), True, search.with_earlier(given)))
    if leaving:
        adjustment = None if y in leaving else search.with_earlier({*parents(m, x), *leaving})
        has_path = any(m[x][v] != ARROW and v in leads_to_y and v not in leaving for v in m[x])
        arrows = tuple((v, x) for v in leaving)
        cases.append(Case(arrows, has_path and adjustment is not None, adjustment))
    return cases


def case_against_the_graph(graph: GraphStructure, search: Search) -> Case | None:
    """If the graph makes the outcome a cause of the cause: the effect, should that be wrong."""
    m: Mixed = to_mixed(graph.to_numpy())
    below = descendants(m, search.y)
    if search.x not in below:
        return None
    given = {*parents(m, search.x), *parents(m, search.y)} - below - {search.y}
    return Case((), True, search.with_earlier(given))
