"""The questions whose answers would settle most open directions, given what is known already."""

from collections.abc import Sequence

from andrey.graphs.marks import Edge
from andrey.graphs.questions import Question, best_questions
from andrey.graphs.structure import GraphStructure
from andrey.knowledge import FORBIDDEN, Knowledge, comes_after


def open_questions(
    graph: GraphStructure, shown: Sequence[Edge], knowledge: Knowledge | None
) -> list[Question]:
    """`shown` are the graph's edges, with unsure arrows open.

    An answer that the knowledge has given already, or that it contradicts, counts as settling 0.
    """
    if knowledge is None:
        return best_questions(shown)
    index = {name: j for j, name in enumerate(graph.labels)}
    rules, is_after = knowledge.rules(graph.labels), comes_after(knowledge, graph.labels)
    # An unsure link has no arrow even if its direction is known, but no answer would give it one.
    edges = [
        best if rules[index[best.target], index[best.source]] == FORBIDDEN else edge
        for best, edge in zip(graph.edges(), shown, strict=True)
    ]
    first, last = (
        [index[v] for v in end if v in index] for end in (knowledge.first, knowledge.last)
    )
    is_after[:, first] = is_after[last] = False  # those groups can take another member
    placed = {*knowledge.first, *knowledge.last}
    skeleton = graph.skeleton()

    def gain(name: str, settled: int, group: Sequence[str]) -> int:
        """The members of a group have no order, so the edges to those would open again."""
        return max(settled - sum(frozenset((name, v)) in skeleton for v in group), 0)

    questions = [
        Question(
            name,
            0 if is_after[index[name]].any() else gain(name, if_first, knowledge.first),
            0 if is_after[:, index[name]].any() else gain(name, if_last, knowledge.last),
        )
        for name, if_first, if_last in best_questions(edges, skipped=placed)
    ]
    return [question for question in questions if question.if_first or question.if_last]
