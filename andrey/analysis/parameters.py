"""Estimating the distributions of a Bayesian network."""

import math
from typing import Any

import numpy as np

from andrey.analysis.inputs import (
    graph_and_table,
    parents_by_name,
    require_observations,
)
from andrey.analysis.plan import plan_of
from andrey.errors import InputError, quoted
from andrey.networks.network import (
    MOST_PROBABILITIES,
    BayesianNetwork,
    LinearGaussian,
    ProbabilityTable,
)
from andrey.parameters import check_parameters
from andrey.result import GraphLike
from andrey.tables.checks import refuse_non_finite
from andrey.tables.table import Levels, Table
from andrey.tables.types import infer_types

Typed = dict[str, tuple[np.ndarray, Levels]]


def fit_parameters(
    graph: GraphLike, data: Any, *, equivalent_sample_size: float | None = None
) -> BayesianNetwork:
    """Fit a probability table to each categorical variable, and a regression to each other one.

    A CPDAG is first given directions; every choice yields the same joint distribution. Each
    variable uses the rows that are complete in it and its parents. Columns that a result left
    out, such as identifiers, are not in the network.

    equivalent_sample_size: the weight of a uniform Dirichlet prior, in rows per table. Without it
        the estimates are the observed shares, and uniform for a setting that never occurs.
    """
    check_parameters(equivalent_sample_size=equivalent_sample_size)
    structure, table = graph_and_table(graph, data)
    require_observations(table, "Fitting parameters")
    if table.rows < 2:
        raise InputError(f"{table.rows} rows are too few to estimate anything.")
    table, _ = infer_types(table)
    left_out = plan_of(graph).left_out
    nodes: dict[str, ProbabilityTable | LinearGaussian] = {}
    for name, parents in parents_by_name(structure.to_dag()).items():
        if name not in left_out:
            typed = _complete_rows(table, (name, *parents))
            nodes[name] = (
                _probabilities(name, parents, typed, equivalent_sample_size or 0.0)
                if typed[name][1]
                else _regression(name, parents, typed)
            )
    return BayesianNetwork(nodes)


def _complete_rows(table: Table, family: tuple[str, ...]) -> Typed:
    part = table.take([table.names.index(name) for name in family])
    is_complete = ~np.isnan(part.values).any(axis=1)
    if not is_complete.any():
        raise InputError(f"No row is complete in {quoted(family)}.")
    for j in np.flatnonzero(np.isinf(part.values).any(axis=0)).tolist():
        refuse_non_finite(part, j)
    columns = zip(part.values[is_complete].T, part.levels, strict=True)
    return dict(zip(family, columns, strict=True))


def _probabilities(
    name: str, parents: tuple[str, ...], typed: Typed, prior: float
) -> ProbabilityTable:
    if continuous := [parent for parent in parents if not typed[parent][1]]:
        raise InputError(
            f"{name!r} is categorical, so a table cannot hold its continuous parents "
            f"{quoted(continuous)}. Bin those, or learn a graph that forbids such edges."
        )
    family = [typed[v] for v in (*parents, name)]
    shape = [len(levels or ()) for _, levels in family]
    size = math.prod(shape)
    if size > MOST_PROBABILITIES:
        raise InputError(
            f"The table of {name!r} would have {size:,} cells, past {MOST_PROBABILITIES:,}."
        )
    cells = np.ravel_multi_index([codes.astype(int) for codes, _ in family], shape)
    counts = np.bincount(cells, minlength=size).reshape(shape) + prior / size
    counts += counts.sum(axis=-1, keepdims=True) == 0
    return ProbabilityTable(
        typed[name][1] or (), parents, counts / counts.sum(axis=-1, keepdims=True)
    )


def _regression(name: str, parents: tuple[str, ...], typed: Typed) -> LinearGaussian:
    """Least squares, on standardised columns so that units cannot make one look negligible."""
    own = typed[name][0]
    widths = [len(typed[p][1] or "  ") - 1 for p in parents]
    if sum(widths) + 1 >= len(own) or sum(widths) * len(own) > 20 * MOST_PROBABILITIES:
        raise InputError(
            f"{name!r} would have {sum(widths):,} coefficients, too many for this table."
        )
    blocks = [
        values[:, None] == np.arange(1, len(levels)) if levels else values[:, None]
        for values, levels in map(typed.__getitem__, parents)
    ]
    design = np.hstack([np.empty((len(own), 0)), *blocks])
    means, spreads = design.mean(axis=0), design.std(axis=0)
    spreads[spreads == 0] = 1
    slopes = np.linalg.lstsq((design - means) / spreads, own - own.mean())[0] / spreads
    residuals = own - own.mean() - (design - means) @ slopes
    deviation = math.sqrt(residuals @ residuals / (len(own) - len(slopes) - 1))
    if deviation == 0:
        raise InputError(f"{name!r} has no noise: it is constant, or its parents determine it.")
    parts = np.split(slopes, np.cumsum(widths, dtype=int))
    coefficients = {
        parent: np.append(0.0, part) if typed[parent][1] else float(part[0])
        for parent, part in zip(parents, parts, strict=False)
    }
    return LinearGaussian(parents, float(own.mean() - means @ slopes), coefficients, deviation)
