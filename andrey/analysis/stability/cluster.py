"""Fitting the halves on the workers of a Dask scheduler."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from andrey.analysis.stability.refits import Refit, Refitter, progress_line
from andrey.errors import InputError
from andrey.messages import say
from andrey.version import VERSION
from andrey.workers import Progress

_CONNECT_SECONDS = 10


@contextmanager
def connected(scheduler: Any) -> Iterator[Any]:
    """A client for an address or a cluster. The caller's own client is used, and left open."""
    try:
        import distributed
    except ModuleNotFoundError:
        raise InputError(
            "A scheduler needs the package distributed. "
            'In a clone of Andrey, run: pip install ".[cluster]"'
        ) from None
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


def refit_on_cluster(refitter: Refitter, resamples: int, client: Any) -> list[Refit | str]:
    from distributed import as_completed

    if not client.nthreads():
        say("Waiting for workers.")
        client.wait_for_workers(1)
    shared = client.scatter(refitter, hash=False)
    futures = [client.submit(_fit, shared, n, pure=False, retries=2) for n in range(resamples)]
    progress = Progress()
    try:
        for done, future in enumerate(as_completed(futures, loop=client.loop), 1):
            future.result()
            if progress.is_due():
                say(progress_line(done, resamples))
        return client.gather(futures)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"The cluster failed: {type(error).__name__}: {error}") from None
    finally:
        client.cancel(futures)


def _fit(refitter: Refitter, number: int) -> Refit | str:
    if refitter.version != VERSION:
        raise InputError(f"A worker has Andrey {VERSION}, and the caller {refitter.version}.")
    return refitter.fit(number)
