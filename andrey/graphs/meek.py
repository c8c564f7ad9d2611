"""Meek's orientation rules (Meek 1995). Each says whether `a --- b` must be `a --> b`."""

from andrey.compiled import kernel, routine
from andrey.graphs.adjacency import Graph, adjacent, direct, is_directed, is_undirected


@kernel
def apply_meek_rules(g: Graph) -> None:
    """Orient, in place, every edge that all consistent extensions of `g` orient alike."""
    changed = True
    while changed:
        changed = False
        for a in range(len(g.degree)):
            for b in g.neighbours[: g.degree[a], a]:
                if is_undirected(g, a, b) and (
                    rule_1(g, a, b) or rule_2(g, a, b) or rule_3(g, a, b) or rule_4(g, a, b)
                ):
                    direct(g, a, b)
                    changed = True


@routine
def rule_1(g: Graph, a: int, b: int) -> bool:
    """`c --> a`, with c and b not adjacent: the reverse would be a new v-structure."""
    for c in g.neighbours[: g.degree[a], a]:
        if is_directed(g, c, a) and not adjacent(g, c, b):
            return True
    return False


@routine
def rule_2(g: Graph, a: int, b: int) -> bool:
    """`a --> c --> b`: the reverse would close a cycle."""
    for c in g.neighbours[: g.degree[a], a]:
        if is_directed(g, a, c) and is_directed(g, c, b):
            return True
    return False


@routine
def rule_3(g: Graph, a: int, b: int) -> bool:
    """`a --- c --> b` and `a --- e --> b`, with c and e not adjacent."""
    for c in g.neighbours[: g.degree[a], a]:
        if is_undirected(g, a, c) and is_directed(g, c, b):
            for e in g.neighbours[: g.degree[a], a]:
                if e > c and is_undirected(g, a, e) and is_directed(g, e, b):
                    if not adjacent(g, c, e):
                        return True
    return False


@routine
def rule_4(g: Graph, a: int, b: int) -> bool:
    """`a --- e --> c --> b`, with c adjacent to a, and e and b not adjacent."""
    for c in g.neighbours[: g.degree[a], a]:
        if is_directed(g, c, b):
            for e in g.neighbours[: g.degree[a], a]:
                if is_undirected(g, a, e) and is_directed(g, e, c) and not adjacent(g, e, b):
                    return True
    return False
