"""Slow versions written from the definitions, to hold the library against."""

from itertools import combinations, permutations, product

import networkx as nx
import numpy as np
import pandas as pd
from hypothesis import strategies as st
from scipy import stats

from andrey import GraphStructure


def random_dag(rng, d, density):
    """A Boolean matrix, True at [cause, effect]."""
    order = rng.permutation(d)
    return np.triu(rng.random((d, d)) < density, 1)[np.ix_(order, order)]


@st.composite
def dags(draw, most=6):
    d = draw(st.integers(2, most))
    order = draw(st.permutations(range(d)))
    arrows = np.zeros((d, d), bool)
    for a, b in combinations(order, 2):
        arrows[a, b] = draw(st.booleans())
    return arrows


def all_dags(d):
    pairs = list(combinations(range(d), 2))
    for states in product(range(3), repeat=len(pairs)):
        arrows = np.zeros((d, d), bool)
        for (a, b), state in zip(pairs, states, strict=True):
            arrows[a, b], arrows[b, a] = state == 1, state == 2
        if is_acyclic(arrows):
            yield arrows


def as_graph(arrows, labels=None):
    return GraphStructure.from_numpy(arrows + 2 * arrows.T, kind="dag", labels=labels)


def arrows_of(graph):
    marks = graph.to_numpy()
    return (marks == 1) & (marks.T == 2)


def colliders(arrows):
    linked = arrows | arrows.T
    return {
        (a, c, b)
        for c in range(len(arrows))
        for a, b in combinations(np.flatnonzero(arrows[:, c]).tolist(), 2)
        if not linked[a, b]
    }


def orientations(linked):
    """Every DAG on a skeleton."""
    found = {}
    for rank in map(np.array, permutations(range(len(linked)))):
        arrows = linked & (rank[:, None] < rank)
        found[arrows.tobytes()] = arrows
    return list(found.values())


def equivalent_dags(arrows):
    return [g for g in orientations(arrows | arrows.T) if colliders(g) == colliders(arrows)]


def shared_marks(members):
    """An arrowhead where all these DAGs have one, and a tail at every other end of an edge."""
    return (members[0] | members[0].T) * 1 + np.all(members, axis=0).T


def oracle(arrows):
    """d-separation, as separation in the moral graph of the ancestors (Lauritzen et al. 1990)."""
    families = [{v, *np.flatnonzero(column).tolist()} for v, column in enumerate(arrows.T)]
    graph = nx.DiGraph(arrows)
    ancestors = [{v, *nx.ancestors(graph, v)} for v in graph]

    def p_value(i, j, given):
        kept = set().union(*(ancestors[v] for v in (i, j, *given)))
        cliques, reached, before = [families[v].difference(given) for v in kept], {i}, set()
        while reached != before:
            before, reached = reached, reached.union(*(c for c in cliques if c & reached))
        return float(j not in reached)

    return p_value


def fisher_z(values):
    """The test by regression on the rows."""

    def p_value(i, j, given):
        design = np.column_stack([np.ones(len(values)), values[:, list(given)]])
        left = values[:, [i, j]] - design @ np.linalg.lstsq(design, values[:, [i, j]])[0]
        z = np.arctanh(np.corrcoef(left.T)[0, 1]) * np.sqrt(len(values) - len(given) - 3)
        return 2 * stats.norm.sf(abs(z))

    return p_value


FARM_EDGES = {
    ("rain", "-->", "crop"),
    ("soil", "-->", "crop"),
    ("crop", "-->", "price"),
    ("price", "-->", "sales"),
}


def farm(rows=600, seed=1):
    """A table in which every edge can be oriented."""
    rain, soil, *noise = np.random.default_rng(seed).uniform(-1, 1, (5, rows))
    crop = rain + 0.8 * soil + noise[0]
    price = -0.9 * crop + noise[1]
    sales = 0.7 * price + noise[2]
    return pd.DataFrame({"price": price, "rain": rain, "sales": sales, "crop": crop, "soil": soil})


def family_bic(values, y, parents, lambda_value=1.0):
    """By regression on the rows, less the cost of having no parents."""
    n = len(values)
    design = np.column_stack([np.ones(n), values[:, list(parents)]])
    residuals = values[:, y] - design @ np.linalg.lstsq(design, values[:, y])[0]
    return n * np.log(residuals.var() / values[:, y].var()) + lambda_value * np.log(n) * len(
        parents
    )


def bic(values, arrows, lambda_value=1.0):
    return sum(
        family_bic(values, y, np.flatnonzero(arrows[:, y]), lambda_value)
        for y in range(len(arrows))
    )


def is_acyclic(arrows):
    return not np.linalg.matrix_power(arrows, len(arrows)).any()


def neighbouring_dags(arrows):
    """Each DAG one insertion, deletion or reversal away."""
    for a, b in permutations(range(len(arrows)), 2):
        changed = arrows.copy()
        changed[a, b], changed[b, a] = not arrows[a, b], False
        if is_acyclic(changed):
            yield changed
