"""Seeded models with a known graph."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from graphlib import TopologicalSorter
from typing import Any, NamedTuple

import numpy as np

from andrey.datasets import experiments, mechanisms
from andrey.datasets.mechanisms import NOISES, GaussianProcess, Mechanism
from andrey.datasets.series import sample_series
from andrey.errors import InputError, quoted, suggestion
from andrey.graphs.marks import ARROW, MAX_NODES, TAIL
from andrey.graphs.structure import GraphStructure, default_labels
from andrey.parameters import check_parameters
from andrey.tables.table import Table, check_size

Arrows = list[tuple[int, int]]

DEFAULT_WEIGHTS = (0.5, 2.0)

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
    scales: np.ndarray | None = None  # what a simulator divided the columns by at the end
    environment: str | None = None  # the column that names each row's experiment
    targets: experiments.Targets | None = None  # what was set in each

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
    draw_graph: Callable[[int, float, np.random.Generator], Arrows] = _erdos_renyi
    noise: str = "gaussian"
    hidden_share: float = 0.0
    is_curved: bool = False
    # With a mechanism, a variable's scale does not grow along the causal order.
    mechanism: Mechanism | GaussianProcess | None = None
    recorded: Callable[[np.ndarray, np.random.Generator], np.ndarray] | None = None  # each column
    has_outliers: bool = False
    has_experiments: bool = False
    is_series: bool = False
    # The defaults.
    d: int = 20
    n: int | None = None  # None for ten times d
    degree: float = 2
    weights: tuple[float, float] = DEFAULT_WEIGHTS


_LINEAR = Regime(mechanism=Mechanism(), d=30, n=1000, degree=3, weights=(0.4, 1.0))
REGIMES = {
    "linear_gauss_er": Regime(),
    "latent_gauss_er": Regime(hidden_share=0.1),
    "lingam_sf": Regime(_scale_free, "uniform"),
    "nonlinear_anm_er": Regime(is_curved=True),
    "linear": _LINEAR,
    "skewed": _LINEAR._replace(noise="exponential"),
    "heavy": _LINEAR._replace(noise="student"),
    "curved": _LINEAR._replace(mechanism=Mechanism(is_curved=True)),
    "spread": _LINEAR._replace(mechanism=Mechanism(has_uneven_spread=True)),
    "products": _LINEAR._replace(mechanism=Mechanism(has_products=True)),
    "distorted": _LINEAR._replace(recorded=mechanisms.distorted),
    "outliers": _LINEAR._replace(has_outliers=True),
    "likert": _LINEAR._replace(recorded=mechanisms.on_a_scale),
    "counts": _LINEAR._replace(recorded=mechanisms.as_counts),
    "mixed": _LINEAR._replace(recorded=mechanisms.in_any_form),
    "factors": _LINEAR._replace(mechanism=Mechanism(factors=3)),
    "experiments": _LINEAR._replace(has_experiments=True, weights=(0.3, 0.9)),
    "series": Regime(is_series=True, d=30, n=1000, degree=3, weights=(0.1, 0.5)),
    "gaussian_process": Regime(mechanism=GaussianProcess(), n=1000),
    "gaussian_process_joint": Regime(mechanism=GaussianProcess(is_joint=True), n=1000),
    "gaussian_process_distorted": Regime(
        mechanism=GaussianProcess(is_distorted=True), d=10, n=1000
    ),
}


def simulate(
    regime: str,
    *,
    d: int | None = None,
    n: int | None = None,
    seed: int = 0,
    degree: float | None = None,
    weights: tuple[float, float] | None = None,
    noise: str | None = None,
) -> Dataset:
    """Draw a random graph, and then rows from it.

    Each regime has its own defaults. Columns are standardised and shuffled, so that neither scale
    nor position gives away the causal order.

    Parameters
    ----------
    regime : str
        One of `andrey.data.REGIMES`. In "series", the rows are steps in time, and the truth has
        lags. "experiments" is not standardised.
    d : int, optional
        The number of variables. In "latent_gauss_er" it counts the hidden ones too, and the truth
        is the PAG over the others.
    n : int, optional
        The number of rows. In "experiments" it counts the observed ones.
    seed : int
        The seed of the random draws.
    degree : float, optional
        The mean number of edges at a variable.
    weights : (float, float), optional
        Coefficients have a random sign, and a size that is uniform within these bounds.
    noise : {"gaussian", "uniform", "laplace", "exponential", "student"}, optional
        The distribution of the noise.

    Returns
    -------
    Dataset
        Its `data` is a DataFrame, and its `truth` the graph. In "experiments", its `environment`
        and `targets` are those that `andrey.fit` takes.

    Raises
    ------
    InputError
        If there is no such regime, or a setting is out of range.

    Examples
    --------
    >>> simulated = andrey.data.simulate("linear_gauss_er", d=5, n=100, degree=2)
    >>> simulated.data.shape, simulated.truth
    ((100, 5), <dag with 5 nodes and 5 edges>)
    """
    if regime not in REGIMES:
        hint = suggestion(regime, REGIMES)
        raise InputError(f"There is no regime {regime!r}{hint}; choose from {quoted(REGIMES, 99)}.")
    check_parameters("simulate", d=d, n=n, seed=seed, degree=degree, weights=weights, noise=noise)
    given: dict[str, Any] = {"d": d, "n": n, "degree": degree, "weights": weights, "noise": noise}
    chosen = REGIMES[regime]._replace(**{k: v for k, v in given.items() if v is not None})
    if chosen.d > MAX_NODES:
        raise InputError(f"d can be {MAX_NODES:,} at most, not {chosen.d:,}.")
    if degree is not None and degree > max(2, chosen.d - 1):
        raise InputError(f"{chosen.d} nodes cannot have a mean degree of {degree}.")
    return sample_regime(chosen, np.random.default_rng(seed))


def sample_regime(regime: Regime, rng: np.random.Generator) -> Dataset:
    d, n = regime.d, regime.n or 10 * regime.d
    if regime.is_series:
        check_size(n, d)
        values, truth = sample_series(
            d, n, regime.degree, regime.weights, NOISES[regime.noise], rng
        )
        values = (values - values.mean(axis=0)) / values.std(axis=0)
        return Dataset(Table(default_labels(d), values, (None,) * d), truth)
    arrows = regime.draw_graph(d, regime.degree, rng)
    if regime.has_experiments:
        table, truth, targets = experiments.sample_experiments(
            d, arrows, n, regime.weights, regime.noise, rng
        )
        return Dataset(table, truth, None, experiments.COLUMN, targets)
    if regime.mechanism is not None:
        return _sample_mechanism(regime, arrows, n, rng)
    whole = sample_additive(d, arrows, n, rng, regime.weights, regime.noise, None, regime.is_curved)
    if not regime.hidden_share:
        return whole
    seen = d - round(regime.hidden_share * d)  # the columns are shuffled already
    table = whole.table
    observed = Table(table.names[:seen], table.values[:, :seen], table.levels[:seen])
    assert whole.scales is not None
    return Dataset(observed, whole.truth.to_pag(hidden=table.names[seen:]), whole.scales[:seen])


def _sample_mechanism(regime: Regime, arrows: Arrows, n: int, rng: np.random.Generator) -> Dataset:
    """The arrows run from lower numbers to higher ones."""
    d, mechanism = regime.d, regime.mechanism
    assert mechanism is not None
    check_size(n, d)
    place, hidden = rng.permutation(d), rng.standard_normal((n, mechanism.factors))
    values, marks = np.empty((n, d), order="F"), np.zeros((d, d), np.int8)
    for cause, effect in arrows:
        marks[place[cause], place[effect]], marks[place[effect], place[cause]] = TAIL, ARROW
    for v in place:
        parents = [values[:, u] for u in np.flatnonzero(marks[v] == ARROW)]
        noise = NOISES[regime.noise](rng, n)
        values[:, v] = mechanism.draw(parents, noise, hidden, regime.weights, rng)
    for v in place:
        column = mechanisms.standardised(values[:, v])
        values[:, v] = regime.recorded(column, rng) if regime.recorded else column
    if regime.has_outliers:
        mechanisms.spoil_rows(values, rng)
    labels = default_labels(d)
    return Dataset(Table(labels, values, (None,) * d), GraphStructure(marks, "dag", labels))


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
        column = NOISES[noise](rng, n)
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
    return Dataset(Table(labels, values, (None,) * d), GraphStructure(marks, "dag", labels), scales)
