"""The examples in the manual of version 0.1.0 still run. The fixture must never be edited."""

from pathlib import Path

import pytest
from examples import blocks, commands, has_program, run_commands, run_program

import andrey

MANUAL = Path(__file__).parent / "fixtures/0.1.0/manual"
FORMATS = MANUAL / "formats.md"


def on_pages(has_some):
    pages = sorted(filter(has_some, MANUAL.glob("*.md")))
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@on_pages(has_program)
def test_its_programs_hold(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_program(page)


@on_pages(commands)
def test_its_commands_run(page, tmp_path, run):
    run_commands(page, FORMATS, tmp_path, run)


def test_its_result_opens(tmp_path):
    (tmp_path / "result.json").write_text(blocks(FORMATS, "json")[0])
    assert andrey.load(tmp_path / "result.json").structure.edges() == [("rain", "---", "crop")]
