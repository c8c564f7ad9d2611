"""Hidden factors as columns to adjust for.

A row's expected factors are sums of its own values, so adjusting for them would bias an effect.
With their remaining spread added as noise, they have the covariances that the real factors have.
"""

from typing import NamedTuple

import numpy as np

from andrey.analysis.effects.adjustment import UnidentifiableError
from andrey.analysis.inputs import parents_by_name
from andrey.analysis.modelled import Parents, fit_factors
from andrey.analysis.plan import Plan
from andrey.graphs.cycles import reach
from andrey.graphs.structure import GraphStructure
from andrey.models.rank import scored_table
from andrey.statistics.factors import FactorFit, factors_given_row
from andrey.statistics.groups import less_means
from andrey.statistics.incomplete import expected_covariance, with_expected_gaps
from andrey.tables.profile import profile_of
from andrey.tables.table import Table

_LEAST_INFORMATION = 0.4


class Factors(NamedTuple):
    values: np.ndarray  # rows by factors
    information: float  # the share of what measured factors would tell of the effect

    @classmethod
    def of(cls, table: Table, graph: GraphStructure, plan: Plan, x: int, y: int) -> "Factors":
        """A link between x and y is allowed for, even if the graph has none."""
        if table.covariance is not None:
            raise UnidentifiableError("Adjusting for the hidden factors needs the table's rows.")
        loaded = plan.model.loadings[0] if plan.model.loadings else ()
        varied = np.flatnonzero(profile_of(table).span).tolist()
        numbers = [j for j in varied if not table.levels[j] or table.names[j] in loaded]
        numbers.sort(key=table.names.__getitem__)
        is_ranked = plan.model_name == "rank" or plan.transform is not None
        scored = scored_table(table, tuple(numbers)) if is_ranked else table
        standard = _standard(scored, numbers, [j for j in varied if j not in numbers])
        names = [table.names[j] for j in numbers]
        parents = _with_link(parents_by_name(graph.to_mag()), table.names[x], table.names[y])
        correlation = np.corrcoef(standard, rowvar=False)
        fit = fit_factors(correlation, len(standard), plan.factors, names, parents)

        reading, spread = factors_given_row(fit)
        expected = standard @ reading.T
        values = expected + _noise(standard, expected) @ np.linalg.cholesky(spread).T
        ends = [numbers.index(j) for j in (x, y) if j in numbers]
        if (information := _information(fit, spread, ends)) < _LEAST_INFORMATION:
            raise UnidentifiableError(
                "Hidden factors act on these columns, and the other columns tell too little of "
                "the factors to adjust for them."
            )
        return cls(values, information)


def _standard(table: Table, numbers: list[int], categories: list[int]) -> np.ndarray:
    """What the categories leave of the numbers, with gaps filled."""
    values = table.values[:, numbers]
    if categories:
        codes = [np.nan_to_num(table.values[:, j] + 1).astype(int) for j in categories]
        values = less_means(values, codes, None)[0]
    if np.isnan(values).any():
        values = np.ascontiguousarray(_rescaled(values))
        values = with_expected_gaps(values, expected_covariance(values))
    return _rescaled(values)


def _rescaled(values: np.ndarray) -> np.ndarray:
    return (values - np.nanmean(values, axis=0)) / np.nanstd(values, axis=0)


def _with_link(parents: Parents, cause: str, outcome: str) -> Parents:
    if outcome in reach([cause], parents.__getitem__):
        cause, outcome = outcome, cause
    return {**parents, outcome: sorted({*parents[outcome], cause})}


def _noise(standard: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Uncorrelated with every column, where the rows allow that, so that it moves no estimate."""
    rows = len(standard)
    places = np.square(expected).sum(axis=1).argsort().argsort()  # whatever the order of the rows
    noise = np.random.default_rng(0).standard_normal(expected.shape)[places]
    noise -= noise.mean(axis=0)
    if rows > 2 * standard.shape[1]:
        noise -= standard @ np.linalg.lstsq(standard, noise)[0]
    return np.linalg.qr(noise)[0] * np.sqrt(rows)


def _information(fit: FactorFit, spread: np.ndarray, ends: list[int]) -> float:
    """A part of each end's own noise is taken for the factors, and is lost to the regression."""
    loadings = fit.loadings[ends]
    lost = np.einsum("ij,jk,ik->i", loadings, spread, loadings) / fit.noise[ends]
    return float(np.prod(1 - lost))
