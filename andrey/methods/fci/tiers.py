"""The arrowheads that tiers imply at a distance, through columns that are in no tier."""

import numpy as np

from andrey.graphs.marks import ARROW, CIRCLE
from andrey.graphs.mixed import Mixed, is_parent, parents
from andrey.knowledge import NO_TIER


def ends_against_tiers(m: Mixed, tiers: np.ndarray) -> list[tuple[int, int]]:
    """The circles (at, to) where a tail would open a causal path to an earlier tier."""
    if (tiers == NO_TIER).all():
        return []
    latest = _latest_ancestors(m, tiers)
    return [
        (a, b)
        for a, row in enumerate(m)
        for b, mark in row.items()
        if mark == CIRCLE and latest[a] != NO_TIER and _leads_below(m, a, b, tiers, latest[a])
    ]


def _latest_ancestors(m: Mixed, tiers: np.ndarray) -> list[int]:
    """For each node, the latest tier that holds it or a sure cause of it."""
    latest, queue = tiers.tolist(), list(range(len(m)))
    for v in queue:
        if (inherited := max((latest[u] for u in parents(m, v)), default=NO_TIER)) > latest[v]:
            latest[v] = inherited
            queue += m[v]
    return latest


def _leads_below(m: Mixed, start: int, first: int, tiers: np.ndarray, tier: int) -> bool:
    """Whether start --> first would make `start` a cause of some node before that tier."""
    queue = [(start, first)]
    seen = set(queue)
    for before, v in queue:
        if NO_TIER < tiers[v] < tier:
            return True
        for u, mark in m[v].items():
            # An unshielded triple that is no collider passes the direction on.
            is_forced = mark != ARROW and u != before and u not in m[before]
            if (is_forced or is_parent(m, v, u)) and (v, u) not in seen:
                seen.add((v, u))
                queue.append((v, u))
    return False
