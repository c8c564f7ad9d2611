"""Parameters, sampling, prediction and BIF."""

from pathlib import Path

import numpy as np
import pandas as pd
import plain
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pgmpy.inference import VariableElimination
from pgmpy.readwrite import BIFReader
from scipy import stats
from sklearn.naive_bayes import CategoricalNB

import andrey
from andrey import GraphStructure, InputError
from andrey.data import load_dataset
from andrey.networks.distributions import ProbabilityTable

PUBLISHED = Path(andrey.__file__).parent / "datasets/published"
ARROW = GraphStructure.from_edges([("a", "-->", "b")])


def assert_equal_tables(network, peer):
    for name, node in network.nodes.items():
        table = peer.get_cpds(name)
        for setting in np.ndindex(node.probabilities.shape):
            family = zip((*node.parents, name), setting, strict=True)
            states = {v: network.nodes[v].levels[k] for v, k in family}
            assert table.get_value(**states) == pytest.approx(
                node.probabilities[setting], abs=1e-12
            )


def test_shares_and_a_prior_worked_by_hand():
    frame = pd.DataFrame({"a": [*"xxxy"], "b": [*"uuvv"]})
    plainly = andrey.fit_parameters(ARROW, frame)
    assert np.allclose(plainly.nodes["b"].probabilities, [[2 / 3, 1 / 3], [0, 1]])
    assert plainly.log_likelihood(frame) == pytest.approx(np.log(0.5 * 0.5 * 0.25 * 0.25))
    smoothed = andrey.fit_parameters(ARROW, frame, equivalent_sample_size=4)
    assert np.allclose(smoothed.nodes["a"].probabilities, [5 / 8, 3 / 8])
    assert np.allclose(smoothed.nodes["b"].probabilities, [[3 / 5, 2 / 5], [1 / 3, 2 / 3]])
    unseen = pd.DataFrame({"a": ["y"], "b": ["u"]})
    assert plainly.log_likelihood(unseen) == -np.inf
    with pytest.raises(InputError, match="no level 'z' of 'a'"):
        plainly.log_likelihood(unseen.assign(a="z"))


def test_samples_follow_the_marginals_that_pgmpy_infers():
    network = andrey.read_bif(PUBLISHED / "child.bif")
    frame, inference = network.sample(50_000), VariableElimination(network.to_pgmpy())
    for name in ("Disease", "LowerBodyO2", "XrayReport"):
        exact = inference.query([name], show_progress=False)
        shares = frame[name].value_counts(normalize=True)[exact.state_names[name]]
        assert np.allclose(shares, exact.values, atol=0.01)
    assert frame.equals(network.sample(50_000))


def test_predictions_agree_with_inference():
    network = andrey.read_bif(PUBLISHED / "child.bif")
    frame, inference = (
        network.sample(5).drop(columns="Disease"),
        VariableElimination(network.to_pgmpy()),
    )
    found = network.predict_probabilities(frame, "Disease")
    for row, evidence in frame.iterrows():
        assert np.allclose(
            found.loc[row], inference.query(["Disease"], dict(evidence), show_progress=False).values
        )


def test_the_classifiers_predict():
    frame = load_dataset("child", n=6000, categorical=True).data
    train, test = frame[:4000], frame[4000:]
    predicted = {
        f: andrey.fit_parameters(
            f(train, class_node="Disease"), train, equivalent_sample_size=1
        ).predict(test, "Disease")
        for f in (andrey.naive_bayes, andrey.tan)
    }
    codes = frame.drop(columns="Disease").apply(lambda column: column.cat.codes)
    peer = CategoricalNB(alpha=0.05).fit(codes[:4000], train.Disease).predict(codes[4000:])
    assert np.mean(predicted[andrey.naive_bayes] == peer) > 0.99
    right = {f: np.mean(labels == test.Disease.astype(str)) for f, labels in predicted.items()}
    assert right[andrey.tan] > right[andrey.naive_bayes] > 0.7


def test_linear_gaussian_networks():
    frame = plain.farm() * [1e6, 1, 1, 1e-6, 1]
    network = andrey.fit_parameters(andrey.fit(frame), frame)
    price, line = network.nodes["price"], stats.linregress(frame.crop, frame.price)
    assert (price.coefficients["crop"], price.intercept) == pytest.approx(
        (line.slope, line.intercept)
    )
    drawn = network.sample(50_000)
    assert np.allclose(drawn.corr(), frame.corr(), atol=0.08)
    assert np.allclose(drawn.std() / frame.std(), 1, atol=0.05)

    frame = plain.farm()
    network = andrey.fit_parameters(andrey.fit(frame), frame)
    assert network.log_likelihood(frame) == pytest.approx(
        network.to_pgmpy().log_likelihood(frame), rel=1e-6
    )


def test_a_category_shifts_a_number_and_can_be_predicted_from_it():
    rng = np.random.default_rng(0)
    a = rng.integers(3, size=3000)
    frame = pd.DataFrame({"a": a, "b": 5.0 * a + rng.normal(size=3000)})
    network = andrey.fit_parameters(ARROW, frame)
    assert np.allclose(network.nodes["b"].coefficients["a"], [0, 5, 10], atol=0.15)
    assert np.mean(network.predict(frame, "a") == frame.a) > 0.98
    backwards = andrey.fit_parameters(GraphStructure.from_edges([("b", "-->", "a")]), frame)
    assert np.mean(backwards.predict(frame, "a") == frame.a) > 0.98
    for labels in ("ab", "ba"):
        open_edge = GraphStructure.from_edges([("a", "---", "b")], kind="cpdag", labels=labels)
        assert andrey.fit_parameters(open_edge, frame).structure == ARROW


def test_pgmpy_reads_the_same_from_a_published_file_and_from_ours(tmp_path):
    assert_equal_tables(
        andrey.read_bif(PUBLISHED / "child.bif"), BIFReader(PUBLISHED / "child.bif").get_model()
    )
    dataset = load_dataset("child", categorical=True)
    network = andrey.fit_parameters(dataset.truth, dataset.data, equivalent_sample_size=2)
    andrey.write_bif(network, tmp_path / "out.bif")
    assert_equal_tables(network, BIFReader(tmp_path / "out.bif").get_model())
    for name, node in andrey.read_bif(tmp_path / "out.bif").nodes.items():
        assert np.array_equal(node.probabilities, network.nodes[name].probabilities)


def test_every_public_network_opens(shared):
    sizes = {
        path.name: andrey.read_bif(path).structure for path in (shared / "data/networks").iterdir()
    }
    assert (len(sizes["link.bif.gz"].labels), len(sizes["link.bif.gz"].edges())) == (724, 1125)


def test_names_that_bif_cannot_hold_are_refused(tmp_path):
    network = andrey.fit_parameters(ARROW, pd.DataFrame({"a": ['5" disk', "z"], "b": [*"uv"]}))
    with pytest.raises(InputError, match="cannot hold the quote"):
        andrey.write_bif(network, tmp_path / "out.bif")


WORDS = st.lists(
    st.sampled_from([*"a1é ,;|(){}[]%", "%20", "//", "/*", "*/", "property ", "table"]),
    min_size=1,
    max_size=4,
).map("".join)


@given(st.lists(WORDS, min_size=5, max_size=5, unique=True))
def test_blanks_and_punctuation_survive_a_file(tmp_path_factory, words):
    a, b, *levels = words
    network = andrey.BayesianNetwork(
        {
            a: ProbabilityTable(tuple(levels[:2]), (), np.array([0.3, 0.7])),
            b: ProbabilityTable(tuple(levels[2:]), (a,), np.ones((2, 1))),
        }
    )
    andrey.write_bif(network, path := tmp_path_factory.getbasetemp() / "odd.bif")
    found = andrey.read_bif(path).nodes
    assert {v: node[:2] for v, node in found.items()} == {v: network.nodes[v][:2] for v in (a, b)}


def test_bare_names_with_blanks(tmp_path):
    (tmp_path / "a.bif").write_text(
        """variable my view { type discrete [ 2 ] { not sure, property tax (all) }; }
        variable b { type discrete [ 2 ] { u, v }; property weight = None ; }
        probability ( my view ) { table 0.3, 0.7; }
        probability ( b | my view ) { (property tax (all)) 0.2, 0.8; (not  sure) 0.9, 0.1; }"""
    )
    nodes = andrey.read_bif(tmp_path / "a.bif").nodes
    assert nodes["my view"].levels == ("not sure", "property tax (all)")
    assert nodes["b"].probabilities.tolist() == [[0.9, 0.1], [0.2, 0.8]]


SMALL = """// two variables
network "n" { property made today; }
variable a { type discrete [ 2 ] { x, y }; property position = (1, 2); }
variable "b" { type discrete [ 2 ] { u v }; }
probability ( a ) { table 0.25, 0.75; }
probability ( b | a ) { %s }
"""


@pytest.mark.parametrize(
    "entries", ["(x) .1, .9; (y) .6, .4;", "default .6, .4; (x) .1, .9;", "table .1 .6 .9 .4;"]
)
def test_the_forms_of_a_table(tmp_path, entries):
    (tmp_path / "small.bif").write_text(SMALL % entries)
    assert andrey.read_bif(tmp_path / "small.bif").nodes["b"].probabilities.tolist() == [
        [0.1, 0.9],
        [0.6, 0.4],
    ]


@given(st.integers(0, 300), st.integers(0, 12), st.text("(){};,|ab x1.-\n", max_size=4))
def test_a_damaged_file_gives_a_network_or_an_error(tmp_path_factory, place, cut, patch):
    text, path = SMALL % "(x) .1, .9; (y) .6, .4;", tmp_path_factory.getbasetemp() / "damaged.bif"
    path.write_text(text[:place] + patch + text[place + cut :])
    try:
        network = andrey.read_bif(path)
    except InputError:
        return
    assert network.sample(3).shape == (3, len(network.nodes))
