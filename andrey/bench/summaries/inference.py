"""What can be said beyond the datasets at hand: intervals, paired tests and mean ranks."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from andrey.bench.summaries.grouping import grouped
from andrey.bench.summaries.results import Observation, Size, Summary

ALL_DATA = Size("all data", 0, 0)

_FEW_SOLUTIONS = 4  # among more, a reference is tested only against other methods


class Spread(NamedTuple):
    """With Student's 95% interval of the mean. One value has neither deviation nor interval."""

    mean: float
    deviation: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class PairedTest:
    """Two solutions' errors on the datasets that both finished, in whichever runs."""

    size: Size
    solution: str
    other: str
    yardstick: str
    datasets: int
    fewer: int  # datasets on which `solution` made fewer errors
    more: int
    difference: float  # its mean errors less the other's
    low: float | None
    high: float | None
    p: float  # Wilcoxon's signed-rank test, two-sided
    adjusted_p: float = 1.0  # by Holm's method, over all the tests of the summary


class Ranking(NamedTuple):
    yardstick: str
    datasets: int  # those on which every solution was started
    mean_ranks: dict[str, float]
    firsts: dict[str, int]  # shared ones included
    p: float | None  # Friedman's test


def spread_of(values: Iterable[float | None]) -> Spread | None:
    from scipy.special import stdtrit

    known = np.array([value for value in values if value is not None], float)
    if len(known) < 2:
        return Spread(float(known[0]), None, None, None) if len(known) else None
    mean, deviation = float(known.mean()), float(known.std(ddof=1))
    margin = float(stdtrit(len(known) - 1, 0.975)) * deviation / math.sqrt(len(known))
    return Spread(mean, deviation, mean - margin, mean + margin)


def paired_tests(summary: Summary) -> list[PairedTest]:
    """For each row of the tables, and for all of them together."""
    scored = [o for o in summary.observations if o.errors is not None]
    by_solution = grouped(scored, lambda o: o.solution)
    references = {o.solution for o in scored if o.reference}
    names = sorted(by_solution, key=lambda name: (name not in references, name))
    tests: list[PairedTest] = []
    for one, other in combinations(names, 2):
        is_one_grid = by_solution[one][0].family == by_solution[other][0].family
        is_of_interest = not references or (one in references and not is_one_grid)
        if len(names) > _FEW_SOLUTIONS and not is_of_interest:
            continue
        theirs = {(o.size, o.seed, o.yardstick): o for o in by_solution[other]}
        met = [(o, theirs.get((o.size, o.seed, o.yardstick))) for o in by_solution[one]]
        pairs = [(a, b) for a, b in met if b is not None]
        for alike in grouped(pairs, lambda pair: pair[0].yardstick).values():
            rows = grouped(alike, lambda pair: pair[0].size)
            if len(rows) > 1:
                rows[ALL_DATA] = alike
            tests += filter(None, (_test(size, row) for size, row in rows.items()))
    adjusted = holm([test.p for test in tests])
    return [replace(test, adjusted_p=p) for test, p in zip(tests, adjusted, strict=True)]


def _test(size: Size, pairs: list[tuple[Observation, Observation]]) -> PairedTest | None:
    draws = grouped(pairs, lambda pair: _draw_of(pair[0])).values()
    gaps = np.array([np.mean([(a.errors or 0) - (b.errors or 0) for a, b in own]) for own in draws])
    spread = spread_of(gaps)
    if spread is None or len(gaps) < 2:
        return None
    one, other = pairs[0]
    return PairedTest(
        size=size,
        solution=one.solution,
        other=other.solution,
        yardstick=one.yardstick,
        datasets=len(gaps),
        fewer=int((gaps < 0).sum()),
        more=int((gaps > 0).sum()),
        difference=spread.mean,
        low=spread.low,
        high=spread.high,
        p=signed_rank_p(gaps),
    )


def _draw_of(observation: Observation) -> tuple[str, int | None]:
    """Tables from one source and seed may share their graph, so a test counts them as one."""
    return observation.data_family, observation.seed


def signed_rank_p(gaps: np.ndarray) -> float:
    """Exact under ties, which counts of errors are full of. SciPy's enumerates up to 13 only."""
    from scipy import stats

    gaps = gaps[gaps != 0]
    if len(gaps) > 200:
        return float(stats.wilcoxon(gaps).pvalue)
    doubled_ranks = np.rint(2 * stats.rankdata(np.abs(gaps))).astype(int)
    chances = np.zeros(doubled_ranks.sum() + 1)  # of each sum of the ranks with a plus sign
    chances[0] = 1
    for rank in doubled_ranks:
        chances = (chances + np.roll(chances, rank)) / 2
    smaller = min(doubled_ranks[gaps > 0].sum(), doubled_ranks[gaps < 0].sum())
    return min(1.0, 2 * float(chances[: smaller + 1].sum()))


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    scaled = np.array(p_values)[order] * np.arange(len(order), 0, -1)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(scaled))
    return adjusted.tolist()


def rankings(summary: Summary) -> list[Ranking]:
    """A fit that failed ranks last, so that failing on hard data gains nothing."""
    from scipy import stats

    judged = [o for o in summary.observations if o.empty_errors is not None]
    scoring = {o.solution for o in judged if o.errors is not None}
    found = []
    for yardstick, alike in grouped(judged, lambda o: o.yardstick).items():
        names = sorted(scoring & {o.solution for o in alike})
        rows, draws = [], []
        for dataset in grouped(alike, lambda o: (o.size, o.seed)).values():
            errors = {o.solution: math.inf if o.errors is None else o.errors for o in dataset}
            if errors.keys() >= set(names):
                rows.append([errors[name] for name in names])
                draws.append(_draw_of(dataset[0]))
        if len(names) < 2 or len(rows) < 2:
            continue
        ranks = stats.rankdata(rows, axis=1)
        is_first = ranks == ranks.min(axis=1, keepdims=True)
        alike_rows = grouped(range(len(rows)), draws.__getitem__).values()
        by_draw = np.array([ranks[own].mean(axis=0) for own in alike_rows])
        can_test = len(names) > 2 and len(by_draw) > 1 and np.ptp(by_draw, axis=1).any()
        found.append(
            Ranking(
                yardstick,
                len(rows),
                dict(zip(names, ranks.mean(axis=0).tolist(), strict=True)),
                dict(zip(names, is_first.sum(axis=0).tolist(), strict=True)),
                float(stats.friedmanchisquare(*by_draw.T).pvalue) if can_test else None,
            )
        )
    return found
