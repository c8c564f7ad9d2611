"""From the cases of a graph to figures: one for each change of the cause, in each case."""

from functools import cached_property

import numpy as np

from andrey.analysis.effects.adjustment import Case
from andrey.analysis.effects.factors import Factors
from andrey.analysis.effects.question import Question
from andrey.analysis.effects.regression import Fit, Regressions
from andrey.analysis.effects.result import Estimate, Stretch
from andrey.errors import InputError

_STOPS = (0.05, 0.25, 0.5, 0.75, 0.95)  # the quantiles between which a curve is described

# A level of the cause and the baseline, by their places; None for a rise of a numeric cause.
Switch = tuple[int, int] | None


class Estimator:
    def __init__(
        self, question: Question, confidence: float, factors: Factors | None = None
    ) -> None:
        self.question, self.confidence, self.factors = question, confidence, factors
        self._regressions = Regressions(question, factors)

    @property
    def largest_change(self) -> float:
        """Over one step, a chance moves by 1 at most."""
        question = self.question
        return np.inf if question.event is None else question.per / question.step

    def switches(self, cases: list[Case]) -> list[Switch]:
        """The changes to report. Unasked, the baseline is the first level that has a comparison."""
        if not self.question.levels:
            return [None]
        places, baseline = range(len(self.question.levels)), self.question.baseline
        if baseline is None:
            usable = (
                start
                for start in places
                if any(self.estimates(cases, (end, start)) for end in places if end != start)
            )
            baseline = next(usable, 0)
        return [(place, baseline) for place in places if place != baseline]

    def can_estimate(self, case: Case) -> bool:
        try:
            return any(self.estimates([case], switch) for switch in self.switches([case]))
        except InputError:
            return False

    def estimates(self, cases: list[Case], switch: Switch) -> tuple[Estimate, ...]:
        """One for each different way of finding the effect, from the lowest.

        There are none if a regression cannot tell this change from what it adjusts for.
        """
        ways: dict[object, list[Case]] = {}
        for case in cases:
            # Every set that separates the two would tell the same of a missed link.
            is_unlinked = not case.has_path and case.adjustment is not None
            ways.setdefault("unlinked" if is_unlinked else case.adjustment, []).append(case)
        found = [self._estimate(own, switch, len(ways) > 1) for own in ways.values()]
        if None in found:
            return ()
        return tuple(sorted(filter(None, found), key=lambda estimate: estimate.value))

    def _estimate(self, cases: list[Case], switch: Switch, is_one_of_many: bool) -> Estimate | None:
        table = self.question.table
        options = (tuple((table.names[a], table.names[b]) for a, b in c.assumed) for c in cases)
        assuming = tuple(options) if is_one_of_many else ()
        if cases[0].adjustment is None:
            return Estimate(0.0, 0.0, 0.0, 0.0, None, assuming, table.rows, has_path=False)
        named = {tuple(sorted(table.names[v] for v in c.adjustment or ())): c for c in cases}
        adjustment = max(named, key=lambda names: (len(names), names))
        fit = self._regressions.fit(named[adjustment].adjustment or ())
        if switch is None:
            shift = self._average_rise
        else:
            indicators = np.eye(len(fit.scales))
            shift = indicators[switch[0]] - indicators[switch[1]]
        if (figures := self._figures(fit, shift, self.largest_change)) is None:
            return None
        curve = self._curve(fit) if switch is None and len(fit.scales) > 1 else ()
        return Estimate(*figures, adjustment, assuming, fit.rows, cases[0].has_path, curve)

    def _figures(
        self, fit: Fit, shift: np.ndarray, most: float
    ) -> tuple[float, float, float, float] | None:
        """A change, its interval and its standard error. A chance moves by `most` at most."""
        from scipy.special import stdtrit

        if (change := fit.change(shift)) is None:
            return None
        value, error = change
        margin = error * stdtrit(fit.freedom, (1 + self.confidence) / 2)
        limit = np.inf if self.question.event is None else most
        value, low, high = np.clip([value, value - margin, value + margin], -limit, limit).tolist()
        return value, low, high, error

    @cached_property
    def _average_rise(self) -> np.ndarray:
        """How a step moves the cause's columns, over the rows that it keeps within the range."""
        question, table = self.question, self.question.table
        if table.covariance is not None:
            return np.ones(1)
        values, spline = table.values[:, question.x], self._regressions.numbers(question.x).spline
        stays = values <= max(np.nanmax(values) - question.step, spline.low)
        moves = spline.bends(values[stays] + question.step) - spline.bends(values[stays])
        weights = None if table.weights is None else table.weights[stays]
        bends = np.average(moves, axis=0, weights=weights) if moves.size else np.empty(0)
        return question.per * np.append(1 / spline.span, bends / question.step)

    def _curve(self, fit: Fit) -> tuple[Stretch, ...]:
        x = self.question.x
        stops = np.unique(
            np.nanquantile(self.question.table.values[:, x], _STOPS, method="nearest")
        )
        shifts = np.diff(self._regressions.numbers(x).spline.columns(stops), axis=0)
        return tuple(
            Stretch(float(start), float(end), *figures[:3])
            for start, end, shift in zip(stops, stops[1:], shifts, strict=False)
            if (figures := self._figures(fit, shift, 1.0))
        )
