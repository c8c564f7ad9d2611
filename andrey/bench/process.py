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
from typing import Literal

from andrey.messages import say

Cancelled = Callable[[], bool]

_OUTPUT_TAIL_BYTES = 4000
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


def run_capped(
    command: Sequence[str | Path],
    *,
    label: str,
    environment: dict[str, str],
    folder: Path,
    wall_seconds: float = math.inf,
    memory_bytes: float = math.inf,
    cancelled: Cancelled = lambda: False,
) -> Outcome:
    """Run to the end or to a cap. However this process ends, the command's tree ends with it."""
    order = {"command": command, "environment": environment, "folder": folder}
    caps = {"wall_seconds": wall_seconds, "memory_bytes": memory_bytes}
    with (
        tempfile.TemporaryFile() as output,
        subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("guard.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=output,
            start_new_session=True,
        ) as guard,
    ):
        assert guard.stdin
        assert guard.stdout
        try:
            guard.stdin.write(json.dumps(order | caps, default=str).encode() + b"\n")
            guard.stdin.flush()
            _wait(guard, label, cancelled)
        finally:
            guard.stdin.close()
            guard.wait()
        output.seek(max(0, output.seek(0, os.SEEK_END) - _OUTPUT_TAIL_BYTES))
        tail = output.read().decode(errors="replace")
        if guard.returncode != 0:
            # Job schedulers signal every process of a job. That is no fault of the solution.
            raise CancelledError(f"The process that enforces the caps was stopped. {tail}".strip())
        return Outcome(**{"detail": tail, **json.load(guard.stdout)})


def _wait(guard: subprocess.Popen[bytes], label: str, cancelled: Cancelled) -> None:
    started, next_notice = time.monotonic(), _NOTICE_SECONDS
    while guard.poll() is None:
        if cancelled():
            raise CancelledError
        if time.monotonic() - started >= next_notice:
            say(f"{label}: still running after {next_notice} s")
            next_notice += _NOTICE_SECONDS
        with suppress(subprocess.TimeoutExpired):
            guard.wait(0.25)
