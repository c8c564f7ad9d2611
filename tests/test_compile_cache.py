"""Compiled code is reused while it is current, and never afterwards."""

import os
import resource
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

import andrey
from andrey.compiled.team import TEAM
from andrey.warming import processes

SOURCES = {
    "constants": "BASE = 100\n",
    "operations": "def worth(thing): raise NotImplementedError\n",
    "callee": "from andrey.compiled import routine\n@routine\ndef value(): return 1\n",
    "things": (
        "from typing import NamedTuple\nfrom andrey.compiled import implements\n"
        "from andrey.operations import worth\n"
        "class Thing(NamedTuple):\n    a: int\n    b: int\n"
        "@implements(worth, Thing)\ndef _worth(thing): return 10 * thing.a\n"
    ),
    "caller": (
        "from andrey import operations\nfrom andrey.callee import value\n"
        "from andrey.compiled import kernel\nfrom andrey.constants import BASE\n"
        "@kernel\ndef call(thing): return BASE + operations.worth(thing) + value()\n"
    ),
}
CALL = "from andrey.caller import call; from andrey.things import Thing; print(call(Thing(1, 2)))"


class Installation:
    """A copy of the package, with a kernel whose parts lie in five files."""

    def __init__(self, folder):
        self.folder, self.package = folder, folder / "andrey"
        ignored = shutil.ignore_patterns("__pycache__", "published")
        shutil.copytree(Path(andrey.__file__).parent, self.package, ignore=ignored)
        for name, source in SOURCES.items():
            (self.package / f"{name}.py").write_text(source)

    def edit(self, name, old, new):
        (self.package / f"{name}.py").write_text(SOURCES[name].replace(old, new))

    def call(self, before=None, **variables):
        """The kernel's result, and whether it was compiled for this run."""
        home = {"XDG_CACHE_HOME": str(self.folder / "cache"), "HOME": str(self.folder)}
        environment = {**os.environ, **home, **variables}
        environment.pop("NUMBA_CACHE_DIR", None)
        done = subprocess.run(
            [sys.executable, "-B", "-c", CALL],
            cwd=self.folder,
            env=environment,
            preexec_fn=before,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        self.errors = done.stderr
        return int(done.stdout), "Compiling" in done.stderr


@pytest.fixture
def installed(tmp_path):
    return Installation(tmp_path)


def test_a_change_to_any_part_of_a_kernel_compiles_it_again(installed):
    assert [installed.call(), installed.call()] == [(111, True), (111, False)]
    installed.edit("callee", "return 1", "return 2")
    assert installed.call() == (112, True)
    installed.edit("constants", "100", "200")
    assert installed.call() == (212, True)
    installed.edit("things", "a: int\n    b: int", "b: int\n    a: int")
    assert installed.call() == (222, True)
    installed.edit("things", "10 *", "30 *")
    assert installed.call() == (232, True)
    (installed.package / "version.py").write_text('VERSION = "9"\n')
    assert installed.call() == (232, False)


def test_a_read_only_package_uses_the_users_cache(installed):
    (installed.package / "__pycache__").touch()  # unlike permissions, this also stops root
    assert [installed.call(), installed.call()] == [(111, True), (111, False)]


def test_a_full_disk_after_an_upgrade_never_revives_the_old_code(installed):
    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))

    installed.call()
    installed.edit("callee", "return 1", "return 2")
    assert installed.call(before=fill_the_disk) == (112, True)
    assert "cannot be saved" in installed.errors
    assert [installed.call(), installed.call()] == [(112, True), (112, False)]


def test_a_damaged_entry_is_compiled_again(installed):
    installed.call()
    [entry] = installed.package.glob("__pycache__/call-*")
    whole = entry.read_bytes()
    for damaged in (b"", whole[:2000] + bytes(500) + whole[2500:]):
        entry.write_bytes(damaged)
        assert installed.call() == (111, True)
    assert installed.call() == (111, False)


def test_a_kernel_finds_one_that_it_calls_after_that_is_compiled_again(installed):
    installed.edit("callee", "routine", "lean_kernel")
    assert [installed.call(), installed.call()] == [(111, True), (111, False)]
    [entry] = installed.package.glob("__pycache__/value-*")
    entry.unlink()
    assert [installed.call(), installed.call()] == [(111, True), (111, False)]


def test_two_processors_share_a_folder_without_sharing_code(installed):
    other = {"NUMBA_CPU_NAME": "generic"}
    assert [installed.call(), installed.call(**other)] == [(111, True), (111, True)]
    assert [installed.call(), installed.call(**other)] == [(111, False), (111, False)]


def test_after_the_compile_command_ordinary_fits_compile_nothing(run, tmp_path):
    assert run("compile").returncode == 0
    frame = andrey.data.simulate("mixed", d=15, n=700, seed=3).data
    frame.assign(shop=["north", "south"] * 350).to_csv(tmp_path / "own.csv", index=False)
    for more in ([], ["--hidden"], ["--method", "ges"]):
        command = [sys.executable, "-m", "andrey", "fit", tmp_path / "own.csv", *more]
        assert (
            "Compiling"
            not in subprocess.run(command, capture_output=True, text=True, check=True).stderr
        )


def test_helpers_start_only_if_something_must_be_compiled_and_end_with_the_command(monkeypatch):
    started, exercising = [], processes.exercising

    @contextmanager
    def watched(folder, exercises):
        with exercising(folder, exercises) as process:
            started.append((exercises, process))
            yield process

    monkeypatch.setattr(processes, "exercising", watched)
    table = andrey.data.simulate("linear", d=3).table
    with processes.helped_to_compile(processes.FOR_A_FIT, table, 3):
        assert not started
        TEAM.claim("one")
        TEAM.claim("another")
    assert sorted(name for names, _ in started for name in names) == sorted(processes.FOR_A_FIT)
    assert [process.poll() is None for _, process in started] == [False, False]


def test_a_kernel_that_one_of_a_team_has_claimed_is_not_compiled_by_another(installed, tmp_path):
    (tmp_path / "claims").mkdir()
    joined = "import pathlib; from andrey.compiled.team import TEAM; "
    joined += "TEAM.join(lambda: pathlib.Path('claims')); "
    counted = f"{joined}{CALL}; print(len(call.stats.cache_misses))"
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "shared")}
    team = [
        subprocess.Popen(
            [sys.executable, "-B", "-c", counted],
            cwd=tmp_path,
            env=environment,
            stdout=subprocess.PIPE,
            text=True,
        )
        for _ in range(2)
    ]
    assert sorted(one.communicate()[0].split() for one in team) == [["111", "0"], ["111", "1"]]
