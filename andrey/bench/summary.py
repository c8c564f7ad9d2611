"""From records to results and paired comparisons.

Every figure is a median of medians: first over the repeats on one dataset, then over datasets.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from statistics import median
from typing import Any, NamedTuple, TypeVar

from andrey.bench.records import EVERY_GROUP, PAIR_KIND, Record
from andrey.bench.yardsticks import BY_ENDPOINTS, DEFAULT, empty_errors, metrics_of, yardstick_of

BIC_TOLERANCE = 1e-3  # equivalent graphs differ by rounding alone

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


class Size(NamedTuple):
    """A row of the tables: datasets that differ only in their seed."""

    dataset: str
    d: int
    n: int


@dataclass(frozen=True)
class Result:
    """One solution at one size. The figures cover the datasets on which it finished."""

    size: Size
    solution: str
    reference: bool
    datasets: int
    finished: int
    failures: tuple[str, ...]
    seconds: float | None
    peak_mb: float | None
    extra_mb: float | None
    by_endpoints: bool
    shd: float | None  # by the yardstick
    empty_shd: float | None
    skeleton_f1: float | None
    bic: float | None
    invalid: int
    yardstick: str
    wall_seconds: float
    metrics: dict[str, float] = field(hash=False)


@dataclass(frozen=True)
class Observation:
    """One solution on one dataset, in however many runs. A failure has no errors or seconds."""

    size: Size
    seed: int | None
    data_family: str
    data_point: dict[str, Any]
    solution: str
    package: str
    method: str
    family: str
    point: dict[str, Any]
    reference: bool
    yardstick: str
    errors: float | None
    empty_errors: int | None
    seconds: float | None
    metrics: dict[str, float]


@dataclass(frozen=True)
class Comparison:
    """A reference beside another solution, on the datasets where both ran in the same run."""

    size: Size
    reference: str
    other: str
    pairs: int  # datasets on which both finished
    ratio: float | None  # the other's time over the reference's
    lowest_ratio: float | None
    highest_ratio: float | None
    only_reference_finished: int
    only_other_finished: int
    failures: tuple[str, ...]
    graph_pairs: int
    same_graph: int
    bic_pairs: int
    bic_as_good: int  # pairs in which the reference's BIC is no higher
    reference_shd: float | None
    other_shd: float | None
    empty_shd: float | None
    reference_yardstick: str
    other_yardstick: str


@dataclass(frozen=True)
class PairResult:
    """One solution on one set of cause-effect pairs. Intervals cannot be pooled over seeds."""

    size: Size
    seed: int | None
    solution: str
    failure: str | None
    seconds: float
    metrics: dict[str, float | None]  # of the first repeat


@dataclass(frozen=True)
class Summary:
    campaign: str
    campaign_hash: str
    runs: tuple[str, ...]
    cpus: tuple[str, ...]
    threads: tuple[int, ...]
    versions: tuple[str, ...]
    commits: tuple[str, ...]
    bic_penalty: float
    results: tuple[Result, ...]
    comparisons: tuple[Comparison, ...]
    pair_results: tuple[PairResult, ...]
    yardstick: str  # of most results; those that lack it have another
    timed: bool
    added_metrics: tuple[str, ...]
    observations: tuple[Observation, ...]

    @property
    def reference_slower(self) -> list[Comparison]:
        return [c for c in self.comparisons if (c.ratio or 1) < 1 or c.only_other_finished]

    @property
    def worse_than_empty(self) -> list[Result]:
        return [r for r in self.results if r.shd is not None and r.shd > (r.empty_shd or 0)]


class _Trial:
    """The repeats of one solution on one dataset in one run. One failed repeat fails it."""

    def __init__(self, repeats: list[Record], yardstick: str):
        self.repeats, self.first, self.yardstick = repeats, repeats[0], yardstick
        self.failure = next((_failure(r) for r in repeats if r.status != "ok"), None)
        self.metrics = _medians([metrics_of(r) | _sortabilities(r) for r in repeats])
        self.seconds = _median(r.seconds for r in repeats)
        self.shd = self.metrics.get(yardstick)
        self.empty_shd = empty_errors(self.first, yardstick)
        self.bic = _median(r.bic for r in repeats)
        self.graphs = {r.structure_hash for r in repeats}
        self.peak_mb = _median(r.peak_bytes / 1e6 for r in repeats if r.peak_bytes)
        self.extra_mb = _median(
            (r.peak_bytes - r.baseline_bytes) / 1e6
            for r in repeats
            if r.peak_bytes and r.baseline_bytes
        )
        self.conditions = {(r.run_id, r.seed, r.dataset_hash, r.cpu, r.threads) for r in repeats}


def summarize(
    records: Iterable[Record], yardstick: str | None = None, added_metrics: Sequence[str] = ()
) -> list[Summary]:
    """One summary for each campaign. Two versions of a campaign are two campaigns."""
    return [
        _summarize(group, yardstick or group[-1].yardstick or DEFAULT, tuple(added_metrics))
        for group in grouped(records, lambda r: r.campaign_hash).values()
    ]


def _trials(records: list[Record], wanted: str) -> list[_Trial]:
    trials = []
    for own in grouped(records, lambda r: r.solution).values():
        scored = [r for r in own if r.metrics and r.kind != PAIR_KIND]
        usual = _commonest((yardstick_of(r, wanted) for r in scored), wanted)
        for on_dataset in grouped(own, lambda r: (_size(r), r.seed)).values():
            for repeats in _by_run(on_dataset):
                is_scored = repeats[0].metrics and repeats[0].kind != PAIR_KIND
                trials.append(
                    _Trial(repeats, yardstick_of(repeats[0], wanted) if is_scored else usual)
                )
    return trials


def _by_run(repeats: list[Record]) -> list[list[Record]]:
    """Repeats that a later run completed go with those that it found."""
    runs: list[list[Record]] = []
    ordered = sorted(repeats, key=lambda r: (r.repeat, r.run_id))
    for run in grouped(ordered, lambda r: r.run_id).values():
        if runs and run[0].repeat > 0:
            runs[-1] += run
        else:
            runs.append(run)
    return runs


def _summarize(records: list[Record], wanted: str, added_metrics: tuple[str, ...]) -> Summary:
    trials = _trials(records, wanted)
    by_size = grouped(trials, lambda trial: _size(trial.first))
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
                met = [(a, b) for a, b in product(ours, theirs) if _same_conditions(a, b)]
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
        yardstick=_commonest(used, wanted),
        timed=records[0].timed,
        added_metrics=added_metrics,
        observations=tuple(observations),
    )


def _is_compared(one: Record, other: Record) -> bool:
    """Andrey is a reference unasked, so a solution that is marked as one goes before it."""
    outranks = one.package != "andrey" and other.package == "andrey"
    is_alike = one.group in (other.group, EVERY_GROUP)
    return one.reference and is_alike and (outranks or not other.reference)


def _observation(trials: list[_Trial]) -> Observation:
    first, done = trials[0].first, [trial for trial in trials if trial.failure is None]
    return Observation(
        size=_size(first),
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
        errors=_median(trial.shd for trial in done),
        empty_errors=trials[0].empty_shd,
        seconds=_median(trial.seconds for trial in done),
        metrics=_medians([trial.metrics for trial in done]),
    )


def _same_conditions(one: _Trial, other: _Trial) -> bool:
    """One run, one table, one kind of machine: a run may be resumed on another."""
    return len(one.conditions | other.conditions) == 1


def _result(size: Size, trials: list[_Trial]) -> Result:
    done = [trial for trial in trials if trial.failure is None]
    metrics = _medians([trial.metrics for trial in done])
    yardstick = _commonest((trial.yardstick for trial in done), trials[0].yardstick)
    return Result(
        size=size,
        solution=trials[0].first.solution,
        reference=trials[0].first.reference,
        datasets=len(trials),
        finished=len(done),
        failures=tuple(sorted({trial.failure for trial in trials if trial.failure})),
        seconds=_median(trial.seconds for trial in done),
        peak_mb=_median(trial.peak_mb for trial in done),
        extra_mb=_median(trial.extra_mb for trial in done),
        by_endpoints=yardstick == BY_ENDPOINTS,
        shd=metrics.get(yardstick),
        empty_shd=_median(trial.empty_shd for trial in done or trials),
        skeleton_f1=metrics.get("skeleton_f1"),
        bic=_median(trial.bic for trial in done),
        invalid=sum(any(record.valid is False for record in trial.repeats) for trial in done),
        yardstick=yardstick,
        wall_seconds=max(record.wall_seconds for trial in trials for record in trial.repeats),
        metrics=metrics,
    )


def _comparison(size: Size, met: list[tuple[_Trial, _Trial]]) -> Comparison:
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
        ratio=_median(ratios),
        lowest_ratio=min(ratios, default=None),
        highest_ratio=max(ratios, default=None),
        only_reference_finished=sum(a.failure is None and b.failure is not None for a, b in met),
        only_other_finished=sum(a.failure is not None and b.failure is None for a, b in met),
        failures=tuple(sorted(failures)),
        graph_pairs=len(graphs),
        same_graph=sum(len(hashes) == 1 for hashes in graphs),
        bic_pairs=len(bic_gaps),
        bic_as_good=sum(gap <= BIC_TOLERANCE for gap in bic_gaps),
        reference_shd=_median(a.shd for a, _ in pairs),
        other_shd=_median(b.shd for _, b in pairs),
        empty_shd=_median(a.empty_shd for a, _ in pairs),
        reference_yardstick=(pairs or met)[0][0].yardstick,
        other_yardstick=(pairs or met)[0][1].yardstick,
    )


def _sortabilities(record: Record) -> dict[str, float | None]:
    return {name: getattr(record, name) for name in ("variance_sortability", "r2_sortability")}


def _medians(tables: Sequence[Mapping[str, float | None]]) -> dict[str, float]:
    names = dict.fromkeys(name for table in tables for name in table)
    medians = {name: _median(table.get(name) for table in tables) for name in names}
    return {name: value for name, value in medians.items() if value is not None}


def _commonest(names: Iterable[str], default: str) -> str:
    """The default wins a tie."""
    counts = Counter(names)
    return max([default, *sorted(counts)], key=counts.__getitem__)


def _failure(record: Record) -> str:
    return {
        "timeout": f"did not finish in {record.wall_seconds:g} s",
        "memory": f"ran out of memory (cap {record.memory_gb:g} GB)",
        "crash": "crashed",
        "missing": "not available",
        "skipped": "skipped after failing a smaller size",
    }[record.status]


def _size(record: Record) -> Size:
    return Size(record.dataset, record.d, record.n)


def _median(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return median(known) if known else None


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
