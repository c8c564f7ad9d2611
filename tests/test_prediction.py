"""Networks on the caller's own types, with numeric parents, weights and partial evidence."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pgmpy.inference import VariableElimination
from scipy import special, stats
from sklearn.linear_model import LinearRegression, LogisticRegression
from statsmodels.discrete.discrete_model import MNLogit
from test_networks import ARROW, PUBLISHED

import andrey
from andrey import GraphStructure, InputError
from andrey.data import select
from andrey.networks import inference
from andrey.networks.estimation import LOGIT_PRIOR_DEVIATION

BITS = np.tile([0, 1, 1, 0, 1], 8)
COLUMNS = {
    "integers": pd.Series(BITS * 10 + 2),
    "small integers": pd.Series(BITS, dtype="int8"),
    "nullable integers": pd.Series(BITS, dtype="Int64"),
    "floats": pd.Series(BITS / 10, dtype="float32"),
    "booleans": pd.Series(BITS == 1),
    "nullable booleans": pd.Series(BITS == 1, dtype="boolean"),
    "words": pd.Series(np.array(["no", "yes"])[BITS]),
    "words for booleans": pd.Series(np.array(["FALSE", "TRUE"])[BITS]),
    "words for numbers": pd.Series(np.array(["1.0", "2.50"])[BITS]),
    "declared integers": pd.Series(BITS).astype("category"),
    "declared booleans": pd.Series(BITS == 1).astype("category"),
    "declared gap words": pd.Series(np.array(["NA", "?"])[BITS]).astype("category"),
    "intervals": pd.cut(pd.Series(BITS), [-1, 0, 1]),
    "dates": pd.to_datetime(pd.Series(BITS), unit="D"),
}


@pytest.mark.parametrize("column", COLUMNS.values(), ids=COLUMNS)
def test_predictions_and_samples_have_the_columns_type(column):
    frame = pd.DataFrame({"a": column, "b": column}).set_axis(range(80, 0, -2))
    network = andrey.fit_parameters(ARROW, frame)
    for evidence in (frame, frame[["a"]], frame.a):
        predicted = network.predict(evidence, "b")
        assert (predicted == frame.b).all()
        assert predicted.dtype == getattr(column.dtype, "categories", column).dtype
    assert network.predict(frame[:1], "a").tolist() == column[:1].tolist()
    drawn = network.sample(50)
    assert set(drawn.b) == set(column)
    assert np.isfinite(network.log_likelihood(drawn))


@pytest.mark.parametrize("convert", [pa.table, pl.from_pandas, andrey.data.as_table])
def test_other_tables_keep_their_types_too(convert):
    frame = pd.DataFrame({"a": BITS == 1, "b": BITS + 5})
    network = andrey.fit_parameters(ARROW, convert(frame))
    assert network.predict(frame[["a"]], "b").equals(frame.b)
    assert network.predict(pa.table(frame[["b"]]), "a").equals(frame.a)


def test_a_network_from_a_file_predicts_in_the_datas_type(tmp_path):
    frame = pd.DataFrame({"a": BITS == 1, "b": BITS})
    andrey.write_bif(andrey.fit_parameters(ARROW, frame), tmp_path / "a.bif")
    network = andrey.read_bif(tmp_path / "a.bif")
    for name in "ab":
        assert (network.predict(frame, name) == frame[name]).all()


def test_declared_categories_stay_in_their_order():
    sizes = pd.CategoricalDtype(["small", "medium", "large"])
    frame = pd.DataFrame({"a": pd.Series(["large", "small", "small"], dtype=sizes), "b": [*"uvv"]})
    network = andrey.fit_parameters(ARROW, frame, equivalent_sample_size=3)
    assert network.nodes["a"].levels == ("small", "medium", "large")
    assert np.allclose(network.nodes["a"].probabilities, [3 / 6, 1 / 6, 2 / 6])
    assert network.predict_probabilities(pd.Series(["medium"], name="a"), "b").iloc[0, 0] == 0.5
    assert network.sample(2).a.dtype == sizes


def choices(rows=3000, seed=0):
    rng = np.random.default_rng(seed)
    x, group = rng.normal(size=rows), rng.integers(3, size=rows)
    utilities = np.outer(x, [0, 1, -2]) + np.outer(group == 2, [0, -1, 1]) + np.array([0, 0.5, 0])
    choice = (utilities + rng.gumbel(size=(rows, 3))).argmax(axis=1)
    spent = choice + x + rng.normal(size=rows)
    return pd.DataFrame({"x": x, "group": group, "choice": choice, "spent": spent})


CHOICE = GraphStructure.from_edges(
    [
        ("x", "-->", "choice"),
        ("group", "-->", "choice"),
        ("choice", "-->", "spent"),
        ("x", "-->", "spent"),
    ]
)


def test_a_logit_has_the_coefficients_of_statsmodels_in_any_units():
    frame = choices(20_000)
    node = andrey.fit_parameters(CHOICE, frame).nodes["choice"]
    design = np.column_stack([np.ones(len(frame)), frame.x, frame.group == 1, frame.group == 2])
    peer = MNLogit(frame.choice, design).fit(disp=False).params
    found = np.vstack([node.intercept, node.coefficients["x"], node.coefficients["group"][1:]])
    assert np.allclose(found, np.column_stack([np.zeros(4), peer]), atol=1e-3)
    rescaled = andrey.fit_parameters(CHOICE, frame.assign(x=frame.x * 1e-9 + 1e-6)).nodes["choice"]
    assert np.allclose(rescaled.coefficients["x"] * 1e-9, node.coefficients["x"], atol=1e-5)


def test_weighted_estimates_agree_with_scikit_learn():
    frame = choices()
    weights = np.exp(frame.spent / 3)
    network = andrey.fit_parameters(CHOICE, select(frame.assign(w=weights * 1e4), weights="w"))
    weights *= weights.sum() / (weights**2).sum()
    shares = weights.groupby(frame.group).sum() / weights.sum()
    assert np.allclose(network.nodes["group"].probabilities, shares)
    design = pd.get_dummies(frame[["x", "choice"]], columns=["choice"])
    line = LinearRegression().fit(design, frame.spent, weights)
    assert network.nodes["spent"].coefficients["x"] == pytest.approx(line.coef_[0])
    design = pd.get_dummies(frame[["x", "group"]], columns=["group"])
    peer = LogisticRegression(C=LOGIT_PRIOR_DEVIATION**2, tol=1e-9, max_iter=999)
    expected = peer.fit(design, frame.choice, weights).predict_proba(design)
    found = network.predict_probabilities(frame[["x", "group"]], "choice")
    assert np.allclose(found, expected, atol=1e-3)


def test_samples_and_the_likelihood_of_a_logit():
    frame = choices()
    network = andrey.fit_parameters(CHOICE, frame)
    logit, again = network.nodes["choice"], andrey.fit_parameters(CHOICE, network.sample(40_000))
    assert np.allclose(again.nodes["choice"].coefficients["x"], logit.coefficients["x"], atol=0.07)
    rows = frame.iloc[[0, 0, 0]].assign(choice=[0, 1, 2])
    joints = [network.log_likelihood(rows[k : k + 1]) for k in range(3)]
    assert np.allclose(network.predict_probabilities(rows, "choice"), special.softmax(joints))


def test_a_parent_that_separates_the_levels_gives_finite_odds():
    frame = pd.DataFrame({"a": np.arange(40.0), "b": np.arange(40) > 25})
    network = andrey.fit_parameters(ARROW, frame)
    assert network.predict(frame, "b").equals(frame.b)
    assert np.isfinite(network.log_likelihood(frame.assign(b=~frame.b)))


def test_ranks_that_found_the_graph_do_not_change_the_units():
    frame = choices()[["x", "spent"]] * 100
    network = andrey.fit_parameters(andrey.pc(frame, transform="rank"), frame)
    assert np.allclose(network.sample(5000).std(), frame.std(), rtol=0.05)


@pytest.mark.parametrize(("largest_factor", "tolerance"), [(2**18, 1e-6), (0, 0.06)])
def test_partial_evidence_agrees_with_pgmpy(monkeypatch, largest_factor, tolerance):
    monkeypatch.setattr(inference, "_LARGEST_FACTOR", largest_factor)
    network = andrey.read_bif(PUBLISHED / "child.bif")
    frame, peer = network.sample(12), VariableElimination(network.to_pgmpy())
    frame = frame.mask(
        np.random.default_rng(0).random(frame.shape) < np.linspace(0.3, 1, 12)[:, None]
    )
    for target in ("Disease", "HypoxiaInO2"):
        found = network.predict_probabilities(frame, target)
        for row, evidence in frame.drop(columns=target).iterrows():
            exact = peer.query([target], dict(evidence.dropna()), show_progress=False).values
            assert np.allclose(found.loc[row], exact, atol=tolerance)


def test_a_missing_number_is_integrated_out(caplog):
    frame = choices()
    network, rows = andrey.fit_parameters(CHOICE, frame), frame[:4].drop(columns="x")
    found = network.predict_probabilities(rows, "choice")
    assert "lack 'x'" in caplog.text
    assert found.equals(network.predict_probabilities(rows[::-1].assign(x=np.nan), "choice")[::-1])
    root, logit, line = (network.nodes[name] for name in ("x", "choice", "spent"))
    x = stats.norm.ppf((np.arange(999) + 0.5) / 999, root.intercept, root.deviation)[:, None]
    for k, row in rows.iterrows():
        shift = logit.intercept + logit.coefficients["group"][int(row.group)]
        chances = special.softmax(shift + x * logit.coefficients["x"], axis=1)
        means = line.intercept + line.coefficients["choice"] + x * line.coefficients["x"]
        joint = (chances * stats.norm.pdf(row.spent, means, line.deviation)).sum(axis=0)
        assert np.allclose(found.loc[k], joint / joint.sum(), atol=0.03)


@pytest.mark.parametrize(
    ("evidence", "reason"),
    [
        (pd.DataFrame({"X": [1.0]}), "none of the network's columns"),
        (pd.DataFrame({"group": [7]}), "no level 7 of 'group'"),
        (pd.DataFrame({"x": ["high"]}), "cannot be continuous"),
        (pd.DataFrame({"x": [0, np.inf]}), "infinite value in data row 2"),
        ("x.csv", "must be a 2-D array"),
    ],
)
def test_unusable_evidence(evidence, reason):
    with pytest.raises(InputError, match=reason):
        andrey.fit_parameters(CHOICE, choices(300)).predict(evidence, "choice")
