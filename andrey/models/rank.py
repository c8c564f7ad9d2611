"""Columns that are monotone images of linear-Gaussian variables (Liu, Lafferty and Wasserman 2009).

A scale, a count or a flag may be a coarse reading of such a variable, which weakens its
correlations, so that it no longer screens its causes off from its effects. Or it may be the very
thing that acts, as a person's sex is. The model tries both, and keeps what a sparse graph fits.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from andrey.data.audit.dependence import check_numbers
from andrey.errors import InputError
from andrey.knowledge import Knowledge
from andrey.models.base import FindDag, Model
from andrey.models.linear import LinearModel
from andrey.models.mixed import MixedModel
from andrey.models.numbers import numbers_of
from andrey.models.scales import with_scales_as_numbers
from andrey.models.wrapped import Wrapped
from andrey.statistics.ranks import UNTIED_TERMS, hermite_terms, latent_correlations, normal_scores
from andrey.tables.profile import profile_of
from andrey.tables.table import Table
from andrey.tables.words import recode
from andrey.workers import Clock

# With fewer rows off its commonest value, a column says too little of any latent variable.
_LEAST_SHARE_OFF_MODE, _LEAST_ROWS_OFF_MODE = 0.05, 20
_FINE = 0.99  # a column correlated so closely with its latent variable is that variable
_MOST_PARENTS = 12  # in the searches that compare the readings
_MARGIN = 2.0  # in edges: by so much a latent reading must fit better
_MOST_COLUMNS_WITH_LATENT = 3000  # that reading takes time in proportion to their cube
_SLACK = 0.03
_RIDGE = 0.05
_DAMPING = 1 - 1e-7  # one column may be a monotone function of another


@dataclass(frozen=True, eq=False)
class RankModel(Wrapped):
    latent: tuple[str, ...] | None = None  # the coarse readings; None until that is settled

    name = "rank"

    @classmethod
    def of(cls, table: Table, knowledge: Knowledge | None, *, canonical: bool = True) -> Self:
        if table.covariance is not None:
            raise InputError("The model 'rank' needs rows, and a covariance matrix has none.")
        notes = check_numbers(table)
        model = cls.over(with_scales_as_numbers(table), knowledge, canonical=canonical)
        model.problem.notes.extend(notes)
        return model

    @classmethod
    def over(
        cls,
        table: Table,
        knowledge: Knowledge | None,
        *,
        canonical: bool = True,
        flags: tuple[int, ...] = (),
    ) -> Self:
        """For a table whose types are settled. The columns `flags` count as numbers."""
        scored = scored_table(table, flags)
        inner: Model
        if any(scored.levels):
            inner = MixedModel.over(scored, knowledge)
        else:
            inner = LinearModel.over(
                scored, knowledge, canonical=canonical, checks_dependence=False
            )
            inner.correlation[:] *= _DAMPING
            np.fill_diagonal(inner.correlation, 1.0)
        return cls(replace(inner.problem, table=table), inner)

    def for_scoring(self, find_dag: FindDag, clock: Clock) -> Model:
        model = self if self.latent is not None else self._best_reading(find_dag, clock)
        return replace(model, inner=model.inner.for_scoring(find_dag, clock))

    def as_read(self) -> "RankModel":
        """With no column taken for the reading of a latent variable."""
        return replace(self, latent=())

    def with_latent(self, names: Sequence[str]) -> "RankModel":
        """With the reading that an earlier search settled on."""
        table = self.problem.table
        latent = tuple(j for j, name in enumerate(table.names) if name in names)
        if not latent or self.blocks is None:
            return self.as_read()
        flags = tuple(j for j in latent if table.levels[j])
        return RankModel.over(table, self.problem.knowledge, flags=flags)._corrected(latent)

    def findings(self) -> dict[str, Any]:
        table = self.problem.table
        return {
            "ordinal": [v for v in table.names if v in table.orders],
            "latent": list(self.latent or ()),
        }

    def _best_reading(self, find_dag: FindDag, clock: Clock) -> "RankModel":
        table, as_read = self.problem.table, self.as_read()
        if self.blocks is None or len(self.problem.columns) > _MOST_COLUMNS_WITH_LATENT:
            return as_read
        # All readings are compared with the flags as numbers, and so on one set of variables.
        flags = tuple(j for j in self.problem.columns.tolist() if _is_common_flag(table, j))
        widest = RankModel.over(table, self.problem.knowledge, flags=flags) if flags else self
        coarse = widest._coarse_columns()
        scales = tuple(j for j in coarse if j not in flags)
        readings = list(dict.fromkeys([(), scales, coarse]))
        if len(readings) == 1:
            return as_read
        misfits = [_misfit(widest._corrected(latent), find_dag, clock) for latent in readings]
        best = readings[int(np.argmin(misfits + _MARGIN * np.arange(len(readings))))]
        if best in ((), scales):
            return self._corrected(best) if best else as_read
        latent_flags = tuple(j for j in flags if j in best)
        if latent_flags != flags:
            widest = RankModel.over(table, self.problem.knowledge, flags=latent_flags)
        widest.problem.notes[:] = self.problem.notes
        return widest._corrected(best)

    def _coarse_columns(self) -> tuple[int, ...]:
        """Those that may be readings of a latent variable."""
        assert self.blocks is not None
        (matrix, first), scored = self.blocks, self.inner.problem.table
        closeness = {}
        for v in np.flatnonzero(self.is_number).tolist():
            values = scored.values[:, self.problem.columns[v]]
            if (own := hermite_terms(values, scored.weights)[0]) < _FINE and _is_spread_out(values):
                closeness[v] = own
        if not closeness:
            return ()
        # The others cannot explain more of a reading than its latent variable does.
        explained = 1 - 1 / np.linalg.inv(matrix).diagonal()
        least = explained - len(matrix) / self.rows - _SLACK
        coarse = [v for v, own in closeness.items() if least[first[v]] < own**2]
        return tuple(sorted(self.problem.columns[coarse].tolist()))

    def _corrected(self, latent: tuple[int, ...]) -> "RankModel":
        """With these columns read as latent."""
        assert self.blocks is not None
        (observed, first), scored = self.blocks, self.inner.problem.table
        terms = np.tile(UNTIED_TERMS, (len(observed), 1))
        for v, j in enumerate(self.problem.columns.tolist()):
            if j in latent:
                terms[first[v]] = hermite_terms(scored.values[:, j], scored.weights)
        matrix = latent_correlations(observed, terms) if latent else observed
        # A coarse column is its latent variable plus noise, which blurs each partial correlation
        # that it has a part in. The blur lies between that given nothing and that given all else.
        noise = terms[:, 0] ** -2 - 1
        precision = np.linalg.inv(matrix + _RIDGE * np.eye(len(matrix)))
        given_all = 1 + (precision**2 @ noise) / precision.diagonal()
        blur = np.sqrt((1 + noise) * given_all)[first[:-1]]
        inner = self.inner.with_correlation(matrix, np.outer(blur, blur))
        names = tuple(scored.names[j] for j in latent)
        return replace(self, inner=inner, inflation=inner.inflation, latent=names)


def _misfit(whole: Model, find_dag: FindDag, clock: Clock) -> float:
    """In edges: those of a good DAG of the numbers, and what all that it lacks would gain."""
    model = numbers_of(whole).model
    settings = model.settings({})
    dag = find_dag(model, settings, _MOST_PARENTS, clock)
    gains, share = model.absent_gains(dag)
    return sum(map(len, dag)) + float(gains.sum()) / share / model.edge_penalty(settings)


def scored_table(table: Table, flags: tuple[int, ...] = ()) -> Table:
    """Numbers, declared scales and the columns `flags` become the normal scores of their ranks."""
    table = with_declared_scales(table)
    varied = np.flatnonzero(profile_of(table).span).tolist()
    ordered = [j for j in varied if not table.levels[j] or j in flags]
    return table.with_columns(
        {j: (normal_scores(table.values[:, j], table.weights), None) for j in ordered}
    )


def with_declared_scales(table: Table) -> Table:
    """A declared scale of three levels or more becomes numbers: the places in its order."""
    changed = {}
    for j, levels in enumerate(table.levels):
        if levels and len(levels) > 2 and (order := table.orders.get(table.names[j])):
            places = np.array([order.index(level) for level in levels], float)
            changed[j] = recode(table.values[:, j], places), None
    return table.with_columns(changed)


def _rows_off_mode(values: np.ndarray) -> tuple[int, int]:
    sizes = np.unique(values[~np.isnan(values)], return_counts=True)[1]
    return int(sizes.sum() - sizes.max()), int(sizes.sum())


def _is_spread_out(values: np.ndarray) -> bool:
    off_mode, rows = _rows_off_mode(values)
    return off_mode >= max(_LEAST_SHARE_OFF_MODE * rows, _LEAST_ROWS_OFF_MODE)


def _is_common_flag(table: Table, j: int) -> bool:
    return len(table.levels[j] or ()) == 2 and _is_spread_out(table.values[:, j])
