"""The numbers of a table on their own, given its categories."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from andrey.models.base import Model
from andrey.models.linear import LinearModel


class Numbers(NamedTuple):
    model: LinearModel  # of their partial correlations, without knowledge
    variables: np.ndarray  # their numbers in the whole model
    columns: np.ndarray  # and in its matrix
    deviations: np.ndarray  # what the categories leave of each


def numbers_of(whole: Model) -> Numbers:
    """For a model that has `blocks`."""
    assert whole.blocks is not None
    matrix, first = whole.blocks
    variables = np.flatnonzero(whole.is_number)
    columns = first[variables]
    given = np.delete(np.arange(len(matrix)), columns)
    free = replace(whole.problem.without_knowledge(), notes=[], missing={})
    if not len(given):
        model = LinearModel(free, matrix, inflation=whole.inflation)
        return Numbers(model, variables, columns, np.ones(len(matrix)))

    shared = matrix[np.ix_(given, columns)]
    partial = matrix[np.ix_(columns, columns)]
    partial -= shared.T @ np.linalg.solve(matrix[np.ix_(given, given)], shared)
    deviations = np.sqrt(np.maximum(partial.diagonal(), 1e-12))
    correlation = partial / np.outer(deviations, deviations)
    np.fill_diagonal(correlation, 1.0)
    pairs = np.ix_(variables, variables)
    problem = replace(free, columns=free.columns[variables], rules=free.rules[pairs])
    inflation = None if whole.inflation is None else whole.inflation[pairs]
    return Numbers(
        LinearModel(problem, correlation, inflation=inflation), variables, columns, deviations
    )
