"""A script that times one fit. It runs in the solution's environment, with NumPy but no Andrey.

Its argument is a job file. It leaves result.json, and marks.npy for a graph, beside that file.
With `--serve IN OUT` it does one job after another, and answers each on the pipe OUT.
"""

from __future__ import annotations

import gc
import importlib.metadata
import importlib.util
import json
import os
import platform
import resource
import subprocess
import sys
import time
import traceback
from collections.abc import Callable
from functools import cache, partial
from itertools import islice
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

LIBRARIES = {name: name for name in ("numpy", "scipy", "numba")} | {
    "sklearn": "scikit-learn",
    "numba_cuda": "numba-cuda",
}
WARMING_FILE = "warming"  # lies beside the job file during the warm-up, for a kill to leave behind

_warmed: set[str] = set()


def load_module(name: str, path: Path) -> ModuleType:
    specification = importlib.util.spec_from_file_location(name, path)
    assert specification
    assert specification.loader
    module = sys.modules[name] = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    return module


def load_script(name: str, path: Path) -> ModuleType:
    """A user's file, which may import its neighbours."""
    if str(path.parent) not in sys.path:
        sys.path.insert(0, str(path.parent))
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    # From the source: cached bytecode misses an edit of the same length within the same second.
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    return module


class Prepared(NamedTuple):
    fit: Callable[..., Any]  # the call to time
    describe: Callable[[Any], dict[str, Any]]  # of its result
    load: Callable[[np.ndarray], Any] = np.asarray  # makes its argument


def prepare(job: dict[str, Any]) -> Prepared:
    """Do the imports."""
    params = job["params"]
    if job["package"] == "andrey" and job["of_pairs"]:
        from andrey.pairs.decision import cause_effect

        return Prepared(lambda data: answer_of(cause_effect(*data.T, **params)), dict)
    if job["package"] == "andrey":
        import andrey
        from andrey.methods.registry import METHODS

        METHODS[job["method"]].load()
        fit = partial(andrey.fit, method=job["method"], **params)
        return Prepared(partial(fit_experiments, fit) if job["told"] else fit, describe_output)
    if job["package"] == "file":
        sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
        own = load_script("own_solution", Path(job["file"]))
        return Prepared(partial(own.fit, **params), partial(decode, job))
    module = importlib.import_module(f"andrey_adapters.{job['adapter']}")
    method = module.METHODS[job["method"]]
    return Prepared(
        method.prepare(**params),
        lambda result: {"marks": method.to_marks(result)} if method.kind else {},
        method.load,
    )


def fit_experiments(
    fit: Callable[..., Any], data: np.ndarray, environment: np.ndarray, targets: Any = ()
) -> Any:
    """Andrey takes the environment as a column, and targets by their names."""
    named = {e: [f"x{j}" for j in own] for e, own in enumerate(targets) if own is not None}
    table = np.column_stack([data, environment])
    return fit(table, environment=f"x{data.shape[1]}", targets=named or None)


def keywords_of(told: dict[str, Any]) -> dict[str, Any]:
    return told and told | {"environment": np.array(told["environment"])}


def for_each_pair(judge: Callable[[np.ndarray], Any]) -> Callable[[np.ndarray], dict[str, Any]]:
    """The data hold the pairs one under another, as columns: its number, x and y."""

    def fit(data: np.ndarray) -> dict[str, Any]:
        pairs = np.split(data[:, 1:], np.flatnonzero(np.diff(data[:, 0])) + 1)
        answers = map(judge, pairs)
        return {"answers": [a if isinstance(a, dict) else {"score": float(a)} for a in answers]}

    return fit


def answer_of(result: Any) -> float | dict[str, Any]:
    """A single coefficient gives its score alone: the rest would be the default's work."""
    if result.method != "combined":
        return result.score
    return {
        "score": result.score,
        "probabilities": list(result.probabilities.values()),
        "is_decided": result.doubt is None,
    }


def describe_output(output: Any) -> dict[str, Any]:
    return {
        "marks": output.structure.to_numpy(),
        "kind": output.structure.kind,
        "params_used": dict(output.metadata["params"]),
        "confidences": confidences_of(output),
    }


def confidences_of(output: Any) -> list[tuple[Any, ...]]:
    """As in `edge_table()`, whose import of pandas would count in the peak memory."""
    place = {name: i for i, name in enumerate(output.structure.labels)}
    links, directions = (
        {pair: p for pair, p in output.attributes.get(name, {}).items() if not np.isnan(p)}
        for name in ("link", "direction")
    )
    # A result gives the chance of the arrow, and a record its chance if there is a link.
    given_link = {
        pair: min(1, p / links[pair]) for pair, p in directions.items() if links.get(pair)
    }
    return [(place[a], place[b], link, given_link.get((a, b))) for (a, b), link in links.items()]


def decode(job: dict[str, Any], matrix: Any) -> dict[str, Any]:
    encodings = importlib.import_module("andrey_adapters.marks")
    if job["encoding"] == "probabilities":
        marks, confidences = encodings.from_probabilities(matrix)
        return {"marks": marks, "confidences": confidences}
    if job["encoding"] == "adjacency":
        return {"marks": encodings.from_adjacency(matrix)}
    return {"marks": encodings.square(matrix, codes=(0, 1, 2, 3)).astype(np.int8)}


def peak_bytes(who: int = resource.RUSAGE_SELF) -> int:
    return resource.getrusage(who).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def time_function(job: dict[str, Any], folder: Path) -> dict[str, Any]:
    fit, describe, load = prepare(job)
    if job["of_pairs"]:
        fit, describe = for_each_pair(fit), dict
    identity = json.dumps([job["method"], job["params"], list(job["told"])])
    warmup = "none" if identity in _warmed else job["warmup"]
    (folder / WARMING_FILE).touch()
    if warmup != "none":
        fit(load(np.load(job["warmup_data"])), **keywords_of(job["warmup_told"]))
        _warmed.add(identity)
    data, told = np.load(job["data"]), keywords_of(job["told"])
    baseline = peak_bytes()
    if warmup == "full":
        fit(load(data), **told)
        del data  # the solution may have written to it
        data = np.load(job["data"])
    (folder / WARMING_FILE).unlink()
    data = load(data)
    if job["timed"]:
        gc.collect()
    started = time.perf_counter()
    result = fit(data, **told)
    seconds = time.perf_counter() - started
    measured = {"seconds": seconds, "peak_bytes": peak_bytes(), "baseline_bytes": baseline}
    return measured | describe(result)


def time_command(job: dict[str, Any]) -> dict[str, Any]:
    started = time.perf_counter()
    try:
        exit_code = subprocess.call(job["command"])
    except (FileNotFoundError, PermissionError) as error:
        raise ImportError(f"cannot run {Path(job['command'][0]).name}: {error.strerror}") from None
    seconds = time.perf_counter() - started
    if exit_code != 0:
        sys.exit(exit_code if exit_code > 0 else 128 - exit_code)
    if not Path(job["out"]).exists():
        raise ValueError("The command wrote no graph to {out}.")
    return {
        "seconds": seconds,
        "peak_bytes": peak_bytes(resource.RUSAGE_CHILDREN),
        **decode(job, np.loadtxt(job["out"], delimiter=",", ndmin=2)),
    }


def versions(package: str) -> dict[str, str]:
    """Of Python, the solution's package, and the numerical libraries that it loaded."""
    names = [] if package in ("file", "command", "baseline") else [package]
    names += [name for module, name in LIBRARIES.items() if module in sys.modules]
    found = {name: version for name in names for version in installed_version(name)}
    if package == "andrey":  # in a checkout, the installed metadata may be older than the code
        found["andrey"] = importlib.import_module("andrey.version").VERSION
    return {"python": platform.python_version()} | found


@cache
def installed_version(name: str) -> list[str]:
    """A list of one, or of none."""
    return [found.version for found in islice(importlib.metadata.distributions(name=name), 1)]


def run_job(job_file: Path) -> None:
    job = json.loads(job_file.read_text())
    load_module("andrey_adapters", Path(job["adapters"]) / "__init__.py")
    try:
        is_command = job["package"] == "command"
        result = time_command(job) if is_command else time_function(job, job_file.parent)
        result["status"] = "ok"
    except Exception as error:
        sys.stdout.flush()
        traceback.print_exc()
        result = describe_failure(error)
    if not job["timed"]:  # the peak may be an earlier fit's
        result |= {"peak_bytes": None, "baseline_bytes": None}
    if "marks" in result:
        np.save(job_file.with_name("marks.npy"), result.pop("marks"))
    result["versions"] = versions(job["package"])
    job_file.with_name("result.json").write_text(json.dumps(result, default=str))


def describe_failure(error: Exception) -> dict[str, Any]:
    if isinstance(error, ImportError):
        return {"status": "missing", "reason": str(error)}
    status = "memory" if isinstance(error, MemoryError) else "crash"
    return {"status": status, "reason": f"{type(error).__name__}: {error}"}


def serve(jobs: int, answers: int) -> None:
    with open(jobs) as lines:
        for line in lines:
            run_job(Path(os.fsdecode(bytes.fromhex(line))))
            sys.stdout.flush()
            os.write(answers, b"\n")


if __name__ == "__main__":
    sys.path.remove(str(Path(__file__).resolve().parent))  # its siblings must not shadow a peer's
    if sys.argv[1] == "--serve":
        serve(*map(int, sys.argv[2:]))
    else:
        run_job(Path(sys.argv[1]))
