import csv
import io
import json

import numpy as np
import pytest
from andrey.adapters import causal_learn
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from andrey import InputError
from andrey.bench.output import export, markdown
from andrey.bench.planning.campaign import Overrides, load_campaign
from andrey.bench.records import read_records
from andrey.bench.running.runner import run_campaign
from andrey.bench.scoring.pair_metrics import pair_metrics
from andrey.bench.summaries.summary import summarize
from andrey.pairs.cases import CASES

OURS = 'package = "andrey"\nmethod = "cause_effect"\n'
FOLDER = 'pairs = "folder"\nseeds = 0\n'
SIMULATED = 'pairs = "simulated"\ncount = 20\nn = 100\nseeds = 0\n'


def scored(*scores):
    return [{"score": score} for score in scores]


def pair_method(study, name, body):
    return study.method(name, body).replace("cpdag", "pair")


@pytest.fixture
def folder(study):
    """Forty pairs whose cause is the uniform column; every fourth has it second."""
    place, lines = study.folder / "pairs", ["0041 1 2 3 3 1"]
    place.mkdir()
    for k in range(40):
        x = np.random.default_rng(k).random(50 + k)
        np.savetxt(place / f"pair{k + 1:04}.txt", np.c_[x, x**4][:, :: 1 if k % 4 else -1])
        lines.append(f"{k + 1:04} {'1 1 2 2' if k % 4 else '2 2 1 1'} {1 + k % 2}")
    (place / "pairmeta.txt").write_text("\n".join(lines))
    return place


def test_accuracy_is_weighted_and_covers_causal_pairs_alone():
    cases = ["x->y", "y->x", "y->x", "x->y", "independent"]
    found = pair_metrics(scored(4, 3, -2, 0, 9), cases, np.array([1, 1, 2, 1, 5]))
    assert found["accuracy"] == (1 + 0 + 2 + 0.5) / 5
    assert [found[f"accuracy_at_{rate}"] for rate in (20, 40, 60, 80)] == [1, 0.5, 0.66667, 0.75]


@settings(derandomize=True, deadline=None, max_examples=10)
@given(st.integers(0, 1000))
def test_the_auc_is_scikit_learn_s(seed):
    rng = np.random.default_rng(seed)
    scores, cases, weights = rng.integers(-3, 4, 40), rng.choice(CASES, 40), rng.random(40)
    both = [
        roc_auc_score(cases == case, sign * scores, sample_weight=weights)
        for case, sign in [("x->y", 1), ("y->x", -1)]
    ]
    found = pair_metrics(scored(*scores), cases, weights)
    assert found["auc"] == pytest.approx(np.mean(both), abs=1e-5)


def test_intervals_decisions_and_calibration():
    sure = {"score": 0.9, "probabilities": [0.95, 0.05, 0, 0], "is_decided": True}
    unsure = {"score": 0.1, "probabilities": [0.22, 0.18, 0.6, 0], "is_decided": False}
    cases = ["x->y"] * 150 + ["y->x"] * 50 + ["x->y", "y->x"] * 100 + ["common_cause"] * 100
    found = pair_metrics([sure] * 200 + [unsure] * 300, cases, np.ones(500))
    assert (found["decided"], found["decided_accuracy"], found["decided_wrongly"]) == (0.5, 0.75, 0)
    assert (found["stated_from_90"], found["right_from_90"]) == (0.95, 0.75)
    assert (found["calibration_error"], found["case_accuracy"]) == ((0.2 + 0.05) / 2, 0.5)
    margin = 1.96 * np.sqrt(0.625 * 0.375 / 400)
    interval = [found["accuracy_low"], found["accuracy_high"]]
    assert interval == pytest.approx([0.625 - margin, 0.625 + margin], abs=0.007)


def test_a_folder_s_columns_are_swapped_at_random_and_its_labels_follow(study, folder):
    first = pair_method(study, "first", "return 1")
    less_skewed = pair_method(study, "skew", "return np.diff((data**3).mean(axis=0))[0]")
    path = study.campaign(first, less_skewed, data=FOLDER + "max_n = 60")
    with pytest.raises(InputError, match="Give --data DIR"):
        run_campaign(load_campaign(path), study.out)
    assert not study.out.exists()

    campaign = load_campaign(path, Overrides(data=folder))
    naive, informed = run_campaign(campaign, study.out)

    assert 0.35 < naive.metrics["accuracy"] < 0.65
    assert (informed.metrics["accuracy"], informed.metrics["pairs"], informed.n) == (1, 40, 60)
    assert np.bincount(campaign.datasets[0].load_pairs().values[:, 0].astype(int)).max() == 60
    assert str(folder) not in (study.out / "records.jsonl").read_text()
    assert run_campaign(campaign, study.out) == read_records([study.out]) == [naive, informed]
    (folder / "pair0001.txt").write_text((folder / "pair0002.txt").read_text())
    with pytest.raises(InputError, match="different campaign"):
        run_campaign(load_campaign(path, Overrides(data=folder)), study.out)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("pairmeta.txt", "1 1 2 2 1", "line 1: expected"),
        ("pairmeta.txt", "", "lists no pair"),
        ("pairmeta.txt", "77 1 1 2 2 1", "Cannot read"),
        ("pair0003.txt", "1 a", "pair0003"),
        ("pair0003.txt", "1 2\n3 4", "at least 20"),
    ],
)
def test_a_damaged_folder_is_refused_before_anything_runs(study, folder, name, text, message):
    (folder / name).write_text(text)
    with pytest.raises(InputError, match=message):
        load_campaign(study.campaign(OURS, data=FOLDER + 'folder = "pairs"'))


@pytest.mark.parametrize(
    ("solution", "data", "message"),
    [
        (OURS + 'params = {method = "amn"}', SIMULATED, "'method' must be one of"),
        (OURS, SIMULATED + 'mechanisms = "cubik"', "did you mean 'cubic'"),
        (OURS, 'pairs = "simulated"', "'count' is missing"),
        (OURS, 'pairs = "elsewhere"', "'pairs' must be one of"),
        (OURS, 'dataset = "sachs"', "nothing to run"),
        ('package = "andrey"\nmethod = "pc"', SIMULATED, "nothing to run"),
        ('name = "c"\nkind = "pair"\ncommand = ["x"]', SIMULATED, "returns a graph"),
    ],
)
def test_a_mistake_in_a_pair_campaign_is_explained(study, solution, data, message):
    with pytest.raises(InputError, match=message):
        load_campaign(study.campaign(solution, data=data))


def test_a_simulated_campaign_and_its_summaries(study):
    broken = pair_method(study, "broken", "return np.nan")
    path = study.campaign(OURS, broken, data=SIMULATED + "messy = 0")

    ours, failed = run_campaign(load_campaign(path), study.out)

    assert ours.metrics["accuracy"] > 0.7
    assert (failed.status, "not finite" in failed.reason) == ("crash", True)
    summaries = summarize(read_records([study.out]))
    text = markdown.render_all(summaries)
    assert f"| andrey-cause_effect | 20 | {100 * ours.metrics['accuracy']:.1f} (" in text
    assert all(part in text for part in ("| broken | - | crashed |", "**Calibration**"))
    assert "SHD" not in text
    assert json.loads(export.to_json(summaries))["campaigns"][0]["pair_results"][0]["auc"] > 0.7
    rows = list(csv.DictReader(io.StringIO(export.to_csv(summaries, "pair_results"))))
    assert [row["brier"] for row in rows] == [str(ours.metrics["brier"]), ""]


@pytest.mark.filterwarnings("ignore")  # scikit-learn's optimiser reaches its bounds
def test_causal_learn_s_anm_scores_the_first_column_as_cause_positive():
    x, noise = np.random.default_rng(0).uniform(-1, 1, (2, 120))
    pair, score = np.c_[x, 2 * x**3 + noise / 2], causal_learn.METHODS["anm"].prepare()
    assert score(pair) > 0 > score(pair[:, ::-1])
