"""The commands of the README and the tutorial print what they show, and so does the report."""

import re
import shlex
from pathlib import Path

import pytest
from examples import blocks, read
from markupsafe import Markup

ROOT = Path(__file__).parents[1]
TUTORIAL = ROOT / "docs/tutorial.md"
NUMBER = r"(\d+(?:\.\d+)?)"


def assert_shows(shown, printed):
    """The words must be the same and the numbers within 5%. Three dots stand for any text."""
    parts = [re.split(NUMBER, " ".join(part.split())) for part in shown.split("...")]
    pattern = ".*?".join(NUMBER.join(map(re.escape, part[::2])) for part in parts)
    found = re.fullmatch(pattern, " ".join(printed.split()))
    assert found, printed
    numbers = [float(number) for part in parts for number in part[1::2]]
    assert list(map(float, found.groups())) == pytest.approx(numbers, rel=0.05), printed


@pytest.mark.parametrize("printed", ["a --> b 70% c", "a --- b 80% c", "z a --> b 80% c"])
def test_other_output_is_noticed(printed):
    assert_shows("a --> b 80% ...", "a  --> b 81%\nc")
    with pytest.raises(AssertionError):
        assert_shows("a --> b 80% ...", printed)


def test_the_readme_shows_the_output_of_its_first_command(run):
    command, shown = blocks(ROOT / "README.md", "console")[0].split("\n", 1)
    assert f".venv/bin/{command.removeprefix('$ ')}\n" in blocks(ROOT / "README.md", "sh")[0]
    printed = run(*shlex.split(command)[2:]).stdout
    assert_shows(shown, printed)
    assert not re.search(r"^ *\w+ --> ", printed, re.MULTILINE), "It says that no arrow is sure."


@pytest.mark.parametrize("block", blocks(TUTORIAL, "console"), ids=lambda block: block.split()[2])
def test_the_tutorial_shows_the_real_output(block, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(blocks(TUTORIAL, "python")[0], {})
    command, shown = block.split("\n", 1)
    arguments = shlex.split(command.removeprefix("$ andrey "))
    done = run(*arguments)
    assert done.returncode == 0, done.stderr
    assert_shows(shown, done.stdout)
    if arguments[0] == "report":
        text = Markup((tmp_path / "report.html").read_text(encoding="utf-8")).striptags()
        quotes = re.findall(r"^> (.*)", read(TUTORIAL), re.MULTILINE)
        assert quotes
        assert [quote for quote in quotes if quote not in text] == []
