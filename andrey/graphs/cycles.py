"""Cycles and ancestors, from a list of arrows."""

from collections.abc import Callable, Hashable, Iterable
from graphlib import CycleError, TopologicalSorter
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def find_cycle(arrows: Iterable[tuple[Node, Node]]) -> list[Node] | None:
    """The nodes along one directed cycle, the first repeated at the end, or None."""
    sorter: TopologicalSorter[Node] = TopologicalSorter()
    for cause, effect in arrows:
        sorter.add(effect, cause)
    try:
        sorter.prepare()
    except CycleError as error:
        return error.args[1]
    return None


def ancestor_bits(arrows: Iterable[tuple[int, int]], d: int) -> list[int]:
    """For each node of an acyclic graph, an integer with its own bit and its ancestors' set."""
    children: list[list[int]] = [[] for _ in range(d)]
    waiting = [0] * d
    for cause, effect in arrows:
        children[cause].append(effect)
        waiting[effect] += 1
    ancestors = [1 << v for v in range(d)]
    ready = [v for v in range(d) if not waiting[v]]
    for v in ready:
        for child in children[v]:
            ancestors[child] |= ancestors[v]
            waiting[child] -= 1
            if not waiting[child]:
                ready.append(child)
    return ancestors


def reach(starts: Iterable[Node], steps: Callable[[Node], Iterable[Node]]) -> set[Node]:
    """The starts, and all that any number of steps lead to."""
    queue = list(starts)
    seen = set(queue)
    for v in queue:
        for u in steps(v):
            if u not in seen:
                seen.add(u)
                queue.append(u)
    return seen
