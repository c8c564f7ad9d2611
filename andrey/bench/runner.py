"""Running a campaign, or what is left of it, into a folder of records."""

import json
from collections import Counter
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from pathlib import Path

from andrey.bench.campaign import Campaign
from andrey.bench.datasets import Dataset
from andrey.bench.journal import Journal, Shard, open_journal
from andrey.bench.measurement import fits_left, measure
from andrey.bench.pair_sets import PairSet
from andrey.bench.records import PAIR_KIND, Record
from andrey.bench.wording import duration
from andrey.errors import InputError
from andrey.messages import say

Batches = Generator[list[Record], None, None]
Executor = Callable[[Campaign, Sequence[Dataset], Journal], Batches]
"""Measures the datasets and yields their records. It reads the journal; the runner writes it."""

WHOLE = Shard()


def run_locally(campaign: Campaign, datasets: Sequence[Dataset], journal: Journal) -> Batches:
    for dataset in datasets:
        for record in measure(campaign, dataset, journal.run_id, journal.records):
            yield [record]


def run_campaign(
    campaign: Campaign, folder: Path, shard: Shard = WHOLE, executor: Executor = run_locally
) -> list[Record]:
    """Record every fit that the folder lacks. Returns all the records of this shard."""
    if any(isinstance(d, PairSet) and d.lacks_folder for d in campaign.datasets):
        raise InputError(f"Campaign {campaign.name} reads a folder of pairs. Give --data DIR.")
    with open_journal(folder, campaign.fingerprint, shard) as journal:
        left = {
            _key(dataset): (dataset, len(fits_left(campaign, dataset, journal.records)))
            for dataset in datasets_of(campaign, shard)
        }
        total = len(journal.records) + sum(count for _, count in left.values())
        resumed = f", {len(journal.records)} of them already recorded" if journal.records else ""
        say(f"Campaign {campaign.name}: {total} fits{resumed}.")
        pending = [dataset for dataset, count in left.values() if count]
        if pending:
            with closing(executor(campaign, pending, journal)) as batches:
                for batch in batches:
                    journal.append(batch)
                    dataset, before = left[_key(batch[0])]
                    after = len(fits_left(campaign, dataset, journal.records))
                    left[_key(dataset)] = dataset, after
                    total -= before - after - len(batch)  # the repeats of a failed fit
                    for done, record in enumerate(batch, len(journal.records) - len(batch) + 1):
                        say(f"[{done}/{total}] {dataset}, {record.solution}: {_outcome(record)}")
        statuses = Counter(record.status for record in journal.records)
        tally = ", ".join(f"{count} {status}" for status, count in statuses.items())
        say(f"Records in {journal.path}: {tally or 'none'}.")
        return journal.records


def datasets_of(campaign: Campaign, shard: Shard) -> Sequence[Dataset]:
    """Datasets are dealt out in turn, so that every shard gets small and large ones."""
    return campaign.datasets[shard.number - 1 :: shard.total]


def describe_work(campaign: Campaign, shard: Shard = WHOLE) -> str:
    """What a run would do, without doing any of it."""
    lines, fits, longest = [], 0, 0.0
    datasets = datasets_of(campaign, shard)
    for dataset in datasets:
        lines.append(str(dataset))
        for solution in campaign.solutions_for(dataset):
            params = f" {json.dumps(solution.params)}" if solution.params else ""
            lines.append(f"  {solution.repeats} x {solution.name}{params}")
            fits += solution.repeats
            longest += solution.repeats * solution.wall_seconds
    lines.append(
        f"Campaign {campaign.name}: {fits} fits on {len(datasets)} datasets, threads: "
        f"{campaign.threads}. The wall caps add up to {longest / 60:,.0f} minutes."
    )
    return "\n".join(lines)


def _key(item: Dataset | Record) -> tuple[object, ...]:
    return item.name if isinstance(item, Dataset) else item.dataset, item.d, item.n, item.seed


def _outcome(record: Record) -> str:
    if record.status != "ok" or record.seconds is None:
        return f"{record.status}: {record.reason}"
    parts = [duration(record.seconds), record.reason]
    if record.metrics and record.kind == PAIR_KIND:
        accuracy = record.metrics["accuracy"]
        parts.append(None if accuracy is None else f"accuracy {accuracy:.1%}")
    elif record.metrics:
        parts.append(f"SHD {record.metrics['shd']} (empty graph {record.empty_shd})")
    if record.valid is False:
        parts.append(f"not a valid {record.kind}")
    return ", ".join(filter(None, parts))
