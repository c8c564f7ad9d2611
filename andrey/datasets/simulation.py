"""Seeded models with a known graph."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from graphlib import TopologicalSorter
from typing import Any, NamedTuple

import numpy as np

from andrey.errors import InputError, quoted, suggestion
from andrey.graphs.marks import ARROW, MAX_NODES, TAIL
from andrey.graphs.structure import GraphStructure, default_labels
from andrey.parameters import check_parameters
from andrey.tables.table import Table, check_size

Arrows = list[tuple[int, int]]

DEFAULT_WEIGHTS = (0.5, 2.0)

# Each has mean 0 and variance 1.
_NOISES: dict[str, Callable[[np.random.Generator, int], np.ndarray]] = {
    "gaussian": lambda rng, n: rng.standard_normal(n),
    "uniform": lambda rng, n: rng.uniform(-(3**0.5), 3**0.5, n),
    "laplace": lambda rng, n: rng.laplace(0, 0.5**0.5, n),
    "exponential": lambda rng, n: rng.standard_exponential(n) - 1,
}

# Of a standardised cause. Three of them turn back, and so leave it nearly uncorrelated.
_CURVES: list[Callable[[np.ndarray], np.ndarray]] = [
    lambda x: np.tanh(2 * x),
    lambda x: np.sin(2 * x),
    lambda x: np.logaddexp(0, 3 * x),
    lambda x: np.hypot(x, 0.5),
    lambda x: np.cos(1.5 * x),
    lambda x: np.exp(-x * x),
]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Observations, and the graph that produced them."""

    table: Table
    truth: GraphStructure

    @cached_property
    def data(self) -> Any:
        """The observations as a DataFrame."""
        return self.table.to_frame()


def _erdos_renyi(d: int, degree: float, rng: np.random.Generator) -> Arrows:
    pairs = d * (d - 1) // 2
    chosen = rng.choice(pairs, min(pairs, round(degree * d / 2)), replace=False)
    first_pair_of = np.arange(d) * (np.arange(d) - 1) // 2
    effects = np.searchsorted(first_pair_of, chosen, side="right") - 1
    return list(zip((chosen - first_pair_of[effects]).tolist(), effects.tolist(), strict=True))


def _scale_free(d: int, degree: float, rng: np.random.Generator) -> Arrows:
    """Each new node draws `degree / 2` older parents, in proportion to the edges they have."""
    if degree % 2:
        raise InputError(f"A scale-free graph needs an even degree, not {degree}.")
    edges_at = np.zeros(d)
    arrows = []
    for new in range(1, d):
        appeal = np.maximum(edges_at[:new], 1)
        parents = rng.choice(new, min(new, int(degree) // 2), False, appeal / appeal.sum())
        edges_at[parents] += 1
        edges_at[new] = len(parents)
        arrows += [(parent, new) for parent in parents.tolist()]
    return arrows


class Regime(NamedTuple):
    draw_graph: Callable[[int, float, np.random.Generator], Arrows]
    noise: str
    hidden_share: float = 0.0
    is_curved: bool = False


REGIMES = {
    "linear_gauss_er": Regime(_erdos_renyi, "gaussian"),
    "latent_gauss_er": Regime(_erdos_renyi, "gaussian", hidden_share=0.1),
    "lingam_sf": Regime(_scale_free, "uniform"),
    "nonlinear_anm_er": Regime(_erdos_renyi, "gaussian", is_curved=True),
}


def simulate(
    regime: str,
    *,
    d: int = 20,
    n: int | None = None,
    seed: int = 0,
    degree: float = 2,
    weights: tuple[float, float] = DEFAULT_WEIGHTS,
    noise: str | None = None,
) -> Dataset:
    """Draw a graph of `d` nodes and mean `degree`, then `n` rows (10 d by default) from it.

    Coefficients have a random sign and a size uniform within `weights`. Columns are standardised
    and shuffled, so that neither scale nor position gives away the causal order. In a regime with
    hidden variables, `d` counts them too, and the truth is the PAG over the others.
    """
    if regime not in REGIMES:
        hint = suggestion(regime, REGIMES)
        raise InputError(f"There is no regime {regime!r}{hint}; choose from {quoted(REGIMES)}.")
    check_parameters("simulate", d=d, n=n, seed=seed, degree=degree, weights=weights, noise=noise)
    if d > MAX_NODES:
        raise InputError(f"d can be {MAX_NODES:,} at most, not {d:,}.")
    if degree > max(2, d - 1):
        raise InputError(f"{d} nodes cannot have a mean degree of {degree}.")
    rng = np.random.default_rng(seed)
    arrows = REGIMES[regime].draw_graph(d, degree, rng)
    noise, is_curved = noise or REGIMES[regime].noise, REGIMES[regime].is_curved
    whole = sample_additive(d, arrows, n or 10 * d, rng, weights, noise, is_curved=is_curved)
    if not REGIMES[regime].hidden_share:
        return whole
    seen = d - round(REGIMES[regime].hidden_share * d)  # the columns are shuffled already
    table = whole.table
    observed = Table(table.names[:seen], table.values[:, :seen], table.levels[:seen])
    return Dataset(observed, whole.truth.to_pag(hidden=table.names[seen:]))


def sample_additive(
    d: int,
    arrows: Arrows,
    n: int,
    rng: np.random.Generator,
    weights: tuple[float, float] = DEFAULT_WEIGHTS,
    noise: str = "gaussian",
    names: list[str] | None = None,
    is_curved: bool = False,
) -> Dataset:
    """Rows from an additive model on a DAG. Without `names`, columns are named by position."""
    check_size(n, d)
    place = rng.permutation(d).tolist()
    coefficients = rng.uniform(*weights, len(arrows)) * rng.choice([-1, 1], len(arrows))
    parents: dict[int, dict[int, float]] = {v: {} for v in range(d)}
    marks = np.zeros((d, d), np.int8)
    for (cause, effect), coefficient in zip(arrows, coefficients, strict=True):
        parents[place[effect]][place[cause]] = coefficient
        marks[place[cause], place[effect]], marks[place[effect], place[cause]] = TAIL, ARROW

    values = np.empty((n, d), order="F")
    # Columns are standardised as they are made, and carry their scale apart.
    scales = np.empty(d)
    for v in TopologicalSorter(parents).static_order():
        column = _NOISES[noise](rng, n)
        with np.errstate(all="ignore"):
            for parent, coefficient in parents[v].items():
                if is_curved:
                    curve = _CURVES[rng.integers(len(_CURVES))](
                        values[:, parent] + rng.normal(0, 0.3)
                    )
                    column += coefficient * curve / curve.std()
                else:
                    column += coefficient * scales[parent] * values[:, parent]
            scales[v] = column.std()
        if not np.isfinite(scales[v]):
            raise InputError("The simulated values overflow. Lower the degree or the weights.")
        values[:, v] = (column - column.mean()) / scales[v]

    labels = tuple(names[v] for v in np.argsort(place)) if names else default_labels(d)
    return Dataset(Table(labels, values, (None,) * d), GraphStructure(marks, "dag", labels))
