"""From records to results and paired comparisons.

Every figure is a median of medians: first over the repeats on one dataset, then over datasets.
"""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from itertools import product
from statistics import median
from typing import NamedTuple, TypeVar

from andrey.bench.records import PAIR_KIND, Record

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
    shd: float | None
    empty_shd: float | None
    skeleton_f1: float | None
    bic: float | None
    invalid: int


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

    @property
    def reference_slower(self) -> list[Comparison]:
        return [c for c in self.comparisons if (c.ratio or 1) < 1 or c.only_other_finished]

    @property
    def worse_than_empty(self) -> list[Result]:
        return [r for r in self.results if r.shd is not None and r.shd > (r.empty_shd or 0)]


class _Trial:
    """The repeats of one solution on one dataset in one run. One failed repeat fails it."""

    def __init__(self, repeats: list[Record]):
        self.repeats, self.first = repeats, repeats[0]
        self.failure = next((_failure(r) for r in repeats if r.status != "ok"), None)
        self.metrics = self.first.metrics or {}
        self.by_endpoints = self.first.kind == "pag"
        metric = "shd_endpoint" if self.by_endpoints else "shd"
        self.seconds = _median(r.seconds for r in repeats)
        self.shd = _median((r.metrics or {}).get(metric) for r in repeats)
        self.empty_shd = self.first.empty_shd and self.first.empty_shd * (1 + self.by_endpoints)
        self.skeleton_f1 = _median(_skeleton_f1(r.metrics or {}) for r in repeats)
        self.bic = _median(r.bic for r in repeats)
        self.graphs = {r.structure_hash for r in repeats}
        self.peak_mb = _median(r.peak_bytes / 1e6 for r in repeats if r.peak_bytes)
        self.extra_mb = _median(
            (r.peak_bytes - r.baseline_bytes) / 1e6
            for r in repeats
            if r.peak_bytes and r.baseline_bytes
        )
        self.conditions = {(r.run_id, r.seed, r.dataset_hash, r.cpu, r.threads) for r in repeats}


def summarize(records: Iterable[Record]) -> list[Summary]:
    """One summary for each campaign. Two versions of a campaign are two campaigns."""
    return [_summarize(group) for group in _grouped(records, lambda r: r.campaign_hash).values()]


def _summarize(records: list[Record]) -> Summary:
    trials = [
        _Trial(repeats)
        for repeats in _grouped(
            records, lambda r: (r.run_id, _size(r), r.seed, r.solution)
        ).values()
    ]
    by_size = _grouped(trials, lambda trial: _size(trial.first))
    results: list[Result] = []
    comparisons: list[Comparison] = []
    pair_results: list[PairResult] = []
    # Sorted, so that the tables do not depend on the order in which workers finished.
    for size in sorted(by_size):
        ordered = sorted(by_size[size], key=lambda t: (not t.first.reference, t.first.solution))
        solutions = list(_grouped(ordered, lambda trial: trial.first.solution).values())
        results += [_result(size, own) for own in solutions]
        pair_results += [
            PairResult(size, t.first.seed, t.first.solution, t.failure, t.seconds or 0, t.metrics)
            for t in sorted(ordered, key=lambda trial: trial.first.seed or 0)
            if t.first.kind == PAIR_KIND
        ]
        for ours, theirs in product(solutions, solutions):
            one, other = ours[0].first, theirs[0].first
            if one.reference and not other.reference and one.group == other.group:
                met = [(a, b) for a, b in product(ours, theirs) if _same_conditions(a, b)]
                comparisons += [_comparison(size, met)] if met else []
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
    )


def _same_conditions(one: _Trial, other: _Trial) -> bool:
    """One run, one table, one kind of machine: a run may be resumed on another."""
    return len(one.conditions | other.conditions) == 1


def _result(size: Size, trials: list[_Trial]) -> Result:
    done = [trial for trial in trials if trial.failure is None]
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
        by_endpoints=any(trial.by_endpoints for trial in done),
        shd=_median(trial.shd for trial in done),
        empty_shd=_median(trial.empty_shd for trial in done or trials),
        skeleton_f1=_median(trial.skeleton_f1 for trial in done),
        bic=_median(trial.bic for trial in done),
        invalid=sum(any(record.valid is False for record in trial.repeats) for trial in done),
    )


def _comparison(size: Size, met: list[tuple[_Trial, _Trial]]) -> Comparison:
    pairs = [(a, b) for a, b in met if a.failure is None and b.failure is None]
    ratios = [b.seconds / a.seconds for a, b in pairs if a.seconds and b.seconds]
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
    )


def _skeleton_f1(metrics: dict[str, float | None]) -> float | None:
    kinds = ("true_positives", "false_positives", "false_negatives")
    found, extra, missed = (metrics.get(f"skeleton_{kind}") or 0 for kind in kinds)
    return 2 * found / (2 * found + extra + missed) if found + extra + missed else None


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


def _grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
