"""Granger causality (Granger 1969), conditional on the other series (Geweke 1984)."""

from typing import Any, Unpack

import numpy as np

from andrey.advice import option
from andrey.errors import InputError
from andrey.graphs.lags import series_names
from andrey.graphs.marks import ARROW, TAIL, index_pairs
from andrey.knowledge import FORBIDDEN, REQUIRED
from andrey.methods.entry import method
from andrey.methods.keywords import KnowledgeKeywords
from andrey.models.linear import LinearModel
from andrey.result import StructureOutput
from andrey.statistics.gaps import gap_counts

_FALSE_CAUSES = 0.05  # for each series
_SPARE_ROWS = 10


@method
def granger(
    data: Any, *, alpha: float | None = None, **shared: Unpack[KnowledgeKeywords]
) -> StructureOutput:
    """Test whether each series' past helps to predict each other, given the past of all the rest.

    It finds no links within a step, and takes what passes through one for a lagged link.

    Parameters
    ----------
    data : table
        The series, with a row for each step.
    lags : int or "auto"
        How many steps back causes may lie. By default it is chosen.
    alpha : float, optional
        The level of the F test of each pair, over all lags. By default 0.05 / columns.
    **shared
        The table and knowledge keywords of `andrey.fit`.

    Returns
    -------
    StructureOutput
        A DAG with lags. A pair that passes has an arrow at its strongest lag, and at any other
        that passes alone. `p_value` is the pair's, and `strength` the standardised coefficient.

    Raises
    ------
    InputError
        If the steps are too few for the lags, or the table or a keyword does not suit.

    References
    ----------
    Granger (1969). Geweke (1984), for the test given the other series.

    Examples
    --------
    >>> data = andrey.data.simulate("series", d=2, n=300).data
    >>> andrey.granger(data, lags=1).summary_edges()[0]
    SummaryEdge(source='x0', mark='-->', target='x0', lags=(1,))
    """
    window, d = data, len(series_names(data.names))
    if has_gaps := bool(gap_counts(window)):
        window = window.take_rows(~np.isnan(window.values).any(axis=1))
    if window.effective_rows < (needed := len(window.names) - d + _SPARE_ROWS):
        raise InputError(
            f"Too few steps: Granger's test regresses on every lag of every series, and needs "
            f"{needed:,} complete steps, not {window.effective_rows:,}. Lower {option('lags')}, "
            "or use the default method."
        )
    model = LinearModel.of(window, shared.get("knowledge"), canonical=False)
    problem, correlation = model.problem, model.correlation
    if has_gaps:
        problem.note_gaps(data, "rows", "The tests use only those.")
    alpha = float(alpha or _FALSE_CAUSES / d)
    owners, is_drawn = problem.columns % d, problem.rules == REQUIRED
    p_values, strengths = np.ones(is_drawn.shape), np.zeros(is_drawn.shape)
    is_allowed = problem.is_given[:, None] & (problem.rules != FORBIDDEN)
    effects: dict[bytes, list[int]] = {}  # those with the same past share one regression
    for y in np.flatnonzero(~problem.is_given).tolist():
        effects.setdefault(is_allowed[:, y].tobytes(), []).append(y)
    for ys in effects.values():
        past = np.flatnonzero(is_allowed[:, ys[0]])
        cells = np.ix_(past, np.array(ys))
        passes, p_values[cells], strengths[cells] = _test(
            correlation[np.ix_(past, past)], correlation[cells], owners[past], problem.rows, alpha
        )
        is_drawn[cells] |= passes
    marks = (TAIL * is_drawn + ARROW * is_drawn.T).astype(np.int8)
    result = problem.output(marks, "dag", "granger", {"alpha": alpha})
    lagged = index_pairs(is_drawn & is_allowed)
    for name, values in (("strength", strengths), ("p_value", p_values)):
        result = result.with_attribute(name, problem.by_name({e: values[e] for e in lagged}))
    return result


def _test(
    among: np.ndarray, with_effects: np.ndarray, owners: np.ndarray, rows: int, alpha: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """From the correlations of the past. For each of its columns and each effect: whether it gets
    an arrow, the p-value of its whole series, and its slope."""
    from scipy.special import fdtrc

    inverse, freedom = np.linalg.pinv(among, hermitian=True), rows - len(among) - 1
    slopes = inverse @ with_effects
    variances = np.maximum(1 - (slopes * with_effects).sum(axis=0), 1e-15) / freedom
    alone = slopes**2 / (variances * inverse.diagonal()[:, None])
    is_drawn, p_values = fdtrc(1, freedom, alone) <= alpha, np.ones(slopes.shape)
    for own in _by_series(owners):
        weighed = np.linalg.solve(inverse[np.ix_(own, own)], slopes[own])
        joint = (slopes[own] * weighed).sum(axis=0) / variances
        p_values[own] = fdtrc(len(own), freedom, joint / len(own))
        is_drawn[own] |= alone[own] == alone[own].max(axis=0)
    return is_drawn & (p_values <= alpha), p_values, slopes


def _by_series(owners: np.ndarray) -> list[np.ndarray]:
    """The places that each series has among these."""
    order = np.argsort(owners, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(owners[order])) + 1) if len(order) else []
