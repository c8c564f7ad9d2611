"""Whether a table has hidden factors, and how many."""

import numpy as np

from andrey.methods.default.penalty import mean_gain
from andrey.methods.orders.quick import find_dag
from andrey.models import Families, Model
from andrey.models.curved import CurvedModel
from andrey.models.curved_factors import CurvedFactorModel
from andrey.models.factors import MOST_PARENTS, FactorSearch, Solution, cost_without, solved
from andrey.models.linear import LinearModel
from andrey.models.numbers import numbers_of
from andrey.statistics.residuals import edge_list
from andrey.workers import Clock

_FEWEST_COLUMNS, _FEWEST_ROWS = 10, 50
_MOST_FACTORS = 12
_COLUMNS_FOR_A_FACTOR, _COLUMNS_FOR_A_HUB = 4, 6
_DENSE = 1.9  # edges for each variable
_MISFIT = 1.2  # the mean gain of an absent edge, which chance puts at 1
_MOST_PARENTS_WITHOUT = 40
_PATIENCE = {1: 2, -1: 1}
_SHARE_OF_NOISE = 0.6  # strong factors leave the others less than their share of the variance
_WORTH_OTHER_COUNTS, _WORTH_POLISHING = 1.5, 0.2  # in edges for each variable
_MARGIN = 3.0  # in edges
_SPARSER, _CHEAP_COLUMNS = 0.6, 60
_RESTARTS = 4
_SPARSER_BESIDE_CURVES = 0.65
_EDGES_FOR_A_FACTOR = 0.25  # for each variable


def with_any_factors(
    whole: Model, dag: Families, evidence: dict[str, float], clock: Clock
) -> Model:
    """Factors are tried where a first DAG is dense or fits badly, and kept if the BIC is better."""
    if whole.blocks is None or whole.is_number.sum() < _FEWEST_COLUMNS or whole.rows < _FEWEST_ROWS:
        return whole
    numbers = numbers_of(whole)
    model, d = numbers.model, len(numbers.variables)
    settings = model.settings({})
    if d < len(dag) or whole.problem.knowledge is not None:
        dag = find_dag(model, settings, MOST_PARENTS, clock)
    if _edges_beside_hubs(dag) < _DENSE * d and mean_gain(model.absent_gains(dag)) < _MISFIT:
        return whole
    search = FactorSearch(model, _MOST_FACTORS, find_dag, clock)
    if not (counts := _plausible_counts(search.components.variances, model.rows, d)):
        return whole
    plain, penalty = cost_without(model, dag), model.edge_penalty(settings)
    best = search.first(counts[0])
    if best.cost < plain + _WORTH_OTHER_COUNTS * d * penalty:
        best = _best_count(search, best, counts, clock)
    if best.cost < plain + _WORTH_POLISHING * d * penalty:
        plain = _cost_of_more_effort(model, dag, best.dag, clock)
    if best.cost < plain + _WORTH_POLISHING * d * penalty:
        best = search.polished(best)
    evidence["factors"] = plain - best.cost
    return solved(whole, numbers, best.fit) if plain - best.cost > _MARGIN * penalty else whole


def with_factors_beside_curves(
    curved: CurvedModel, dag: Families, most: int, clock: Clock
) -> CurvedModel:
    """`dag` is a good one without factors, and `most` is how many a straight model wants.

    Some of those only stand in for curves. Each that is kept must spare the graph many edges.
    """
    d, plain = len(dag), sum(map(len, dag))
    best, lowest = curved, _SPARSER_BESIDE_CURVES * plain + _EDGES_FOR_A_FACTOR * d
    for count in range(most, 0, -1):
        model = CurvedFactorModel.beside(curved, count).for_scoring(find_dag, clock)
        edges = sum(map(len, find_dag(model, model.settings({}), MOST_PARENTS, clock)))
        if (price := edges + _EDGES_FOR_A_FACTOR * d * count) < lowest:
            best, lowest = model, price
        elif best is not curved or edges > _SPARSER_BESIDE_CURVES * plain:
            break
    return best


def _cost_of_more_effort(
    model: LinearModel, first: Families, beside_factors: Families, clock: Clock
) -> float:
    """Of a better DAG without factors. The `first` had one descent, and few parents.

    Factors can win merely because their many searches found a better order, so that is tried too.
    """
    settings = model.settings({})
    second = find_dag(model, settings, MOST_PARENTS, clock, start=beside_factors)
    dag = min(first, second, key=lambda families: cost_without(model, families))
    is_far_denser = _SPARSER * sum(map(len, dag)) > sum(map(len, beside_factors))
    if len(dag) <= _CHEAP_COLUMNS or not is_far_denser:
        most = min(_MOST_PARENTS_WITHOUT, int(model.rows) // 4)
        dag = find_dag(model, settings, most, clock, start=dag, restarts=_RESTARTS)
    return cost_without(model, dag)


def _edges_beside_hubs(dag: Families) -> int:
    """A factor can stand for a blend of a few hubs, and with fewer parameters. They come first."""
    edges = edge_list(dag)
    is_hub = np.bincount(edges.ravel(), minlength=len(dag)) > len(dag) / 2
    if is_hub.sum() > len(dag) // _COLUMNS_FOR_A_HUB:
        return len(edges)
    return int((~is_hub[edges].any(axis=1)).sum())


def _plausible_counts(variances: np.ndarray, rows: float, d: int) -> list[int]:
    """The likeliest first: by how far the variances of the principal components fall after each."""
    # Noise alone gives none above this (Marchenko and Pastur 1967).
    edge = (1 + (d / rows) ** 0.5) ** 2
    most = min(
        int((variances > _SHARE_OF_NOISE * edge).sum()), _MOST_FACTORS, d // _COLUMNS_FOR_A_FACTOR
    )
    falls = variances[:most] / np.maximum(variances[1 : most + 1], 1e-12)
    return (np.argsort(-falls, kind="stable") + 1).tolist()


def _best_count(search: FactorSearch, best: Solution, counts: list[int], clock: Clock) -> Solution:
    """From the likeliest count, upwards while that pays, and then downwards.

    Too many factors leave a sparse graph, which is quick to find, and too few a dense one.
    """
    count = counts[0]
    for step in (1, -1):
        misses, trial = 0, count + step
        while trial in counts and misses < _PATIENCE[step] and not clock.has_run_out():
            found = search.first(trial)
            if found.cost < best.cost:
                best, misses = found, 0
            else:
                misses += 1
            trial += step
        if best.fit.loadings.shape[1] > count:
            break
    return best
