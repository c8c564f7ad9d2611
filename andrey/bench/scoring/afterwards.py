"""Using the graphs that the records keep: listing their errors, and adding a metric."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from numbers import Real
from pathlib import Path

from andrey.bench.planning import scripts
from andrey.bench.records import Record
from andrey.bench.scoring.yardsticks import Metrics, metrics_of
from andrey.bench.settings import check_known
from andrey.errors import InputError
from andrey.metrics import score
from andrey.metrics.text import describe


def with_metric(records: Sequence[Record], file: Path) -> tuple[list[Record], list[str]]:
    """The records with what the file's `metric(estimate, truth)` gives, and the new names."""
    scripts.check_signature(file, "metric", ["estimate", "truth"], {})
    _require_graphs(records)
    extended, names = [], dict[str, None]()
    for record in records:
        added = _apply(file, record) if _has_graphs(record) else {}
        if taken := added.keys() & metrics_of(record).keys():
            raise InputError(f"{file}: {min(taken)!r} is recorded already. Choose another name.")
        names |= dict.fromkeys(added)
        extended.append(replace(record, metrics=metrics_of(record) | added) if added else record)
    return extended, list(names)


def _apply(file: Path, record: Record) -> Metrics:
    found = scripts.call(file.absolute(), "metric", record.estimate, record.truth)
    metrics: Metrics = {}
    for name, value in (found if isinstance(found, dict) else {file.stem: found}).items():
        if not isinstance(value, Real | None):
            raise InputError(
                f"metric() in {file} must give a number or a dict of them, not {value!r}."
            )
        metrics[str(name)] = float(value) if value is not None and math.isfinite(value) else None
    return metrics


def list_errors(
    records: Sequence[Record],
    datasets: Sequence[str],
    solutions: Sequence[str],
    seeds: Sequence[int],
) -> Iterator[str]:
    """The wrong edges of each chosen fit's first repeat. An empty choice is all."""
    _require_graphs(records)
    for name in datasets:
        check_known(name, {n for r in records for n in (r.dataset, r.data_family) if n}, "dataset")
    for name in solutions:
        check_known(name, {n for r in records for n in (r.solution, r.family) if n}, "solution")
    for r in records:
        is_chosen = (
            (not datasets or r.dataset in datasets or r.data_family in datasets)
            and (not solutions or r.solution in solutions or r.family in solutions)
            and (not seeds or r.seed in seeds)
        )
        if is_chosen and r.repeat == 0 and (estimate := r.estimate) and (truth := r.truth):
            seed = "" if r.seed is None else f" seed={r.seed}"
            heading = f"{r.dataset} d={r.d} n={r.n}{seed}, {r.solution}"
            yield f"{heading}\n{describe(score(estimate, truth))}\n"


def _has_graphs(record: Record) -> bool:
    return bool(record.packed_estimate and record.packed_truth)


def _require_graphs(records: Sequence[Record]) -> None:
    if not any(map(_has_graphs, records)):
        raise InputError(
            "These records keep no estimate with a truth. Those of Andrey 0.1.0 have neither."
        )
