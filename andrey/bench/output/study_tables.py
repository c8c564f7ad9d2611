"""The tables that a paper needs: spread, precision and recall, tests, ranks and calibration."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from andrey.bench.output.blocks import Table
from andrey.bench.output.tables import SIZE_HEADINGS, size_cells
from andrey.bench.scoring.confidence import BANDS, CLAIMS
from andrey.bench.scoring.yardsticks import YARDSTICKS
from andrey.bench.summaries.grouping import grouped
from andrey.bench.summaries.inference import ALL_DATA, paired_tests, rankings, spread_of
from andrey.bench.summaries.results import Observation, Summary
from andrey.bench.wording import NOTHING, count

_HEADINGS = [*SIZE_HEADINGS, "Solution", "Datasets"]
_KEYS = len(SIZE_HEADINGS) + 1


def spread(summary: Summary) -> Iterator[Table]:
    caption = ": mean, standard deviation and 95% interval of the mean over the datasets."
    headings = [*_HEADINGS, "Mean", "SD", "95% interval"]
    for yardstick, cells in _by_yardstick(summary).items():
        if any(len(cell) > 1 for cell in cells):
            rows = [[*_place(cell), *_spread_cells(o.errors for o in cell)] for cell in cells]
            yield Table(f"Spread of {YARDSTICKS[yardstick].short}", caption, headings, rows, _KEYS)
    for name in summary.added_metrics:
        cells = [cell for cell in _cells(summary.observations) if _values(cell, name)]
        rows = [[*_place(cell), *_spread_cells(_values(cell, name), 3)] for cell in cells]
        yield Table(name, caption, headings, rows, _KEYS)


def _spread_cells(values: Iterable[float | None], decimals: int = 1) -> list[str]:
    found = spread_of(values)
    assert found
    mean, deviation = (_fixed(value, decimals) for value in found[:2])
    return [mean, deviation, _interval(found.low, found.high, decimals)]


def shares(summary: Summary) -> Iterator[Table]:
    headings = ["Link P", "Link R", "Link F1", "Arrow P", "Arrow R", "Arrow F1", "AID"]
    for yardstick, cells in _by_yardstick(summary).items():
        parts = ("skeleton", f"{YARDSTICKS[yardstick].prefix}arrow")
        names = [f"{part}_{share}" for part in parts for share in ("precision", "recall", "f1")]
        rows = [
            [
                *_place(cell),
                *(_mean(cell, name, 2) for name in names),
                _mean(cell, "ancestor_aid", 1),
            ]
            for cell in cells
            if _values(cell, "skeleton_f1")
        ]
        caption = (
            f", as means, with arrowheads judged as in {YARDSTICKS[yardstick].short}. AID is the "
            "adjustment distance between the classes, adjusting for ancestors."
        )
        yield Table("Precision (P), recall (R) and F1", caption, _HEADINGS + headings, rows, _KEYS)


def tests(summary: Summary) -> Iterator[Table]:
    headings = [*SIZE_HEADINGS, "Solution", "Beside", "Fewer / same / more", "Difference"]
    headings += ["95% interval", "p", "Holm's p"]
    for yardstick, found in grouped(paired_tests(summary), lambda test: test.yardstick).items():
        rows = [
            [
                *([t.size.dataset, NOTHING, NOTHING] if t.size == ALL_DATA else size_cells(t.size)),
                t.solution,
                t.other,
                f"{t.fewer} / {t.datasets - t.fewer - t.more} / {t.more}",
                _fixed(t.difference, 1),
                _interval(t.low, t.high, 1),
                _p_value(t.p),
                _p_value(t.adjusted_p),
            ]
            for t in found
        ]
        caption = (
            f" of {YARDSTICKS[yardstick].short}: the datasets on which the solution has fewer "
            "errors, its mean difference, and Wilcoxon's signed-rank test."
        )
        yield Table("Paired tests", caption, headings, rows, _KEYS + 1)


def ranks(summary: Summary) -> Iterator[Table]:
    for ranking in rankings(summary):
        ordered = sorted(ranking.mean_ranks.items(), key=lambda item: item[1])
        rows = [[name, f"{rank:.2f}", str(ranking.firsts[name])] for name, rank in ordered]
        caption = (
            f" by {YARDSTICKS[ranking.yardstick].short} over the {ranking.datasets:,} datasets on "
            "which all were started. A failure ranks last."
        )
        if ranking.p is not None:
            caption += f" Friedman's p: {_p_value(ranking.p)}."
        yield Table("Ranks", caption, ["Solution", "Mean rank", "Best or tied on"], rows, 1)


def confidence(summary: Summary) -> Iterator[Table]:
    stating = [o for o in summary.observations if "link_brier" in o.metrics]
    names = ["average_precision", *(f"{claim}_calibration_error" for claim in CLAIMS)]
    rows = [[*_place(cell), *(_mean(cell, name, 3) for name in names)] for cell in _cells(stating)]
    headings = [*_HEADINGS, "Average precision", "Link error", "Direction error"]
    caption = ", as means: the average precision of the links, and the calibration errors."
    yield Table("Confidences", caption, headings, rows, _KEYS)

    rows = [
        [solution, claim, *(_band(own, claim, low) for low in BANDS[:-1])]
        for solution, own in sorted(grouped(stating, lambda o: o.solution).items())
        for claim in CLAIMS
    ]
    headings = ["Solution", "Claim", *(f"{low} to {high}%" for low, high in pairwise(BANDS))]
    caption = " over all datasets, by the stated confidence: mean stated / true, in % (claims)."
    yield Table("Calibration", caption, headings, rows, 2)


def _band(observations: list[Observation], claim: str, low: int) -> str:
    claims, stated, right = (
        sum(_values(observations, f"{claim}_{part}_from_{low}"))
        for part in ("count", "stated", "right")
    )
    if not claims:
        return NOTHING
    return f"{100 * stated / claims:.0f} / {100 * right / claims:.0f} ({count(claims)})"


def sortability(summary: Summary) -> Iterator[Table]:
    names = ("variance_sortability", "r2_sortability")
    datasets = {(o.size, o.seed): o for o in summary.observations if names[0] in o.metrics}
    rows = [
        [*size_cells(size), *(_mean(own, name, 2) for name in names)]
        for size, own in grouped(datasets.values(), lambda o: o.size).items()
    ]
    caption = (
        ": the mean share of causes whose effect has the higher variance, or the higher R². "
        "At 0.5, sorting reveals nothing of the causal order."
    )
    yield Table("Sortability", caption, [*SIZE_HEADINGS, "By variance", "By R²"], rows, _KEYS - 1)


def _by_yardstick(summary: Summary) -> dict[str, list[list[Observation]]]:
    scored = [o for o in summary.observations if o.errors is not None]
    return {name: _cells(alike) for name, alike in grouped(scored, lambda o: o.yardstick).items()}


def _cells(observations: Iterable[Observation]) -> list[list[Observation]]:
    """The observations of each solution at each size."""
    return list(grouped(observations, lambda o: (o.size, o.solution)).values())


def _place(cell: list[Observation]) -> list[str]:
    return [*size_cells(cell[0].size), cell[0].solution, str(len(cell))]


def _values(observations: Iterable[Observation], name: str) -> list[float]:
    return [o.metrics[name] for o in observations if name in o.metrics]


def _mean(observations: Iterable[Observation], name: str, decimals: int) -> str:
    values = _values(observations, name)
    return _fixed(sum(values) / len(values) if values else None, decimals)


def _fixed(value: float | None, decimals: int) -> str:
    return NOTHING if value is None else f"{value:z,.{decimals}f}"


def _interval(low: float | None, high: float | None, decimals: int) -> str:
    return NOTHING if low is None else f"{_fixed(low, decimals)} to {_fixed(high, decimals)}"


def _p_value(p: float) -> str:
    return "below 0.001" if p < 0.001 else f"{p:.3f}"
