"""Which variables it would help most to know the place of, while directions are open."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from andrey.graphs.marks import Edge

_MOST_QUESTIONS = 2
_MOST_TRIED = 30


class Question(NamedTuple):
    """How many open edges would be settled if no other variable caused this one, or the reverse."""

    name: str
    if_first: int
    if_last: int


def best_questions(edges: Sequence[Edge], skipped: Collection[str] = ()) -> list[Question]:
    """Each after the first counts only the edges that those before it leave open."""
    joined: dict[str, set[str]] = defaultdict(set)
    open_to: dict[str, set[str]] = defaultdict(set)
    for a, mark, b in edges:
        for neighbours in (joined, open_to) if ">" not in mark else (joined,):
            neighbours[a].add(b)
            neighbours[b].add(a)

    found = []
    for _ in range(_MOST_QUESTIONS):
        names = [v for v in open_to if open_to[v] and v not in skipped]
        names.sort(key=lambda v: (-len(open_to[v]), v))
        questions = [
            Question(v, _settled_from(v, open_to, joined), len(open_to[v]))
            for v in names[:_MOST_TRIED]
        ]
        if not questions:
            break
        found.append(max(questions, key=lambda q: q.if_first + q.if_last))
        for other in open_to.pop(found[-1].name):
            open_to[other].discard(found[-1].name)
    return found


def _settled_from(root: str, open_to: dict[str, set[str]], joined: dict[str, set[str]]) -> int:
    """Arrows out of the root carry on, wherever they would otherwise meet in a new collider."""
    arrows = [(root, v) for v in sorted(open_to[root])]
    settled = {frozenset(arrow) for arrow in arrows}
    for a, b in arrows:
        for c in sorted(open_to[b] - joined[a] - {a}):
            if frozenset((b, c)) not in settled:
                settled.add(frozenset((b, c)))
                arrows.append((b, c))
    return len(settled)
