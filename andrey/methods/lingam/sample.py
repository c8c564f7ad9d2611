"""The standardised rows that every LiNGAM method reads, and the way back to a weighted result."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from andrey.advice import option
from andrey.data.audit import audited
from andrey.errors import InputError
from andrey.graphs.marks import ARROW, CIRCLE, NONE, TAIL, positions
from andrey.knowledge import Knowledge
from andrey.methods.lingam.normality import gaussian_notes
from andrey.models.linear import LinearModel
from andrey.models.problem import Problem
from andrey.result import StructureOutput
from andrey.statistics.gaps import gap_counts
from andrey.tables.checks import ROWS_FOR_ANY_WIDTH, SPARE_ROWS
from andrey.tables.conversion import as_table


class Sample(NamedTuple):
    """The columns that vary, in canonical order."""

    problem: Problem
    series: np.ndarray  # variables by rows, each of mean 0 and variance 1
    correlation: np.ndarray
    deviations: np.ndarray  # the standard deviation of each, in the table's units

    @classmethod
    def of(cls, data: Any, knowledge: Knowledge | None = None) -> "Sample":
        table = whole = audited(as_table(data), finds_codes=False)
        if table.covariance is not None:
            raise InputError("LiNGAM reads the shape of the data, which covariances do not hold.")
        if table.weights is not None:
            raise InputError(f"LiNGAM does not take {option('weights')}. The default method does.")
        if table.findings and table.findings.transform:
            raise InputError("LiNGAM needs the data's own shape, which ranks have made Gaussian.")
        if has_gaps := bool(gap_counts(table)):
            table = table.take_rows(~np.isnan(table.values).any(axis=1))
        rows, width = table.rows, len(table.names) - len(table.left_out)
        if rows < (needed := max(width + 1, min(width + SPARE_ROWS, ROWS_FOR_ANY_WIDTH))):
            raise InputError(
                f"{rows} {'complete ' * has_gaps}rows are too few for {width} columns: LiNGAM "
                "regresses each column on the others, so it needs more rows than columns, and "
                f"here at least {needed}.{' The default method uses every row.' * has_gaps}"
            )
        model = LinearModel.of(table, knowledge)
        problem, correlation = model.problem, model.correlation
        if has_gaps:
            problem.note_gaps(whole, "rows", "LiNGAM uses only those.")

        series = np.ascontiguousarray(table.values.T[problem.columns])
        # Offsets go first, so that they cost no digits, and spans, so that no square overflows.
        series -= series.min(axis=1, keepdims=True)
        spans = series.max(axis=1)
        series /= spans[:, None]
        series -= series.mean(axis=1, keepdims=True)
        spreads = np.sqrt(np.einsum("ij,ij->i", series, series) / rows)
        series /= spreads[:, None]
        return cls(problem, series, correlation, spans * spreads)

    def output(
        self,
        order: np.ndarray,
        weights: np.ndarray,
        kind: str,
        algorithm: str,
        params: dict[str, Any],
        unordered: int = 0,
        **extra: Any,
    ) -> StructureOutput:
        """The result for standardised `weights`. The first `unordered` of `order` form a block."""
        problem, columns = self.problem, self.problem.columns
        width = len(problem.table.names)
        causes, effects = positions(weights != 0)
        marks = np.zeros(weights.shape, np.int8)
        marks[causes, effects], marks[effects, causes] = TAIL, ARROW
        causal_order: list[Any] = columns[order].tolist()
        if unordered > 1:
            block = order[:unordered]
            marks[np.ix_(block, block)] = CIRCLE
            marks[block, block] = NONE
            causal_order[:unordered] = [sorted(causal_order[:unordered])]
        causal_order += sorted(set(range(width)).difference(columns.tolist()))

        in_units = np.zeros((width, width))
        in_units[columns[causes], columns[effects]] = (
            weights[causes, effects] * self.deviations[effects] / self.deviations[causes]
        )
        within = np.where(problem.is_given[:, None] | problem.is_given, NONE, marks)
        problem.notes += gaussian_notes(self.series, weights, within, problem.names())
        result = problem.output(marks, kind, algorithm, params, causal_order=causal_order, **extra)
        return replace(result, weighted_adjacency=in_units)
