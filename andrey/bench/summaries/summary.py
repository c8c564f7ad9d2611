"""From records to results and paired comparisons.

Every figure is a median of medians: first over the repeats on one dataset, then over datasets.
"""

from collections.abc import Iterable, Sequence
from itertools import product

from andrey.bench.records import EVERY_GROUP, PAIR_KIND, Record
from andrey.bench.scoring.yardsticks import BY_ENDPOINTS, DEFAULT
from andrey.bench.summaries.grouping import commonest, grouped, median_of, medians_of
from andrey.bench.summaries.results import (
    Comparison,
    Observation,
    PairResult,
    Result,
    Size,
    Summary,
)
from andrey.bench.summaries.trials import Trial, same_conditions, size_of, trials_of

BIC_TOLERANCE = 1e-3  # equivalent graphs differ by rounding alone


def summarize(
    records: Iterable[Record], yardstick: str | None = None, added_metrics: Sequence[str] = ()
) -> list[Summary]:
    """One summary for each campaign. Two versions of a campaign are two campaigns."""
    return [
        _summarize(group, yardstick or group[-1].yardstick or DEFAULT, tuple(added_metrics))
        for group in grouped(records, lambda r: r.campaign_hash).values()
    ]


def _summarize(records: list[Record], wanted: str, added_metrics: tuple[str, ...]) -> Summary:
    trials = trials_of(records, wanted)
    by_size = grouped(trials, lambda trial: size_of(trial.first))
    results: list[Result] = []
    comparisons: list[Comparison] = []
    pair_results: list[PairResult] = []
    observations: list[Observation] = []
    # Sorted, so that the tables do not depend on the order in which workers finished.
    for size in sorted(by_size):
        ordered = sorted(by_size[size], key=lambda t: (not t.first.reference, t.first.solution))
        solutions = list(grouped(ordered, lambda trial: trial.first.solution).values())
        results += [_result(size, own) for own in solutions]
        for own in solutions:
            by_seed = grouped(own, lambda trial: trial.first.seed or 0)
            observations += [_observation(by_seed[seed]) for seed in sorted(by_seed)]
        pair_results += [
            PairResult(
                size,
                t.first.seed,
                t.first.solution,
                t.failure,
                t.seconds or 0,
                t.first.metrics or {},
            )
            for t in sorted(ordered, key=lambda trial: trial.first.seed or 0)
            if t.first.kind == PAIR_KIND
        ]
        for ours, theirs in product(solutions, solutions):
            if _is_compared(ours[0].first, theirs[0].first):
                met = [(a, b) for a, b in product(ours, theirs) if same_conditions(a, b)]
                comparisons += [_comparison(size, met)] if met else []
    used = [result.yardstick for result in results if result.shd is not None]
    versions = {f"{r.package} {r.versions[r.package]}" for r in records if r.package in r.versions}
    return Summary(
        campaign=records[0].campaign,
        campaign_hash=records[0].campaign_hash,
        runs=tuple(sorted({record.run_id for record in records})),
        cpus=tuple(sorted({record.cpu for record in records})),
        threads=tuple(sorted({record.threads for record in records})),
        versions=tuple(sorted(versions)),
        commits=tuple(sorted({record.commit for record in records if record.commit})),
        bic_penalty=records[0].bic_penalty,
        results=tuple(results),
        comparisons=tuple(comparisons),
        pair_results=tuple(pair_results),
        yardstick=commonest(used, wanted),
        timed=records[0].timed,
        added_metrics=added_metrics,
        observations=tuple(observations),
    )


def _is_compared(one: Record, other: Record) -> bool:
    """Andrey is a reference unasked, so a solution that is marked as one goes before it."""
    outranks = one.package != "andrey" and other.package == "andrey"
    is_alike = one.group in (other.group, EVERY_GROUP)
    return one.reference and is_alike and (outranks or not other.reference)


def _observation(trials: list[Trial]) -> Observation:
    first, done = trials[0].first, [trial for trial in trials if trial.failure is None]
    return Observation(
        size=size_of(first),
        seed=first.seed,
        data_family=first.data_family or first.dataset,
        data_point=first.data_point,
        solution=first.solution,
        package=first.package,
        method=first.method,
        family=first.family or first.solution,
        point=first.point,
        reference=first.reference,
        yardstick=trials[0].yardstick,
        errors=median_of(trial.shd for trial in done),
        empty_errors=trials[0].empty_shd,
        seconds=median_of(trial.seconds for trial in done),
        metrics=medians_of([trial.metrics for trial in done]),
    )


def _result(size: Size, trials: list[Trial]) -> Result:
    done = [trial for trial in trials if trial.failure is None]
    metrics = medians_of([trial.metrics for trial in done])
    yardstick = commonest((trial.yardstick for trial in done), trials[0].yardstick)
    return Result(
        size=size,
        solution=trials[0].first.solution,
        reference=trials[0].first.reference,
        datasets=len(trials),
        finished=len(done),
        failures=tuple(sorted({trial.failure for trial in trials if trial.failure})),
        seconds=median_of(trial.seconds for trial in done),
        peak_mb=median_of(trial.peak_mb for trial in done),
        extra_mb=median_of(trial.extra_mb for trial in done),
        by_endpoints=yardstick == BY_ENDPOINTS,
        shd=metrics.get(yardstick),
        empty_shd=median_of(trial.empty_shd for trial in done or trials),
        skeleton_f1=metrics.get("skeleton_f1"),
        bic=median_of(trial.bic for trial in done),
        invalid=sum(any(record.valid is False for record in trial.repeats) for trial in done),
        yardstick=yardstick,
        wall_seconds=max(record.wall_seconds for trial in trials for record in trial.repeats),
        metrics=metrics,
    )


def _comparison(size: Size, met: list[tuple[Trial, Trial]]) -> Comparison:
    pairs = [(a, b) for a, b in met if a.failure is None and b.failure is None]
    ratios = [b.seconds / a.seconds for a, b in pairs if a.seconds and b.seconds and a.first.timed]
    graphs = [a.graphs | b.graphs for a, b in pairs if None not in a.graphs | b.graphs]
    bic_gaps = [a.bic - b.bic for a, b in pairs if a.bic is not None and b.bic is not None]
    failures = {f"{t.first.solution}: {t.failure}" for pair in met for t in pair if t.failure}
    return Comparison(
        size=size,
        reference=met[0][0].first.solution,
        other=met[0][1].first.solution,
        pairs=len(pairs),
        ratio=median_of(ratios),
        lowest_ratio=min(ratios, default=None),
        highest_ratio=max(ratios, default=None),
        only_reference_finished=sum(a.failure is None and b.failure is not None for a, b in met),
        only_other_finished=sum(a.failure is not None and b.failure is None for a, b in met),
        failures=tuple(sorted(failures)),
        graph_pairs=len(graphs),
        same_graph=sum(len(hashes) == 1 for hashes in graphs),
        bic_pairs=len(bic_gaps),
        bic_as_good=sum(gap <= BIC_TOLERANCE for gap in bic_gaps),
        reference_shd=median_of(a.shd for a, _ in pairs),
        other_shd=median_of(b.shd for _, b in pairs),
        empty_shd=median_of(a.empty_shd for a, _ in pairs),
        reference_yardstick=(pairs or met)[0][0].yardstick,
        other_yardstick=(pairs or met)[0][1].yardstick,
    )
