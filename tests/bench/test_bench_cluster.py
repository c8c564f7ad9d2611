import json
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import psutil
import pytest

import andrey
from andrey.bench.planning.campaign import load_campaign
from andrey.bench.running.cluster import run_on_scheduler
from andrey.bench.running.runner import run_campaign

OWN = 'file = "threshold.py"\nkind = "cpdag"\n'
DATA = 'regime = "linear_gauss_er"\nd = [4, 6]\nseeds = [0, 1]'
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
STALL_ONCE = """
try:
    with open("pids", "x") as file:
        file.write(str(os.getpid()))
    time.sleep(600)
except FileExistsError:
    return np.zeros((data.shape[1],) * 2)
"""


def start_scheduler(study):
    file = study.folder / "scheduler.json"
    study.start(
        "-m", "dask", "scheduler", *LOOPBACK, "--port", 0, "--scheduler-file", file, **QUIET
    )
    study.wait_for(lambda: file.exists() and file.read_text().endswith("}"))
    return json.loads(file.read_text())["address"]


def start_worker(study, address, *options):
    arguments = "worker", address, *LOOPBACK, "--no-nanny", "--nthreads", 2, *options
    return study.start("-m", "dask", *arguments, **QUIET)


def test_a_bootstrap_outlives_the_only_worker_that_had_its_table(study):
    data = andrey.data.simulate("linear_gauss_er", d=6, n=200).data
    expected = andrey.bootstrap(data, method="pc", resamples=10)
    stall = study.write(
        "stall.py",
        """
        import os, pathlib, time
        from andrey.analysis.stability.refits import Refitter

        def fit(self, number, fit=Refitter.fit):
            if number == 5:
                pathlib.Path("pids").write_text(str(os.getpid()))
                time.sleep(600)
            return fit(self, number)

        Refitter.fit = fit
        """,
    )
    address = start_scheduler(study)
    doomed = start_worker(study, address, "--preload", stall)
    pool = ThreadPoolExecutor()
    found = pool.submit(andrey.bootstrap, data, method="pc", resamples=10, scheduler=address)
    pool.shutdown(wait=False)
    assert study.announced_pids() == [doomed.pid]
    doomed.kill()
    start_worker(study, address)
    assert found.result(timeout=180).to_json() == expected.to_json()


def test_a_worker_with_other_source_of_the_same_version_is_refused(study):
    copy = study.folder / "andrey"  # `python -m` finds it there, before any other copy
    shutil.copytree(Path(andrey.__file__).parent, copy)
    with (copy / "errors.py").open("a") as source:
        source.write("LATER = True\n")
    address = start_scheduler(study)
    start_worker(study, address)
    data = andrey.data.simulate("linear_gauss_er", d=4, n=200).data
    with pytest.raises(andrey.InputError, match="Install the same code"):
        andrey.bootstrap(data, method="pc", resamples=2, scheduler=address)
    executor = partial(run_on_scheduler, address)
    with pytest.raises(andrey.InputError, match="Install the same code"):
        run_campaign(load_campaign(study.campaign(OWN)), study.out, executor=executor)


def test_records_equal_a_local_run_s_although_a_worker_is_killed(study):
    hungry = study.method("hungry", "raise MemoryError")
    path = study.campaign(
        OWN + "repeats = 2", study.method("stalls", STALL_ONCE), hungry, data=DATA
    )
    address = start_scheduler(study)
    workers = [start_worker(study, address) for _ in range(2)]
    client = study.andrey("bench", "run", path, "--out", study.out, "--scheduler", address)

    (stalled,) = study.announced_pids()
    ancestors = {process.pid for process in psutil.Process(stalled).parents()}
    (busy,) = [worker for worker in workers if worker.pid in ancestors]
    busy.kill()
    errors = client.communicate(timeout=180)[1]

    assert client.returncode == 0, errors
    assert study.wait_until_gone([stalled])
    local = run_campaign(load_campaign(path), study.folder / "local")
    assert [r.status for r in local if r.solution == "hungry"] == ["memory"] * 2 + ["skipped"] * 2
    assert study.results() == study.results(study.folder / "local")


def test_ctrl_c_stops_the_fit_on_the_worker(study):
    path = study.campaign(study.method("stalls", STALL_ONCE))
    address = start_scheduler(study)
    worker = start_worker(study, address)
    client = study.andrey("bench", "run", path, "--out", study.out, "--scheduler", address)
    pids = study.announced_pids()
    client.send_signal(signal.SIGINT)
    errors = client.communicate(timeout=60)[1]
    assert (client.returncode, "Traceback" in errors) == (130, False)
    assert study.wait_until_gone(pids)
    assert worker.poll() is None


@pytest.fixture
def slurm_path(study):
    """A PATH whose sbatch runs the job here, whose squeue lists it and whose scancel ends it."""
    sbatch = """
    import shutil, subprocess as s, sys
    script = shutil.copy(sys.argv[1], "job.sh")
    job = s.Popen(["bash", script], stdout=s.DEVNULL, stderr=s.DEVNULL, start_new_session=True)
    open("job", "w").write(str(job.pid))
    print("Submitted batch job", job.pid)
    """
    scancel = """
    import contextlib, os, sys
    with contextlib.suppress(ProcessLookupError):
        os.killpg(int(sys.argv[1]), 9)
    """
    squeue = """
    import psutil, sys
    job = int(sys.argv[-1].removeprefix("--jobs="))
    if not psutil.pid_exists(job):
        sys.exit("slurm_load_jobs error: Invalid job id specified")
    if psutil.Process(job).status() != psutil.STATUS_ZOMBIE:
        print(job)
    """
    (study.folder / "bin").mkdir()
    for name, text in [("sbatch", sbatch), ("scancel", scancel), ("squeue", squeue)]:
        study.write(f"bin/{name}", f"    #!{sys.executable}{text}").chmod(0o755)
    return f"{study.folder / 'bin'}{os.pathsep}{os.environ['PATH']}"


def run_under_slurm(study, slurm_path, path):
    options = 'jobs = 5\nqueue = "short"\nscheduler_options = {idle_timeout = "1h"}'
    site = {
        "DASK_JOBQUEUE__SLURM__SCHEDULER_OPTIONS": repr({"host": "127.0.0.1"}),
        "DASK_JOBQUEUE__SLURM__WORKER_EXTRA_ARGS": repr(["--host", "127.0.0.1"]),
    }
    arguments = "run", path, "--out", study.out, "--slurm", study.write("slurm.toml", options)
    return study.andrey("bench", *arguments, env=os.environ | site | {"PATH": slurm_path})


def test_slurm_jobs_are_submitted_used_and_cancelled(study, slurm_path):
    study.out = study.folder / "the lab's runs"
    path = study.campaign(OWN, top="threads = 2\nmemory_gb = 1")
    client = run_under_slurm(study, slurm_path, path)
    errors = client.communicate(timeout=180)[1]

    assert client.returncode == 0, errors
    script = (study.folder / "job.sh").read_text()
    for part in ("#SBATCH -p short", "--cpus-per-task=2", "--mem=3G", "tls://127.0.0.1"):
        assert part in script
    assert "--no-dashboard --dashboard-address 127.0.0.1:0 --host 127.0.0.1" in script
    assert [json.loads(line)["status"] for line in study.results()] == ["ok"]
    assert [file.name for file in study.out.iterdir()] == ["records.jsonl"]
    assert study.wait_until_gone([int((study.folder / "job").read_text())])


def test_ctrl_c_cancels_the_slurm_jobs(study, slurm_path):
    client = run_under_slurm(study, slurm_path, study.campaign(study.method("stalls", STALL_ONCE)))
    pids = study.announced_pids()
    client.send_signal(signal.SIGINT)
    errors = client.communicate(timeout=120)[1]
    assert (client.returncode, "Traceback" in errors) == (130, False), errors
    assert study.wait_until_gone([*pids, int((study.folder / "job").read_text())])


def test_a_job_that_slurm_refuses_is_an_error(study, slurm_path):
    study.write("bin/sbatch", f"#!{sys.executable}\nraise SystemExit('invalid partition')")
    client = run_under_slurm(study, slurm_path, study.campaign(OWN))
    errors = client.communicate(timeout=120)[1]
    assert (client.returncode, "Traceback" in errors) == (2, False), errors
    assert "invalid partition" in errors
    assert [file.name for file in study.out.iterdir()] == ["records.jsonl"]


def test_a_run_whose_jobs_have_all_died_ends(study, slurm_path):
    client = run_under_slurm(study, slurm_path, study.campaign(study.method("stalls", STALL_ONCE)))
    study.announced_pids()
    os.killpg(int((study.folder / "job").read_text()), signal.SIGKILL)
    errors = client.communicate(timeout=120)[1]
    assert (client.returncode, "Traceback" in errors) == (2, False), errors
    assert "have ended with work left" in errors
