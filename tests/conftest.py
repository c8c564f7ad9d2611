import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would every process that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session")
def inputs(tmp_path_factory):
    """A folder with a CSV file for each of the sample inputs."""
    from sample_inputs import tables

    folder = tmp_path_factory.mktemp("inputs")
    for name, table in tables().items():
        table.to_csv(folder / f"{name}.csv", index=False)
    return folder


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("the folder of public data is not beside this checkout")
    return SHARED


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Run the command line in this process, in an empty folder: exit status, output, errors."""
    from andrey.cli.main import main

    def run(*arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", ["andrey", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return subprocess.CompletedProcess(arguments, stopped.value.code or 0, *capsys.readouterr())

    return run
