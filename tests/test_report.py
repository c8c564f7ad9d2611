import html
import re
import shlex

import numpy as np
import pandas as pd
import plain
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from odd_table import A, B, C, D, odd_table
from scipy.stats import binomtest

import andrey
from andrey import GraphStructure
from andrey.analysis.checking.curvature import curved_edges
from andrey.analysis.rivals import disputes
from andrey.data import as_table
from andrey.reporting.links import links_of
from andrey.reporting.outcome import Outcome
from andrey.reporting.relations import relation_of

SECTIONS = (
    "drivers findings next graph experiment effects edges model audit assumptions methods reproduce"
)


def section(page, name):
    """Its text, without tags."""
    [markup] = re.findall(rf'<section id="{name}">(.*?)</section>', page, re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", markup)).split())


@pytest.fixture(scope="module")
def made():
    return andrey.report(odd_table(), outcome=D, first=[A, B], bootstrap=10)


def test_the_sections_come_in_order_and_need_no_other_file(made):
    assert re.findall(r'<section id="(\w+)"', made.html) == SECTIONS.split()
    assert set(re.findall(r'(?:href|src)="(.)', made.html)) == {"#"}


def test_the_sentences_say_what_the_graph_does(made):
    text = section(made.html, "findings")
    assert f"{C} appears to be a direct cause of {D}. They rise together" in text
    assert "Your knowledge rules out the reverse. Other things equal, one falls" in text
    assert re.search(r"p and q (are directly|may be) linked", text)
    assert "Read this with care" not in text


def test_the_page_opens_with_what_drives_the_outcome(made):
    text = section(made.html, "drivers")
    assert f"{C} appears to drive it" in text
    assert f"{C} Cause: over 99% sure" in text
    for cause, verb in ((A, "raises"), (B, "lowers"), (C, "raises")):
        size = re.search(rf"Raising {re.escape(cause)} by 1 {verb} .*? by (\S+) \(95%", text)[1]
        assert float(size) == pytest.approx(2, abs=0.2)
    assert "Raising p" not in text
    assert "halves" not in made.html.lower()


def test_what_follows_from_the_outcome_does_not_drive_it():
    page = andrey.report(odd_table(), outcome=C, first=[A, B], bootstrap=0).html
    drivers, _, followers = section(page, "drivers").partition("What appears to follow from it")
    assert (D in drivers, D in followers) == (False, True)
    assert f"says that {D} does not come before {C}" in section(page, "effects")


def test_a_sure_effect_of_the_outcome_is_no_candidate_though_an_open_path_leads_back():
    edges = [("y", "-->", "a"), ("a", "---", "b"), ("b", "---", "y"), ("c", "<->", "y")]
    graph = GraphStructure.from_edges(edges, kind="pag", validate=False)
    result = andrey.StructureOutput(graph, None, {})
    table = as_table(pd.DataFrame(np.random.default_rng(0).normal(size=(50, 4)), columns=[*"yabc"]))
    links = links_of(result, result, graph.edges(), None, None)
    assert Outcome.of(table, "y", None).candidates(links, None) == ["b"]


def test_the_lead_counts_what_the_sentences_state():
    made = andrey.report(odd_table()[:60], bootstrap=0)
    text, sure = section(made.html, "findings"), made.result.sure_edges()
    assert f"found {len(sure)} sure link" in text
    assert text.count("appears to be a direct cause") == sum(e.mark == "-->" for e in sure)


@pytest.mark.parametrize("method", ["auto", "hc", "chow_liu", "fci"])
def test_no_direction_is_stated_that_the_data_leave_open(method):
    """With this noise, LiNGAM directs both edges; and a search for a DAG must pick some way."""
    x, y, z = np.random.default_rng(0).uniform(size=(3, 1500))
    data = pd.DataFrame({"x": x, "y": x + y, "z": 0.5 * (x + y) + z})
    plainly = {"model": "linear", "directions": "independence"} if method == "auto" else {}
    page = andrey.report(data, method=method, bootstrap=4, **plainly).html
    assert re.search("x and y are (directly )?linked", section(page, "findings"))
    assert ("direct_lingam" in page) == (method != "fci")
    assert not re.search("→|appears to (be a direct )?cause|--&gt;", page)


def test_an_open_effect_is_given_for_each_direction():
    page = andrey.report(odd_table()[[C, D]], outcome=D, bootstrap=0).html
    assert f"If it comes first, raising {C} by 1 raises {D} by" in section(page, "drivers")
    assert f"0 if it comes after {D}" in section(page, "effects")
    assert f"The interval includes 0, because {D} may come first" in section(page, "effects")
    assert "Stability went unchecked" in section(page, "findings")
    assert f"andrey.report(data, outcome={D!r}, bootstrap=200)" in section(page, "next")


def test_a_contrast_needs_rows_at_both_its_levels():
    rng = np.random.default_rng(0)
    group = np.array(["a", *rng.choice(["b", "c"], 599)])
    data = pd.DataFrame({"group": group, "y": (group == "c") + rng.normal(size=600)})
    page = andrey.report(data, outcome="y", last=["y"], bootstrap=0).html
    assert "Only 1 row has the level a, too few for an estimate" in section(page, "effects")
    size = re.search(r"from [bc] to [bc] \w+ y by (\S+)", section(page, "drivers"))[1]
    assert float(size) == pytest.approx(1, abs=0.25)


def test_the_marks_of_a_pag_keep_their_hidden_causes():
    a, b, c, d, hidden = np.random.default_rng(0).normal(size=(5, 3000))
    data = pd.DataFrame({"a": a, "b": b + a + hidden, "c": c + d + hidden, "d": d})
    page = andrey.report(data, method="fci", outcome="b", bootstrap=10).html
    assert "b and c appear to share a hidden cause, with neither" in section(page, "findings")
    assert "a causes b, or they share a hidden cause" in section(page, "findings")
    assert "c and b appear to share a hidden cause" in section(page, "drivers")


def test_hidden_factors_are_shown_with_their_loadings():
    rng = np.random.default_rng(0)
    data = rng.normal(size=(1500, 12)) + rng.normal(size=(1500, 1))
    page = andrey.report(data, bootstrap=0).html
    assert "as if 1 hidden factor drove them" in section(page, "findings")
    loadings = re.findall(r"x\d+([-+]0\.\d\d)", section(page, "model"))
    assert np.abs(np.array(loadings, float)) == pytest.approx([0.5**0.5] * 10, abs=0.06)


@given(st.integers(0, 99), st.integers(10, 400), st.sampled_from([2, 5, 12, 0]), st.booleans())
def test_a_plot_holds_only_summaries_of_groups(seed, rows, values, is_flag):
    rng = np.random.default_rng(seed)
    x = rng.integers(values, size=rows) if values else rng.lognormal(size=rows)
    y = rng.integers(2, size=rows) if is_flag else rng.normal(size=rows)
    relation = relation_of(as_table(np.column_stack([x, y])), "x0", "x1")
    assume(relation and not relation.hidden)
    by_x = y[np.argsort(x, kind="stable")]
    parts = np.split(by_x, np.cumsum([group.rows for group in relation.groups])[:-1])
    assert min(map(len, parts)) >= 5
    assert [group.mean for group in relation.groups] == pytest.approx([p.mean() for p in parts])


def test_a_hidden_cause_and_a_curve_raise_doubts():
    a, b, c, d, hidden, e = np.random.default_rng(0).normal(size=(6, 3000))
    columns = {"a": a, "b": b + a + hidden, "c": c + d + hidden, "d": d}
    data = pd.DataFrame(columns | {"e": e, "f": np.tanh(2 * e) + 0.05 * np.roll(e, 1500)})
    assert "Not identifiable" in andrey.report(data, hidden=True, outcome="b", bootstrap=0).html
    text = section(andrey.report(data, bootstrap=0).html, "assumptions")
    assert re.search("In doubt .{0,150} signs of one for b with c", text)
    assert "a curve fits clearly better for 1: e with f" in text


def test_a_line_with_uneven_noise_is_not_taken_for_a_curve():
    graph = GraphStructure.from_edges([("x0", "-->", "x1")])
    for seed in range(20):
        x, noise = np.random.default_rng(seed).lognormal(size=(2, 300))
        table = as_table(np.column_stack([x, x + x * np.log(noise)]))
        assert curved_edges(graph, table) == ([], 1)


@pytest.mark.parametrize(
    ("own", "other", "verdict"),
    [
        ("-->", "<--", "reversed"),
        ("-->", "<-o", "reversed"),
        ("-->", "<->", "confounded"),
        ("<->", "-->", "causal"),
        ("-->", None, "lacks"),
        (None, "-->", "adds"),
        ("-->", "o->", None),
        ("---", "-->", None),
        ("o->", "<->", None),
    ],
)
def test_only_a_contradiction_is_a_dispute(own, other, verdict):
    first, second = (
        GraphStructure.from_edges([("a", mark, "b")] if mark else [], kind=None, labels="ab")
        for mark in (own, other)
    )
    assert [d.verdicts[0] for d in disputes(first, [second])] == [verdict] * bool(verdict)


def test_a_part_that_cannot_be_made_leaves_its_reason():
    rng = np.random.default_rng(0)
    shop = rng.integers(31, size=2000)
    data = pd.DataFrame({"shop": shop, "y": np.sin(shop) + rng.normal(size=2000)})
    page = andrey.report(data, categorical=["shop"], outcome="y", bootstrap=0).html
    assert "more than 30 levels" in section(page, "effects")


def test_an_outcome_of_many_levels_means_the_commonest_unless_told():
    data = odd_table()[[C, D]]
    data = data.assign(y=pd.qcut(data.pop(D), [0, 0.2, 0.8, 1], ["cold", "mild", "warm"]))
    for event, share in ((None, "mild in 60%"), ("cold", "cold in 20%")):
        page = andrey.report(data, outcome="y", event=event, bootstrap=0).html
        assert f"y is {share} of the rows" in section(page, "drivers")


def test_what_the_audit_sees_puts_assumptions_in_doubt():
    steps, skewed, wild = np.random.default_rng(0).normal(size=(3, 600))
    wild[300] = 31.7
    data = pd.DataFrame({"walk": steps.cumsum(), "skewed": np.exp(skewed), "wild": wild})
    page = andrey.report(pd.concat([data, data[:200]]), bootstrap=0).html
    text = section(page, "assumptions")
    assert re.search("bell-shaped In doubt .* so for skewed.* outliers in 'wild'", text)
    assert re.search("independent In doubt .* correlated in 'walk'.* repeat another", text)


def test_lingam_on_gaussian_noise_is_in_doubt():
    page = andrey.report(odd_table(), method="direct_lingam", bootstrap=0).html
    assert "some directions are arbitrary" in section(page, "findings")


def test_a_direction_from_knowledge_is_not_passed_off_as_a_finding():
    known = andrey.Knowledge(tiers=[[D], [C]])
    text = section(andrey.report(odd_table(), knowledge=known, bootstrap=0).html, "findings")
    assert f"direct cause of {C}. Your knowledge rules out the reverse" in text
    assert text.count("Your knowledge rules out") == 1


def test_a_covariance_matrix_goes_without_stability():
    page = andrey.report(odd_table().cov(), sample_size=1000, outcome=D).html
    assert "needs the rows" in section(page, "edges")
    assert "take the graph as certain" in section(page, "effects")


def test_titanic_keeps_its_passengers_names_out(shared, run, tmp_path):
    file = shared / "data/tables/titanic_train.csv"
    run("report", file, "--outcome", "Survived", "--bootstrap", 40, "--out", "r.html")
    page = (tmp_path / "r.html").read_text()
    assert "There are gaps in Age" in section(page, "assumptions")
    assert "Survived appears to be a direct cause" not in section(page, "findings")
    assert "Abbing" not in page
    first_screen = section(page, "drivers")
    assert "is 1 in 74% of the rows where Sex is female, against 19%" in first_screen
    assert re.search("Sex from female to male lowers .* by (4[89]|5[0-5])", first_screen)
    assert "kept out" in run("report", file, "--outcome", "Name", "--out", "r.html").stderr


def test_a_graph_without_edges():
    page = andrey.report(odd_table()[[A, B]], outcome=A, bootstrap=4).html
    assert "the search found no link" in section(page, "findings")


def test_the_command_in_the_page_writes_the_same_page(run, tmp_path):
    odd_table().to_csv(tmp_path / "my data.csv", index=False)
    done = run(
        "report", "my data.csv", "--outcome", B, "--bootstrap", 4, "--threads", 2, "--out", "r.html"
    )
    assert (done.returncode, done.stdout) == (0, "")
    page = (tmp_path / "r.html").read_text()
    (tmp_path / "r.html").unlink()
    run(*shlex.split(html.unescape(re.search('id="command">(.*?)</code>', page)[1]))[1:])
    assert (tmp_path / "r.html").read_text() == page


def test_advice_is_a_command_that_runs(run, tmp_path):
    odd_table().to_csv(tmp_path / "my data.csv", index=False)
    asked = ("--outcome", "q", "--last", D, "--bootstrap", 0, "--out", "r.html")
    run("report", "my data.csv", *asked)
    advice = re.search("<pre><code>(.*?)</code>", (tmp_path / "r.html").read_text())[1]
    words = shlex.split(html.unescape(advice))
    assert (words.count("--last"), words[-4:-2]) == (1, ["--last", f"{D},q"])
    assert run(*words[1:]).returncode == 0
    assert "Earlier, by your knowledge" in section((tmp_path / "r.html").read_text(), "drivers")


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("", "Missing option '--out'"),
        ("--out r.pdf", "must end in .html"),
        ("--out absent/r.html", "folder that exists"),
        ("--out r.html --outcome crops", "did you mean 'crop'"),
        ("--out r.html --event yes", "needs --outcome"),
        ("--out r.html --bootstrap 1", "from 2 to"),
        ("--out r.html --alpha 0.1", "not 'alpha'"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(run, tmp_path, arguments, reason):
    plain.farm().to_csv(tmp_path / "farm.csv", index=False)
    done = run("report", "farm.csv", *arguments.split())
    assert (done.returncode, reason in done.stderr) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["farm.csv"]


def test_the_share_of_a_small_group_that_agrees_has_an_interval():
    data = {"group": ["few"] * 6 + ["many"] * 40, "event": [0] * 6 + [0, 1, 1, 1] * 10}
    groups = relation_of(as_table(pd.DataFrame(data)), "group", "event").groups
    for group, events in zip(groups, (0, 30), strict=True):
        expected = binomtest(events, group.rows).proportion_ci(method="wilson")
        assert (group.low, group.high) == pytest.approx(expected, abs=1e-4)
