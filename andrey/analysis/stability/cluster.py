"""Fitting the halves on the workers of a Dask scheduler."""

import pickle
import warnings
from typing import Any

from andrey.analysis.stability.refits import Refitter, progress_line
from andrey.cluster import announce_wait, code_version, require_same_code
from andrey.errors import InputError
from andrey.graphs.frequencies import Refit
from andrey.messages import say
from andrey.workers import Progress


def refit_on_cluster(refitter: Refitter, resamples: int, client: Any) -> list[Refit | str]:
    from distributed import as_completed

    announce_wait(client)
    # The scheduler keeps a task's arguments, and can make its result again if a worker dies.
    # Scattered data would die with the worker.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        shared = client.submit(_unpack, pickle.dumps(refitter), code_version(), pure=False)
    futures = [
        client.submit(_fit, shared, number, code_version(), pure=False, retries=2)
        for number in range(resamples)
    ]
    outcomes, progress = {}, Progress()
    try:
        for future in as_completed(futures, loop=client.loop):
            outcomes[future.key] = future.result()
            if progress.is_due():
                say(progress_line(len(outcomes), resamples))
        return [outcomes[future.key] for future in futures]
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"The cluster failed: {type(error).__name__}: {error}") from None
    finally:
        client.cancel([shared, *futures])


def _unpack(pickled: bytes, version: str) -> Refitter:
    require_same_code(version)
    return pickle.loads(pickled)


def _fit(refitter: Refitter, number: int, version: str) -> Refit | str:
    require_same_code(version)
    return refitter.fit(number)
