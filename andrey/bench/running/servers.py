"""Processes that stay for many fits, for campaigns that measure accuracy alone."""

import os
import select
import time
from collections.abc import Hashable
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from andrey.bench.running.process import Guarded, Launch, Outcome, Waiting


class Server:
    """The worker script, which reads the path of a job from one pipe and answers on another."""

    def __init__(self, launch: Launch):
        with ExitStack() as stack, ExitStack() as their_ends:
            (their_jobs, self._jobs), (self._answers, their_answers) = os.pipe(), os.pipe()
            for end in (self._jobs, self._answers):
                stack.callback(os.close, end)
            for end in (their_jobs, their_answers):
                their_ends.callback(os.close, end)
            command = [*launch.command, "--serve", str(their_jobs), str(their_answers)]
            self._process = stack.enter_context(
                Guarded(launch._replace(command=command), pipes=(their_jobs, their_answers))
            )
            self.close = stack.pop_all().close
        self.is_alive = True

    def run(self, job_file: Path, wall_seconds: float, waiting: Waiting) -> Outcome:
        deadline = time.monotonic() + wall_seconds
        self._process.forget_output()
        with suppress(BrokenPipeError):  # it has ended, and its outcome says why
            os.write(self._jobs, os.fsencode(job_file).hex().encode() + b"\n")
        while not select.select([self._answers], [], [], 0.05)[0]:
            waiting.check()
            if time.monotonic() > deadline:
                self.is_alive = False
                return replace(self._process.stop(), ending="timeout")
            if self._process.has_ended():  # a child of the solution may still hold the pipe
                break
        else:
            if os.read(self._answers, 1):
                return Outcome("exited", 0, detail=self._process.output())
        self.is_alive = False
        return self._process.wait(waiting)


class Servers:
    """One thread's processes, one for each environment. A dead one is replaced when needed."""

    def __init__(self) -> None:
        self._servers: dict[Hashable, Server] = {}

    def run(
        self, key: Hashable, launch: Launch, job_file: Path, wall_seconds: float, waiting: Waiting
    ) -> Outcome:
        if key not in self._servers:
            self._servers[key] = Server(launch)
        outcome = self._servers[key].run(job_file, wall_seconds, waiting)
        if not self._servers[key].is_alive:
            self._servers.pop(key).close()
        return outcome

    def close(self) -> None:
        for server in self._servers.values():
            server.close()
