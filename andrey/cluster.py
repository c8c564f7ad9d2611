"""Reaching a Dask cluster, and making sure that its workers run the caller's code."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from andrey.errors import InputError
from andrey.messages import say
from andrey.version import VERSION

_CONNECT_SECONDS = 10


def import_extra(name: str) -> ModuleType:
    try:
        return import_module(name)
    except ModuleNotFoundError:
        raise InputError(
            f"A cluster needs the package {name}. "
            'In a clone of Andrey, run: pip install ".[cluster]"'
        ) from None


@contextmanager
def connected(scheduler: Any) -> Iterator[Any]:
    """A client for an address or a cluster. The caller's own client is used, and left open."""
    distributed = import_extra("distributed")
    if isinstance(scheduler, distributed.Client):
        yield scheduler
        return
    if not scheduler:  # Dask would start a cluster, or look for one in its configuration
        raise InputError(f"scheduler must be the address of a Dask scheduler, not {scheduler!r}.")
    try:
        client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {scheduler}: {error}") from None
    with client:
        yield client


def announce_wait(client: Any) -> None:
    if not client.nthreads():
        say("Waiting for workers.")


@cache
def code_version() -> str:
    """The version and a digest of the source, since two commits can share a version."""
    root = Path(__file__).parent
    sources = {path.relative_to(root).as_posix(): path for path in root.rglob("*.py")}
    # A wheel has these two inside the package, and a clone beside it.
    for name in ("adapters", "campaigns"):
        folder = Path(import_module(f"andrey.{name}").__path__[0])
        sources |= {
            path.relative_to(folder.parent).as_posix(): path for path in folder.rglob("*.py")
        }
    digest = hashlib.sha256()
    for name in sorted(sources):
        digest.update(f"{name}\n{sources[name].read_text('utf-8')}".encode())
    return f"{VERSION} (source {digest.hexdigest()[:10]})"


def require_same_code(callers_version: str) -> None:
    """To be called on a worker."""
    if callers_version != code_version():
        raise InputError(
            f"A worker has Andrey {code_version()}, and the caller {callers_version}. "
            "Install the same code on both, and start the workers again."
        )
