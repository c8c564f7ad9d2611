"""The default's confidences, and what is shown of them."""

import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import plain
import pytest

import andrey
from andrey.data import simulate
from andrey.graphs.marks import Edge
from andrey.graphs.questions import best_questions

QA = Path(__file__).parents[1] / "qa/studies/confidence.py"
simulated = runpy.run_path(str(QA))["simulated"]


def test_sure_arrows_are_true_and_most_knowable_ones_are_sure():
    table, knowable = simulated("linear", range(10))
    sure = table[table.direction >= 0.9]
    assert sure.is_arrow.mean() >= 0.97
    assert sure.is_knowable.sum() >= 0.8 * knowable


def test_confidences_on_weak_signals_are_borne_out():
    table, _ = simulated("linear", range(60), d=20, n=300, weights=(0.1, 0.7))
    for name, truth in (("link", "is_link"), ("direction", "is_arrow")):
        for _, part in table.groupby(pd.cut(table[name], [-1, 0.9, 1]), observed=True):
            assert part[name].mean() == pytest.approx(part[truth].mean(), abs=0.08)


def collider(weight, rows, seed):
    """With noises made exactly uncorrelated, so that only `weight` and `rows` set the evidence."""
    noise = np.random.default_rng(seed).normal(size=(rows, 3))
    x, y, e = np.linalg.qr(noise - noise.mean(axis=0))[0].T
    return pd.DataFrame({"x": x, "y": y, "z": weight * (x + y) + e})


def test_a_collider_grows_sure_with_its_evidence():
    weak, strong = (andrey.fit(collider(weight, 300, 0)) for weight in (0.25, 0.9))
    assert weak.structure == strong.structure
    assert set(strong.sure_edges()) == {("x", "-->", "z"), ("y", "-->", "z")}
    assert {edge.mark for edge in weak.shown_edges()} == {"---"}
    assert weak.edge_table().direction.between(0.4, 0.9).all()
    assert "leans -->" in str(weak)
    assert "is a direct cause of b" not in str(weak)


@pytest.mark.parametrize("hidden", [False, True])
@pytest.mark.parametrize("regime", ["linear", "curved", "likert", "mixed"])
def test_every_edge_has_its_confidences(regime, hidden, tmp_path):
    result = andrey.fit(simulate(regime, d=10, n=400).table, hidden=hidden)
    table = result.edge_table()
    is_open = ~table.mark.str.contains(">")
    assert table.link.between(0, 1).all()
    assert table.direction.isna().equals(is_open)
    assert (table.direction <= table.link)[~is_open].all()
    result.save(tmp_path / "result.json")
    assert andrey.load(tmp_path / "result.json").sure_edges() == result.sure_edges()


def test_shapes_bear_out_a_collider_that_chance_leaves_in_doubt():
    assert set(andrey.fit(plain.farm()).sure_edges()) == plain.FARM_EDGES
    assert set(andrey.fit(plain.farm(), directions="independence").sure_edges()) != plain.FARM_EDGES


def test_a_table_of_categories_has_them_too():
    data = andrey.data.load_dataset("asia", n=5000, categorical=True).data
    assert {"bronc", "dysp"} in [{a, b} for a, _, b in andrey.fit(data).sure_edges()]


@pytest.mark.parametrize("hidden", [False, True])
def test_an_arrow_that_knowledge_gives_is_as_sure_as_its_link(hidden):
    table = andrey.fit(collider(0.25, 300, 0), hidden=hidden, last=["z"]).edge_table()
    assert len(table) == 2
    assert table.direction.equals(table.link)


def test_a_named_method_says_that_its_arrows_are_unchecked():
    result = andrey.pc(plain.farm())
    assert result.edge_table().link.isna().all()
    assert result.sure_edges() == []
    assert "unchecked" in str(result)
    assert "unchecked" not in str(andrey.fit(plain.farm()))


def test_a_question_counts_what_its_answers_would_settle():
    links = [("a", "b"), ("b", "c"), ("b", "d"), ("d", "e")]
    first = best_questions([Edge(a, "---", b) for a, b in links])[0]
    assert first == ("b", 4, 3)


def test_the_answer_to_the_question_does_settle_them():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(1000, 4)).cumsum(axis=1), columns=list("abcd"))
    assert "first=['b'] settles up to 3" in str(andrey.fit(frame)).replace('"', "'")
    assert {edge.mark for edge in andrey.fit(frame, first=["b"]).sure_edges()} == {"-->"}


def test_a_doubtful_link_whose_direction_is_known_has_no_mere_leaning():
    listed = str(andrey.fit(collider(0.18, 300, 0), last=["z"]))
    assert "--> if there is one" in listed
    assert "leans -->" not in listed


def test_where_no_model_fits_only_knowledge_makes_an_arrow_sure():
    rng = np.random.default_rng(0)
    a, b, c, noise, other = rng.normal(size=(5, 1500))
    # The noise turns from one skew to the other along its causes, which no model allows for.
    skewed = np.exp(noise * 0.8) - np.exp(0.32)
    y = a + b + skewed * np.sign(a * b) * np.sign(a + b)
    frame = pd.DataFrame({"a": a, "b": b, "c": c, "y": y, "z": np.abs(c) + other / 5})
    result = andrey.fit(frame)
    assert any("No model fits" in said for said in result.metadata["notes"])
    assert 0.7 < max(result.attributes["direction"].values()) < 0.9
    assert ("a", "-->", "y") in andrey.fit(frame, last=["y"]).sure_edges()


def test_relaxing_the_curved_models_penalty_makes_no_edge_between_categories_dearer():
    rng = np.random.default_rng(0)
    kind = rng.integers(0, 7, 800)
    other = np.where(rng.random(800) < 0.5, kind, rng.integers(0, 7, 800))
    words = np.array(list("abcdefg"))
    frame = pd.DataFrame({"kind": words[kind], "other": words[other], "size": rng.normal(size=800)})
    loose, strict = (andrey.boss(frame, model="curved", lambda_value=v) for v in (0.9, 1.1))
    assert loose.metadata["score"] < strict.metadata["score"]
