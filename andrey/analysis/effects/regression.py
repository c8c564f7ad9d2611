"""The regression of an outcome on its cause and on what is adjusted for.

The model is additive. A column of numbers enters as a line, and as a spline if the outcome clearly
bends with it. A category enters level by level, however many levels it has.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from andrey.analysis.curves import Spline, basis_beside, chance_of_bends
from andrey.analysis.effects.factors import Factors
from andrey.analysis.effects.question import Question
from andrey.analysis.span import Span, lengths
from andrey.errors import InputError, quoted
from andrey.statistics.correlation import correlate

MOST_DENSE_LEVELS = 30  # a category with more is absorbed

_MOST_CELLS = 2 * 10**8
_NEGLIGIBLE = 1e-8  # as a share of a column's length
# A needless bend in a covariate costs little, and a missed one biases the effect.
_LEVEL_FOR_COVARIATES, _LEVEL_FOR_THE_CAUSE = 0.01, 0.001


class Fit(NamedTuple):
    """The coefficients of the cause's columns: its indicators, or its line and any bends."""

    coefficients: np.ndarray  # of columns of length 1
    covariance: np.ndarray
    scales: np.ndarray  # the length that each column had
    known: np.ndarray  # orthonormal rows that span the sums of coefficients that the data fix
    unit: float  # of the outcome
    rows: int
    freedom: int

    def change(self, shift: np.ndarray) -> tuple[float, float] | None:
        """The outcome's change and its standard error, if the cause's columns move by `shift`.

        None if what is adjusted for determines that move.
        """
        weights = shift[: len(self.scales)] / self.scales
        size = np.abs(weights).max()
        weights = weights / size
        if np.abs(weights - weights @ self.known.T @ self.known).max() > 1e-6:
            return None
        error = np.sqrt(max(weights @ self.covariance @ weights, 0))
        return float(weights @ self.coefficients * size * self.unit), float(
            error * size * self.unit
        )


class Numbers:
    """A numeric column in the forms in which it enters any regression."""

    def __init__(self, values: np.ndarray) -> None:
        self._values, self.spline = values, Spline.of(values)

    @cached_property
    def line(self) -> np.ndarray:
        line = self.spline.line(self._values)
        return line - np.nanmedian(line)  # or a far outlier would make it look constant

    @cached_property
    def bends(self) -> np.ndarray:
        """An orthonormal basis of what the spline adds to the line."""
        return basis_beside(self.spline.bends(self._values), self.line)


class Regressions:
    """Those of one question. Each set of covariates is fitted once."""

    def __init__(self, question: Question, factors: Factors | None) -> None:
        self._question, self._table, self._factors = question, question.table, factors
        self._fits: dict[tuple[int, ...], Fit] = {}
        self._columns: dict[int, Numbers] = {}

    def fit(self, given: tuple[int, ...]) -> Fit:
        """Least squares on the rows that are complete in these columns."""
        if given not in self._fits:
            has_rows = self._table.covariance is None
            self._fits[given] = self._from_rows(given) if has_rows else self._from_matrix(given)
        return self._fits[given]

    def numbers(self, j: int) -> Numbers:
        if j not in self._columns:
            self._columns[j] = Numbers(self._table.values[:, j])
        return self._columns[j]

    def _from_rows(self, given: Sequence[int]) -> Fit:
        question, table = self._question, self._table
        x, names = question.x, [table.names[j] for j in (question.x, question.y, *given)]
        is_complete = ~np.isnan(table.values[:, [x, question.y, *given]]).any(axis=1)
        rows = int(is_complete.sum())
        kept = slice(None) if is_complete.all() else is_complete  # a slice copies nothing
        absorbed = [j for j in given if len(table.levels[j] or ()) > MOST_DENSE_LEVELS]
        dense = [j for j in given if j not in absorbed]
        width = sum(max(len(table.levels[j] or ()) - 1, 1) for j in (x, *dense))
        too_few = InputError(
            f"{rows:,} complete rows of {quoted(names)} do not suit a regression on so many "
            "numbers and levels."
        )
        if rows < width + 4 or rows * width > _MOST_CELLS:
            raise too_few

        weights = np.ones(rows) if table.weights is None else table.weights[kept]
        roots = np.sqrt(weights / weights.mean())[:, None]
        outcome = question.outcomes[kept]
        unit = float(np.ptp(outcome)) or 1.0
        outcome = (outcome - outcome.min()) / unit * roots[:, 0]
        strata = [table.environments.codes[kept]] if table.environments else []
        span = Span(roots[:, 0], [table.values[kept, j] for j in absorbed] + strata)
        if dense:
            span.add(roots * np.hstack([self._terms(j, table.levels[j], kept) for j in dense]))
        if self._factors:
            span.add(roots * self._factors.values[kept])
        causes = roots * self._terms(x, question.levels, kept)

        numeric = [j for j in dense if not table.levels[j]] + ([] if question.levels else [x])
        bends = {j: roots * self.numbers(j).bends[kept] for j in numeric}
        for j in _curved(span, causes, outcome, bends, x):
            if j == x:
                own = self.numbers(x).spline.bends(table.values[kept, x])
                causes = np.hstack([causes, roots * own])
            else:
                span.add(bends[j])
        if rows < span.rank + causes.shape[1] + 2:
            raise too_few
        fit = _solve(span, causes, outcome, unit)
        information = self._factors.information if self._factors else 1.0
        return fit._replace(covariance=fit.covariance / information)

    def _terms(self, j: int, levels: Sequence[str] | None, kept: slice | np.ndarray) -> np.ndarray:
        if levels:
            return self._table.values[kept, j, None] == np.arange(len(levels))
        return self.numbers(j).line[kept]

    def _from_matrix(self, given: Sequence[int]) -> Fit:
        """Without rows, the error is the textbook's, for noise of one size."""
        table, columns = self._table, (self._question.x, self._question.y, *given)
        correlation = correlate(table)
        place = {column: k for k, column in enumerate(correlation.columns.tolist())}
        if constant := [table.names[j] for j in columns if j not in place]:
            raise InputError(f"{quoted(constant)} must vary.")
        x, y, *others = (place[j] for j in columns)
        inverse = np.linalg.inv(correlation.matrix[np.ix_([x, *others], [x, *others])])
        shared = correlation.matrix[y, [x, *others]]
        freedom = table.rows - len(columns)
        variance = inverse[:1, :1] * max(1 - shared @ inverse @ shared, 0) / freedom
        scales, unit = correlation.deviations[[x]], float(correlation.deviations[y])
        return Fit(inverse[:1] @ shared, variance, scales, np.eye(1), unit, table.rows, freedom)


def _curved(
    span: Span, causes: np.ndarray, outcome: np.ndarray, bends: dict[int, np.ndarray], x: int
) -> list[int]:
    """The columns with which the outcome bends. The cause may only claim what the others leave."""
    waiting = {j: columns for j, columns in bends.items() if columns.shape[1]}
    model, found = span.copy(), []
    model.add(causes)
    # A large bend hides smaller ones, so the rest are tried again once it is in the model.
    while waiting:
        residuals = model.residuals(outcome[:, None])[:, 0]
        if np.linalg.norm(residuals) < _NEGLIGIBLE * np.linalg.norm(outcome):
            break
        chances = {j: chance_of_bends(model, residuals, waiting[j]) for j in waiting}
        clear = [j for j in waiting if j != x and chances[j] < _LEVEL_FOR_COVARIATES]
        if not clear and chances.get(x, 1) < _LEVEL_FOR_THE_CAUSE:
            clear = [x]
        if not clear:
            break
        model.add(np.hstack([waiting.pop(j) for j in clear]))
        found += clear
    return found


def _solve(span: Span, causes: np.ndarray, outcome: np.ndarray, unit: float) -> Fit:
    """The errors are HC3 (MacKinnon and White 1985), a sandwich for noise of uneven size.

    Towards absorbed groups they are HC2, since HC3 would double the variance in groups of two.
    """
    scales = lengths(causes)
    own, sizes, turn = np.linalg.svd(span.residuals(causes / scales), full_matrices=False)
    is_kept = sizes > _NEGLIGIBLE
    own, sizes, turn = own[:, is_kept], sizes[is_kept], turn[is_kept]
    sums = own / sizes @ turn  # the coefficients are these sums of the outcome
    outcome = span.residuals(outcome[:, None])[:, 0]
    residuals = outcome - own @ (own.T @ outcome)
    freedom = len(outcome) - span.rank - own.shape[1]

    leverage = np.einsum("ij,ij->i", span.basis, span.basis) + np.einsum("ij,ij->i", own, own)
    free = span.free_of_groups - leverage
    # A row that is alone in its level is fitted exactly, so it borrows the others' noise.
    is_alone = free < 1e-8
    inflated = span.free_of_groups * (residuals / np.where(is_alone, 1, free)) ** 2
    noise = np.where(is_alone, residuals @ residuals / freedom, inflated)
    return Fit(outcome @ sums, sums.T * noise @ sums, scales, turn, unit, len(outcome), freedom)
