import html

import browser
import numpy as np
import pandas as pd
import pytest
from odd_table import A, B, C, D, odd_table
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

import andrey

LONG = "customer_lifetime_value_before_discounts_and_returns_in_euros_"

# Where a share of an edge's line lies on the screen.
POINT_ON_EDGE = """
const path = arguments[0].querySelector("path");
const point = path.getPointAtLength(arguments[1] * path.getTotalLength());
const place = new DOMPoint(point.x, point.y).matrixTransform(path.getScreenCTM());
return [Math.round(place.x), Math.round(place.y)];
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("report")


@pytest.fixture(scope="module")
def made(folder):
    path = folder / "odd.html"
    return andrey.report(odd_table(), path, outcome=D, first=[A, B], title="<i>T</i>", bootstrap=10)


@pytest.fixture(scope="module")
def crowded(folder):
    """Many lines side by side, between long names that end in numbers."""
    rng = np.random.default_rng(0)
    causes = rng.normal(size=(2000, 4))
    effects = causes @ rng.uniform(0.5, 1, (4, 3)) + rng.normal(size=(2000, 3))
    names = [f"{LONG}{k}" for k in (2, 11, 100, 1, 30, 4, 5)]
    data = pd.DataFrame(np.hstack([causes, effects]) * 1e5, columns=names)
    andrey.report(data, folder / "crowded.html", outcome=names[-1], factors=0, bootstrap=2)
    return folder / "crowded.html"


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def driver(request):
    if (started := browser.start(request.param)) is None:
        pytest.skip(f"{request.param} and its driver are not on the PATH")
    with started:
        yield started


@pytest.fixture
def page(driver, made, folder):
    visit(driver, folder / "odd.html")
    yield driver
    assert browser.errors(driver) == []


def visit(driver, path):
    driver.get(path.as_uri())
    driver.execute_script("document.getElementById('graph').scrollIntoView()")


def visit_in_frame(driver, path, attributes):
    """A frame can be narrower than a window, and can go without scripts."""
    framed = path.with_name("framed.html")
    content = html.escape(path.read_text("utf-8"))
    framed.write_text(f'<meta charset=utf-8><iframe {attributes} srcdoc="{content}">', "utf-8")
    driver.get(framed.as_uri())
    driver.switch_to.frame(0)


def find(page, selector):
    return page.find_element(By.CSS_SELECTOR, selector)


def find_all(page, selector):
    return page.find_elements(By.CSS_SELECTOR, selector)


def texts(page, selector):
    return [element.text for element in find_all(page, selector)]


def press(page, *keys):
    ActionChains(page).send_keys(*keys).perform()


def click_along(page, edge, share=0.5):
    actions = ActionChains(page, duration=0)
    point = page.execute_script(POINT_ON_EDGE, edge, share)
    actions.w3c_actions.pointer_action.move_to_location(*point).click()
    actions.perform()


def drawn_edge(page, made, edge):
    return find(page, f"#e{made.result.structure.edges().index(edge)}")


def test_names_stay_text(page):
    assert texts(page, "h1") == ["<i>T</i>"]
    assert set(texts(page, "#canvas .node:not(.tier) text")) == {A, B, C, D, "p", "q"}
    Select(find(page, "#find")).select_by_visible_text(C)
    assert texts(page, "b, i, img") == []


def test_a_click_on_an_edge_shows_its_evidence(page, made):
    click_along(page, drawn_edge(page, made, (B, "-->", C)))
    shown = find(page, "#evidence").text
    assert shown.startswith(f"{B} → {C}")
    assert "100% of 10 reruns" in shown
    assert f"given {A}" in shown
    assert texts(page, "#evidence figcaption") == [f"Mean {C}, by {B}"]
    assert texts(page, "tr.selected th") == [f"{B} → {C}"]


def test_a_click_opens_the_nearest_edge(driver, crowded):
    visit(driver, crowded)
    for edge in find_all(driver, "#canvas .edge"):
        opened = []
        for share in (0.3, 0.6):  # at one of which another line may cross it
            click_along(driver, edge, share)
            opened += find_all(driver, "#canvas .selected")
        assert edge in opened


def test_a_variable_is_shown_alone_between_its_causes_and_effects(page):
    menu = Select(find(page, "#find"))
    for _ in range(2):
        menu.select_by_visible_text(C)
        assert not find(page, "#canvas").is_displayed()
        assert set(texts(page, ".causes .box")) == {A, B}
        assert texts(page, ".effects .box") == [D]
        assert texts(page, "#evidence h3") == [C]
        find(page, ".effects .joint").click()
        assert texts(page, "#evidence h3") == [f"{C} → {D}"]
        assert page.switch_to.active_element == find(page, ".effects .joint")
    press(page, Keys.ESCAPE)
    assert find(page, "#canvas").is_displayed()
    assert (texts(page, ".selected"), texts(page, "#evidence h3")) == ([], [])


def test_the_menu_sorts_numbers_by_value(driver, crowded):
    visit(driver, crowded)
    names = [option.get_attribute("textContent") for option in find_all(driver, "#find option")]
    assert [int(name.removeprefix(LONG)) for name in names[1:]] == [1, 2, 4, 5, 11, 30, 100]


def test_the_keyboard_moves_and_selects(page):
    page.execute_script("document.querySelector('#canvas svg').focus()")
    node = find(page, "#n2")
    before = node.rect
    press(page, "+")
    zoomed = node.rect
    press(page, Keys.ARROW_RIGHT)
    assert zoomed["width"] == pytest.approx(1.5 * before["width"], rel=0.03)
    assert node.rect["x"] == pytest.approx(zoomed["x"] - 60, abs=2)
    press(page, "0", Keys.TAB, Keys.ENTER)
    assert find_all(page, "#canvas .selected") == [page.switch_to.active_element]
    press(page, Keys.TAB * len(find_all(page, "#canvas .edge")))
    first = page.switch_to.active_element
    press(page, Keys.ENTER)
    assert page.switch_to.active_element.text == B
    press(page, Keys.ESCAPE)
    assert page.switch_to.active_element == first


def test_evidence_opened_from_the_table_takes_the_focus_and_gives_it_back(page):
    button = find(page, "#edge-table tbody button")
    button.send_keys(Keys.ENTER)
    assert page.switch_to.active_element == find(page, "#evidence")
    press(page, Keys.ESCAPE)
    assert page.switch_to.active_element == button


def test_the_slider_hides_the_less_sure_links(page, made):
    weak, strong = (drawn_edge(page, made, e) for e in (("p", "---", "q"), (C, "-->", D)))
    find(page, "#threshold").send_keys(Keys.END)
    assert [e.value_of_css_property("visibility") for e in (weak, strong)] == ["hidden", "visible"]
    assert "3 of 4 links" in find(page, "output").text


def test_print_has_all_that_is_folded_or_hidden(page, made):
    if page.name != "chrome":
        pytest.skip("only Chromium can lay out a page for print on the screen")
    find(page, "#threshold").send_keys(Keys.END)
    Select(find(page, "#find")).select_by_visible_text(C)
    is_laid_out = "return document.querySelector(arguments[0]).checkVisibility()"
    folded = "details:not([open]) table"
    assert not page.execute_script(is_laid_out, folded)
    page.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    seen = [page.execute_script(is_laid_out, part) for part in (folded, "#canvas", ".controls")]
    weak = drawn_edge(page, made, ("p", "---", "q")).value_of_css_property("visibility")
    page.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})
    assert (seen, weak) == ([True, True, False], "visible")


def test_zoom_and_drag(page):
    node = find(page, "#n2")
    before = node.rect
    find(page, "#zoom-in").click()
    zoomed = node.rect
    assert zoomed["width"] == pytest.approx(1.5 * before["width"], rel=0.02)
    ActionChains(page).drag_and_drop_by_offset(node, 40, 0).perform()
    assert node.rect["x"] == pytest.approx(zoomed["x"] + 40, abs=2)
    assert find(page, "#canvas").is_displayed()
    find(page, "#zoom-reset").click()
    assert node.rect == pytest.approx(before, abs=0.1)


def test_the_table_sorts_by_value(page):
    for is_descending in (False, True):
        find(page, "#edge-table thead th:nth-child(5) button").click()
        values = [*map(float, texts(page, "#edge-table td:nth-child(5)"))]
        assert values == sorted(values, reverse=is_descending)


def test_a_phone_shows_every_figure_beside_long_names(driver, crowded):
    visit_in_frame(driver, crowded, "width=360 height=800")
    overhang = """return Math.max(...[...document.querySelectorAll("html, #edges > .scroll,
        #effects .scroll, .plot")].map((box) => box.scrollWidth - box.clientWidth))"""
    assert driver.execute_script(" ".join(overhang.split())) <= 1


def test_no_control_shows_without_a_script(driver, made, folder):
    visit_in_frame(driver, folder / "odd.html", "sandbox width=1000 height=800")
    assert find(driver, "#canvas svg").is_displayed()
    assert not any(e.is_displayed() for e in find_all(driver, "button, select, input, #evidence"))
    browser.errors(driver)  # it reports the script that it did not run


def test_the_notebooks_frame_keeps_its_script_and_links(page, made, tmp_path):
    (tmp_path / "notebook.html").write_text(f"<meta charset=utf-8>{made._repr_html_()}", "utf-8")
    page.get((tmp_path / "notebook.html").as_uri())
    page.switch_to.frame(0)
    find(page, "nav a[href='#graph']").click()
    assert "4 of 4 links" in find(page, "output").text
