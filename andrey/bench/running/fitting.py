"""One fit of one solution, in a process of its own."""

import json
import os
import signal
import sys
import tempfile
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from andrey.bench import worker
from andrey.bench.planning.experiments import NOTHING, Experiments
from andrey.bench.planning.solutions import ADAPTERS, ADAPTERS_FOLDER, PLACEHOLDER, Solution
from andrey.bench.records import PAIR_KIND
from andrey.bench.running import environments
from andrey.bench.running.process import Cancelled, Launch, Outcome, Waiting, run_capped
from andrey.bench.running.servers import Servers

THREAD_VARIABLES = (
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "RAYON_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
WARMUP_ROWS, WARMUP_COLUMNS = 200, 8
COMPILE_SECONDS = 600

_compiled: set[str] = set()


@dataclass(frozen=True)
class Fit:
    status: str
    reason: str | None = None
    seconds: float | None = None
    peak_bytes: int | None = None
    baseline_bytes: int | None = None
    versions: dict[str, str] = field(default_factory=dict)
    params_used: dict[str, Any] | None = None
    kind: str | None = None
    marks: np.ndarray | None = None
    answers: list[dict[str, Any]] | None = None  # one for each cause-effect pair
    confidences: list[list[Any]] | None = None
    output: str = ""  # of a failed fit


class Fitter:
    """Runs solutions on one table, which it keeps in the given scratch folder."""

    def __init__(
        self,
        values: np.ndarray,
        warmup: np.ndarray,
        scratch: Path,
        threads: int,
        cancelled: Cancelled,
        servers: Servers | None,  # None: each fit has a process of its own
        experiments: Experiments | None = None,
    ):
        self._experiments = experiments, Experiments.for_warmup(len(warmup))
        self._values, self._scratch = values, scratch
        self._threads, self._cancelled, self._servers = threads, cancelled, servers
        np.save(scratch / "data.npy", values)
        np.save(scratch / "warmup.npy", warmup)

    def fit(self, solution: Solution) -> Fit:
        identity = json.dumps([solution.method, solution.params, solution.told, self._threads])
        compiles = solution.package == "andrey" and solution.kind != PAIR_KIND
        if compiles and solution.warmup != "none" and identity not in _compiled:
            # Compiling happens once per installation. It must not count in a fit's peak memory.
            self._run(replace(solution, warmup="none", wall_seconds=COMPILE_SECONDS), "warmup.npy")
            _compiled.add(identity)
        return self._run(solution, "data.npy")

    def _run(self, solution: Solution, data_name: str) -> Fit:
        python = _interpreter(solution)
        if isinstance(python, Fit):
            return python
        isolated = solution.requirements is not None
        variables = environments.without_import_paths() if isolated else dict(os.environ)
        variables |= dict.fromkeys(THREAD_VARIABLES, str(self._threads)) | {"PYTHONHASHSEED": "0"}
        # Dask sets this for its workers, and it slows down every large allocation.
        variables.pop("MALLOC_TRIM_THRESHOLD_", None)
        with tempfile.TemporaryDirectory(dir=self._scratch) as folder:
            job_file = Path(folder, "job.json")
            job_file.write_text(json.dumps(self._job(solution, data_name, Path(folder))))
            command = [python, worker.__file__]
            launch = Launch(
                command, variables, solution.folder, memory_bytes=solution.memory_gb * 1e9
            )
            waiting = Waiting(solution.name, self._cancelled)
            if self._servers is None:
                launch = launch._replace(
                    command=[*command, job_file], wall_seconds=solution.wall_seconds
                )
                outcome = run_capped(launch, waiting)
            else:
                key = python, solution.package, solution.file, solution.memory_gb
                outcome = self._servers.run(key, launch, job_file, solution.wall_seconds, waiting)
            fit = _collect(solution, outcome, Path(folder))
            if fit.status == "ok":
                return fit
            stage = "in the warm-up: " if Path(folder, worker.WARMING_FILE).exists() else ""
            return replace(fit, reason=f"{stage}{fit.reason}", output=outcome.detail)

    def _job(self, solution: Solution, data_name: str, folder: Path) -> dict[str, Any]:
        out = folder / "graph.csv"
        return {
            "package": solution.package,
            "method": solution.method,
            "params": solution.params,
            "of_pairs": solution.kind == PAIR_KIND,
            "warmup": solution.warmup,
            "timed": self._servers is None,
            "encoding": solution.encoding,
            "adapters": str(ADAPTERS_FOLDER),
            "adapter": ADAPTERS.PACKAGES.get(solution.package),
            "file": solution.file and str(solution.file),
            "command": solution.command and self._command(solution, out),
            "data": str(self._scratch / data_name),
            "warmup_data": str(self._scratch / "warmup.npy"),
            "out": str(out),
            "told": self._told(solution, is_warmup=data_name != "data.npy"),
            "warmup_told": self._told(solution, is_warmup=True),
        }

    def _told(self, solution: Solution, *, is_warmup: bool) -> dict[str, Any]:
        """Data without experiments are given as they are, whatever the solution may be told."""
        whole, small = self._experiments
        if whole is None or solution.told == NOTHING:
            return {}
        return (small if is_warmup else whole).as_told(solution.told)

    def _command(self, solution: Solution, out: Path) -> list[str]:
        table = out.with_name("data.csv")
        header = ",".join(f"x{column}" for column in range(self._values.shape[1]))
        np.savetxt(table, self._values, fmt="%.17g", delimiter=",", header=header, comments="")
        values = {"data": str(table), "out": str(out), "threads": self._threads, **solution.params}
        texts = {k: v if isinstance(v, str) else json.dumps(v) for k, v in values.items()}
        return [PLACEHOLDER.sub(lambda match: texts[match[1]], part) for part in solution.command]


def warmup_table(values: np.ndarray) -> np.ndarray:
    """A few rows of related columns: unrelated ones would leave most of a search's code cold."""
    rows = values[:: max(1, len(values) // WARMUP_ROWS)]
    with np.errstate(invalid="ignore", divide="ignore"):
        strength = np.nan_to_num(np.atleast_2d(np.corrcoef(rows, rowvar=False)) ** 2)
    hub = strength.sum(axis=0).argmax()
    return np.ascontiguousarray(rows[:, np.sort(np.argsort(-strength[hub])[:WARMUP_COLUMNS])])


def warmup_pair(values: np.ndarray) -> np.ndarray:
    """A few rows of the first pair, its extremes among them so that neither column is constant."""
    first = values[values[:, 0] == 0]
    kept = [*range(min(len(first), WARMUP_ROWS)), *first.argmin(axis=0), *first.argmax(axis=0)]
    return first[np.unique(kept)]


def _interpreter(solution: Solution) -> str | Path | Fit:
    if solution.requirements is None:
        return solution.python or sys.executable
    place = environments.location(solution.environment_name, solution.requirements)
    return _build_once(solution.environment_name, solution.requirements, place)


@cache
def _build_once(name: str, requirements: Path, place: Path) -> Path | Fit:
    """Remembers a failure too, so that a node without a network does not try for every fit."""
    try:
        return environments.ensure(name, requirements)
    except environments.BuildError as error:
        return Fit("missing", f"its environment could not be built: {error}")


def _collect(solution: Solution, outcome: Outcome, folder: Path) -> Fit:
    over_memory = Fit("memory", f"used more than {solution.memory_gb:g} GB")
    if outcome.ending == "missing":
        return Fit("missing", f"cannot run its Python: {outcome.detail}")
    if outcome.ending == "timeout":
        reason = f"did not finish in {solution.wall_seconds:g} s"
        return Fit("timeout", reason, peak_bytes=outcome.peak_bytes)
    if outcome.ending == "memory":
        return replace(over_memory, peak_bytes=outcome.peak_bytes)
    if not outcome.succeeded or not (folder / "result.json").exists():
        code = outcome.exit_code or 0
        ending = (
            f"signal {-code} ({signal.strsignal(-code)})" if code < 0 else f"exit status {code}"
        )
        return Fit("crash", ": ".join(filter(None, [f"ended with {ending}", outcome.last_line])))
    fit = Fit(**{"kind": solution.kind, **json.loads((folder / "result.json").read_text())})
    if fit.status != "ok":
        return fit
    peak = max(fit.peak_bytes or 0, outcome.peak_bytes)
    if peak > solution.memory_gb * 1e9:  # a peak that fell between two samples
        return replace(over_memory, peak_bytes=peak)
    marks = np.load(folder / "marks.npy") if (folder / "marks.npy").exists() else None
    return replace(fit, peak_bytes=peak or None, marks=marks)
