import json
from itertools import combinations

import numpy as np
import plain
import pytest
from causallearn.graph.AdjacencyConfusion import AdjacencyConfusion
from causallearn.graph.ArrowConfusion import ArrowConfusion
from causallearn.graph.SHD import SHD
from hypothesis import given, settings
from hypothesis import strategies as st

from andrey import GraphStructure, InputError
from andrey.metrics import adjustment_distance, score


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


@pytest.mark.parametrize(
    ("edges", "expected"),
    [
        ([("a", "---", "b"), ("b", "---", "c")], (0, 2, 0)),
        ([("a", "---", "b"), ("b", "-->", "c")], (0, 1, 0)),
        ([("a", "-->", "b"), ("b", "-->", "c")], (0, 0, 0)),
        ([("b", "-->", "a"), ("b", "---", "c")], (1, 2, 0)),
        ([("a", "-->", "b"), ("c", "-->", "b")], (1, 1, 2)),
    ],
)
def test_a_pdag_is_charged_only_for_arrows_that_are_wrong(edges, expected):
    found = score(GraphStructure.from_edges(edges, kind="pdag"), dag("a>b b>c"))
    assert (found["shd"], found["shd_dag"], found["shd_class"]) == expected
    assert len(found["reversed"] + found["other_marks"]) == found["arrow_false_positives"]
    assert found["wrong_pairs"] == found["shd"] == found["arrow_false_positives"]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0, 10**6))
def test_the_yardsticks_equal_a_count_pair_by_pair(seed):
    rng = np.random.default_rng(seed)
    member, truth = (plain.as_graph(plain.random_dag(rng, 6, 0.5)) for _ in range(2))
    is_known = np.triu(rng.random((6, 6)) < 0.5)
    marks = np.where(is_known | is_known.T, member.to_numpy(), member.to_cpdag().to_numpy())
    estimate = GraphStructure.from_numpy(marks, kind="pdag", labels=member.labels)

    def differing(one, other):
        a, b = one.to_numpy(), other.to_numpy()
        pairs = combinations(range(6), 2)
        return {(i, j) for i, j in pairs if (a[i, j], a[j, i]) != (b[i, j], b[j, i])}

    found = score(estimate, GraphStructure.from_edges(truth.edges(), labels=truth.labels[::-1]))
    from_dag, from_class = differing(estimate, truth), differing(estimate, truth.to_cpdag())
    assert found["shd"] == found["wrong_pairs"] == len(from_dag & from_class)
    assert found["shd_dag"] == len(from_dag)
    assert found["shd_class"] == len(differing(member.to_cpdag(), truth.to_cpdag()))
    assert found["shd_class"] == score(member, truth)["shd_class"]
    for part in ("skeleton", "arrow"):
        precision, recall = found[f"{part}_precision"], found[f"{part}_recall"]
        if precision and recall:
            assert found[f"{part}_f1"] == pytest.approx(2 / (1 / precision + 1 / recall))


def test_yardsticks_without_a_dag_or_a_class():
    chain = dag("a>b b>c")
    assert score(chain, chain.to_cpdag())["shd_dag"] is None
    assert score(chain, chain.to_pag())["shd_class"] is None
    assert score(chain.to_pag(), chain)["shd_class"] == 0
    assert score(dag("a>b b>c c>a", validate=False), chain)["shd_class"] == 3


def test_nothing_to_count_is_none_and_still_json():
    found = json.loads(json.dumps(score(dag("", labels="ab"), dag("a>b")), allow_nan=False))
    assert (found["skeleton_precision"], found["skeleton_recall"]) == (None, 0)


def test_different_nodes_are_named():
    with pytest.raises(InputError, match="only the estimate has 'b'; only the truth has 'c'"):
        score(dag("a>b"), dag("a>c"))


@pytest.mark.parametrize("seed", range(40))
def test_counts_agree_with_causal_learn(seed):
    rng = np.random.default_rng(seed)
    estimate, truth = (plain.as_graph(plain.random_dag(rng, 8, 0.4)) for _ in range(2))
    if seed % 2:
        estimate, truth = estimate.to_cpdag(), truth.to_cpdag()
    found = score(estimate, truth)
    pair = truth.to_causal_learn(), estimate.to_causal_learn()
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


def test_the_adjustment_distance_knows_which_graph_is_true():
    """A needless arrow misleads about no effect. Without a real one, an effect is taken for 0."""
    fuller, sparser = dag("a>b b>c"), dag("a>b", labels="cba")
    assert adjustment_distance(fuller, sparser)["ancestor_aid"] == 0
    assert adjustment_distance(sparser, fuller) == {
        "parent_aid": 2,  # c, wrongly without parents, on a and on b
        "ancestor_aid": 2,  # a and b on c
        "oset_aid": 2,
        "aid_pairs": 6,
        "aid_note": None,
    }


@pytest.mark.parametrize("seed", range(5))
def test_the_true_class_is_at_no_adjustment_distance(seed):
    truth = plain.as_graph(plain.random_dag(np.random.default_rng(seed), 8, 0.3))
    shuffled = GraphStructure.from_edges(truth.edges(), labels=truth.labels[::-1])
    assert adjustment_distance(shuffled.to_cpdag(), truth)["oset_aid"] == 0
    assert "only for DAGs" in adjustment_distance(truth.to_pag(), truth)["aid_note"]
