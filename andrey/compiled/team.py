"""Processes that fill the cache together, each claiming a kernel so that no other compiles it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

_SECONDS_BETWEEN_TRIES = 0.02


class Team:
    """A claim is a lock on a file, so it ends with its process. Without a team, none is made."""

    def __init__(self) -> None:
        self._find_folder: Callable[[], Path] | None = None
        self._claims: dict[str, Any] = {}

    def join(self, find_folder: Callable[[], Path]) -> None:
        """`find_folder` gives the team's folder, and is not called until a kernel is missing."""
        self._find_folder = find_folder

    def leave(self) -> None:
        self._find_folder = None
        for name in list(self._claims):
            self.release(name)

    def claim(self, name: str) -> None:
        """Wait while another process has this claim."""
        if self._find_folder is None:
            return
        from filelock import FileLock

        try:
            lock = FileLock(self._find_folder() / name, thread_local=False)
            lock.acquire(poll_interval=_SECONDS_BETWEEN_TRIES)
        except OSError:  # a full disk, say, on which one process can still compile
            self.leave()
        else:
            self._claims[name] = lock

    def release(self, name: str) -> None:
        if lock := self._claims.pop(name, None):
            lock.release()


TEAM = Team()
