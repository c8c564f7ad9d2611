"""The README's figures, from the records. A campaign that is not recorded adds nothing."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from statistics import median

from andrey.bench.output.markdown import table
from andrey.bench.records import FILE_PATTERN, read_records
from andrey.bench.scoring.yardsticks import YARDSTICKS
from andrey.bench.summaries.grouping import grouped
from andrey.bench.summaries.results import Observation, Size, Summary
from andrey.bench.summaries.summary import summarize
from andrey.bench.wording import NOTHING, count, duration, three_figures

RECORDS = Path(__file__).parents[1] / "records"

# A row's title, its campaigns with the one that measures Andrey first, and its variables.
_SIMULATED = [
    ("Random graph", ["defaults"], 400),
    ("Dense random graph", ["defaults"], 50),
    ("ANDES, linear", ["defaults"], 223),
    ("ALARM, categorical", ["categorical_pyagrum", "categorical"], 37),
    ("HEPAR2, categorical", ["categorical_pyagrum", "categorical"], 70),
]
_MEASURED = {
    "tunnel": "Light tunnel",
    "sachs": "Sachs, one condition",
    "sachs-pooled": "Sachs, nine conditions pooled",
    "ecoli70": "ECOLI70",
    "magic-niab": "MAGIC-NIAB",
    "magic-irri": "MAGIC-IRRI",
    "arth150": "ARTH150",
}
# A row's title, its campaigns, Andrey's solution, the best-known peer, and the variables.
_SPEED = [
    ("PC", ["pc"], "andrey-pc", "causal-learn", 100),
    ("FCI", ["fci_latent"], "andrey-fci", "causal-learn", 100),
    ("GES", ["ges_cpu"], "andrey-ges", "causal-learn", 50),
    ("BOSS", ["boss_grasp_cpu"], "andrey-boss", "causal-learn", 100),
    ("BOSS", ["boss_grasp_reach"], "andrey-boss", "flopsearch", 800),
    ("DirectLiNGAM", ["lingam_cpu"], "andrey-direct_lingam", "lingam", 100),
    (
        "Hill climbing, categorical",
        ["categorical", "categorical_pyagrum"],
        "andrey-hc",
        "pgmpy",
        37,
    ),
    ("PC on the small Sachs table", ["public_datasets"], "andrey-pc", "causal-learn", 11),
]
_ACCURACY_HEADER = ["Data", "Variables", "No edges", "Andrey", "Best peer that finished"]
_ACCURACY_HEADER += ["Did not finish", "Never started"]


def headlines() -> str:
    return "\n\n".join(filter(None, [_simulated(), _measured(), _speed(), _pairs()]))


@cache
def _summary(campaign: str) -> Summary | None:
    if not any((RECORDS / campaign).glob(FILE_PATTERN)):
        return None
    (summary,) = summarize(read_records([RECORDS / campaign]))
    return summary


def _recorded(campaigns: Iterable[str]) -> list[Summary]:
    return [summary for summary in map(_summary, campaigns) if summary]


def _simulated() -> str:
    rows = []
    for title, campaigns, d in _SIMULATED:
        summaries = _recorded(campaigns)
        size = min((r.size for r in summaries[0].results if r.size.d == d), key=lambda s: s.n)
        rows.append(_accuracy_row(title, summaries, size))
    return _accuracy_table("On simulated data", _recorded(["defaults"])[0], rows)


def _measured() -> str:
    summary = _recorded(["measured", "defaults"])[0]
    sizes = {result.size.dataset: result.size for result in summary.results}
    rows = [
        _accuracy_row(title, [summary], sizes[name])
        for name, title in _MEASURED.items()
        if name in sizes
    ]
    lead = "On measured data"
    if "ecoli70" in sizes:
        lead += ", and on rows drawn from four networks that others fitted to measured data"
    return _accuracy_table(lead, summary, rows)


def _accuracy_table(lead: str, summary: Summary, rows: list[list[str]]) -> str:
    errors = YARDSTICKS[summary.yardstick].short
    lead += f", the median errors ({errors}) and time of `andrey.fit` with no settings:"
    return f"{lead}\n\n{table(_ACCURACY_HEADER, rows)}"


def _accuracy_row(title: str, summaries: list[Summary], size: Size) -> list[str]:
    ours = [o for o in summaries[0].observations if (o.size, o.solution) == (size, "andrey")]
    our_errors = {o.seed: o.errors for o in ours if o.errors is not None}
    theirs = [
        o
        for summary in summaries
        for o in summary.observations
        if o.package not in ("andrey", "baseline")
    ]
    here = [o for o in theirs if o.size == size]
    finished = [o for o in here if o.errors is not None and o.yardstick == ours[0].yardstick]
    unfinished = {o.solution for o in here if o.errors is None}
    started = {(o.package, o.method) for o in here}
    packages = {o.package for o in here}
    unstarted = {
        f"{o.package}-{o.method}" if o.package in packages else o.package
        for o in theirs
        if (o.package, o.method) not in started
    }
    return [
        title,
        str(size.d),
        count(ours[0].empty_errors or 0),
        _errors_and_time(ours) if len(our_errors) == len(ours) else "failed",
        _best_peer(finished, our_errors),
        ", ".join(sorted(unfinished)) or NOTHING,
        ", ".join(sorted(unstarted)) or NOTHING,
    ]


def _best_peer(finished: list[Observation], our_errors: dict[int | None, float]) -> str:
    """Peers may have run on fewer seeds, so each is judged beside Andrey on its own."""

    def beside(own: list[Observation]) -> float:
        return median(our_errors.get(o.seed, 0) for o in own)

    def standing(own: list[Observation]) -> tuple[float, float]:
        return median(o.errors for o in own) - beside(own), median(o.seconds for o in own)

    if not finished:
        return NOTHING
    best = min(grouped(finished, lambda o: o.solution).values(), key=standing)
    text = f"{_errors_and_time(best)}: {best[0].solution}"
    if len(best) < len(our_errors):
        text += (
            f" (on {len(best)} of {len(our_errors)} seeds, where Andrey has {count(beside(best))})"
        )
    return text


def _errors_and_time(observations: list[Observation]) -> str:
    errors, seconds = (
        median(o.errors for o in observations),
        median(o.seconds for o in observations),
    )
    return f"{count(errors)} in {duration(seconds)}"


def _speed() -> str:
    rows = []
    for title, campaigns, ours, known, d in _SPEED:
        summaries = _recorded(campaigns)
        if len(summaries) < len(campaigns):  # the fastest peer may be among those missing
            continue
        packages = {o.solution: o.package for summary in summaries for o in summary.observations}
        met = [
            (packages[c.other], c.ratio)
            for summary in summaries
            for c in summary.comparisons
            if (c.reference, c.size.d) == (ours, d) and c.ratio
        ]
        by_package = grouped(met, lambda pair: pair[0])
        ratios = {package: min(own)[1] for package, own in by_package.items()}
        fastest = min(ratios, key=ratios.__getitem__)
        rows.append(
            [title, str(d), *(f"{three_figures(ratios[p])} ({p})" for p in (known, fastest))]
        )
    header = ["Method", "Variables", "Beside a well-known peer", "Beside the fastest peer recorded"]
    return f"Times faster, at matched settings:\n\n{table(header, rows)}"


def _pairs() -> str:
    results = _recorded(["pairs_tuebingen"])[0].pair_results
    (ours,) = (r for r in results if (r.solution, r.size.dataset) == ("andrey", "tuebingen"))
    share, low, high = (ours.metrics[f"accuracy{end}"] for end in ("", "_low", "_high"))
    return (
        f"Forced to decide on the Tübingen pairs, `andrey pair` is {share:.0%} right "
        f"(95% interval: {low:.0%} to {high:.0%})."
    )
