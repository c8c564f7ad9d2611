"""Running a campaign on Dask workers. One task is one dataset, so its ratios stay paired."""

import signal
import threading
from collections.abc import Sequence
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from andrey.bench import settings
from andrey.bench.campaign import Campaign
from andrey.bench.datasets import Dataset
from andrey.bench.journal import Journal
from andrey.bench.measurement import in_series, measure
from andrey.bench.process import CancelledError
from andrey.bench.records import Record
from andrey.bench.runner import Batches
from andrey.errors import InputError
from andrey.messages import say
from andrey.version import VERSION


def _import_extra(name: str) -> ModuleType:
    try:
        return import_module(name)
    except ModuleNotFoundError:
        raise InputError(
            f'This needs the package {name}. In a clone of Andrey, run: pip install ".[cluster]"'
        ) from None


distributed = _import_extra("distributed")

CONNECT_SECONDS = 10
HARNESS_GB = 2  # for the worker itself, which holds the dataset while a fit runs

_one_dataset_at_a_time = threading.Lock()  # whatever number of threads the worker was given


def run_on_scheduler(
    address: str, campaign: Campaign, datasets: Sequence[Dataset], journal: Journal
) -> Batches:
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        yield from _run(client, campaign, datasets, journal)


def read_slurm_options(path: Path) -> dict[str, Any]:
    """`jobs`, and any keywords of dask-jobqueue's SLURMCluster."""
    options = settings.read_toml(path)
    if not settings.whole(1).test(options.get("jobs")):
        raise InputError(f"{path} must set 'jobs', the number of workers to start.")
    return options


def run_on_slurm(
    options: dict[str, Any], campaign: Campaign, datasets: Sequence[Dataset], journal: Journal
) -> Batches:
    # Importing dask-jobqueue makes Ctrl-C exit with status 0, as if the campaign were complete.
    on_interrupt = signal.getsignal(signal.SIGINT)
    dask_jobqueue = _import_extra("dask_jobqueue")
    signal.signal(signal.SIGINT, on_interrupt)

    memory_gb = max(solution.memory_gb for solution in campaign.solutions) + HARNESS_GB
    keywords = {
        "cores": campaign.threads,
        "processes": 1,
        "memory": f"{memory_gb:g}GB",
        "job_name": "andrey-bench",
        "security": True,
        "shared_temp_directory": journal.path.absolute().parent,  # workers read TLS keys there
        **options,
        "scheduler_options": {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
        | options.get("scheduler_options", {}),
    }
    jobs = min(keywords.pop("jobs"), len(datasets))
    with ExitStack() as stack:
        try:
            cluster = stack.enter_context(dask_jobqueue.SLURMCluster(**keywords))
            cluster.sync(_submit_jobs, cluster, jobs)
        except (OSError, RuntimeError, TypeError, ValueError) as error:
            detail = str(error).partition(" Very likely")[0]  # the rest lists its internals
            raise InputError(f"Cannot start workers under Slurm: {detail}") from None
        client = stack.enter_context(distributed.Client(cluster, set_as_default=False))
        yield from _run(client, campaign, datasets, journal)


async def _submit_jobs(cluster: Any, jobs: int) -> None:
    """Unlike `cluster.scale`, this raises if sbatch refuses, instead of waiting for ever."""
    try:
        for _ in range(jobs):
            cluster.worker_spec.update(cluster.new_worker_spec())
            await cluster
    finally:
        for job in cluster.workers.values():
            if job.status == distributed.Status.created:  # the cluster would refuse to close
                job.status = distributed.Status.failed


def _run(client: Any, campaign: Campaign, datasets: Sequence[Dataset], journal: Journal) -> Batches:
    # Whether a size is skipped depends on the smaller ones, so a series then goes in order.
    queues: dict[object, list[Dataset]] = {}
    for position, dataset in enumerate(datasets):
        series = (dataset.name, dataset.seed) if campaign.skip_larger else position
        queues.setdefault(series, []).append(dataset)
    running = distributed.as_completed(loop=client.loop)
    queue_of: dict[str, list[Dataset]] = {}

    def submit_first(queue: list[Dataset]) -> None:
        earlier = in_series(queue[0], journal.records)
        task = _Task(campaign, queue[0], journal.run_id, earlier)
        future = client.submit(_Task.run, task, pure=False, retries=2)
        queue_of[future.key] = queue
        running.add(future)

    if not client.nthreads():
        say("Waiting for workers.")
    for queue in queues.values():
        submit_first(queue)
    for future in running:
        queue = queue_of.pop(future.key)
        try:
            batch = future.result()
        except InputError:
            raise
        except Exception as error:
            raise InputError(
                f"The cluster could not measure {queue[0]}: {type(error).__name__}: {error}\n"
                "The records so far are kept, and the same command resumes."
            ) from None
        yield batch
        future.release()
        del queue[0]
        if queue:
            submit_first(queue)


class _Task:
    """A plain object, which Dask sends whole; it would take lists and dataclasses apart."""

    def __init__(self, campaign: Campaign, dataset: Dataset, run_id: str, earlier: list[Record]):
        self.arguments, self.version = (campaign, dataset, run_id, earlier), VERSION

    def run(self) -> list[Record]:
        if self.version != VERSION:
            raise InputError(f"A worker has Andrey {VERSION}, and this command {self.version}.")
        worker = distributed.get_worker()
        state = worker.state.tasks[worker.get_current_task()]

        def cancelled() -> bool:
            return state.state == "cancelled" or worker.status.name in ("closing", "closed")

        with _one_dataset_at_a_time:
            if cancelled():
                raise CancelledError
            return list(measure(*self.arguments, cancelled))
