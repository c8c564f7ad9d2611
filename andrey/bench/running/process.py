"""Running a command with caps on the wall time and the memory of its whole process tree."""

import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, Self

from andrey.messages import say

Cancelled = Callable[[], bool]

_OUTPUT_TAIL_BYTES = 100_000
_NOTICE_SECONDS = 30


class CancelledError(Exception):
    """Whoever asked for the work no longer wants it."""


@dataclass(frozen=True)
class Outcome:
    ending: Literal["exited", "timeout", "memory", "missing"]
    exit_code: int | None = None  # negative: the signal that ended it
    peak_bytes: int = 0  # sampled, so a brief peak can be missed
    detail: str = ""  # the end of its output, or why it could not start

    @property
    def succeeded(self) -> bool:
        return self.ending == "exited" and self.exit_code == 0

    @property
    def last_line(self) -> str:
        return self.detail.strip().rpartition("\n")[2].strip()


class Launch(NamedTuple):
    command: Sequence[str | Path]
    environment: dict[str, str]
    folder: Path
    wall_seconds: float = math.inf
    memory_bytes: float = math.inf


class Waiting:
    """Called now and then during a wait, it gives notice of a long one and ends a cancelled one."""

    def __init__(self, label: str, cancelled: Cancelled = lambda: False):
        self._label, self._cancelled = label, cancelled
        self._started, self._next_notice = time.monotonic(), _NOTICE_SECONDS

    def check(self) -> None:
        if self._cancelled():
            raise CancelledError
        if time.monotonic() - self._started >= self._next_notice:
            say(f"{self._label}: still running after {self._next_notice} s")
            self._next_notice += _NOTICE_SECONDS


class Guarded:
    """A command under caps. However this process ends, the command's tree ends with it."""

    def __init__(self, launch: Launch, pipes: tuple[int, ...] = ()):
        self._output = tempfile.TemporaryFile("a+b", buffering=0)
        self._guard = subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("guard.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._output,
            pass_fds=pipes,
            start_new_session=True,
        )
        self._order = launch._asdict() | {"pipes": pipes}

    def __enter__(self) -> Self:
        assert self._guard.stdin
        self._guard.stdin.write(json.dumps(self._order, default=str).encode() + b"\n")
        self._guard.stdin.flush()
        return self

    def __exit__(self, *_: object) -> None:
        with self._output, self._guard:
            self._end()

    def has_ended(self) -> bool:
        return self._guard.poll() is not None

    def wait(self, waiting: Waiting) -> Outcome:
        while not self.has_ended():
            waiting.check()
            with suppress(subprocess.TimeoutExpired):
                self._guard.wait(0.25)
        return self.stop()

    def stop(self) -> Outcome:
        self._end()
        if self._guard.returncode != 0:
            # Job schedulers signal every process of a job. That is no fault of the solution.
            stopped = f"The process that enforces the caps was stopped. {self.output()[-4000:]}"
            raise CancelledError(stopped.strip())
        assert self._guard.stdout
        return Outcome(**{"detail": self.output(), **json.load(self._guard.stdout)})

    def output(self) -> str:
        """The end of what the command has printed."""
        self._output.seek(max(0, self._output.seek(0, os.SEEK_END) - _OUTPUT_TAIL_BYTES))
        return self._output.read().decode(errors="replace")

    def forget_output(self) -> None:
        self._output.truncate(0)
        self._output.seek(0)

    def _end(self) -> None:
        assert self._guard.stdin
        self._guard.stdin.close()
        self._guard.wait()


def run_capped(launch: Launch, waiting: Waiting) -> Outcome:
    """Run to the end or to a cap."""
    with Guarded(launch) as process:
        return process.wait(waiting)
