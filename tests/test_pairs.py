"""`cause_effect`, `rank_pairs`, the generator, the plot and `andrey pair`, as users meet them."""

import json
import runpy
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import andrey
from andrey import InputError
from andrey.cli.pair import pair
from andrey.pairs import combination
from andrey.pairs.cases import CASES
from andrey.pairs.decision import DECISIVE
from andrey.pairs.evidence import METHODS
from andrey.pairs.features import pair_features
from andrey.pairs.mechanisms import FITTED, HELD_OUT
from andrey.pairs.simulation import CASE_SHARES, simulate_pairs
from andrey.viz.pair_plot import plot_pair

RNG = np.random.default_rng
X, NOISE, OTHER = RNG(0).uniform(-1, 1, (3, 300))
Y = 2 * X**3 + 0.5 * NOISE


def invoke(*arguments):
    return CliRunner().invoke(pair, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize("method", ["combined", "anm"])
def test_a_clear_pair_and_its_mirror_image(method):
    rows = RNG(1).permutation(300)
    one = andrey.cause_effect(X, Y, method=method)
    other = andrey.cause_effect(5 - 2 * Y[rows], X[rows], method=method)
    assert (one.direction, other.direction) == ("x->y", "y->x")
    assert one.dependence_p_value < 1e-10
    assert one.direction_p_value == other.direction_p_value == 0.02
    assert sum(one.probabilities.values()) == pytest.approx(1)
    assert one.probabilities["x->y"] == pytest.approx(other.probabilities["y->x"])
    assert (one.votes["anm"], other.votes["anm"], len(one.votes)) == ("x->y", "y->x", 7)


def test_the_bootstrap_follows_its_seed_but_not_the_order_of_rows_or_columns():
    x, y = RNG(3).normal(size=(2, 80)).round(1)
    found = [
        andrey.cause_effect(a, b, method="r2", seed=seed).direction_p_value
        for a, b, seed in [(x, y, 0), (-y[::-1], 7 * x[::-1], 0), (x, y, 1)]
    ]
    assert 0.05 < found[0] == found[1] != found[2]


@pytest.mark.parametrize("n", [50, 500])
def test_linear_gaussian_pairs_are_undecided(n):
    directions = Counter()
    for seed in range(60):
        x, noise = RNG(seed).normal(size=(2, n))
        directions[andrey.cause_effect(x, (0.3 + seed / 20) * x + noise).direction] += 1
    assert directions["undecided"] >= 54


@pytest.mark.parametrize("method", METHODS)
def test_independent_and_identical_variables_are_undecided(method):
    unrelated, copied = (andrey.cause_effect(X, y, method=method) for y in (OTHER**3, 1 - 2 * X))
    assert (unrelated.direction, copied.direction, copied.score) == ("undecided", "undecided", 0)
    assert unrelated.probabilities["independent"] > 0.5


@pytest.mark.parametrize("noise", ["additive", "location_scale"])
def test_mechanisms_left_out_of_the_fitting(noise):
    assert not HELD_OUT.keys() & FITTED.keys()
    options = {"cases": CASES[:2], "mechanisms": list(HELD_OUT), "noises": [noise], "messy": 0}
    right = [
        (andrey.cause_effect(p.x, p.y).score > 0) == (p.case == "x->y")
        for p in simulate_pairs(60, n=400, seed=11, **options)
    ]
    assert np.mean(right) >= 0.9


def test_the_stored_weights_suit_every_family_and_the_script_can_learn(monkeypatch):
    folder = Path(__file__).parents[1] / "qa"
    monkeypatch.syspath_prepend(folder)
    script = runpy.run_path(str(folder / "fit_pair_weights.py"))
    examples = script["draw_examples"](30, 12)
    for weights in (combination.stored(), script["fit"](examples, pull=0.1)):
        found = combination.probabilities(examples.contrasts, examples.context, weights)
        assert script["log_loss"](found, examples.cases) < 0.95  # the prior alone gives 1.2
        assert weights.votes.min() >= 0


def test_the_stored_weights_name_the_features_in_their_order():
    evidence = andrey.cause_effect(X, Y).evidence
    contrasts, context = map(list, pair_features(evidence.forward, evidence.backward))
    named = json.loads(combination.WEIGHTS_FILE.read_text())
    assert list(map(list, named.values())) == [contrasts] * 2 + [[*context, "lead"]] * 3


@pytest.mark.parametrize("shape", ["uniform", "exponential", "laplace"])
def test_straight_lines_with_noise_that_is_not_gaussian(shape):
    samples = (getattr(RNG(seed), shape)(size=(2, 800)) for seed in range(20))
    assert sum(andrey.cause_effect(x, x + noise).score > 0 for x, noise in samples) >= 18


def test_a_logarithm_undoes_proportional_noise():
    for seed in range(5):
        x, noise = RNG(seed).uniform(-1, 1, (2, 800))
        result = andrey.cause_effect(x, np.exp(x + noise))
        contrasts, _ = pair_features(result.evidence.forward, result.evidence.backward)
        assert contrasts["post_nonlinear"] > max(result.coefficients["anm"], 0)
        assert result.score > 0


def test_missing_and_wild_values_are_left_out_and_the_input_is_kept():
    x, y = pd.Series(X, name="dose"), pd.Series(Y, name="response", dtype="Float64")
    x[0], y[1], x[2] = np.nan, pd.NA, -9999
    before = x.copy()
    result = andrey.cause_effect(x, y)
    assert result.score == andrey.cause_effect(X[3:], Y[3:]).score
    assert str(result).startswith("dose --> response\n")
    assert [note[-2] for note in result.notes] == ["2", "1"]
    assert x.equals(before)


def test_two_categories_count_as_numbers():
    is_high = X > 0
    forms = [is_high * 1, is_high, np.where(is_high, "a", "b").tolist(), is_high[:, None] * 3.0]
    scores = [andrey.cause_effect(form, is_high + NOISE).score for form in forms]
    assert scores == pytest.approx([scores[0]] * 4)
    assert scores[0] > 0


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        (X[:-1], {}, "differ in length"),
        (np.ones(300), {}, "constant"),
        (np.where(X > 0.95, X, np.nan), {}, "at least 20"),
        (np.append(X[1:], np.inf), {}, "infinite in data row 300"),
        (np.ones((300, 2)), {}, "one series"),
        ("x", {}, "one series"),
        (list("abc") * 100, {}, "holds text"),
        (X, {"method": "igci"}, "igci_slope"),
        (X, {"seed": -1}, "seed must be"),
    ],
)
def test_bad_input_is_explained(x, options, message):
    with pytest.raises(InputError, match=message):
        andrey.cause_effect(x, Y, **options)


def test_the_generator_is_seeded_and_favours_neither_column():
    pairs = list(simulate_pairs(1000, n=60, min_n=20, seed=4))
    again, different = (next(simulate_pairs(1, n=60, min_n=20, seed=seed)) for seed in (4, 5))
    assert np.array_equal(pairs[0].y, again.y)
    assert not np.array_equal(pairs[0].y, different.y)
    shares = {case: count / 1000 for case, count in Counter(p.case for p in pairs).items()}
    assert shares == pytest.approx(CASE_SHARES, abs=0.04)
    assert all(20 <= len(p.x) <= 60 and np.allclose([p.x.std(), p.y.std()], 1) for p in pairs)
    assert abs(np.mean([np.sign(np.ptp(p.x) - np.ptp(p.y)) for p in pairs])) < 0.08


@pytest.mark.parametrize(
    "options", [{"n": 5}, {"min_n": 2000}, {"messy": 2}, {"noises": []}, {"cases": ["x-->y"]}]
)
def test_the_generator_checks_its_options_at_once(options):
    with pytest.raises(InputError):
        simulate_pairs(1, **options)


def test_a_ranking_agrees_with_each_pair_in_any_column_order():
    frame = pd.DataFrame({"b": Y, "c": OTHER, "a": X, "kind": list("pqr") * 100, "flat": 1.0})
    ranking = andrey.rank_pairs(frame)
    assert ranking == andrey.rank_pairs(frame[frame.columns[::-1]])
    assert [p.direction for p in ranking.pairs] == ["x->y", "undecided", "undecided"]
    assert ranking.pairs[0][:2] == ("a", "b")
    for p in ranking.pairs:
        alone = andrey.cause_effect(frame[p.x], frame[p.y])
        assert p.score == pytest.approx(alone.score)
        assert p.probabilities == pytest.approx(alone.probabilities)
    assert all(name in " ".join(ranking.notes) for name in ("'kind'", "'flat'"))
    assert ranking.to_frame()["x->y"][0] >= DECISIVE
    with pytest.raises(InputError, match="up to 300 columns"):
        andrey.rank_pairs(RNG(0).random((400, 301)))


def test_the_plot_keeps_names_as_text_and_leaves_no_trace(tmp_path):
    import matplotlib

    name, before = r"<b>$\bad$ & co", dict(matplotlib.rcParams.copy())
    had_pyplot = "matplotlib.pyplot" in sys.modules
    result = andrey.cause_effect(pd.Series(X, name=name), pd.Series(Y, name="y"))
    figure = plot_pair(result, tmp_path / "p.svg")
    assert name in ElementTree.parse(tmp_path / "p.svg").getroot().itertext()
    inputs, fitted = figure.axes[0].lines[1].get_data()
    assert np.abs(fitted - 2 * inputs**3).mean() < 0.06
    assert ("matplotlib.pyplot" in sys.modules) == had_pyplot
    assert dict(matplotlib.rcParams.copy()) == before


def test_the_command_judges_two_columns_and_ranks_more(tmp_path):
    file, out, image = (tmp_path / name for name in ("t.csv", "r.json", "p.png"))
    pd.DataFrame({"crop": Y, "rain": X, "luck": OTHER}).to_csv(file, index=False)

    one = invoke(file, "--columns", "crop,rain", "--method", "anm", "--out", out)
    ranked = invoke(file, "--plot", image, "--format", "json")

    assert one.stdout.startswith("rain --> crop\n")
    saved = json.loads(out.read_text())
    assert (saved["x"], saved["direction"], saved["method"]) == ("crop", "y->x", "anm")
    assert [p["x"] for p in json.loads(ranked.stdout)["pairs"] if p["score"] > 0.5] == ["rain"]
    assert image.read_bytes().startswith(b"\x89PNG")
    with pytest.raises(InputError, match="must end in"):
        invoke(file, "--plot", file)
