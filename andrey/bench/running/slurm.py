"""Starting Dask workers as Slurm jobs, and noticing when they have all ended."""

import os
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from andrey.bench.planning.campaign import Campaign
from andrey.bench.planning.datasets import Dataset
from andrey.bench.running.cluster import RESUMES, distributed, run_on_client
from andrey.bench.running.journal import Journal
from andrey.bench.running.measurement import Batches
from andrey.cluster import connected, import_extra
from andrey.errors import InputError
from andrey.files import read_toml

HARNESS_GB = 2  # for the worker itself, which holds the dataset while a fit runs

_LOOPBACK = "127.0.0.1:0"  # for Dask's HTTP servers, which TLS does not protect
_FIRST_POLL_SECONDS, _LONGEST_POLL_SECONDS = 2, 60


def read_slurm_options(path: Path) -> dict[str, Any]:
    """`jobs`, and any keywords of dask-jobqueue's SLURMCluster."""
    options = read_toml(path)
    if type(options.get("jobs")) is not int or options["jobs"] < 1:
        raise InputError(f"{path} must set 'jobs', the number of workers to start.")
    return options


def run_on_slurm(
    options: dict[str, Any], campaign: Campaign, datasets: Sequence[Dataset], journal: Journal
) -> Batches:
    # Importing dask-jobqueue makes Ctrl-C exit with status 0, as if the campaign were complete.
    on_interrupt = signal.getsignal(signal.SIGINT)
    dask_jobqueue = import_extra("dask_jobqueue")
    signal.signal(signal.SIGINT, on_interrupt)

    with ExitStack() as stack:
        try:
            keywords = _keywords(options, campaign, journal.path.absolute().parent)
            jobs = min(keywords.pop("jobs"), len(datasets))
            job_class = _quoting(dask_jobqueue.SLURMCluster.job_cls)
            cluster = stack.enter_context(dask_jobqueue.SLURMCluster(job_cls=job_class, **keywords))
            cluster.sync(_submit_jobs, cluster, jobs)
        except (OSError, RuntimeError, TypeError, ValueError) as error:
            detail = str(error).partition(" Very likely")[0]  # the rest lists its internals
            raise InputError(f"Cannot start workers under Slurm: {detail}") from None
        client = stack.enter_context(connected(cluster))
        watch = _JobWatch(client, [job.job_id for job in cluster.workers.values()])
        yield from run_on_client(client, campaign, datasets, journal, watch.check)


def _keywords(options: dict[str, Any], campaign: Campaign, out: Path) -> dict[str, Any]:
    """The user's options go before the site's Dask configuration, and that before our own."""
    import dask

    def of_site(name: str) -> Any:
        return dask.config.get(f"jobqueue.slurm.{name}", None)

    memory_gb = max(solution.memory_gb for solution in campaign.solutions) + HARNESS_GB
    worker_arguments = options.get("worker_extra_args", of_site("worker-extra-args") or [])
    return {
        "cores": campaign.threads,
        "processes": 1,
        "memory": f"{memory_gb:g}GB",
        "job_name": "andrey-bench",
        "security": True,
        "python": of_site("python") or shlex.quote(sys.executable),
        "shared_temp_directory": of_site("shared-temp-directory") or out,  # for the TLS keys
        **options,
        "worker_extra_args": [
            "--no-dashboard",
            "--dashboard-address",
            _LOOPBACK,
            *worker_arguments,
        ],
        "scheduler_options": {"dashboard": False, "dashboard_address": _LOOPBACK}
        | (of_site("scheduler-options") or {})
        | options.get("scheduler_options", {}),
    }


def _quoting(job_class: Any) -> Any:
    """dask-jobqueue puts the paths of the TLS keys in a shell script without quoting them."""

    class QuotingJob(job_class):
        def __init__(self, *arguments: Any, security: Any = None, **keywords: Any):
            files = security.get_tls_config_for_role("worker") if security else {}
            files.pop("ciphers", None)
            flags = [
                f"--tls-{role.replace('_', '-')}={os.path.expanduser(os.path.expandvars(path))}"
                for role, path in files.items()
                if path
            ]
            keywords["worker_extra_args"] = [*keywords["worker_extra_args"], shlex.join(flags)]
            super().__init__(*arguments, **keywords)

    return QuotingJob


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


class _JobWatch:
    """Asks Slurm about the jobs while no worker is connected, ever less often."""

    def __init__(self, client: Any, job_ids: list[str]):
        self._client, self._job_ids = client, job_ids
        self._pause = _FIRST_POLL_SECONDS
        self._next_poll = time.monotonic() + self._pause

    def check(self) -> None:
        if time.monotonic() < self._next_poll:
            return
        if self._client.nthreads():
            self._pause = _FIRST_POLL_SECONDS
        elif self._have_all_ended():
            raise InputError(
                f"All the Slurm jobs ({', '.join(self._job_ids)}) have ended with work left. "
                f"Their logs say why; 'walltime' may be too short.\n{RESUMES}"
            )
        else:
            self._pause = min(2 * self._pause, _LONGEST_POLL_SECONDS)
        self._next_poll = time.monotonic() + self._pause

    def _have_all_ended(self) -> bool:
        command = ["squeue", "--noheader", "--format=%i", f"--jobs={','.join(self._job_ids)}"]
        try:
            listing = subprocess.run(command, capture_output=True, text=True)
        except OSError as error:
            raise InputError(f"Cannot run squeue: {error.strerror}.\n{RESUMES}") from None
        if listing.returncode != 0:
            # Slurm forgets an ended job within minutes. A busy controller says nothing of them.
            return "Invalid job id" in listing.stderr
        return not listing.stdout.strip()
