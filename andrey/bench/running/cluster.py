"""Running a campaign on Dask workers. One task is one dataset, so its ratios stay paired."""

import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

from andrey.bench.planning.campaign import Campaign
from andrey.bench.planning.datasets import Dataset
from andrey.bench.records import Record
from andrey.bench.running.journal import Journal, Run
from andrey.bench.running.measurement import Batches, in_order, measure
from andrey.bench.running.process import CancelledError
from andrey.cluster import announce_wait, code_version, connected, import_extra, require_same_code
from andrey.errors import InputError

distributed = import_extra("distributed")

RESUMES = "The records so far are kept, and the same command resumes."

_POLL_SECONDS, _FETCH_SECONDS = 0.05, 30
_one_dataset_at_a_time = threading.Lock()  # whatever number of threads the worker was given


def run_on_scheduler(
    address: str, campaign: Campaign, datasets: Sequence[Dataset], journal: Journal
) -> Batches:
    with connected(address) as client:
        yield from run_on_client(client, campaign, datasets, journal)


def run_on_client(
    client: Any,
    campaign: Campaign,
    datasets: Sequence[Dataset],
    journal: Journal,
    while_waiting: Callable[[], None] = lambda: None,
) -> Batches:
    running = distributed.as_completed(loop=client.loop)
    queue_of: dict[str, list[Dataset]] = {}

    def submit_first(queue: list[Dataset]) -> None:
        task = _Task(campaign, queue[0], journal.run, journal.in_series(queue[0]))
        future = client.submit(_Task.run, task, pure=False, retries=2)
        queue_of[future.key] = queue
        running.add(future)

    announce_wait(client)
    for queue in in_order(campaign, datasets):
        submit_first(queue)
    while queue_of:
        while not running.has_ready():
            while_waiting()
            time.sleep(_POLL_SECONDS)
        future = next(running)
        queue = queue_of.pop(future.key)
        try:
            batch = _result(future, while_waiting)
        except InputError:
            raise
        except Exception as error:
            raise InputError(
                f"The cluster could not measure {queue[0]}: {type(error).__name__}: {error}\n"
                f"{RESUMES}"
            ) from None
        yield batch
        future.release()
        del queue[0]
        if queue:
            submit_first(queue)


def _result(future: Any, while_waiting: Callable[[], None]) -> list[Record]:
    """A finished task has to run again if its worker dies before handing over the result."""
    while True:
        try:
            return future.result(timeout=_FETCH_SECONDS)
        except TimeoutError:
            if future.status == "error":
                raise
            while_waiting()


class _Task:
    """A plain object, which Dask sends whole; it would take lists and dataclasses apart."""

    def __init__(self, campaign: Campaign, dataset: Dataset, run: Run, earlier: list[Record]):
        self.arguments, self.version = (campaign, dataset, run, earlier), code_version()

    def run(self) -> list[Record]:
        require_same_code(self.version)
        worker = distributed.get_worker()
        state = worker.state.tasks[worker.get_current_task()]

        def cancelled() -> bool:
            return state.state == "cancelled" or worker.status.name in ("closing", "closed")

        with _one_dataset_at_a_time:
            if cancelled():
                raise CancelledError
            return list(measure(*self.arguments, cancelled))
