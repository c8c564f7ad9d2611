"""A script that runs one command under caps and leaves none of its processes behind.

It reads the arguments of `supervise` as one line of JSON, and prints the outcome as another. It is
a process of its own so that it outlives a harness killed with SIGKILL: its standard input then
closes, which it takes as the order to stop.
"""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

POLL_SECONDS = 0.1


def process_tree(leader: int, known: set[psutil.Process]) -> set[psutil.Process]:
    """The live processes in the leader's session, and any that descend from a known one."""
    tree = {process for process in known if process.is_running()}
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            if os.getsid(pid) == leader:
                tree.add(psutil.Process(pid))
    for process in list(tree):
        with suppress(psutil.Error):
            if process.ppid() not in {member.pid for member in tree}:
                tree.update(process.children(recursive=True))
    return tree


def resident_bytes(tree: set[psutil.Process]) -> int:
    total = 0
    for process in tree:
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total


def supervise(
    command: list[str],
    environment: dict[str, str],
    folder: str,
    wall_seconds: float,
    memory_bytes: float,
    pipes: list[int],
) -> dict[str, object]:
    deadline = time.monotonic() + wall_seconds
    ended = threading.Event()
    for stop_signal in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(stop_signal, lambda *_: sys.exit(1))
    try:
        child = subprocess.Popen(
            command,
            env=environment,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
            pass_fds=pipes,
            start_new_session=True,
        )
    except OSError as error:
        return {"ending": "missing", "detail": error.strerror}

    def end_after(wait: Callable[[], object]) -> None:
        wait()
        ended.set()

    tree: set[psutil.Process] = set()
    ending, peak = "exited", 0
    try:
        for wait in (child.wait, lambda: os.read(sys.stdin.fileno(), 1)):
            threading.Thread(target=end_after, args=(wait,), daemon=True).start()
        while ending == "exited" and not ended.wait(POLL_SECONDS):
            tree = process_tree(child.pid, tree)
            peak = max(peak, resident_bytes(tree))
            if peak > memory_bytes:
                ending = "memory"
            elif time.monotonic() > deadline:
                ending = "timeout"
    finally:
        tree = process_tree(child.pid, tree)
        with suppress(OSError):
            os.killpg(child.pid, signal.SIGKILL)
        for process in tree:
            with suppress(psutil.Error):
                process.kill()
    return {"ending": ending, "exit_code": child.wait(), "peak_bytes": peak}


if __name__ == "__main__":
    print(json.dumps(supervise(**json.loads(input()))))
