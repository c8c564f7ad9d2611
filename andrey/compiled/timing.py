"""Whether Numba is compiling, and how long it has been at it."""

import threading
import time
from typing import Any

from numba.core import event


class _Stopwatch(event.Listener):
    """It runs while any thread holds or awaits the compiler's lock."""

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


_STOPWATCH = _Stopwatch()
event.register("numba:compiler_lock", _STOPWATCH)


def is_compiling() -> bool:
    return _STOPWATCH.holders > 0


def working_time() -> float:
    """Seconds on a clock that stands still during compilation."""
    return time.monotonic() - _STOPWATCH.seconds()
