"""A virtual environment for each set of pins, built once and kept in the user's cache."""

import fcntl
import hashlib
import os
import platform
import shutil
import sys
from pathlib import Path

import platformdirs

from andrey.bench.running.process import Launch, Waiting, run_capped
from andrey.messages import say

LOCATION_VARIABLE = "ANDREY_ENVIRONMENTS"


class BuildError(Exception):
    """An environment could not be built."""


def location(name: str, requirements: Path) -> Path:
    """Where the environment belongs. New pins or another Python give it a new place."""
    root = os.environ.get(LOCATION_VARIABLE) or platformdirs.user_cache_path("andrey") / "peers"
    identity = f"{sys.implementation.cache_tag} {platform.machine()}\n".encode()
    digest = hashlib.sha256(identity + requirements.read_bytes()).hexdigest()
    return Path(root).absolute() / f"{name}-{digest[:12]}"


def ensure(name: str, requirements: Path) -> Path:
    """The environment's interpreter, after building the environment if need be."""
    folder = location(name, requirements)
    python, complete = folder / "bin" / "python", folder / "complete"
    if complete.exists() and python.exists():
        return python
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with folder.with_name(f"{folder.name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # workers that share a disk build it only once
            if not (complete.exists() and python.exists()):
                say(f"Building the environment for {name}, once, in {folder}")
                _build(folder, requirements)
                complete.touch()
    except OSError as error:
        raise BuildError(f"cannot write {folder}: {error.strerror}") from None
    return python


def without_import_paths() -> dict[str, str]:
    """The process environment, less what would let outside packages shadow the pinned ones."""
    return {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}


def _build(folder: Path, requirements: Path) -> None:
    steps: list[list[str | Path]] = [
        [sys.executable, "-m", "venv", "--clear", folder],
        [folder / "bin" / "python", "-m", "pip", "install", "--no-input", "-q", "-r", requirements],
    ]
    for step in steps:
        outcome = run_capped(
            Launch(step, without_import_paths(), requirements.parent), Waiting(folder.name)
        )
        if not outcome.succeeded:
            shutil.rmtree(folder, ignore_errors=True)
            say(outcome.detail.strip())
            errors = [line for line in outcome.detail.splitlines() if line.startswith("ERROR")]
            raise BuildError(errors[-1] if errors else outcome.last_line)
