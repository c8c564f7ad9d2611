"""One DAG from verdicts that may contradict each other.

Verdicts are taken strongest first, and one is overruled only if no DAG on the skeleton agrees with
it and with those already accepted. That is decided in linear time by taking off sinks: a node can
be last if it has no arrow out and is not the middle of an accepted non-collider.
"""

from typing import NamedTuple

import numpy as np

from andrey.compiled import kernel, routine
from andrey.graphs.adjacency import Graph, direct, is_directed, undirect
from andrey.graphs.equivalence import ABOVE_ALL_TIERS, tier_below
from andrey.knowledge import NO_TIER
from andrey.workers import Worker, must_stop, run_alone

_WORTH_A_THREAD = 10_000_000  # verdicts times nodes


class _Accepted(NamedTuple):
    """The accepted non-colliders, and a witness. Accepted colliders are arrows in the graph."""

    first_link: np.ndarray  # per node: the first link of its list, or -1
    # Rows (next link, middle, other end). A non-collider has a link in the list of each end.
    links: np.ndarray
    as_middle: np.ndarray  # per node: of how many it is the middle
    rank: np.ndarray  # per node: its place in an order that agrees with everything accepted
    trial: np.ndarray  # working space: ranks, blocks and a stack
    tiers: np.ndarray  # which the order must follow; see `Problem.path_tiers`


def reconcile(
    g: Graph, triples: np.ndarray, is_collider: np.ndarray, tiers: np.ndarray | None = None
) -> np.ndarray:
    """The order of a DAG that keeps the arrows of `g` and as many early verdicts as it can.

    A row (x, z, x), as a collider, asks for the single arrow x --> z. The marks of `g` are spent.
    """
    d = len(g.degree)
    links = np.empty((2 * len(triples), 3), int)
    tiers = np.full(d, NO_TIER) if tiers is None else tiers
    accepted = _Accepted(
        np.full(d, -1), links, np.zeros(d, int), np.arange(d), np.empty((3, d), int), tiers
    )

    def task(worker: Worker) -> None:
        _reconcile(g, triples, is_collider, accepted, worker)

    is_brief = len(triples) * d < _WORTH_A_THREAD
    run_alone(task, is_brief, lambda done: f"Orienting: {done:,} of {len(triples):,} triples")
    return accepted.rank.argsort()


@kernel
def _reconcile(
    g: Graph, triples: np.ndarray, is_collider: np.ndarray, accepted: _Accepted, worker: Worker
) -> None:
    _find_witness(g, accepted)
    used = 0
    for t in range(len(triples)):
        if must_stop(worker.stop):
            return
        worker.done[0] = t
        x, z, y = triples[t, 0], triples[t, 1], triples[t, 2]
        if is_directed(g, z, x) or is_directed(g, z, y):
            continue
        if is_directed(g, x, z) and is_directed(g, y, z):
            continue
        if is_collider[t]:
            _try_collider(g, x, z, y, accepted)
        elif _try_non_collider(g, x, z, y, accepted, used):
            used += 2


@routine
def _try_collider(g: Graph, x: int, z: int, y: int, accepted: _Accepted) -> None:
    had_x, had_y = is_directed(g, x, z), is_directed(g, y, z)
    direct(g, x, z)
    direct(g, y, z)
    if _collides(accepted.rank, x, z, y) or _find_witness(g, accepted):
        return
    if had_x:
        direct(g, z, y)
    elif had_y or x == y:
        direct(g, z, x)
    else:
        undirect(g, x, z)
        undirect(g, y, z)


@routine
def _try_non_collider(g: Graph, x: int, z: int, y: int, accepted: _Accepted, link: int) -> bool:
    links, first_link = accepted.links, accepted.first_link
    for at, end, other in ((link, x, y), (link + 1, y, x)):
        links[at, 0], links[at, 1], links[at, 2] = first_link[end], z, other
        first_link[end] = at
    accepted.as_middle[z] += 1
    if not _collides(accepted.rank, x, z, y) or _find_witness(g, accepted):
        return True
    first_link[x], first_link[y] = links[link, 0], links[link + 1, 0]
    accepted.as_middle[z] -= 1
    direct(g, x, z)
    direct(g, y, z)
    return False


@routine
def _collides(rank: np.ndarray, x: int, z: int, y: int) -> bool:
    return rank[x] < rank[z] and rank[y] < rank[z]


@routine
def _find_witness(g: Graph, accepted: _Accepted) -> bool:
    """Replace `accepted.rank` by an order that agrees with everything, if there is one."""
    rank, blocks, stack = accepted.trial[0], accepted.trial[1], accepted.trial[2]
    unplaced = len(rank)
    stacked = 0
    tiers = accepted.tiers
    open_tier, members = tier_below(tiers, ABOVE_ALL_TIERS)
    for v in range(len(rank)):
        rank[v] = -1
        blocks[v] = accepted.as_middle[v] + (NO_TIER < tiers[v] < open_tier)
        for u in g.neighbours[: g.degree[v], v]:
            blocks[v] += is_directed(g, v, u)
        if blocks[v] == 0:
            stack[stacked] = v
            stacked += 1
    while stacked > 0:
        stacked -= 1
        unplaced -= 1
        v = stack[stacked]
        rank[v] = unplaced
        for u in g.neighbours[: g.degree[v], v]:
            if is_directed(g, u, v):
                stacked = _unblock(u, blocks, stack, stacked)
        link = accepted.first_link[v]
        while link >= 0:
            if rank[accepted.links[link, 2]] < 0:
                stacked = _unblock(accepted.links[link, 1], blocks, stack, stacked)
            link = accepted.links[link, 0]
        if tiers[v] != NO_TIER:
            members -= 1
            if members == 0:
                open_tier, members = tier_below(tiers, open_tier)
                for u in range(len(rank)):
                    if open_tier != NO_TIER and tiers[u] == open_tier:
                        stacked = _unblock(u, blocks, stack, stacked)
    if unplaced > 0:
        return False
    for v in range(len(rank)):
        accepted.rank[v] = rank[v]
    return True


@routine
def _unblock(v: int, blocks: np.ndarray, stack: np.ndarray, stacked: int) -> int:
    blocks[v] -= 1
    if blocks[v] > 0:
        return stacked
    stack[stacked] = v
    return stacked + 1
