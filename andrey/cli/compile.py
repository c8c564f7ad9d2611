import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import click

from andrey.cli.options import parameter_options, parse_parameters
from andrey.errors import InputError
from andrey.messages import say


@click.command()
@parameter_options(["threads"])
def compile(**options: str | None) -> None:
    """Compile the methods for this machine now, so that no later command waits for that.

    For an image or a cluster, set NUMBA_CACHE_DIR to a folder that its users can read.
    """
    from andrey.warming.processes import ALL, exercising
    from andrey.workers import thread_budget

    threads = thread_budget(parse_parameters(options).get("threads"))
    say("Compiling for this machine. That takes about a minute.")
    with ExitStack() as ending:
        folder = Path(ending.enter_context(tempfile.TemporaryDirectory(prefix="andrey-")))

        def exercise(name: str) -> None:
            process = ending.enter_context(exercising(folder, [name], subprocess.PIPE))
            errors = process.communicate()[1].strip()
            if process.returncode:
                raise InputError(f"Compiling stopped at {name!r}: {errors.rpartition(chr(10))[2]}")

        pool = ThreadPoolExecutor(threads)
        try:
            for done, _ in enumerate(pool.map(exercise, ALL), 1):
                say(f"Compiled {done} of {len(ALL)} parts.")
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
