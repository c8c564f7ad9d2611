import json

import numpy as np
import plain
import pytest
from causallearn.graph.AdjacencyConfusion import AdjacencyConfusion
from causallearn.graph.ArrowConfusion import ArrowConfusion
from causallearn.graph.GeneralGraph import GeneralGraph
from causallearn.graph.GraphNode import GraphNode
from causallearn.graph.SHD import SHD

from andrey import GraphStructure, InputError
from andrey.metrics import score


def dag(text, **keywords):
    return GraphStructure.from_edges(
        [(a, "-->", b) for a, b in (edge.split(">") for edge in text.split())], **keywords
    )


def test_the_worked_example():
    common = "Need>Match Intent>Match Engagement>Renewal Engagement>Support"
    found = score(dag(f"Engagement>Match {common}"), dag(f"{common} Match>Engagement Need>Renewal"))
    assert (found["shd"], found["shd_endpoint"], found["empty_shd"]) == (2, 4, 6)
    assert (found["skeleton_precision"], found["skeleton_recall"]) == (1, 5 / 6)
    assert (found["arrow_precision"], found["arrow_recall"]) == (4 / 5, 4 / 6)
    assert found["missing"] == [("Need", "-->", "Renewal")]
    assert found["reversed"] == [("Engagement", "-->", "Match")]
    assert found["extra"] == found["other_marks"] == []


def test_a_true_dag_is_put_in_the_estimates_class():
    assert score(dag("c>b b>a").to_cpdag(), dag("a>b b>c"))["shd"] == 0
    assert score(dag("c>b b>a"), dag("a>b b>c"))["shd"] == 2


def test_nothing_to_count_is_none_and_still_json():
    found = json.loads(json.dumps(score(dag("", labels="ab"), dag("a>b")), allow_nan=False))
    assert (found["skeleton_precision"], found["skeleton_recall"]) == (None, 0)


def test_different_nodes_are_named():
    with pytest.raises(InputError, match="only the estimate has 'b'; only the truth has 'c'"):
        score(dag("a>b"), dag("a>c"))


def peer_graph(graph):
    peer = GeneralGraph([GraphNode(name) for name in graph.labels])
    peer.graph = np.array([0, -1, 1, 2])[graph.to_numpy()]
    return peer


@pytest.mark.parametrize("seed", range(40))
def test_counts_agree_with_causal_learn(seed):
    rng = np.random.default_rng(seed)
    estimate, truth = (plain.as_graph(plain.random_dag(rng, 8, 0.4)) for _ in range(2))
    if seed % 2:
        estimate, truth = estimate.to_cpdag(), truth.to_cpdag()
    found = score(estimate, truth)
    pair = peer_graph(truth), peer_graph(estimate)
    adjacency, arrows = AdjacencyConfusion(*pair), ArrowConfusion(*pair)
    assert found["shd"] == SHD(*pair).get_shd()
    assert found["shd"] == sum(
        len(found[k]) for k in ("missing", "extra", "reversed", "other_marks")
    )
    assert found["skeleton_precision"] == pytest.approx(adjacency.get_adj_precision())
    assert found["skeleton_recall"] == pytest.approx(adjacency.get_adj_recall())
    assert found["arrow_true_positives"] == arrows.get_arrows_tp()
    assert found["arrow_false_positives"] == arrows.get_arrows_fp()
    assert found["arrow_false_negatives"] == arrows.get_arrows_fn()
