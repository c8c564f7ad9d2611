"""What the graphs of resampled rows add to an effect: other directions, and a wider interval."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from andrey.analysis.effects.adjustment import Case, Search, UnidentifiableError
from andrey.analysis.effects.estimation import Estimator, Switch
from andrey.analysis.effects.grounds import Reruns
from andrey.analysis.effects.result import Resampling
from andrey.errors import InputError
from andrey.graphs.frequencies import STABLE
from andrey.graphs.marks import NONE
from andrey.graphs.structure import GraphStructure
from andrey.messages import say
from andrey.workers import Progress

_POINTS = 2000  # that stand for one estimate's sampling distribution


@dataclass(frozen=True)
class Survey:
    """The cases of each resampled graph."""

    ways: Counter[tuple[Case, ...]]  # how many graphs have these cases
    counts: Resampling
    unsure: frozenset[int]  # the cause's neighbours, where the edge's direction often differs

    @classmethod
    def of(
        cls, graph: GraphStructure, reruns: Reruns, search: Search, estimator: Estimator
    ) -> "Survey":
        whole, x, total = graph.to_numpy(), search.x, reruns.total
        ways: Counter[tuple[Case, ...]] = Counter()
        joining, agreeing = np.zeros((2, len(whole)))
        unidentified, progress = 0, Progress()
        for done, (members, count) in enumerate(reruns.graphs):
            if progress.is_due():
                say(f"Estimating the effect in resampled graph {done + 1} of {len(reruns.graphs)}")
            marks = members.graph.to_numpy()
            joining += count * (marks[x] != NONE)
            agreeing += count * ((marks[x] == whole[x]) & (marks.T[x] == whole.T[x]))
            try:
                cases = search.cases(members)
                way = tuple(case._replace(assumed=()) for case in cases)
                if way not in ways:  # a regression that cannot be made raises here
                    estimator.estimates(cases, (1, 0) if estimator.question.levels else None)
                ways[way] += count
            except UnidentifiableError:
                unidentified += count
            except InputError:
                continue  # counted as failed
        without_path = sum(n for cases, n in ways.items() if not any(c.has_path for c in cases))
        counts = Resampling(total, without_path, unidentified, total - ways.total() - unidentified)
        unsure = np.flatnonzero(agreeing < STABLE * joining)
        return cls(ways, counts, frozenset(unsure.tolist()))

    def why_unbounded(self, confidence: float) -> str | None:
        """Where a graph identifies nothing, the effect could be any number at all."""
        total, unidentified = self.counts.resamples, self.counts.unidentified
        if unidentified > (1 - confidence) / 2 * total:  # they would fill each tail
            return f"No adjustment gives it in {unidentified} of {total} resampled graphs."
        if 2 * self.ways.total() < total:
            return f"It could be estimated in only {self.ways.total()} of {total} resampled graphs."
        return None

    def interval(self, estimator: Estimator, switch: Switch) -> tuple[float, float] | None:
        """The middle of the mixture, over the graphs, of their estimates' sampling distributions.

        Each estimate uses all the rows. A graph that allows several brings its lowest to the lower
        end, and its highest to the upper.
        """
        from scipy.special import ndtri

        tail = (1 - estimator.confidence) / 2
        deviates = ndtri((np.arange(_POINTS) + 0.5) / _POINTS) / ndtri(1 - tail)
        lows, highs, weights = [], [], []
        for cases, count in self.ways.items():
            if estimates := estimator.estimates(list(cases), switch):
                lowest = min(estimates, key=lambda estimate: estimate.low)
                highest = max(estimates, key=lambda estimate: estimate.high)
                lows.append(lowest.value + deviates * (lowest.value - lowest.low))
                highs.append(highest.value + deviates * (highest.high - highest.value))
                weights.append(np.full(_POINTS, count))
        if not weights:
            return None
        low, high = (
            float(
                np.quantile(np.ravel(ends), share, weights=np.ravel(weights), method="inverted_cdf")
            )
            for ends, share in ((lows, tail), (highs, 1 - tail))
        )
        most = estimator.largest_change
        return max(low, -most), min(high, most)
