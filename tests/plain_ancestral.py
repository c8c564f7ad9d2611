"""MAGs and PAGs by their definitions. Graphs are matrices of marks."""

from itertools import combinations, product

import networkx as nx
import numpy as np


def subsets(items):
    items = list(items)
    return (given for size in range(len(items) + 1) for given in combinations(items, size))


def ancestry(marks):
    """True at [a, b] if a is b or one of its ancestors."""
    arrows = (marks == 1) & (marks.T == 2)
    return np.linalg.matrix_power(arrows | np.eye(len(marks), dtype=bool), len(marks))


def mag_of_dag(arrows, observed):
    """Adjacent if no observed set separates; a tail at an ancestor."""
    dag, above = nx.DiGraph(arrows), ancestry(arrows + 2 * arrows.T)
    marks = np.zeros((len(observed),) * 2, int)
    for (i, a), (j, b) in combinations(enumerate(observed), 2):
        others = set(observed) - {a, b}
        if not any(nx.is_d_separator(dag, {a}, {b}, set(given)) for given in subsets(others)):
            marks[i, j], marks[j, i] = 2 - above[a, b], 2 - above[b, a]
    return marks


def independences(marks):
    """Each (a, b, given) that is m-separated, from the simple paths."""
    above, skeleton = ancestry(marks), nx.Graph(marks > 0)
    for a, b in combinations(range(len(marks)), 2):
        if marks[a, b]:
            continue
        paths = [
            [
                (v, marks[v, u] == marks[v, w] == 2)
                for u, v, w in zip(path, path[1:], path[2:], strict=False)
            ]
            for path in nx.all_simple_paths(skeleton, a, b)
        ]
        for given in subsets(set(range(len(marks))) - {a, b}):
            opened = above[:, list(given)].any(axis=1)
            if not any(
                all(opened[v] if collides else v not in given for v, collides in path)
                for path in paths
            ):
                yield a, b, given


def is_ancestral(marks):
    undirected = ((marks == 1) & (marks.T == 1)).any(axis=1)
    return not ((marks == 2) & ancestry(marks)).any() and not (marks[undirected] == 2).any()


def equivalent_mags(mag, selection=False):
    """Every ancestral graph on this skeleton with the same independences."""
    edges, model = np.argwhere(np.triu(mag)), set(independences(mag))
    triples = [
        (a, v, b)
        for v in range(len(mag))
        for a, b in combinations(np.flatnonzero(mag[v]), 2)
        if not mag[a, b]
    ]
    forms = [(1, 2), (2, 1), (2, 2)] + [(1, 1)] * selection
    for ends in product(forms, repeat=len(edges)):
        marks = np.zeros_like(mag)
        for (a, b), (at_a, at_b) in zip(edges, ends, strict=True):
            marks[a, b], marks[b, a] = at_a, at_b
        # A difference in an unshielded collider settles it sooner.
        if all(
            (marks[v, a] + marks[v, b] == 4) == (mag[v, a] + mag[v, b] == 4) for a, v, b in triples
        ):
            if is_ancestral(marks) and set(independences(marks)) == model:
                yield marks


def shared_marks(members):
    members = np.array(list(members))
    return np.where((members == members[0]).all(axis=0), members[0], 3)
