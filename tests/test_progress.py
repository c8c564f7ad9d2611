"""How long work shows its progress."""

import io
import sys

import pytest

from andrey import meter, workers


@pytest.fixture
def halfway(monkeypatch):
    """Runs a task that takes a minute over its first half, and ends once that has been shown."""
    monkeypatch.setattr(workers, "_SECONDS_OF_SILENCE", 0)
    monkeypatch.setattr(workers, "_SECONDS_BETWEEN_REPORTS", 0)
    monkeypatch.setattr("andrey.messages.logger.hasHandlers", lambda: False)
    times = iter([0.0])
    monkeypatch.setattr(meter, "working_time", lambda: next(times, 60.0))

    def run(is_terminal):
        stream = io.StringIO()
        stream.isatty = lambda: is_terminal
        monkeypatch.setattr(sys, "stderr", stream)

        def task(worker):
            worker.done[0] = 5
            while "left" not in stream.getvalue():
                pass

        workers.run_team(task, 1, lambda done: f"{done} of 10", total=10)
        return stream.getvalue()

    return run


def test_a_file_gets_lines_with_the_time_left(halfway):
    text = halfway(is_terminal=False)
    assert "5 of 10; about 60 s left\n" in text
    assert "\r" not in text


def test_a_terminal_gets_a_bar_that_is_then_cleared(halfway):
    text = halfway(is_terminal=True)
    assert "| 5 of 10; about 60 s left" in text
    assert "\n" not in text
    assert text.endswith(" \r")


def test_a_large_file_is_announced(run, monkeypatch, tmp_path, caplog):
    monkeypatch.setattr("andrey.cli.source._LARGE_FILE", 100)
    run("simulate", "linear", "--d", 4, "--n", 1000, "--out", "t.csv")
    assert run("fit", "t.csv", "--method", "pc").returncode == 0
    assert "Examining 1,000 rows of 4 columns." in caplog.messages
