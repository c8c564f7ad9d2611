import json
import sys

import numpy as np
import pytest
from andrey.adapters import causal_learn, flopsearch, gcastle, lingam, pgmpy, pyagrum, xges
from andrey.adapters.marks import from_adjacency
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from andrey import GraphStructure
from andrey.bench.planning.campaign import load_campaign
from andrey.bench.planning.solutions import adapter, peer_pins
from andrey.bench.running.runner import run_campaign

LABELS = list("abcdef")
# A collider with a child, which no transpose preserves, and a pair that no class orients.
EDGES = {
    "dag": [("a", "-->", "c"), ("b", "-->", "c"), ("c", "-->", "d"), ("e", "-->", "f")],
    "cpdag": [("a", "-->", "c"), ("b", "-->", "c"), ("c", "-->", "d"), ("e", "---", "f")],
    "pdag": [("a", "-->", "c"), ("b", "-->", "c"), ("c", "-->", "d"), ("e", "---", "f")],
    "pag": [("a", "o->", "c"), ("b", "o->", "c"), ("c", "-->", "d"), ("e", "o-o", "f")],
}
KEYWORDS = {
    **dict.fromkeys(["alpha", "thresh"], 0.1),
    **dict.fromkeys(["depth", "max_k", "maxP", "max_path_length", "restarts", "uc_priority"], 3),
    **dict.fromkeys(["lambda_bic", "lambda_value", "random_state", "seed", "uc_rule"], 1),
    **dict.fromkeys(["indep_test", "independence_test_method"], "fisherz"),
    **dict.fromkeys(["extended_search", "iterate", "stable"], False),
    **dict.fromkeys(["max_cond_vars", "max_indegree", "tabu_length"], 3),
    "categorical": False,
    "ci_test": "fisher_z",
    "n_jobs": 1,
    "scoring_method": "bic-g",
    "significance_level": 0.05,
    "max_iter": 500,
    "measure": "pwling",
    "variant": "stable",
}


def edges(marks):
    graph = GraphStructure.from_numpy(marks, kind="pag", labels="abc", validate=False)
    return set(graph.edges())


def sample():
    values = np.random.default_rng(1).uniform(-1, 1, (1000, 6))
    values[:, 2] += 0.9 * values[:, 0] + 0.8 * values[:, 1]
    values[:, 3] += 0.7 * values[:, 2]
    values[:, 5] += 0.8 * values[:, 4]
    return values


@pytest.mark.parametrize(
    ("peer", "matrix"),
    [
        (causal_learn, [[0, -1, 0], [1, 0, -1], [0, -1, 0]]),
        (gcastle, [[0, 1, 0], [0, 0, 1], [0, 1, 0]]),
        (xges, [[0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0, 1.0, 0.0]]),
        (flopsearch, [[0.0, 1.0, 0.0], [0.0, 0.0, 2.0], [0.0, 2.0, 0.0]]),
    ],
)
def test_directed_and_undirected_edges(peer, matrix):
    assert edges(peer.to_marks(matrix)) == {("a", "-->", "b"), ("b", "---", "c")}


def test_causal_learn_circles_and_bidirected_edges():
    marks = causal_learn.to_marks([[0, 2, 0], [1, 0, 1], [0, 1, 0]])
    assert edges(marks) == {("a", "o->", "b"), ("b", "<->", "c")}


def test_lingam_column_is_the_cause_and_nan_is_unordered():
    marks = lingam.to_marks([[0, np.nan, 0], [np.nan, 0, 0], [-0.4, 0, 0]])
    assert edges(marks) == {("a", "o-o", "b"), ("a", "-->", "c")}


@pytest.mark.parametrize("matrix", [[[0, 3], [1, 0]], [0, 1], [[0, 1, 0], [1, 0, 0]]])
@pytest.mark.parametrize("peer", [causal_learn, flopsearch])
def test_a_foreign_encoding_is_refused(peer, matrix):
    with pytest.raises(ValueError, match="graph"):
        peer.to_marks(matrix)


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 6).flatmap(lambda d: arrays(bool, (d, d))))
def test_any_adjacency_survives_cycles_included(arcs):
    np.fill_diagonal(arcs, False)
    marks = from_adjacency(arcs)
    assert ((marks == 1) == arcs).all()
    assert ((marks != 0) == (arcs | arcs.T)).all()


def graph_methods(peer):
    """Those that take linear data. The others have tests of their own."""
    is_linear = peer is not pyagrum
    methods = peer.METHODS.items()
    return [name for name, m in methods if is_linear and m.kind != "pair" and name != "resit"]


@pytest.mark.parametrize("name", [m for m in graph_methods(causal_learn) if "parce" not in m])
def test_causal_learn_itself(name):
    method = causal_learn.METHODS[name]
    marks = method.to_marks(method.prepare()(sample()))
    found = GraphStructure.from_numpy(marks, kind=method.kind, labels=LABELS, validate=False)
    assert set(found.edges()) == set(EDGES[method.kind])


@pytest.mark.parametrize("name", pgmpy.METHODS)
def test_pgmpy_itself(name):
    method = pgmpy.METHODS[name]
    found = method.to_marks(method.prepare(**{"n_jobs": 1} if name == "pc" else {})(sample()))
    graph = GraphStructure.from_numpy(found, kind="cpdag", labels=LABELS, validate=False)
    if name == "pc":
        assert set(graph.edges()) == set(EDGES["cpdag"])
    else:  # it may stop at a local optimum, with more edges
        assert graph.defect is None
        assert {frozenset((a, b)) for a, _, b in EDGES["dag"]} <= graph.skeleton()


def test_causal_learn_order_searches_receive_the_penalty():
    for name in ("boss", "grasp"):
        assert not causal_learn.METHODS[name].prepare(lambda_value=500)(sample()).any()


@pytest.mark.peers
@pytest.mark.parametrize(
    ("package", "name"), [(p, name) for p in peer_pins() for name in graph_methods(adapter(p))]
)
def test_every_method_in_its_pinned_environment(study, package, name):
    method = adapter(package).METHODS[name]
    header = ",".join(LABELS)
    np.savetxt(study.folder / "t.csv", sample(), delimiter=",", header=header, comments="")
    plain = f'package = "{package}"\nmethod = "{name}"\n'
    params = ", ".join(f"{key} = {json.dumps(KEYWORDS[key])}" for key in method.keywords)
    every_keyword = f'{plain}name = "keywords"\nparams = {{{params}}}'
    # FLOP is random, and without restarts it sometimes stops short of the true graph.
    plain += "params = {restarts = 200}" if name == "flop" else ""
    path = study.campaign(plain, every_keyword, data='file = "t.csv"')

    result, with_keywords = run_campaign(load_campaign(path), study.out)

    assert [(r.status, r.reason) for r in (result, with_keywords)] == [("ok", None)] * 2
    assert f"{package}=={result.versions[package]}" in peer_pins()[package].read_text().split()
    assert result.versions["python"].startswith(f"{sys.version_info.major}.")
    expected = EDGES["dag" if "parce" in name else method.kind]
    graph = GraphStructure.from_edges(expected, kind=method.kind, labels=LABELS, validate=False)
    assert result.structure_hash == graph.structure_hash


@pytest.mark.peers
@pytest.mark.parametrize(
    ("package", "name"), [("pyagrum", "hc"), ("pyagrum", "miic"), ("lingam", "resit")]
)
def test_categorical_and_curved_peers_find_a_collider(study, package, name):
    rng = np.random.default_rng(0)
    if package == "pyagrum":
        a, b, noise = rng.random((3, 5000)) < [[0.5], [0.5], [0.1]]
        c = (a | b) ^ noise
    else:
        a, b, noise = rng.uniform(-1, 1, (3, 400))
        c = a**2 + b**3 + 0.3 * noise
    np.savetxt(study.folder / "t.csv", np.c_[a, c, b], delimiter=",", header="a,c,b", comments="")
    path = study.campaign(f'package = "{package}"\nmethod = "{name}"', data='file = "t.csv"')
    (result,) = run_campaign(load_campaign(path), study.out)
    assert set(result.estimate.edges()) == {("a", "-->", "c"), ("b", "-->", "c")}
