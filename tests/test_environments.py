"""The default on experiments and sites, and the steps that follow it."""

import json

import numpy as np
import pandas as pd
import pytest

import andrey
from andrey import InputError, Knowledge
from andrey.data import load_dataset, simulate
from andrey.metrics import score

CHAIN = {("a", "-->", "b"), ("b", "-->", "c"), ("c", "-->", "d")}
TARGETS = {"control": [], "trial": ["b"]}


def chain(change="set", rows=(1000, 500), seed=0, link=lambda x: 0.8 * x):
    """a --> b --> c --> d, which observation leaves open, and a trial that changes b."""
    rng = np.random.default_rng(seed)
    run = np.repeat(list(TARGETS), rows)
    a, *noise = rng.normal(size=(4, len(run)))
    changed = {
        "set": 1 + noise[0],
        "constant": 0 * a,
        "shifted": link(a) + noise[0] + 1.5,
        "rescaled": link(a) + 2.5 * noise[0],
        "same": link(a) + noise[0],
    }
    b = np.where(run == "trial", changed[change], link(a) + noise[0])
    c = link(b) + noise[1]
    return pd.DataFrame({"a": a, "b": b, "c": c, "d": link(c) + noise[2], "run": run})


def fit(frame, **keywords):
    return andrey.fit(frame, environment="run", **keywords)


def codes(result):
    return [facts["code"] for facts in result.metadata["note_facts"]]


def edges(result):
    return set(result.structure.edges())


@pytest.mark.parametrize("change", ["set", "constant", "shifted", "rescaled"])
def test_an_unknown_target_is_found_and_directs_the_chain(change):
    result = fit(chain(change))
    assert result.structure.labels == tuple("abcd")
    assert edges(result) == set(result.sure_edges()) == CHAIN
    assert result.metadata["targets"] == TARGETS
    (found,) = result.metadata["environments"]["changes"]
    assert found["kind"] == {"constant": "set"}.get(change, change)
    assert found["confidence"] > 0.99
    assert set(result.edge_table().grounds) == {"experiment"}


def test_edges_that_no_experiment_reaches_stay_open():
    frame = chain().assign(z=lambda f: f.a + np.random.default_rng(9).normal(size=len(f)))
    result = fit(frame, targets=TARGETS)
    assert edges(result) == CHAIN | {("a", "---", "z")}
    assert not codes(result)
    assert {mark for _, mark, _ in fit(chain("same")).structure.edges()} == {"---"}


@pytest.mark.parametrize("seed", range(3))
def test_the_regime_of_experiments(seed):
    dataset = simulate("experiments", d=15, seed=seed)
    result = andrey.fit(dataset.data, environment=dataset.environment)
    assert result.metadata["targets"] == dataset.targets
    assert result.structure.skeleton() == dataset.truth.skeleton()
    assert {e for e in result.sure_edges() if e.mark == "-->"} <= set(dataset.truth.edges())


def test_a_screen_of_many_small_experiments():
    dataset = simulate("experiments", d=126, n=400, degree=2)
    result = andrey.fit(dataset.data, environment=dataset.environment, restarts=1)
    assert result.metadata["targets"] == dataset.targets
    assert score(result, dataset.truth)["wrong_pairs"] <= 5


@pytest.mark.parametrize("seed", range(3))
def test_sites_make_no_false_edges_and_no_targets(seed):
    dataset, rng = simulate("linear", d=12, n=3000, seed=seed), np.random.default_rng(seed)
    site = rng.integers(10, size=3000)
    frame = dataset.data + rng.normal(0, 0.3, (10, 12))[site]
    assert andrey.fit(frame).structure.skeleton() - dataset.truth.skeleton()
    result = fit(frame.assign(run=site))
    assert result.structure.skeleton() == dataset.truth.skeleton()
    assert sum(map(len, result.metadata["targets"].values())) <= 2
    assert "drift" in codes(result)


def test_every_model_finds_the_target():
    frame = chain(rows=(2000, 1500))
    numbers = frame.drop(columns="run")
    curved = chain(link=lambda x: 2 * np.sin(1.5 * x))
    rng = np.random.default_rng(1)
    flips = rng.random((4, 3000)) < [[0.5], [0.2], [0.2], [0.2]]
    run = np.repeat(list(TARGETS), 1500)
    b = np.where(run == "trial", rng.random(3000) < 0.85, flips[0] ^ flips[1])
    flags = {"a": flips[0], "b": b, "c": b ^ flips[2], "d": b ^ flips[2] ^ flips[3], "run": run}
    for name, data in [
        ("rank", frame.assign(**np.exp(numbers))),
        ("curved", curved),
        ("linear", frame.assign(**numbers.mask(rng.random(numbers.shape) < 0.1))),
        ("linear", frame.assign(d=np.where(frame.d > 0, "high", "low"))),
        ("linear", pd.DataFrame(flags)),
    ]:
        for targets in (None, TARGETS):
            result = fit(data, targets=targets)
            assert (edges(result), result.metadata["targets"]) == (CHAIN, TARGETS)
        assert result.metadata["model"]["name"] == name
        if name != "curved":
            assert andrey.check(result, data).passed


def test_coarse_scales_are_read_as_latent_and_add_no_edges():
    dataset = simulate("experiments", d=15, n=2000)
    frame, names = dataset.data.rename(columns={"environment": "run"}), list(dataset.truth.labels)
    result = fit(frame.assign(**{v: pd.qcut(frame[v], 4, labels=False) for v in names}))
    assert len(result.metadata["model"]["latent"]) > 10
    assert not result.structure.skeleton() - dataset.truth.skeleton()
    assert all({*own} <= {*result.metadata["targets"][e]} for e, own in dataset.targets.items())


def test_the_shape_of_the_noise_directs_what_no_experiment_reaches():
    rng = np.random.default_rng(0)
    site = rng.integers(3, size=1500)
    a, noise = rng.exponential(size=(2, 1500))
    frame = pd.DataFrame({"a": a + site, "b": 0.8 * a + noise - site, "run": site})
    result = fit(frame)
    assert result.edge_table()[["source", "target", "grounds"]].values.tolist() == [
        ["a", "b", "noise"]
    ]
    assert edges(fit(frame, directions="independence")) == {("a", "---", "b")}


def test_products_and_uneven_spread_add_no_edges():
    rng = np.random.default_rng(0)
    run = np.repeat(list(TARGETS), 800)
    a, b, *noise = rng.normal(size=(4, 1600))
    b += 1.5 * (run == "trial")
    c = a + b + 0.7 * a * b + noise[0]
    d = 0.5 * c + np.exp(0.8 * np.tanh(c)) * noise[1]
    result = fit(pd.DataFrame({"a": a, "b": b, "c": c, "d": d, "run": run}), model="curved")
    assert edges(result) == {("a", "-->", "c"), ("b", "-->", "c"), ("c", "-->", "d")}


def test_wild_rows_are_set_aside_but_a_distant_experiment_is_not():
    frame = chain(rows=(1000, 40))
    frame.loc[frame.run == "trial", [*"bcd"]] += 30 * 0.8 ** np.arange(3)
    frame.loc[:2, [*"abcd"]] += [25.0, -25.0, 25.0, -25.0]
    result = fit(frame)
    assert result.metadata["model"]["outlying_rows"] == [1, 2, 3]
    assert (edges(result), result.metadata["targets"]) == (CHAIN, TARGETS)


@pytest.mark.parametrize(("level", "targets"), [(10, None), (-40, None), (-99, TARGETS)])
def test_a_distant_setting_is_no_code_for_a_gap_and_moves_no_other_target(level, targets):
    frame = chain("constant", rows=(1000, 100))
    frame.loc[frame.run == "trial", [*"bcd"]] += level * 0.8 ** np.arange(3)
    result = fit(frame, targets=targets)
    assert (edges(result), result.metadata["targets"]) == (CHAIN, TARGETS)


def test_a_column_that_one_environment_lacks_or_that_it_decides():
    frame = chain().assign(dose=lambda f: 2.5 * (f.run == "trial"))
    frame.loc[frame.run == "trial", "d"] = np.nan
    result = fit(frame)
    assert (edges(result), result.metadata["targets"]) == (CHAIN, TARGETS)
    assert "'dose' (one value in each environment)" in str(result)
    assert not edges(fit(frame.assign(a=1.0, b=2.0, c=3.0, d=4.0)))


def test_an_arrow_near_a_category_is_sure_only_by_a_named_target():
    frame = chain().assign(d=lambda f: np.where(f.d > 0, "high", "low"))
    assert [mark for _, mark, _ in fit(frame).sure_edges()] == ["-->", "---", "---"]
    assert [mark for _, mark, _ in fit(frame, targets=TARGETS).sure_edges()] == [
        "-->",
        "-->",
        "---",
    ]


def test_knowledge_is_obeyed():
    result = fit(chain(), targets=TARGETS, knowledge=Knowledge(required=[("d", "c")]))
    assert "d" in result.parents("c")
    assert edges(fit(chain("same"), first=["a"])) == CHAIN


def test_units_and_the_order_of_rows_and_columns_do_not_matter():
    frame = simulate("experiments", d=10, n=200).data.rename(columns={"environment": "run"})
    other = frame.sample(frac=1, random_state=0).iloc[:, ::-1]
    other = other.assign(x1=5 - 1000 * other.x1)
    ours, theirs = fit(frame, threads=1), fit(other, threads=2)
    assert ours.structure == theirs.structure
    assert ours.metadata["score"] == pytest.approx(theirs.metadata["score"])


@pytest.mark.parametrize(
    ("change", "targets", "code"),
    [
        ("same", ["b"], "targets_unseen"),
        ("shifted", ["b"], "targets_not_set"),
        ("set", [], "targets_not_named"),
        ("set", ["d"], "targets_not_named"),
    ],
)
def test_named_targets_that_the_data_contradict_are_pointed_out(change, targets, code):
    result = fit(chain(change), targets={"control": [], "trial": targets})
    assert code in codes(result)
    assert "'b' in 'trial'" in str(result)
    assert result.structure.skeleton() == {frozenset(edge[::2]) for edge in CHAIN}


def test_a_named_target_that_still_follows_its_cause_is_taken_as_unchanged():
    result = fit(chain("same"), targets=TARGETS, first=["a"])
    assert (codes(result), edges(result)) == (["targets_not_changed"], CHAIN)


def test_a_handful_of_rows_and_a_variable_that_is_always_set_are_noted():
    for rows in (1, 3):
        result = fit(chain(rows=(500, rows)), targets=TARGETS)
        assert "small_environments" in codes(result)
        assert len(edges(result)) == 3
    for method in ("auto", "gies"):
        result = fit(chain(), method=method, targets={"control": ["a"], "trial": ["a", "b"]})
        assert "always_set" in codes(result)
        assert edges(result) == CHAIN


@pytest.mark.parametrize(
    ("keywords", "reason"),
    [
        ({"environment": "runs"}, "did you mean 'run'"),
        ({"environment": "run", "targets": {"trail": ["b"]}}, "did you mean 'trial'"),
        ({"environment": "run", "targets": {"trial": ["bb"]}}, "did you mean 'b'"),
        ({"targets": TARGETS}, "needs environment="),
        ({"environment": "run", "method": "pc"}, "use 'auto' and 'gies'"),
        ({"environment": "run", "factors": 2}, "does not go with"),
    ],
)
def test_what_cannot_be_done_is_refused(keywords, reason):
    with pytest.raises(InputError, match=reason):
        andrey.fit(chain(), **keywords)


@pytest.mark.parametrize("method", ["auto", "gies"])
def test_a_saved_result_is_resampled_within_its_environments(method, tmp_path):
    frame = chain(rows=(600, 200))
    result = fit(frame, method=method, targets=TARGETS)
    result.save(tmp_path / "result.json")
    stored = andrey.load(tmp_path / "result.json")
    assert stored.metadata == result.metadata
    assert andrey.bootstrap(stored, frame, resamples=6).frequency("a", "b", "-->") == 1
    with pytest.raises(InputError, match="environments 'run', which the data lack"):
        andrey.check(stored, frame.drop(columns="run"))


@pytest.mark.parametrize("change", ["set", "constant", "shifted", "rescaled"])
def test_check_passes_the_truth_and_fails_a_missing_edge(change):
    table = andrey.data.select(chain(change), environment="run")
    truth = andrey.GraphStructure.from_edges(CHAIN, kind="dag")
    assert andrey.check(truth, table).passed
    lacking = andrey.GraphStructure.from_edges(sorted(CHAIN)[::2], kind="dag")
    assert not andrey.check(lacking, table).passed
    assert andrey.independence_test(truth, table).tests.significant.all()


def test_check_keeps_its_level_where_pooled_rows_fail():
    verdicts = []
    for seed in range(20):
        dataset = simulate("experiments", d=9, n=1000, seed=seed)
        table = andrey.data.select(dataset.data, environment="environment", targets=dataset.targets)
        pooled = dataset.data.drop(columns="environment")
        straight = andrey.check(dataset.truth, pooled, indep_test="fisherz")
        verdicts.append([andrey.check(dataset.truth, table).passed, straight.passed])
    within, pooled = np.sum(verdicts, axis=0)
    assert within >= 17 > pooled


def test_an_effect_leaves_out_the_rows_that_cut_its_path():
    frame = chain(rows=(3000, 3000))
    result = fit(frame)
    through = andrey.effect(result, frame, cause="a", outcome="c", bootstrap=4)
    assert through.estimates[0].value == pytest.approx(0.64, abs=0.06)
    assert "'trial' are left out" in str(through)
    own = andrey.effect(result, frame, cause="b", outcome="d", bootstrap=0).estimates[0]
    assert (own.value, own.rows) == (pytest.approx(0.64, abs=0.04), 6000)
    slope = andrey.fit_parameters(result, frame).sample(20_000, seed=0).cov().loc["a", "b"]
    assert slope == pytest.approx(0.8, abs=0.06)


def test_an_effect_allows_for_sites():
    frame = chain("same")
    frame.loc[frame.run == "trial", ["a", "b"]] += 3
    table = andrey.data.select(frame, environment="run")
    found = andrey.effect(None, table, cause="a", outcome="b", adjust=[])
    assert found.estimates[0].value == pytest.approx(0.8, abs=0.06)


def test_from_the_simulator_to_the_next_experiment_on_the_command_line(run, tmp_path):
    run("simulate", "experiments", "--d", 9, "--out", "data.csv", "--targets", "targets.toml")
    told = "--environment", "environment", "--targets", "targets.toml"
    assert run("fit", "data.csv", *told, "--out", "graph.json").returncode == 0
    stored = json.loads((tmp_path / "graph.json").read_text())
    assert stored["metadata"]["targets"] == simulate("experiments", d=9).targets
    assert "contradict no independence" in run("check", "data.csv", "--graph", "graph.json").stdout
    assert run("next-experiment", "graph.json").returncode == 0


def test_the_sachs_conditions_equal_an_independent_copy(shared):
    ours, theirs = load_dataset("sachs_conditions"), shared / "data/sachs/sachs.conditions.csv"
    assert ours.data.astype({"condition": str}).equals(pd.read_csv(theirs))
    assert ours.targets["u0126"] == ["Mek"]


def test_the_sachs_conditions_beat_the_empty_graph():
    dataset = load_dataset("sachs_conditions")
    result = andrey.fit(dataset.data, environment=dataset.environment, restarts=1)
    assert score(result, dataset.truth)["shd_dag"] < len(dataset.truth.edges())
    assert "Mek" in result.metadata["targets"]["u0126"]


def test_the_text_the_picture_and_the_report_show_the_targets():
    frame = chain().assign(z=lambda f: f.a + np.random.default_rng(9).normal(size=len(f)))
    frame["run"] = frame.run.replace("trial", "<i>trial")
    page = andrey.report(frame, environment="run", outcome="d", bootstrap=2)
    assert "<i>trial: b (set, over 99%)" in str(page.result)
    assert "<i>trial" not in page.html
    table, advice = (
        page.html.split(f'id="{name}-table"')[1].split("</table>")[0]
        for name in ("environment", "experiment")
    )
    assert "&lt;i&gt;trial" in table
    assert ">b<" in table
    assert [name for name in "abcdz" if f">{name}<" in advice] == ["a", "z"]
    marked = [line for line in page.result.render("dot").decode().splitlines() if "periph" in line]
    assert len(marked) == 1
    assert 'label="b"' in marked[0]


def test_the_sachs_conditions_give_a_report_from_one_command(run, tmp_path):
    done = run("report", "--dataset", "sachs_conditions", "--bootstrap", 0, "--out", "sachs.html")
    assert (done.returncode, "Left out" in done.stderr) == (0, False)
    assert "9 environments" in (tmp_path / "sachs.html").read_text()
