"""Whether a campaign may add to the records that a folder already has."""

from collections.abc import Iterable
from pathlib import Path

from andrey.bench.planning.campaign import Campaign
from andrey.bench.planning.datasets import Dataset
from andrey.bench.planning.solutions import Solution
from andrey.bench.records import Record
from andrey.errors import InputError
from andrey.version import VERSION


def check_growth(campaign: Campaign, records: Iterable[Record], folder: Path) -> None:
    """New seeds, sizes, data and solutions are welcome. A new meaning for an old name is not."""
    solutions = {solution.name: solution for solution in campaign.solutions}
    # Each file of a pattern has a digest of its own.
    datasets = {(d.name, d.seed if d.file else None): d for d in campaign.datasets}
    for record in records:
        dataset = datasets.get((record.dataset, record.seed), datasets.get((record.dataset, None)))
        if change := _change(record, campaign, solutions.get(record.solution), dataset):
            raise InputError(
                f"{folder} holds records of a different campaign: {change}. "
                "Choose another --out, or delete the old records."
            )


def _change(
    record: Record, campaign: Campaign, solution: Solution | None, dataset: Dataset | None
) -> str | None:
    shared = {
        "Andrey's version": (record.versions.get("andrey"), VERSION),
        "the name": (record.campaign, campaign.name),
        "'threads'": (record.threads, campaign.threads),
        "'bic_penalty'": (record.bic_penalty, campaign.bic_penalty),
        "'timed'": (record.timed, campaign.timed),
    }
    for setting, (before, now) in shared.items():
        if before != now:
            return f"{setting} was {before!r}, and is {now!r}"
    if record.solution_digest is None:
        return "an earlier Andrey made them"
    if dataset and record.data_digest != dataset.digest:
        return f"the settings or the files of the data {dataset.name!r} have changed"
    if solution and record.solution_digest != solution.digest:
        return f"the settings, the files or the pins of {solution.name!r} have changed"
    if solution and (
        solution.wall_seconds < record.wall_seconds or solution.memory_gb < record.memory_gb
    ):
        return f"a cap of {solution.name!r} has been lowered"
    return None
