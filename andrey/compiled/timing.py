"""Whether Numba is compiling, and how long it has been at it."""

import threading
import time
from typing import Any

from numba.core import event


class _Stopwatch(event.Listener):
    """It runs while any thread is within one kind of Numba's events."""

    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._started = self._finished_seconds = 0.0
        self.holders = 0

    def on_start(self, _: Any) -> None:
        with self._guard:
            if self.holders == 0:
                self._started = time.monotonic()
            self.holders += 1

    def on_end(self, _: Any) -> None:
        with self._guard:
            self.holders -= 1
            if self.holders == 0:
                self._finished_seconds += time.monotonic() - self._started

    def seconds(self) -> float:
        with self._guard:
            running = time.monotonic() - self._started if self.holders else 0.0
            return self._finished_seconds + running


# The lock is also held to load a kernel from the cache, which is no work, but no compiling either.
_LOCKED, _COMPILING = _Stopwatch(), _Stopwatch()
event.register("numba:compiler_lock", _LOCKED)
event.register("numba:compile", _COMPILING)


def is_compiling() -> bool:
    return _COMPILING.holders > 0


def working_time() -> float:
    """Seconds on a clock that stands still during compilation."""
    return time.monotonic() - _LOCKED.seconds()
