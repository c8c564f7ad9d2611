"""A model from outside the package, as `docs/architecture.md` describes it."""

from dataclasses import dataclass

import numpy as np
import plain
import pytest

import andrey
from andrey.models import Model, register
from andrey.models.choice import MODELS
from andrey.models.problem import Problem
from andrey.notes import Topic, note
from andrey.scores.gaussian import gaussian_bic


@note(Topic.MODEL)
def logarithms(columns):
    return f"Logarithms were taken of {len(columns)} columns."


@dataclass(frozen=True, eq=False)
class LogModel(Model):
    correlation: np.ndarray

    name = "log"

    @classmethod
    def of(cls, table, knowledge, *, canonical=True):
        columns = np.argsort(table.names)
        problem = Problem.of(table, columns, knowledge)
        problem.notes.append(logarithms(list(table.names)))
        return cls(problem, np.corrcoef(np.log(table.values[:, columns]).T))

    def scores(self, settings, max_parents):
        penalty = self.edge_penalty(settings)
        return lambda: gaussian_bic(self.correlation, self.rows, penalty, max_parents)


@pytest.fixture(autouse=True)
def _registered():
    register(LogModel)
    yield
    del MODELS["log"]


FRAME = np.exp(plain.farm())


@pytest.mark.parametrize("method", ["auto", "boss", "ges", "grasp", "exact_search"])
def test_every_score_search_takes_it(method):
    result = andrey.fit(FRAME, method=method, model="log")
    assert set(result.structure.edges()) == plain.FARM_EDGES
    assert (
        set(andrey.fit(FRAME, method=method, model="linear").structure.edges()) != plain.FARM_EDGES
    )


def test_the_bootstrap_and_the_report_follow_it():
    page = andrey.report(FRAME, model="log", bootstrap=6)
    assert page.result.metadata["stability"]["params"]["model"] == "log"
    assert page.result.consensus(1) == page.result.structure
    assert "Logarithms were taken of 5 columns." in page.html
