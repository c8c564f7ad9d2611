"""Measuring several datasets at once on this machine, which only a campaign of accuracy may."""

import queue
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from andrey.bench.planning.campaign import Campaign
from andrey.bench.planning.datasets import Dataset
from andrey.bench.records import Record
from andrey.bench.running.journal import Journal
from andrey.bench.running.measurement import Batches, in_order, measure
from andrey.bench.running.servers import Servers


def run_side_by_side(
    jobs: int, campaign: Campaign, datasets: Sequence[Dataset], journal: Journal
) -> Batches:
    waiting = [(series, journal.in_series(series[0])) for series in in_order(campaign, datasets)]
    work, taking = iter(waiting), threading.Lock()
    finished: queue.SimpleQueue[Record | BaseException | None] = queue.SimpleQueue()
    stop = threading.Event()

    def lane() -> None:
        try:
            with closing(Servers()) as servers:
                while not stop.is_set():
                    with taking:
                        series, records = next(work, ([], []))
                    if not series:
                        break
                    for dataset in series:
                        for record in measure(
                            campaign, dataset, journal.run, records, stop.is_set, servers
                        ):
                            records.append(record)
                            finished.put(record)
        except BaseException as error:
            finished.put(error)
        finished.put(None)

    lanes = min(jobs, len(waiting))
    with ThreadPoolExecutor(lanes) as pool:
        try:
            for _ in range(lanes):
                pool.submit(lane)
            while lanes:
                item = finished.get()
                if isinstance(item, BaseException):
                    raise item
                if item is None:
                    lanes -= 1
                else:
                    yield [item]
        finally:
            stop.set()
