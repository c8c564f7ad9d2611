import html
import re
import shlex

import browser
import numpy as np
import pandas as pd
import plain
import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

import andrey
from andrey import GraphStructure
from andrey.analysis.checking.curvature import curved_edges
from andrey.analysis.checking.rivals import disputes
from andrey.data import as_table

A, B, C, D = "<b>a&b</b>", '"x" -> y', "=1+1", "</script><img src=x>"
SECTIONS = ["findings", "graph", "edges", "audit", "assumptions", "methods", "effects", "reproduce"]


def odd_table():
    """A --> C <-- B and C --> D, and apart from them the weak pair p --- q."""
    a, b, c, d, p, q = np.random.default_rng(0).normal(size=(6, 1000))
    c += a - b
    return pd.DataFrame({A: a, B: b, C: c, D: d + 2 * c, "p": p, "q": q + 0.16 * p})


def section(page, name):
    """Its text, without tags."""
    [markup] = re.findall(rf'<section id="{name}">(.*?)</section>', page, re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", markup)).split())


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("report") / "report.html"


@pytest.fixture(scope="module")
def made(path):
    return andrey.report(odd_table(), path, outcome=D, title="<i>T</i>", bootstrap=40)


def test_the_sections_come_in_order_and_need_no_other_file(made):
    assert re.findall(r'<section id="(\w+)"', made.html) == SECTIONS
    assert set(re.findall(r'(?:href|src)="(.)', made.html)) == {"#"}


def test_the_sentences_say_what_the_graph_does(made):
    text = section(made.html, "findings")
    assert f"{B} appears to be a direct cause of {C}. Other things equal, one falls" in text
    assert "p and q may be linked. The graph has p — q, but only" in text
    size = re.search(rf"Raising {re.escape(B)} by 1 would change .*? by about (\S+)", text)[1]
    assert float(size) == pytest.approx(-2, abs=0.2)
    assert "Read this with care" not in text


@pytest.mark.parametrize("method", ["auto", "hc", "chow_liu", "fci"])
def test_no_direction_is_stated_that_the_data_leave_open(method):
    """With this noise, LiNGAM directs both edges; and a search for a DAG must pick some way."""
    x, y, z = np.random.default_rng(0).uniform(size=(3, 1500))
    data = pd.DataFrame({"x": x, "y": x + y, "z": 0.5 * (x + y) + z})
    page = andrey.report(data, method=method, bootstrap=4).html
    assert re.search("x and y are (directly )?linked", section(page, "findings"))
    assert ("direct_lingam" in page) == (method != "fci")
    assert not re.search("→|appears to (be a direct )?cause|--&gt;", page)


def test_an_open_effect_is_given_for_each_direction():
    page = andrey.report(odd_table()[[C, D]], outcome=D, bootstrap=0).html
    assert f"does not settle the effect of {C}" in section(page, "findings")
    assert f"0 if {D} → {C}, with no causal path" in section(page, "effects")
    assert 'id="threshold"' not in page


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
    data = odd_table()[[C, D]]
    data = data.assign(**{D: pd.qcut(data[D], 3, ["low", "middle", "high"])})
    assert "has 3 levels" in section(andrey.report(data, outcome=D, bootstrap=0).html, "effects")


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
    known = andrey.Knowledge(tiers=[["q"], ["p"]])
    text = section(andrey.report(odd_table(), knowledge=known, bootstrap=0).html, "findings")
    assert "direct cause of p. Your knowledge rules out the reverse" in text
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


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("", "Missing option '--out'"),
        ("--out r.pdf", "must end in .html"),
        ("--out absent/r.html", "folder that exists"),
        ("--out r.html --outcome crops", "did you mean 'crop'"),
        ("--out r.html --bootstrap 1", "from 2 to"),
        ("--out r.html --alpha 0.1", "not 'alpha'"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(run, tmp_path, arguments, reason):
    plain.farm().to_csv(tmp_path / "farm.csv", index=False)
    done = run("report", "farm.csv", *arguments.split())
    assert (done.returncode, reason in done.stderr) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["farm.csv"]


@pytest.fixture(scope="module")
def driver():
    if (started := browser.start()) is None:
        pytest.skip("chromium and chromedriver are not on the PATH")
    with started:
        yield started


@pytest.fixture
def page(driver, made, path):
    browser.set_width(driver, 1100)
    driver.get(path.as_uri())
    driver.execute_script("document.getElementById('graph').scrollIntoView()")
    yield driver
    assert driver.get_log("browser") == []


def find(page, selector):
    return page.find_element(By.CSS_SELECTOR, selector)


def texts(page, selector):
    return [element.text for element in page.find_elements(By.CSS_SELECTOR, selector)]


def drawn_edge(page, made, edge):
    return find(page, f"#e{made.result.structure.edges().index(edge)}")


def test_names_stay_text_in_the_browser(page):
    assert texts(page, "h1") == ["<i>T</i>"]
    assert set(texts(page, "#canvas .node text")) == {A, B, C, D, "p", "q"}
    assert texts(page, "b, i, img") == []


def test_a_click_on_an_edge_shows_its_evidence(page, made):
    ActionChains(page).click(drawn_edge(page, made, (B, "-->", C))).perform()
    shown = find(page, "#evidence").text
    assert shown.startswith(f"{B} → {C}")
    assert "100% of 40 halves" in shown
    assert f"given {A}" in shown
    assert texts(page, "tr.selected th") == [f"{B} → {C}"]


def test_a_variable_leads_to_its_edges(page):
    Select(find(page, "#find")).select_by_visible_text("q")
    assert texts(page, "#evidence button") == ["p — q"]
    find(page, "#evidence button").click()
    assert "p and q may be linked" in find(page, "#evidence").text


def test_the_slider_hides_unstable_edges_but_not_from_print(page, made):
    weak, strong = (drawn_edge(page, made, e) for e in (("p", "---", "q"), (C, "-->", D)))
    find(page, "#threshold").send_keys(Keys.END)
    assert [e.value_of_css_property("visibility") for e in (weak, strong)] == ["hidden", "visible"]
    assert "3 of 4 edges" in find(page, "output").text
    page.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    in_print = weak.value_of_css_property("visibility"), find(page, ".controls").is_displayed()
    page.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})
    assert in_print == ("visible", False)


def test_zoom_and_drag(page):
    node = find(page, "#n2")
    before = node.rect
    find(page, "#zoom-in").click()
    zoomed = node.rect
    assert zoomed["width"] == pytest.approx(1.5 * before["width"], rel=0.02)
    ActionChains(page).drag_and_drop_by_offset(node, 40, 0).perform()
    assert node.rect["x"] == pytest.approx(zoomed["x"] + 40, abs=2)
    assert texts(page, ".selected") == []
    find(page, "#zoom-reset").click()
    assert node.rect == pytest.approx(before, abs=0.1)


def test_the_table_sorts_by_value(page):
    for is_descending in (False, True):
        find(page, "#edge-table th:nth-child(4) button").click()
        values = [*map(float, texts(page, "#edge-table td:nth-child(4)"))]
        assert values == sorted(values, reverse=is_descending)


def test_a_phone_need_not_scroll_sideways(page):
    browser.set_width(page, 360)
    assert page.execute_script("return document.documentElement.scrollWidth") <= 360


def test_the_notebooks_frame_keeps_its_script_and_links(page, made, tmp_path):
    (tmp_path / "notebook.html").write_text(f"<meta charset=utf-8>{made._repr_html_()}", "utf-8")
    page.get((tmp_path / "notebook.html").as_uri())
    page.switch_to.frame(0)
    find(page, "nav a[href='#graph']").click()
    assert "4 of 4 edges" in find(page, "output").text
