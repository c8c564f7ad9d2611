"""The regressions that answer one question of cause and outcome, on a table and on its halves."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from andrey.advice import option
from andrey.analysis.effects.adjustment import Case, UnidentifiableError, cases_of
from andrey.analysis.effects.regression import regress
from andrey.analysis.effects.result import Estimate, Resampling
from andrey.analysis.inputs import parents_by_name
from andrey.analysis.stability.halves import Halves
from andrey.errors import InputError
from andrey.graphs.cycles import reach
from andrey.graphs.frequencies import Resampled
from andrey.graphs.structure import GraphStructure
from andrey.messages import say
from andrey.tables.profile import profile_of
from andrey.tables.table import Table
from andrey.workers import Progress

MOST_LEVELS_OF_A_CAUSE = 30


@dataclass(frozen=True)
class Query:
    table: Table
    x: int
    y: int
    confidence: float

    @classmethod
    def of(cls, table: Table, cause: str, outcome: str, confidence: float) -> "Query":
        x, y = table.names.index(cause), table.names.index(outcome)
        if len(table.levels[y] or ()) > 2:
            raise InputError(
                f"The outcome {outcome!r} has {len(table.levels[y] or ())} levels, and an effect "
                "needs numbers or two levels. If its codes are amounts, name it under "
                f"{option('continuous')}."
            )
        if len(table.levels[x] or ()) > MOST_LEVELS_OF_A_CAUSE:
            raise InputError(
                f"The cause {cause!r} has more than {MOST_LEVELS_OF_A_CAUSE} levels. Merge some."
            )
        for j in (x, y):
            if role := table.left_out.get(table.names[j]):
                raise InputError(f"{table.names[j]!r} is left out of every analysis: {role}.")
            if table.covariance is None and not profile_of(table).span[j]:
                raise InputError(f"{table.names[j]!r} does not vary.")
        return cls(table, x, y, confidence)

    @property
    def contrasts(self) -> int:
        return len(self.table.levels[self.x] or "  ") - 1

    def estimates(self, cases: list[Case]) -> list[tuple[Estimate, ...]]:
        """For each contrast, an estimate for each different way of finding the effect."""
        from scipy.special import stdtrit

        names = self.table.names
        conditions: dict[tuple[int, ...] | None, list[Any]] = {}
        for case in cases:
            arrows = tuple((names[a], names[b]) for a, b in case.assumed)
            conditions.setdefault(case.adjustment if case.has_path else None, []).append(arrows)
        found: list[list[Estimate]] = [[] for _ in range(self.contrasts)]
        for given, options in conditions.items():
            assuming = tuple(options) if len(conditions) > 1 else ()
            if given is None:
                for own in found:
                    own.append(Estimate(0.0, 0.0, 0.0, 0.0, None, assuming, self.table.rows))
                continue
            values, errors, rows, freedom = regress(self.table, self.x, self.y, given, None)
            critical = float(stdtrit(freedom, (1 + self.confidence) / 2))
            adjustment = tuple(sorted(names[v] for v in given))
            for own, value, error in zip(found, values.tolist(), errors.tolist(), strict=True):
                low, high = value - critical * error, value + critical * error
                own.append(Estimate(value, low, high, error, adjustment, assuming, rows))
        return [tuple(sorted(own, key=lambda estimate: estimate.value)) for own in found]

    def resample(self, out: Resampled, total: int) -> tuple[list[tuple[float, float]], Resampling]:
        """Percentiles of each half's lowest and highest effect, or none if they are unbounded."""
        halves = Halves.of(self.table, out.seed)
        if halves.fingerprint != out.fingerprint:
            raise InputError("These are not the data that were resampled. Run the bootstrap again.")
        ranges, without_path, unidentified, progress = [], 0, 0, Progress()
        for refit in out.refits:
            if progress.is_due():
                say(f"Estimating the effect in half {refit.number + 1}")
            try:
                cases = cases_of(refit.graph(self.table.names), self.x, self.y)
                ranges.append(self._range(cases, halves.rows(refit.number)))
                without_path += not any(case.has_path for case in cases)
            except UnidentifiableError:
                unidentified += 1
            except InputError:
                continue  # counted as failed
        counts = Resampling(total, without_path, unidentified, total - len(ranges) - unidentified)
        # Where a half's graph identifies nothing, its effect could be any number at all.
        if unidentified > (1 - self.confidence) * total or 2 * len(ranges) < total:
            return [], counts
        lowest, highest = np.swapaxes(ranges, 0, 1)
        tail = (1 - self.confidence) / 2
        low = np.quantile(lowest, tail, axis=0, method="lower")
        high = np.quantile(highest, 1 - tail, axis=0, method="higher")
        return list(zip(low.tolist(), high.tolist(), strict=True)), counts

    def _range(self, cases: list[Case], rows: np.ndarray) -> np.ndarray:
        # A missing path may only be a weak one, so a zero comes with the regression that would
        # find it.
        sets = {case.adjustment for case in cases if case.adjustment is not None}
        values = [regress(self.table, self.x, self.y, given, rows).values for given in sets]
        values += [np.zeros(self.contrasts) for case in cases if not case.has_path]
        return np.array([np.min(values, axis=0), np.max(values, axis=0)])

    def notes(
        self, graph: GraphStructure, estimates: tuple[Estimate, ...], resampling: Resampling | None
    ) -> list[str]:
        if not estimates:
            return []
        hidden = "" if graph.kind in ("mag", "pag") else ", and that no common cause is unmeasured"
        notes = [f"This assumes that effects are linear and add up{hidden}."]
        cause, outcome = graph.labels[self.x], graph.labels[self.y]
        if outcome in reach([cause], parents_by_name(graph).__getitem__):
            notes.append(
                f"The graph makes {outcome!r} a cause of {cause!r}. If that cannot be, fit it "
                f"again with knowledge that puts {cause!r} in an earlier tier."
            )
        if self.table.findings and self.table.findings.transform:
            notes.append("Continuous columns are in normal scores of their ranks, not their units.")
        if self.table.levels[self.y]:
            notes.append(
                "The outcome has two levels, so the effect is an average change of a chance: 0.1 "
                "is ten percentage points."
            )
        if (rows := min(estimate.rows for estimate in estimates)) < self.table.rows:
            notes.append(
                f"Rows with a gap in the variables used are left out: {rows:,} of "
                f"{self.table.rows:,} remain."
            )
        if resampling is None:
            notes.append("This takes the graph as certain. The bootstrap adds its uncertainty.")
        return notes
