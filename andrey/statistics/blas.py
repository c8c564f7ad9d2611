"""Keeping many small matrix products on one thread.

Threads of the BLAS wait for each other after every product. On a busy machine, or where NumPy's
and SciPy's copies of the BLAS take turns, that can cost thirty times the work itself.
"""

import contextlib
import functools
import threading
from collections.abc import Iterator
from typing import Any

_lock = threading.Lock()
_users: list[Any] = []  # the limit in force, once for each thread that is under it


@contextlib.contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit holds for the whole process, so the last thread to leave lifts it."""
    with _lock:
        _users.append(_users[0] if _users else _libraries().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _lock:
            limit = _users.pop()
            if not _users:
                limit.restore_original_limits()


@functools.cache
def _libraries() -> Any:
    import scipy.linalg  # noqa: F401  Only a library that is loaded can be found.
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
