"""Running a campaign, or what is left of it, into a folder of records."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from andrey.bench.planning.campaign import Campaign
from andrey.bench.planning.datasets import Dataset
from andrey.bench.records import PAIR_KIND, Record
from andrey.bench.running.growth import check_growth
from andrey.bench.running.journal import Journal, Shard, open_journal
from andrey.bench.running.measurement import Batches, fits_left, measure
from andrey.bench.running.side_by_side import run_side_by_side
from andrey.bench.scoring.yardsticks import YARDSTICKS, empty_errors, yardstick_of
from andrey.bench.wording import duration
from andrey.errors import InputError, quoted
from andrey.messages import say
from andrey.workers import thread_budget

Executor = Callable[[Campaign, Sequence[Dataset], Journal], Batches]
"""Measures the datasets and yields their records. It reads the journal; the runner writes it."""

WHOLE = Shard()


def run_locally(campaign: Campaign, datasets: Sequence[Dataset], journal: Journal) -> Batches:
    if not campaign.timed:
        jobs = max(1, thread_budget(None) // campaign.threads)
        yield from run_side_by_side(jobs, campaign, datasets, journal)
        return
    for dataset in datasets:
        for record in measure(campaign, dataset, journal.run, journal.in_series(dataset)):
            yield [record]


def run_campaign(
    campaign: Campaign,
    folder: Path,
    shard: Shard = WHOLE,
    executor: Executor = run_locally,
    retry_failures: bool = False,
) -> list[Record]:
    """Record every fit that the folder lacks. Returns all the records of this shard."""
    if lacking := dict.fromkeys(d.name for d in campaign.datasets if d.lacks_folder):
        raise InputError(
            f"Campaign {campaign.name} reads {quoted(lacking)} from a folder. Give --data DIR."
        )
    with open_journal(folder, campaign.fingerprint, shard) as journal:
        _admit(campaign, journal, retry_failures)
        left = {
            _key(dataset): (dataset, len(fits_left(campaign, dataset, journal.in_series(dataset))))
            for dataset in _share_of(campaign, shard, journal)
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
                    after = len(fits_left(campaign, dataset, journal.in_series(dataset)))
                    left[_key(dataset)] = dataset, after
                    total -= before - after - len(batch)  # the repeats of a failed fit
                    for done, record in enumerate(batch, len(journal.records) - len(batch) + 1):
                        log = f"; see {journal.log_of(record)}" if record.output else ""
                        outcome = f"{record.solution}: {_outcome(record)}{log}"
                        say(f"[{done}/{total}] {dataset}, {outcome}")
        statuses = Counter(record.status for record in journal.records)
        tally = ", ".join(f"{count} {status}" for status, count in statuses.items())
        say(f"Records in {journal.path}: {tally or 'none'}.")
        return journal.records


def _admit(campaign: Campaign, journal: Journal, retry_failures: bool) -> None:
    """A failure that will be tried again binds nothing, so a broken method can be mended."""
    planned = {(_key(d), s.name) for d in campaign.datasets for s in campaign.solutions_for(d)}

    def is_retried(r: Record) -> bool:
        return retry_failures and r.status != "ok" and (_key(r), r.solution) in planned

    standing = [record for record in journal.records + journal.others if not is_retried(record)]
    check_growth(campaign, standing, journal.path.parent)
    if failures := list(filter(is_retried, journal.records)):
        journal.forget(failures)


def _share_of(campaign: Campaign, shard: Shard, journal: Journal) -> list[Dataset]:
    """A dataset stays with the shard that began it, however a grown campaign is dealt out."""
    dealt = set(map(_key, datasets_of(campaign, shard))) - set(map(_key, journal.others))
    own = dealt | set(map(_key, journal.records))
    return [dataset for dataset in campaign.datasets if _key(dataset) in own]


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
        yardstick = yardstick_of(record, record.yardstick)
        empty = empty_errors(record, yardstick)
        parts.append(
            f"{YARDSTICKS[yardstick].short} {record.metrics[yardstick]} (empty graph {empty})"
        )
    if record.valid is False:
        parts.append(f"not a valid {record.kind}")
    return ", ".join(filter(None, parts))
