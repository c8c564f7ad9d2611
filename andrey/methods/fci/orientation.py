"""From a skeleton and its verdicts to a valid PAG, even where the verdicts contradict each other.

Zhang's rules give the arrowheads. One MAG is then built to keep as many of them as it can, and the
result is that MAG's class. Without contradictions, that is the PAG of the rules themselves.
"""

import numpy as np

from andrey.graphs.adjacency import graph_of
from andrey.graphs.cycles import ancestor_bits
from andrey.graphs.mag import mag_of
from andrey.graphs.marks import ARROW, CIRCLE, NONE, TAIL, index_pairs, positions
from andrey.graphs.mixed import Mixed, to_matrix, to_mixed
from andrey.graphs.pag import pag_of
from andrey.graphs.zhang import add_arrowheads
from andrey.independence.base import Pair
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
    mag = _nearest_mag(m, first, ranked.triples[~ranked.is_collider], rules, tiers)
    if not has_rules:
        return to_matrix(pag_of(mag))
    for a, b in index_pairs((to_matrix(mag) > 0) & (rules == FORBIDDEN)):
        if b in mag[a] and (mag[a][b] == TAIL or rules[b, a] == FORBIDDEN):
            del mag[a][b], mag[b][a]
    known = index_pairs((to_matrix(mag) > 0) & (rules > 0))
    return to_matrix(pag_of(mag, [*known, *((a, b) for a, b in implied if mag[a].get(b) == ARROW)]))


def _add_colliders(m: Mixed, ranked: Verdicts) -> None:
    """Draw each collider, unless that would make one of a triple more surely judged to be none."""
    denied: dict[Pair, list[int]] = {}  # at (z, x): each y for which (x, z, y) must be no collider
    for (x, z, y), is_collider in zip(
        ranked.triples.tolist(), ranked.is_collider.tolist(), strict=True
    ):
        row = m[z]
        if row[x] == row[y] == ARROW:
            continue
        if not is_collider:
            denied.setdefault((z, x), []).append(y)
            denied.setdefault((z, y), []).append(x)
        elif TAIL not in (row[x], row[y]):
            rivals = [v for end in (x, y) if row[end] != ARROW for v in denied.get((z, end), ())]
            if not any(row[v] == ARROW or v in (x, y) for v in rivals):
                row[x] = row[y] = ARROW


def _nearest_mag(
    m: Mixed, first: Pairs, non_colliders: np.ndarray, rules: np.ndarray, tiers: np.ndarray
) -> Mixed:
    """Read `o->` as `-->`, and direct the `o-o` edges. The arrows in `first` yield to no other."""
    d, marks, known = len(m), to_matrix(m), np.array(first, int).reshape(-1, 2)
    has_head = marks == ARROW
    is_one_way = (marks != NONE) & ~(has_head & has_head.T)
    required = known[rules[known[:, 0], known[:, 1]] == REQUIRED]
    is_one_way[required, required[:, ::-1]] = True
    arrows = np.vstack([known, np.column_stack(positions(has_head)[::-1])])
    wishes = np.vstack([arrows[:, [0, 1, 0]], non_colliders])
    is_possible = is_one_way[wishes[:, 0], wishes[:, 1]] & is_one_way[wishes[:, 2], wishes[:, 1]]
    wishes = wishes[is_possible]
    rank = reconcile(graph_of(is_one_way), wishes, wishes[:, 0] == wishes[:, 2], tiers).argsort()

    causes: list[list[int]] = [[] for _ in range(d)]
    for a, b in index_pairs(is_one_way & (rank[:, None] < rank) & (rules != FORBIDDEN)):
        causes[b].append(a)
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
