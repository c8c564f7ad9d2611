"""Running kernels on threads while the calling thread shows progress and listens for Ctrl-C."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numba
import numpy as np
from numba.extending import intrinsic

from andrey.compiled.timing import working_time
from andrey.meter import Meter

_SECONDS_OF_SILENCE = 2.0  # at the start
_SECONDS_BETWEEN_REPORTS = 5.0
_SECONDS_BETWEEN_LOOKS = 0.02


class Worker(NamedTuple):
    """What a kernel knows of the thread that runs it."""

    number: int  # from 0 to team - 1
    team: int  # how many workers share the task
    stop: np.ndarray  # one flag, shared by the team; read it with `must_stop`
    done: np.ndarray  # one count of this worker's own, in the task's unit of work


# Never told to stop, and nobody reads its count.
_UNWATCHED = Worker(0, 1, np.zeros(1, np.int64), np.zeros(1, np.int64))


@dataclass
class EarlyEnd:
    """Lets the command line run out every clock, once a search has a graph to give."""

    is_possible: bool = False
    is_asked: bool = False


EARLY_END = EarlyEnd()


def thread_budget(threads: int | None) -> int:
    """The threads to use: as asked, or else `NUMBA_NUM_THREADS`, which defaults to every core."""
    return threads or numba.config.NUMBA_NUM_THREADS


def run_briefly(task: Callable[[Worker], object]) -> None:
    """Run a task too short to be worth a thread."""
    task(_UNWATCHED)


def run_alone(
    task: Callable[[Worker], object],
    is_brief: bool,
    report: Callable[[int], str],
    *,
    clock: "Clock | None" = None,
) -> None:
    """Run a task that one worker does."""
    if is_brief:
        run_briefly(task)
    else:
        run_team(task, 1, report, clock=clock)


def run_team(
    task: Callable[[Worker], object],
    team: int,
    report: Callable[[int], str],
    *,
    clock: "Clock | None" = None,
    total: float | None = None,
) -> None:
    """Run `task` once per worker and wait. `report` words the progress, given the work done.

    With the `total` of the work, the time left is estimated.

    Workers are told to stop when the `clock` runs out. Short runs that make up one long one share
    a clock, so that they report too.
    """
    stop = np.zeros(1, np.int64)
    # A cache line for each count, so that counting does not make the cores wait for each other.
    counts = np.zeros((team, 16), np.int64)
    failures: list[BaseException] = []

    def work(number: int) -> None:
        try:
            task(Worker(number, team, stop, counts[number, :1]))
        except BaseException as failure:
            failures.append(failure)
            stop[0] = 1

    # Daemons, because one may be compiling, and Ctrl-C must not wait for that.
    threads = [threading.Thread(target=work, args=(n,), daemon=True) for n in range(team)]
    clock, meter = clock or Clock(), Meter(total)
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            while thread.is_alive():
                thread.join(_SECONDS_BETWEEN_LOOKS)
                if clock.has_run_out():
                    stop[0] = 1
                if clock.is_long() if meter.has_bar else clock.is_due():
                    done = int(counts.sum())
                    meter.show(report(done), done)
    finally:
        stop[0] = 1
        meter.close()
    if failures:
        raise failures[0]


def run_here(
    task: Callable[[Worker], object], report: Callable[[int], str], total: float | None = None
) -> None:
    """Run Python code on the calling thread, which a user's function may need, showing progress."""
    worker = Worker(0, 1, np.zeros(1, np.int64), np.zeros(1, np.int64))
    ended = threading.Event()

    def watch() -> None:
        meter = Meter(total)
        while not ended.wait(_SECONDS_BETWEEN_REPORTS):
            done = int(worker.done[0])
            meter.show(report(done), done)

    threading.Thread(target=watch, daemon=True).start()
    try:
        task(worker)
    finally:
        ended.set()


class Progress:
    """A clock that comes due every few seconds, so that short work prints nothing."""

    def __init__(self) -> None:
        self._first = self._next = time.monotonic() + _SECONDS_OF_SILENCE

    def is_long(self) -> bool:
        return time.monotonic() >= self._first

    def is_due(self) -> bool:
        now = time.monotonic()
        if now < self._next:
            return False
        self._next = now + _SECONDS_BETWEEN_REPORTS
        return True


class Clock(Progress):
    """That of a whole fit, with any time limit. Compiling does not count against the limit."""

    def __init__(self, time_limit: float | None = None) -> None:
        super().__init__()
        self.is_limited = time_limit is not None
        self._deadline = math.inf if time_limit is None else working_time() + time_limit

    def has_run_out(self) -> bool:
        return EARLY_END.is_asked or (self.is_limited and self.seconds_left() < 0)

    def seconds_left(self) -> float:
        return self._deadline - working_time()

    def share(self, fraction: float) -> "Clock":
        """A clock for one stage, which may take this much of the time that is left."""
        if not self.is_limited:
            return self
        return Clock(fraction * self.seconds_left())


@intrinsic
def must_stop(typing_context: Any, stop: Any) -> Any:
    """Read `Worker.stop` atomically: a plain read could be hoisted out of the loop it guards."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flags = context.make_array(signature.args[0])(context, builder, arguments[0])
        flag = builder.load_atomic(flags.data, "monotonic", 8)
        return builder.icmp_signed("!=", flag, flag.type(0))

    return numba.boolean(stop), generate
