"""Granger causality (Granger 1969), conditional on the other series (Geweke 1984)."""

from typing import Any, Unpack

import numpy as np

from andrey.advice import option
from andrey.errors import InputError
from andrey.graphs.lags import series_names
from andrey.graphs.marks import ARROW, TAIL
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
    from scipy.special import fdtrc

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
    p_values, strengths, inverses = {}, {}, {}
    for y in np.flatnonzero(~problem.is_given).tolist():
        past = np.flatnonzero(problem.is_given & (problem.rules[:, y] != FORBIDDEN))
        if (key := past.tobytes()) not in inverses:
            inverses = {key: np.linalg.pinv(correlation[np.ix_(past, past)], hermitian=True)}
        inverse, freedom = inverses[key], problem.rows - len(past) - 1
        slopes = inverse @ correlation[past, y]
        variance = max(1 - slopes @ correlation[past, y], 1e-15) / freedom
        alone = slopes**2 / (variance * inverse.diagonal())
        for own in _by_series(owners[past]):
            joint = slopes[own] @ np.linalg.solve(inverse[np.ix_(own, own)], slopes[own]) / variance
            p_value = float(fdtrc(len(own), freedom, joint / len(own)))
            if p_value <= alpha:
                is_clear = fdtrc(1, freedom, alone[own]) <= alpha
                is_drawn[past[own], y] |= is_clear | (alone[own] == alone[own].max())
            for k in own[is_drawn[past[own], y]]:
                p_values[past[k], y], strengths[past[k], y] = p_value, slopes[k]
    marks = (TAIL * is_drawn + ARROW * is_drawn.T).astype(np.int8)
    result = problem.output(marks, "dag", "granger", {"alpha": alpha})
    result = result.with_attribute("strength", problem.by_name(strengths))
    return result.with_attribute("p_value", problem.by_name(p_values))


def _by_series(owners: np.ndarray) -> list[np.ndarray]:
    """The places that each series has among these."""
    order = np.argsort(owners, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(owners[order])) + 1) if len(order) else []
