"""The public docstrings name every parameter, and their examples give what they show."""

import doctest
import inspect
import runpy
from pathlib import Path

import pytest

import andrey

GENERATOR = runpy.run_path(str(Path(__file__).parents[1] / "docs/generate.py"))
sections_of, items_of = GENERATOR["sections_of"], GENERATOR["items_of"]


def public():
    yield "Knowledge", andrey.Knowledge
    for module in (andrey, andrey.data, andrey.metrics):
        for name in module.__all__:
            if inspect.isfunction(value := getattr(module, name)):
                yield name, value
    for owner in (andrey.StructureOutput, andrey.GraphStructure, andrey.Knowledge):
        for name, member in vars(owner).items():
            if name[0] != "_" and (inspect.isfunction(member) or isinstance(member, classmethod)):
                yield f"{owner.__name__}.{name}", getattr(owner, name)


each_function = pytest.mark.parametrize("function", [pytest.param(f, id=n) for n, f in public()])


def documented(function, title="Parameters"):
    """The meaning of each name in a section."""
    items = items_of(sections_of(function).get(title, ""))
    return {n.lstrip("*"): meaning for names, _, meaning in items for n in names.split(", ") if n}


def parameters(function):
    return set(inspect.signature(function).parameters) - {"self"}


@each_function
def test_the_parameters_are_those_documented(function):
    meanings = documented(function)
    own, accepted = parameters(inspect.unwrap(function)), parameters(function)
    assert own <= meanings.keys() <= own | accepted
    assert all(meanings.values())
    if shared := accepted - meanings.keys():
        assert "`andrey.fit`" in meanings["shared"]
        assert shared <= documented(andrey.fit, "Other Parameters").keys()


@each_function
def test_what_is_returned_is_documented(function):
    returned = inspect.signature(inspect.unwrap(function)).return_annotation
    assert ("Returns" in sections_of(function)) == (returned is not None)


@each_function
def test_the_example_gives_what_it_shows(function, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, name = sections_of(function)["Examples"], function.__qualname__
    example = doctest.DocTestParser().get_doctest(text, {"andrey": andrey}, name, None, None)
    failed, attempted = doctest.DocTestRunner(verbose=False).run(example)
    assert attempted
    assert not failed
