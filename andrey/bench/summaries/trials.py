"""The repeats of one solution on one dataset, taken together."""

from andrey.bench.records import PAIR_KIND, Record
from andrey.bench.scoring.yardsticks import empty_errors, metrics_of, yardstick_of
from andrey.bench.summaries.grouping import commonest, grouped, median_of, medians_of
from andrey.bench.summaries.results import Size


class Trial:
    """The repeats of one solution on one dataset in one run. One failed repeat fails it."""

    def __init__(self, repeats: list[Record], yardstick: str):
        self.repeats, self.first, self.yardstick = repeats, repeats[0], yardstick
        self.failure = next((_failure(r) for r in repeats if r.status != "ok"), None)
        self.metrics = medians_of([metrics_of(r) | _sortabilities(r) for r in repeats])
        self.seconds = median_of(r.seconds for r in repeats)
        self.shd = self.metrics.get(yardstick)
        self.empty_shd = empty_errors(self.first, yardstick)
        self.bic = median_of(r.bic for r in repeats)
        self.graphs = {r.structure_hash for r in repeats}
        self.peak_mb = median_of(r.peak_bytes / 1e6 for r in repeats if r.peak_bytes)
        self.extra_mb = median_of(
            (r.peak_bytes - r.baseline_bytes) / 1e6
            for r in repeats
            if r.peak_bytes and r.baseline_bytes
        )
        self.conditions = {(r.run_id, r.seed, r.dataset_hash, r.cpu, r.threads) for r in repeats}


def trials_of(records: list[Record], wanted: str) -> list[Trial]:
    trials = []
    for own in grouped(records, lambda r: r.solution).values():
        scored = [r for r in own if r.metrics and r.kind != PAIR_KIND]
        usual = commonest((yardstick_of(r, wanted) for r in scored), wanted)
        for on_dataset in grouped(own, lambda r: (size_of(r), r.seed)).values():
            for repeats in _by_run(on_dataset):
                is_scored = repeats[0].metrics and repeats[0].kind != PAIR_KIND
                trials.append(
                    Trial(repeats, yardstick_of(repeats[0], wanted) if is_scored else usual)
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


def same_conditions(one: Trial, other: Trial) -> bool:
    """One run, one table, one kind of machine: a run may be resumed on another."""
    return len(one.conditions | other.conditions) == 1


def _sortabilities(record: Record) -> dict[str, float | None]:
    return {name: getattr(record, name) for name in ("variance_sortability", "r2_sortability")}


def _failure(record: Record) -> str:
    return {
        "timeout": f"did not finish in {record.wall_seconds:g} s",
        "memory": f"ran out of memory (cap {record.memory_gb:g} GB)",
        "crash": "crashed",
        "missing": "not available",
        "skipped": "skipped after failing a smaller size",
    }[record.status]


def size_of(record: Record) -> Size:
    return Size(record.dataset, record.d, record.n)
