"""A script that times one fit. It runs in the solution's environment, with NumPy but no Andrey.

Its argument is a job file. It leaves result.json, and marks.npy for a graph, beside that file.
"""

from __future__ import annotations

import gc
import importlib.metadata
import importlib.util
import json
import platform
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

LIBRARIES = {name: name for name in ("numpy", "scipy", "numba")} | {"sklearn": "scikit-learn"}


def load_module(name: str, path: Path) -> ModuleType:
    specification = importlib.util.spec_from_file_location(name, path)
    assert specification
    assert specification.loader
    module = sys.modules[name] = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    return module


def prepare(job: dict[str, Any]) -> tuple[Callable[..., Any], Callable[[Any], dict[str, Any]]]:
    """Do the imports. Returns the call to time, and a function that describes its result."""
    params = job["params"]
    if job["package"] == "andrey" and job["of_pairs"]:
        from andrey.pairs.decision import cause_effect

        return lambda data: answer_of(cause_effect(*data.T, **params)), dict
    if job["package"] == "andrey":
        import andrey
        from andrey.methods.registry import METHODS

        METHODS[job["method"]].load()
        fit = andrey.fit
        return lambda data: fit(data, method=job["method"], **params), describe_output
    if job["package"] == "file":
        sys.path.insert(0, str(Path(job["file"]).parent))
        own = load_module("own_solution", Path(job["file"]))
        return lambda data: own.fit(data, **params), lambda result: {"marks": decode(job, result)}
    module = importlib.import_module(f"andrey_adapters.{job['adapter']}")
    method = module.METHODS[job["method"]]
    return (
        method.prepare(**params),
        lambda result: {"marks": method.to_marks(result)} if method.kind else {},
    )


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
    }


def decode(job: dict[str, Any], matrix: Any) -> np.ndarray:
    marks = importlib.import_module("andrey_adapters.marks")
    if job["encoding"] == "adjacency":
        return marks.from_adjacency(matrix)
    return marks.square(matrix, codes=(0, 1, 2, 3)).astype(np.int8)


def peak_bytes(who: int = resource.RUSAGE_SELF) -> int:
    return resource.getrusage(who).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def time_function(job: dict[str, Any]) -> dict[str, Any]:
    fit, describe = prepare(job)
    if job["of_pairs"]:
        fit, describe = for_each_pair(fit), dict
    if job["warmup"] != "none":
        fit(np.load(job["warmup_data"]))
    data = np.load(job["data"])
    baseline = peak_bytes()
    if job["warmup"] == "full":
        fit(data)
        del data  # the solution may have written to it
        data = np.load(job["data"])
    gc.collect()
    started = time.perf_counter()
    result = fit(data)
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
        "marks": decode(job, np.loadtxt(job["out"], delimiter=",", ndmin=2)),
    }


def versions(package: str) -> dict[str, str]:
    """Of Python, the solution's package, and the numerical libraries that it loaded."""
    names = [] if package in ("file", "command", "baseline") else [package]
    names += [name for module, name in LIBRARIES.items() if module in sys.modules]
    return {"python": platform.python_version()} | {
        name: installed.version
        for name in names
        for installed in islice(importlib.metadata.distributions(name=name), 1)
    }


def main(job_file: Path) -> None:
    job = json.loads(job_file.read_text())
    load_module("andrey_adapters", Path(job["adapters"]) / "__init__.py")
    try:
        result = (time_command if job["package"] == "command" else time_function)(job)
        result["status"] = "ok"
    except ImportError as error:
        result = {"status": "missing", "reason": str(error)}
    except Exception as error:
        status = "memory" if isinstance(error, MemoryError) else "crash"
        result = {"status": status, "reason": f"{type(error).__name__}: {error}"}
    if "marks" in result:
        np.save(job_file.with_name("marks.npy"), result.pop("marks"))
    result["versions"] = versions(job["package"])
    job_file.with_name("result.json").write_text(json.dumps(result, default=str))


if __name__ == "__main__":
    sys.path.remove(str(Path(__file__).resolve().parent))  # its siblings must not shadow a peer's
    main(Path(sys.argv[1]))
