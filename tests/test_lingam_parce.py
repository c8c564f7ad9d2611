import lingam_plain as plain
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plain import FARM_EDGES, farm

import andrey
from andrey import bottom_up_parce_lingam


def confounded(rows=2000, seed=0):
    hidden, *noise = np.random.default_rng(seed).uniform(-1, 1, (5, rows))
    x0, x1 = 1.5 * hidden + noise[0], 1.5 * hidden + noise[1]
    return np.column_stack([x0, x1, x1 + noise[2], x0 + noise[3]])


def test_a_confounded_pair_is_left_open(tmp_path):
    result = bottom_up_parce_lingam(confounded(), alpha=0.01)
    assert result.metadata["causal_order"] == [[0, 1], 2, 3]
    assert (result.structure.kind, result.metadata["algorithm"]) == (
        "pag",
        "bottom_up_parce_lingam",
    )
    assert result.structure.edges() == [
        ("x0", "o-o", "x1"),
        ("x0", "-->", "x3"),
        ("x1", "-->", "x2"),
    ]
    expected = np.zeros((4, 4))
    expected[0, 3] = expected[1, 2] = 1
    assert result.weighted_adjacency == pytest.approx(expected, abs=0.05)
    assert "2 variables could not be ordered" in result.metadata["notes"][0]
    result.save(tmp_path / "result.json")
    assert andrey.load(tmp_path / "result.json").metadata == result.metadata


def test_causal_learn_finds_the_same_block():
    from causallearn.search.FCMBased.lingam import BottomUpParceLiNGAM

    values = confounded()[:, :3]
    peer = BottomUpParceLiNGAM(alpha=0.1).fit(values).causal_order_
    assert bottom_up_parce_lingam(values).metadata["causal_order"][0] == list(peer[0]) == [0, 1]


def test_without_hidden_causes_everything_is_ordered():
    result = bottom_up_parce_lingam(farm())
    assert set(result.structure.edges()) == FARM_EDGES
    assert sorted(result.metadata["causal_order"]) == list(range(5))


def test_a_true_sink_is_refused_about_as_often_as_alpha_says():
    rng = np.random.default_rng(0)
    pairs = rng.uniform(-1, 1, (200, 400, 2)) @ [[1, 1], [0, 1]]
    refused = sum(
        not bottom_up_parce_lingam(pair, alpha=0.2).metadata["p_values"] for pair in pairs
    )
    assert 22 <= refused <= 58


@pytest.mark.parametrize("observed", [8, 16, 24])
def test_fewer_errors_than_the_empty_graph_with_hidden_nodes(observed):
    errors = empty = 0
    for seed in range(4):
        values, weights = plain.model(seed, observed * 5 // 4, 2000)
        causes = weights != 0
        for hidden in range(observed, len(causes)):
            causes |= np.outer(causes[:, hidden], causes[hidden])
        drawn = bottom_up_parce_lingam(values[:, :observed]).structure.to_numpy() == 1
        errors += np.sum(drawn != causes[:observed, :observed])
        empty += causes[:observed, :observed].sum()
    assert errors < 0.7 * empty


@settings(max_examples=20)
@given(st.integers(0, 10**6), st.sampled_from(list(plain.NOISES)), st.floats(0.001, 0.999))
def test_the_graph_agrees_with_the_order(seed, noise, alpha):
    result = bottom_up_parce_lingam(plain.model(seed, 8, 300, noise, 3)[0][:, :6], alpha=alpha)
    head, *sinks = result.metadata["causal_order"]
    block = head if isinstance(head, list) else [head]
    rank = np.argsort(block + sinks).clip(len(block) - 1)
    marks = result.structure.to_numpy()
    assert sorted(block + sinks) == list(range(6))
    assert np.array_equal(marks == 3, (rank[:, None] == rank) & ~np.eye(6, dtype=bool))
    assert np.array_equal(marks == 1, (result.weighted_adjacency != 0) & (rank[:, None] < rank))
    assert all(p >= alpha / (5 - k) for k, p in enumerate(result.metadata["p_values"]))


@pytest.mark.parametrize("alpha", [0, 1, -0.1, 1.5])
def test_alpha_must_be_a_probability(alpha):
    with pytest.raises(ValueError, match="alpha must be"):
        bottom_up_parce_lingam(confounded(), alpha=alpha)
