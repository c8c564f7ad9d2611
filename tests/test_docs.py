"""The manual's links lead somewhere, its examples run, and its generated parts are current."""

import re
import runpy
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from examples import blocks, commands, has_program, read, run_commands, run_program

import andrey

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def on_pages(has_some):
    return pytest.mark.parametrize("page", list(filter(has_some, PAGES)), ids=lambda p: p.name)


@on_pages(read)
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", read(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", read(target).lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


@on_pages(has_program)
def test_python_examples_hold(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_program(page)


@on_pages(commands)
def test_shell_examples_run(page, tmp_path, run):
    run_commands(page, ROOT / "docs/formats.md", tmp_path, run)


@pytest.mark.peers
def test_dowhy_takes_the_graph(tmp_path, monkeypatch):
    """A block marked `py` runs in the other package's environment."""
    from andrey.bench.running.environments import ensure  # which Windows cannot import

    page, names = ROOT / "docs/migrating.md", {}
    monkeypatch.chdir(tmp_path)
    exec("".join(blocks(page, "python")), names)
    python = ensure("dowhy", ROOT / "tests/fixtures/dowhy-requirements.txt")
    printed = subprocess.check_output([python, "-I", "-c", blocks(page, "py")[0]], text=True)
    ours = andrey.effect(
        andrey.load("farm.graphml"), names["farm"], cause="fertiliser", outcome="crop"
    )
    assert float(printed) == pytest.approx(ours.estimates[0].value)
    assert float(printed) == pytest.approx(2, abs=0.1)


def test_the_example_of_a_covariance_file_opens(tmp_path):
    (tmp_path / "farm.txt").write_text(blocks(ROOT / "docs/formats.md", "text")[0])
    result = andrey.fit(andrey.data.read_table(tmp_path / "farm.txt"))
    assert result.parents("crop") == ["rain", "soil"]
    assert result.metadata["params"]["knowledge"]["tiers"] == [["rain", "soil"], ["crop"]]


def test_the_example_of_a_result_opens(tmp_path):
    (tmp_path / "result.json").write_text(blocks(ROOT / "docs/formats.md", "json")[0])
    assert andrey.load(tmp_path / "result.json").structure.edges() == [("rain", "---", "crop")]


def test_generated_parts_are_current():
    pages = runpy.run_path(str(ROOT / "docs/generate.py"))["pages"]()
    assert {page.name for page in pages} >= {"README.md", "python.md", "commands.md", "speed.md"}
    for page, text in pages.items():
        assert read(page) == text, "Run: python docs/generate.py"


def test_the_calibration_page_shows_every_study(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "qa")
    studies = runpy.run_path(str(ROOT / "qa/calibrate.py"))["STUDIES"]
    shown = re.findall(r"<!-- record: calibration/(\w+) -->", read(ROOT / "docs/calibration.md"))
    assert shown == list(studies)


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"^\| \[.*?\]\(docs/(.*?)\)", read(ROOT / "README.md"), re.MULTILINE))
    assert listed == {page.name for page in (ROOT / "docs").glob("*.md")}


def test_the_citation_and_the_changelog_have_this_version():
    assert f"\nversion: {andrey.__version__}\n" in read(ROOT / "CITATION.cff")
    assert f"\n## {andrey.__version__}\n" in read(ROOT / "CHANGELOG.md")


@pytest.mark.parametrize("extra", ["causal-learn", "pgmpy"])
def test_a_conversion_names_the_extra_that_it_lacks(extra, monkeypatch):
    assert extra in tomllib.loads(read(ROOT / "pyproject.toml"))["project"]["optional-dependencies"]
    network = andrey.read_bif(ROOT / "andrey/datasets/published/asia.bif")
    owner = network if extra == "pgmpy" else network.structure
    for module in ("causallearn.graph.GraphNode", "pgmpy"):
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=re.escape(f'pip install ".[{extra}]"')):
        getattr(owner, f"to_{extra.replace('-', '_')}")()
