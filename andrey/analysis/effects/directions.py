"""Treating an unsure arrow at the cause as an open edge."""

from collections.abc import Collection

from andrey.analysis.effects.adjustment import Case, Search, UnidentifiableError, descendants
from andrey.graphs.cycles import reach
from andrey.graphs.marks import ARROW, ENDS
from andrey.graphs.mixed import Mixed, is_parent, parents, to_mixed
from andrey.graphs.structure import GraphStructure
from andrey.knowledge import FORBIDDEN, Knowledge
from andrey.result import StructureOutput


def as_shown(result: StructureOutput, graph: GraphStructure, knowledge: Knowledge | None) -> Mixed:
    """The graph, with open marks on the edges whose direction the result is unsure of.

    An unsure link is shown open too, but the knowledge may leave no doubt of its direction.
    """
    rules = (knowledge or Knowledge()).rules(graph.labels)
    m, place = to_mixed(graph.to_numpy()), {name: v for v, name in enumerate(graph.labels)}
    for edge in set(result.shown_edges()).difference(result.structure.edges()):
        a, b = place[edge.source], place[edge.target]
        if edge.mark != "---" or rules[b, a] != FORBIDDEN:
            m[a][b], m[b][a] = ENDS[edge.mark]
    return m


def unsure_neighbours(graph: GraphStructure, shown: Mixed, x: int) -> frozenset[int]:
    marks = graph.to_numpy()
    return frozenset(
        v for v in shown[x] if (shown[x][v], shown[v][x]) != (marks[x, v], marks[v, x])
    )


def maybe_later(graph: GraphStructure, shown: Mixed, x: int) -> set[int]:
    """Those that would come after x, if an unsure arrow beyond its neighbours were reversed."""
    m = to_mixed(graph.to_numpy())

    def below(marks: Mixed) -> set[int]:
        firsts = [v for v in m[x] if m[x][v] != ARROW]
        return reach(firsts, lambda v: (u for u in marks[v] if u != x and marks[v][u] != ARROW))

    return below(shown) - below(m) - set(parents(m, x))


def refuse_unsure_marks(shown: Mixed, search: Search, unsure: Collection[int]) -> None:
    """With hidden causes, an open edge at the cause may hide one."""
    if not _that_matter(shown, search).isdisjoint(unsure):
        raise UnidentifiableError(
            "An edge at the cause has an unsure direction, and so may hide a common cause."
        )


def _that_matter(shown: Mixed, search: Search) -> set[int]:
    if search.is_direct:
        return {search.y}
    return _leading_to(shown, search) | descendants(shown, search.y)


def _leading_to(m: Mixed, search: Search) -> set[int]:
    """The outcome, and those from which a path may lead to it without passing the cause."""
    return reach([search.y], lambda v: (u for u in m[v] if u != search.x and m[u][v] != ARROW))


def with_other_directions(
    cases: list[Case], graph: GraphStructure, shown: Mixed, search: Search, unsure: Collection[int]
) -> list[Case]:
    """Add a case in which all unsure arrows leave the cause, and one in which all enter it.

    Reversing an arrow leaves the graph's class, so these adjust for the cause's own parents.
    """
    m, x, y = to_mixed(graph.to_numpy()), search.x, search.y
    leads_to_y = _leading_to(m, search)
    matters = _that_matter(m, search) | _that_matter(shown, search)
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
    if y in entering and len(entering) > 1 and (alone := case_against_the_graph(graph, search)):
        cases.append(alone._replace(assumed=((x, y), *((v, x) for v in entering if v != y))))
    if leaving:
        causes = {*parents(m, x), *leaving}
        adjustment = None if y in causes else search.with_earlier(causes)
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
