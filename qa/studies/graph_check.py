"""How often `andrey.check` rejects true and wrong graphs, and doubts true and wrong knowledge."""

from functools import partial

import numpy as np

import andrey
from andrey import GraphStructure, Knowledge
from andrey.data import Dataset, as_table, load_dataset, simulate

SEEDS = range(1000, 1100)
WEAK = (0.1, 0.5)


def linear(regime="linear_gauss_er", **settings):
    return partial(simulate, regime, **settings)


def network(name, n):
    return partial(load_dataset, name, n=n, categorical=True)


def mixed(seed):
    """The roots are categories, and shift the means of their effects."""
    rng, truth = np.random.default_rng(seed), simulate("linear_gauss_er", d=12, seed=seed).truth
    marks, values = truth.to_numpy(), rng.standard_normal((400, 12))
    weights = ((marks == 1) & (marks.T == 2)) * rng.uniform(0.3, 0.8, marks.shape)
    is_root = ~weights.any(axis=0)
    values[:, is_root] = np.digitize(values[:, is_root], [-0.5, 1])
    return Dataset(as_table(values @ np.linalg.inv(np.eye(12) - weights)), truth)


DATA = {
    "d = 20, n = 200": linear(d=20, n=200),
    "d = 10, n = 30": linear(d=10, n=30),
    "d = 20, n = 500, weak": linear(d=20, n=500, weights=WEAK),
    "d = 20, n = 200, Laplace noise": linear(d=20, n=200, noise="laplace"),
    "d = 20, n = 200, skewed noise": linear(d=20, n=200, noise="exponential"),
    "PAG, d = 20, n = 200": linear("latent_gauss_er", d=20, n=200),
    "Mixed, d = 12, n = 400": mixed,
    "ASIA, n = 300": network("asia", 300),
    "ASIA, n = 5000": network("asia", 5000),
    "CHILD, n = 1000": network("child", 1000),
    "ALARM, n = 2000": network("alarm", 2000),
}


def spoilt(truth, rng, reverse):
    """The graph less one edge, or with one reversed, so that it implies other independences."""
    member = truth.to_mag()
    edges = member.edges()
    for k in rng.permutation(len(edges)):
        changed = [*edges[:k], *edges[k + 1 :], *([edges[k][::-1]] if reverse else [])]
        graph = GraphStructure.from_edges(changed, kind="mag", labels=truth.labels, validate=False)
        if not graph.defect and not graph.is_markov_equivalent(member):
            return graph
    return None


def rejections(make, seed):
    dataset, rng = make(seed=seed), np.random.default_rng(seed)
    graphs = [dataset.truth, *(spoilt(dataset.truth, rng, reverse) for reverse in (False, True))]
    return [not andrey.check(graph, dataset.table).passed if graph else np.nan for graph in graphs]


def doubts(make, seed):
    """For the true direction of every edge, and for one decidable direction reversed."""
    dataset = make(seed=seed)
    arrows = [(a, b) for a, _, b in dataset.truth.edges()]
    compelled = [(a, b) for a, mark, b in dataset.truth.to_cpdag().edges() if mark == "-->"]
    true, wrong = Knowledge(forbidden=[a[::-1] for a in arrows]), Knowledge(forbidden=compelled[:1])
    found = [andrey.check(dataset.truth, dataset.table, knowledge=k) for k in (true, wrong)]
    return bool(found[0].contradictions), bool(found[1].contradictions) if compelled else np.nan


def _shares(headings, measure, data, seeds):
    for name, make in data.items():
        shares = np.nanmean([measure(make, seed) for seed in seeds], axis=0)
        yield {"Data": name} | {h: f"{s:.0%}" for h, s in zip(headings, shares, strict=True)}


def graphs():
    return _shares(["True graph", "An edge removed", "An edge reversed"], rejections, DATA, SEEDS)


def knowledge():
    gaussian = dict(list(DATA.items())[:3])
    return _shares(["True knowledge", "One wrong direction"], doubts, gaussian, SEEDS[:50])
