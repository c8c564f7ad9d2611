"""Showing how far long work has got: a bar on a terminal, and elsewhere a line now and then."""

import threading
import time
from typing import Any

from andrey.compiled.timing import is_compiling, working_time
from andrey.messages import is_on_terminal, say

_SECONDS_BETWEEN_FRAMES = 0.2
_LEAST_SHARE = 0.02  # less says nothing of the time left


class Meter:
    """For one run of a task. `total` is its work in all, if that is known."""

    _bar: Any = None  # one for the process, and it belongs to the main thread

    def __init__(self, total: float | None) -> None:
        self._total, self._started, self._drawn = total, working_time(), 0.0
        self.has_bar = threading.current_thread() is threading.main_thread() and is_on_terminal()

    def show(self, text: str, done: int) -> None:
        share = min(done / self._total, 1.0) if self._total else None
        if is_compiling():
            text, share = "Still compiling.", None
        elif share is not None and _LEAST_SHARE <= share < 1:
            left = (working_time() - self._started) * (1 - share) / share
            text = f"{text}; about {duration(left)} left"
        if self.has_bar:
            self._draw(text, share)
        elif Meter._bar is None:
            say(text)

    def close(self) -> None:
        if self.has_bar and Meter._bar is not None:
            Meter._bar.close()
            Meter._bar = None

    def _draw(self, text: str, share: float | None) -> None:
        from tqdm import tqdm

        if time.monotonic() - self._drawn < _SECONDS_BETWEEN_FRAMES:
            return
        self._drawn = time.monotonic()
        if Meter._bar is None:
            Meter._bar = tqdm(total=1, leave=False, dynamic_ncols=True, bar_format="{desc}")
        Meter._bar.bar_format = "{desc}" if share is None else "|{bar:20}| {desc}"
        Meter._bar.n = share or 0
        Meter._bar.set_description_str(text)


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:,.0f} h"
