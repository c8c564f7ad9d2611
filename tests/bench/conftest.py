import json
import os
import subprocess
import sys
import textwrap
import time

import psutil
import pytest

from andrey.bench.records import Record

MACHINE_DEPENDENT = ("run_id", "seconds", "peak_bytes", "baseline_bytes")

THRESHOLD_METHOD = """
import numpy as np

def fit(data, threshold=0.3):
    related = np.abs(np.corrcoef(data, rowvar=False)) > threshold
    np.fill_diagonal(related, False)
    return related.astype(int)
"""


class Study:
    """A folder for a campaign and its files, and the ways to run it."""

    def __init__(self, folder):
        self.folder, self.out = folder, folder / "out"
        self.started = []
        self.write("threshold.py", THRESHOLD_METHOD)

    def write(self, name, text):
        (self.folder / name).write_text(textwrap.dedent(text))
        return self.folder / name

    def campaign(self, *solutions, top="", data='regime = "linear_gauss_er"\nd = 5\nseeds = 0'):
        tables = "".join(f"\n[[solutions]]\n{textwrap.dedent(text)}" for text in solutions)
        return self.write("study.toml", f"format_version = 1\n{top}\n[[data]]\n{data}\n{tables}")

    def method(self, name, body, settings=""):
        """The campaign's lines for a method whose fit() has the given body."""
        imports = "import os, pathlib, subprocess, sys, time\nimport numpy as np\n"
        self.write(f"{name}.py", f"{imports}def fit(data):\n{_indented(body)}")
        return f'file = "{name}.py"\nkind = "cpdag"\nwarmup = "none"\n{settings}'

    def start(self, *command, **options):
        options.setdefault("env", os.environ | {"TMPDIR": str(self.folder)})
        process = subprocess.Popen([sys.executable, *map(str, command)], cwd=self.folder, **options)
        self.started.append(process)
        return process

    def andrey(self, *arguments, **options):
        options |= {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return self.start("-m", "andrey", *arguments, **options)

    def wait_for(self, condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not (value := condition()):
            assert time.monotonic() < deadline, "the awaited state never came"
            time.sleep(0.02)
        return value

    def announced_pids(self):
        """Waits for a method to write its process ids to the file `pids`."""
        path = self.folder / "pids"
        return [
            int(pid) for pid in self.wait_for(lambda: path.exists() and path.read_text()).split()
        ]

    def wait_until_gone(self, pids):
        def gone(pid):
            try:
                return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
            except psutil.NoSuchProcess:
                return True

        return self.wait_for(lambda: all(map(gone, pids)), seconds=20)

    def results(self, folder=None):
        """What was recorded, less what depends on the machine, in a fixed order."""
        paths = (folder or self.out).glob("*.jsonl")
        records = [json.loads(line) for path in paths for line in path.read_text().splitlines()]
        return sorted(json.dumps(record | dict.fromkeys(MACHINE_DEPENDENT)) for record in records)


def _indented(body):
    return textwrap.indent(textwrap.dedent(body), "    ")


@pytest.fixture
def study(tmp_path):
    study = Study(tmp_path)
    yield study
    for process in reversed(study.started):
        with process:
            process.kill()


@pytest.fixture(scope="session")
def record():
    """Makes a finished record; keywords replace its fields, and `shd` sets its metrics."""

    def make(solution="andrey", seconds=1.0, shd=2, **fields):
        defaults = {
            "campaign": "study",
            "campaign_hash": "c1",
            "run_id": "r1",
            "dataset": "er",
            "d": 20,
            "n": 200,
            "seed": 0,
            "dataset_hash": "h",
            "package": solution,
            "method": "pc",
            "group": "pc",
            "reference": solution == "andrey",
            "repeat": 0,
            "cpu": "Some CPU",
            "threads": 1,
            "warmup": "small",
            "wall_seconds": 60,
            "memory_gb": 8,
            "status": "ok",
            "empty_shd": 20,
        }
        if fields.get("status", "ok") == "ok":
            defaults |= {"seconds": seconds, "kind": "cpdag", "structure_hash": "g"}
            defaults |= {"metrics": {"shd": shd}, "peak_bytes": 10**8, "valid": True}
        return Record(solution=solution, **defaults | fields)

    return make
