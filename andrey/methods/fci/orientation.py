"""From a skeleton and its verdicts to a valid PAG, even where the verdicts contradict each other.

Zhang's rules give the arrowheads. One MAG is then built to keep as many of them as it can, and the
result is that MAG's class. Without contradictions, that is the PAG of the rules themselves.
"""

import numpy as np

from andrey.graphs.adjacency import graph_of
from andrey.graphs.cycles import ancestor_bits
from andrey.graphs.mag import mag_of
from andrey.graphs.marks import ARROW, CIRCLE, TAIL, index_pairs
from andrey.graphs.mixed import Mixed, to_matrix, to_mixed
from andrey.graphs.pag import pag_of
from andrey.graphs.zhang import add_arrowheads
from andrey.independence.skeleton import ADJACENT
from andrey.knowledge import FORBIDDEN, REQUIRED
from andrey.methods.blind import Pairs, maybe_adjacent
from andrey.methods.constraints.colliders import Verdicts
from andrey.methods.constraints.reconcile import reconcile
from andrey.methods.fci.separators import Separators
from andrey.methods.fci.tiers import ends_against_tiers


def orient(
    separators: Separators, verdicts: Verdicts, rules: np.ndarray, tiers: np.ndarray, blind: Pairs
) -> np.ndarray:
    """The marks of the PAG. An arrow that the knowledge forbids gets an arrowhead at its start."""
    linked = separators.skeleton.removed_at == ADJACENT
    m = maybe_adjacent(to_mixed(linked * np.int8(CIRCLE)), blind)
    has_rules = bool(rules.any())
    required = index_pairs(rules == REQUIRED) if has_rules else []
    barred = index_pairs(linked & (rules == FORBIDDEN)) if has_rules else []
    for a, b in required:
        m[a][b] = TAIL
    for a, b in barred:
        m[a][b] = ARROW

    ranked = verdicts.strongest_first()
    _add_colliders(m, ranked)
    implied: Pairs = []  # by the tiers, which bind whole paths
    while True:
        add_arrowheads(m, lambda *triple: separators.judge(np.array([triple])).is_collider[0])
        if not (found := ends_against_tiers(m, tiers)):
            break
        for a, b in found:
            m[a][b] = ARROW
        implied += found

    first = [*required, *((b, a) for a, b in barred)]
    mag = _nearest_mag(m, first, ranked.triples[~ranked.is_collider].tolist(), rules, tiers)
    if not has_rules:
        return to_matrix(pag_of(mag))
    for a, b in index_pairs((to_matrix(mag) > 0) & (rules == FORBIDDEN)):
        if b in mag[a] and (mag[a][b] == TAIL or rules[b, a] == FORBIDDEN):
            del mag[a][b], mag[b][a]
    known = index_pairs((to_matrix(mag) > 0) & (rules > 0))
    return to_matrix(pag_of(mag, [*known, *((a, b) for a, b in implied if mag[a].get(b) == ARROW)]))


def _add_colliders(m: Mixed, ranked: Verdicts) -> None:
    """Draw each collider, unless that would make one of a triple more surely judged to be none."""
    denied = set()
    for (x, z, y), is_collider in zip(
        ranked.triples.tolist(), ranked.is_collider.tolist(), strict=True
    ):
        row = m[z]
        if not is_collider:
            if not row[x] == row[y] == ARROW:
                denied.add((x, z, y))
        elif TAIL not in (row[x], row[y]):
            new = [v for v in (x, y) if row[v] != ARROW]
            heads = [*new, *(v for v in row if row[v] == ARROW)] if new else []
            if denied.isdisjoint((min(a, b), z, max(a, b)) for a in new for b in heads):
                row[x] = row[y] = ARROW


def _nearest_mag(
    m: Mixed, first: Pairs, non_colliders: list[list[int]], rules: np.ndarray, tiers: np.ndarray
) -> Mixed:
    """Read `o->` as `-->`, and direct the `o-o` edges. The arrows in `first` yield to no other."""
    d = len(m)
    one_way = [
        {u: TAIL for u, mark in row.items() if not mark == m[u][v] == ARROW}
        for v, row in enumerate(m)
    ]
    for a, b in first:
        if rules[a, b] == REQUIRED:
            one_way[a][b] = one_way[b][a] = TAIL
    arrows = first + [(a, b) for b in range(d) for a in one_way[b] if m[b][a] == ARROW]
    wishes = [[a, b, a] for a, b in arrows if b in one_way[a]]
    count = len(wishes)
    wishes += [[x, z, y] for x, z, y in non_colliders if x in one_way[z] and y in one_way[z]]
    triples = np.array(wishes, int).reshape(-1, 3)
    order = reconcile(graph_of(to_matrix(one_way)), triples, np.arange(len(wishes)) < count, tiers)
    rank = order.argsort().tolist()

    causes = [
        [a for a in one_way[b] if rank[a] < rank[b] and rules[a, b] != FORBIDDEN] for b in range(d)
    ]
    ancestors = ancestor_bits(((a, b) for b in range(d) for a in causes[b]), d)
    confounded: list[list[int]] = [[] for _ in range(d)]
    for b, row in enumerate(m):
        for a in row:
            if not ancestors[b] >> a & 1:
                if not ancestors[a] >> b & 1:
                    confounded[b].append(a)
            elif a not in causes[b]:
                causes[b].append(a)  # `a <-> b` cannot stand beside a directed path
    return mag_of(causes, confounded)
