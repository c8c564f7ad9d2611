"""The DAGs that a partly directed graph allows, as the parents of each node in bits.

Any two are joined by a series of single reversals that stays among them (Chickering 1995).
"""

from collections.abc import Iterator

import numpy as np

from andrey.graphs.adjacency import Graph
from andrey.graphs.equivalence import dag_marks, extension_order
from andrey.graphs.marks import ARROW, NONE, TAIL, index_pairs

Member = tuple[int, ...]

_MOST_TRIES = 200_000  # reversals
_DRAWN = 400
_SWEEPS = 5  # tries of each edge, between two draws


def members_of(g: Graph) -> tuple[list[Member], bool]:
    """All of them and True; or if they are too many, some that are drawn evenly, and False."""
    order = extension_order(g)
    assert order is not None
    is_open = (g.marks == TAIL) & (g.marks.T == TAIL)
    edges, may_meet = index_pairs(np.triu(is_open)), _bits(g.marks != NONE)
    is_edge = (g.marks == TAIL) | (g.marks == ARROW)
    first = _bits((dag_marks(g.marks, order) == ARROW) & is_edge)

    found, known = [first], {first}
    for member in found:
        if (len(found) - 1) * len(edges) > _MOST_TRIES:
            return list(_walk(first, edges, may_meet)), False
        for a, b in edges:
            if (other := _reversed(member, a, b, may_meet)) and other not in known:
                known.add(other)
                found.append(other)
    return found, True


def nodes_in(bits: int) -> Iterator[int]:
    while bits:
        yield (node := bits.bit_length() - 1)
        bits ^= 1 << node


def _bits(rows: np.ndarray) -> Member:
    packed = np.packbits(rows, axis=1, bitorder="little")
    return tuple(int.from_bytes(row.tobytes(), "little") for row in packed)


def _walk(member: Member, edges: list[tuple[int, int]], may_meet: Member) -> Iterator[Member]:
    """Each reversal is as likely as its undoing, so in the long run every DAG is as likely."""
    rng, steps = np.random.default_rng(0), min(_SWEEPS * len(edges), _MOST_TRIES // _DRAWN)
    for _ in range(_DRAWN):
        for k in rng.integers(len(edges), size=steps + rng.integers(2)).tolist():
            a, b = edges[k]
            member = _reversed(member, a, b, may_meet) or member
        yield member


def _reversed(parents: Member, x: int, y: int, may_meet: Member) -> Member | None:
    """None if turning that edge would make a cycle, or a collider that the graph rules out."""
    if not parents[y] >> x & 1:
        x, y = y, x
    if parents[x] & ~may_meet[y]:
        return None
    others = parents[y] ^ 1 << x
    above = waiting = others  # the ancestors of those, and the ones not yet followed
    while waiting:
        v = waiting.bit_length() - 1
        if parents[v] >> x & 1:
            return None
        waiting = (waiting ^ 1 << v) | (parents[v] & ~above)
        above |= parents[v]
    turned = list(parents)
    turned[x], turned[y] = parents[x] | 1 << y, others
    return tuple(turned)
