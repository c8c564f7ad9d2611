"""Confidences on a result's edges, allowing for chance and for the choice of model."""

import numpy as np

from andrey.knowledge import FORBIDDEN
from andrey.methods.default.confidence import Shares, weigh
from andrey.methods.default.environments import rival_scale
from andrey.methods.orders.boss import search_orders
from andrey.methods.orders.state import Ordering
from andrey.methods.scored import ScoredProblem
from andrey.models import Families, Model
from andrey.models.curved import CurvedModel
from andrey.models.directions import is_identified_if_open
from andrey.models.environments.base import EXPERIMENT, EnvironmentModel
from andrey.models.rank import RankModel
from andrey.result import StructureOutput
from andrey.workers import Clock

_FROM_SHAPES = 0.97  # what such a direction is worth
# The weight of a coin's toss in each direction, if the model has failed its checks.
_DOUBT_AMID_MISFIT = 0.3
_SELDOM = 0.1


def with_confidences(
    result: StructureOutput,
    scored: ScoredProblem,
    best: Ordering,
    threads: int,
    clock: Clock,
    *,
    fits: bool = True,
    rival: Model | None = None,
    rules: np.ndarray | None = None,
    shapes: tuple[CurvedModel, Families] | None = None,
) -> StructureOutput:
    """`fits` says that the model has passed its checks. A `rival` is another of the same table.

    `rules` are knowledge that the search did without. `shapes` are the model whose curves or
    noise have marked the graph, and its DAG.
    """
    edges = result.structure.edges()
    ends = _pairs(result, scored.model)
    shares = weigh(scored, best, ends, threads, clock)
    if shares is None or not edges:
        return result
    link = shares.link
    # In an open edge of a class, either direction is as likely as the other.
    grounds = result.attributes.get("grounds", {})
    from_shapes = np.array([grounds.get(edge[::2], EXPERIMENT) != EXPERIMENT for edge in edges])
    if shapes is not None:
        curved, dag = shapes
        for k, (x, y) in enumerate(_pairs(result, curved).tolist()):
            if edges[k].mark == "-->" and not from_shapes[k] and shares.open[k] > _SELDOM:
                from_shapes[k] = is_identified_if_open(curved.fits, dag, x, y)
    if_open = np.where(from_shapes, _FROM_SHAPES, 0.5)
    forward = shares.forward + if_open * shares.open
    if rival is not None and (other := _weigh_rival(result, rival, scored, threads, clock)):
        forward = (forward + other.forward + if_open * (1 - other.forward - other.backward)) / 2
        forward = np.minimum(forward, link)
        link = np.maximum((link + np.maximum(other.link, link / 2)) / 2, forward)
    if not fits:
        forward = (1 - _DOUBT_AMID_MISFIT) * forward + _DOUBT_AMID_MISFIT * link / 2
    xs, ys = ends.T
    is_known = (scored.rules if rules is None else rules)[ys, xs] == FORBIDDEN
    forward = np.where(is_known, link, forward)
    backward = shares.backward + shares.open / 2
    marks = np.array([edge.mark for edge in edges])
    direction = np.where(marks == "<->", np.minimum(forward, backward), forward)
    pairs = [(a, b) for a, _, b in edges]
    directed = [k for k, mark in enumerate(marks) if ">" in mark]
    result = result.with_attribute("link", dict(zip(pairs, link.round(3).tolist(), strict=True)))
    return result.with_attribute("direction", {pairs[k]: round(direction[k], 3) for k in directed})


def rival_of(model: Model, *, fits: bool) -> Model | None:
    """Where a model may be wrong, the plainest other: ranks, with each flag as a number too."""
    if isinstance(model, EnvironmentModel):
        return rival_scale(model)
    table = model.problem.table
    has_both = any(table.levels) and not model.counts_levels
    if model.keywords().get("factors") or (fits and not has_both) or not len(table.values):
        return None
    flags = tuple(j for j, levels in enumerate(table.levels) if len(levels or ()) == 2)
    return RankModel.over(table, model.problem.knowledge, flags=flags).as_read()


def _weigh_rival(
    result: StructureOutput, rival: Model, scored: ScoredProblem, threads: int, clock: Clock
) -> Shares | None:
    other = ScoredProblem.over(rival, {}, clock=clock, seed=scored.params["seed"])
    return weigh(other, search_orders(other, 1), _pairs(result, other.model), threads, clock)


def _pairs(result: StructureOutput, model: Model) -> np.ndarray:
    number = {name: v for v, name in enumerate(model.problem.names().tolist())}
    ends = [(number[a], number[b]) for a, _, b in result.structure.edges()]
    return np.array(ends, int).reshape(-1, 2)
