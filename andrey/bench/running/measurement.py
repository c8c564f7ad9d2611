"""All the fits on one dataset, one at a time: the unit of work that is never split."""

import hashlib
import tempfile
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from andrey.bench.machine import cpu_model, measured_commit
from andrey.bench.planning.campaign import Campaign
from andrey.bench.planning.datasets import Dataset
from andrey.bench.planning.pair_sets import PairSet
from andrey.bench.planning.solutions import Solution
from andrey.bench.records import Record, anonymous
from andrey.bench.running.evaluation import Judge, PairJudge
from andrey.bench.running.fitting import Fit, Fitter, warmup_pair, warmup_table
from andrey.bench.running.journal import Run
from andrey.bench.running.process import Cancelled
from andrey.bench.running.servers import Servers
from andrey.errors import InputError
from andrey.version import VERSION

Batches = Generator[list[Record], None, None]


def in_order(campaign: Campaign, datasets: Sequence[Dataset]) -> list[list[Dataset]]:
    """Lists that can run side by side. Whether a size is skipped depends on the smaller ones."""
    queues: dict[object, list[Dataset]] = {}
    for position, dataset in enumerate(datasets):
        series = (dataset.name, dataset.seed) if campaign.skip_larger else position
        queues.setdefault(series, []).append(dataset)
    return list(queues.values())


def fits_left(
    campaign: Campaign, dataset: Dataset, records: Sequence[Record]
) -> list[tuple[Solution, int]]:
    """The repeats still to run, taking turns. A solution that failed is not repeated."""
    own = _of_dataset(dataset, records)
    done = {(record.solution, record.repeat) for record in own}
    failed = {record.solution for record in own if record.status != "ok"}
    left = [
        (solution, repeat)
        for solution in campaign.solutions_for(dataset)
        for repeat in range(solution.repeats)
        if solution.name not in failed and (solution.name, repeat) not in done
    ]
    return sorted(left, key=lambda pair: pair[1])


def measure(
    campaign: Campaign,
    dataset: Dataset,
    run: Run,
    earlier: Sequence[Record],
    cancelled: Cancelled = lambda: False,
    servers: Servers | None = None,
) -> Iterator[Record]:
    """Run what the `earlier` records of its series lack, yielding each record as its fit ends."""
    records = list(earlier)
    judge: Judge | PairJudge
    experiments = None
    if isinstance(dataset, PairSet):
        pairs = dataset.load_pairs()
        values, warmup, judge = pairs.values, warmup_pair(pairs.values), PairJudge(pairs)
    else:
        sample = dataset.load()
        values, warmup = sample.values, warmup_table(sample.values)
        judge, experiments = Judge(sample, campaign.bic_penalty), sample.experiments
    digest = data_hash(values)
    if any(record.dataset_hash != digest for record in _of_dataset(dataset, records)):
        raise InputError(
            f"The data of {dataset} differ from those already recorded. Choose another --out."
        )
    shared: dict[str, Any] = {
        "campaign": campaign.name,
        **run._asdict(),
        "plan_hash": campaign.fingerprint,
        "yardstick": campaign.yardstick,
        "timed": campaign.timed,
        "data_digest": dataset.digest,
        "data_family": dataset.family,
        "data_point": dataset.point,
        "dataset": dataset.name,
        "d": dataset.d,
        "n": dataset.n,
        "seed": dataset.seed,
        "dataset_hash": digest,
        "commit": measured_commit(),
        "cpu": cpu_model(),
        "threads": campaign.threads,
        "bic_penalty": campaign.bic_penalty,
        **judge.shared_fields,
    }
    with tempfile.TemporaryDirectory(prefix="andrey-bench-") as scratch, closing(Servers()) as own:
        kept = None if campaign.timed else servers or own
        fitter = Fitter(
            values, warmup, Path(scratch), campaign.threads, cancelled, kept, experiments
        )
        while left := fits_left(campaign, dataset, records):
            solution, repeat = left[0]
            skipped = _skipped(solution, dataset, records) if campaign.skip_larger else None
            result = _result_fields(skipped or fitter.fit(solution), judge)
            records.append(Record(repeat=repeat, **shared, **_solution_fields(solution), **result))
            yield records[-1]


def data_hash(values: np.ndarray) -> str:
    digest = hashlib.sha256(f"{values.shape} {values.dtype.str}".encode())
    digest.update(values.data)
    return digest.hexdigest()[:16]


def _of_dataset(dataset: Dataset, series: Sequence[Record]) -> list[Record]:
    return [r for r in series if (r.d, r.n) == (dataset.d, dataset.n)]


def _skipped(solution: Solution, dataset: Dataset, series: Sequence[Record]) -> Fit | None:
    for record in series:
        if (
            record.solution == solution.name
            and record.status in ("timeout", "memory")
            and record.d <= dataset.d
            and record.n <= dataset.n
        ):
            return Fit("skipped", f"{record.reason} at d={record.d}, n={record.n}")
    return None


def _solution_fields(solution: Solution) -> dict[str, Any]:
    names = (
        "package method params group reference warmup wall_seconds memory_gb family point".split()
    )
    return {"solution": solution.name, "solution_digest": solution.digest} | {
        name: getattr(solution, name) for name in names
    }


def _result_fields(fit: Fit, judge: Judge | PairJudge) -> dict[str, Any]:
    names = "status reason seconds peak_bytes baseline_bytes params_used output".split()
    result = {name: getattr(fit, name) for name in names}
    result["versions"] = {"andrey": VERSION} | fit.versions  # it made the data and the scores
    try:
        result |= judge.verdict(fit)
    except InputError as error:
        result |= {"status": "crash", "seconds": None, "reason": f"not {judge.expects}: {error}"}
    return result | {"reason": result["reason"] and anonymous(result["reason"])}
