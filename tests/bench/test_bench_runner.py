import json
import math
import os
import signal
import socket
import sys

import numpy as np
import pytest

from andrey import GraphStructure, InputError
from andrey.bench.planning.campaign import Overrides, load_campaign
from andrey.bench.records import read_records
from andrey.bench.running import environments
from andrey.bench.running.evaluation import gaussian_bic
from andrey.bench.running.journal import Shard
from andrey.bench.running.runner import run_campaign
from andrey.bench.summaries.summary import summarize

OWN = 'file = "threshold.py"\nkind = "cpdag"\n'
EMPTY = "return np.zeros((data.shape[1],) * 2)"
SIZES = 'regime = "linear_gauss_er"\nd = [4, 6]\nseeds = [0, 1]'
# One child is orphaned, and one leaves the session: each escapes a simpler way of finding them.
HANG_WITH_CHILDREN = """
sleep = [sys.executable, "-c", "import time; time.sleep(600)"]
escaped = subprocess.Popen(sleep, start_new_session=True)
spawn = f"import subprocess as s; print(s.Popen({sleep}, stdout=s.DEVNULL).pid)"
orphan = int(subprocess.check_output([sys.executable, "-c", spawn]))
pathlib.Path("pids").write_text(f"{os.getpid()} {escaped.pid} {orphan}")
time.sleep(600)
"""


def run(study, *solutions, **parts):
    return run_campaign(load_campaign(study.campaign(*solutions, **parts)), study.out)


def test_andrey_beside_causal_learn_on_sachs(study):
    ours, theirs, floor = run(
        study,
        'package = "andrey"\nmethod = "pc"\nparams = {alpha = 0.05, collider_rule = "sepsets"}',
        f'package = "causal-learn"\nmethod = "pc"\npython = {json.dumps(sys.executable)}',
        'package = "baseline"\nmethod = "corrcoef"',
        data='dataset = "sachs"',
    )
    assert (ours.metrics["shd"], theirs.metrics["shd"], ours.empty_shd) == (11, 11, 17)
    assert ours.structure_hash == theirs.structure_hash
    assert ours.params_used["alpha"] == 0.05
    assert theirs.versions["causal-learn"] == "0.1.4.8"
    assert (floor.status, floor.metrics, floor.structure_hash) == ("ok", None, None)
    assert read_records([study.out]) == [ours, theirs, floor]


def test_own_data_truth_file_and_command(study):
    values = np.random.default_rng(0).normal(size=(50, 4))
    header = "rain,=crop,price,lone"
    np.savetxt(study.folder / "farm.csv", values, delimiter=",", header=header, comments="")
    study.write("truth.csv", "source,target\nrain,=crop\n=crop,price\n")
    study.write(
        "tool.py",
        """
        import sys, numpy as np
        data, out, label = sys.argv[1:]
        assert label == "a b; $(c) {data}"
        received, sent = (np.loadtxt(f, delimiter=",", skiprows=1) for f in (data, "farm.csv"))
        assert np.allclose(received, sent, rtol=1e-15, atol=0)
        open(out, "w").write("0,1,0,0\\n0,0,1,0\\n1,0,0,0\\n0,0,0,0\\n")
        """,
    )
    marks = "return [[0, 1, 0, 0], [2, 0, 2, 0], [0, 1, 0, 0], [0, 0, 0, 0]]"
    file, command = run(
        study,
        study.method("collider", marks).replace("cpdag", "dag"),
        f"""
        name = "cycle"
        command = [{json.dumps(sys.executable)}, "tool.py", "{{data}}", "{{out}}", "{{label}}"]
        params = {{label = "a b; $(c) {{data}}"}}
        kind = "dag"
        encoding = "adjacency"
        """,
        data='file = "farm.csv"\ntruth = "truth.csv"',
    )
    assert (file.dataset, file.d, file.n, file.seed, file.empty_shd) == ("farm", 4, 50, None, 2)
    assert (file.valid, file.metrics["shd"], file.edges) == (True, 1, 2)
    assert math.isfinite(file.bic)
    assert (command.status, command.valid, command.bic) == ("ok", False, None)
    assert "cycle" in command.defect
    assert command.metrics["shd"] == 1


def test_every_failure_becomes_one_record_and_the_campaign_goes_on(study):
    hog = "hog = b'x' * 250_000_000; import time; time.sleep(600)"
    two_hogs = f'[subprocess.Popen([sys.executable, "-c", "{hog}"]) for _ in "ab"][0].wait()'
    records = run(
        study,
        study.method("raises", "raise OSError(f'{os.getcwd()}/x on {os.uname().nodename}')"),
        study.method("dies", "os.kill(os.getpid(), 9)"),
        study.method("quits", "sys.exit(0)"),
        study.method("lacks", "import a_package_nobody_has"),
        study.method("no_python", EMPTY, 'python = "/nowhere/python"'),
        'name = "no_program"\nkind = "dag"\ncommand = ["/nowhere/tool", "{data}", "{out}"]',
        study.method("too_small", "return np.zeros((2, 2))"),
        study.method("one_ended", "return np.eye(5, k=1)"),
        study.method("hogs", two_hogs, "memory_gb = 0.45"),
        study.method("works", EMPTY),
        top="repeats = 2",
    )
    assert [(r.solution, r.status) for r in records] == [
        ("raises", "crash"),
        ("dies", "crash"),
        ("quits", "crash"),
        ("lacks", "missing"),
        ("no_python", "missing"),
        ("no_program", "missing"),
        ("too_small", "crash"),
        ("one_ended", "crash"),
        ("hogs", "memory"),
        ("works", "ok"),
        ("works", "ok"),
    ]
    assert records[0].reason == "OSError: <path> on <host>"
    assert "signal 9" in records[1].reason
    assert all(r.reason and r.seconds is None for r in records[:-2])
    assert records[-1].metrics["shd"] == records[-1].empty_shd == 5
    text = (study.out / "records.jsonl").read_text()
    assert not any(s in text for s in (str(study.folder), "/nowhere", f'"{socket.gethostname()}"'))


def test_a_timeout_ends_the_whole_tree_and_skips_larger_sizes(study):
    hangs = study.method("hangs", HANG_WITH_CHILDREN, "wall_seconds = 3")
    small, large = run(study, hangs, data='regime = "linear_gauss_er"\nd = [6, 4]\nseeds = 0')
    assert (small.d, small.status, small.reason) == (4, "timeout", "did not finish in 3 s")
    assert (large.d, large.status) == (6, "skipped")
    assert study.wait_until_gone(study.announced_pids())


def test_larger_sizes_run_when_skipping_is_off(study):
    hangs = study.method("hangs", "time.sleep(600)", "wall_seconds = 0.1")
    records = run(study, hangs, top="skip_larger = false", data=SIZES)
    assert [record.status for record in records] == ["timeout"] * 4


def test_each_repeat_has_its_own_process_warm_up_thread_budget_and_clean_data(study):
    body = f"""
    with open("calls", "a") as log:
        threads = {{os.environ[f"{{name}}_NUM_THREADS"] for name in ("NUMBA", "OMP", "OPENBLAS")}}
        print(os.getpid(), data.shape[1], data.dtype, data.any(), *threads, file=log)
    data[:] = 0
    {EMPTY}
    """
    solution = study.method("spy", body).replace('"none"', '"full"')
    data = 'regime = "linear_gauss_er"\nd = 12\nseeds = 0'
    run(study, solution, top="repeats = 2\nthreads = 3", data=data)
    calls = [line.split(" ", 1) for line in (study.folder / "calls").read_text().splitlines()]
    assert [call for _, call in calls] == [f"{d} float64 True 3" for d in (8, 12, 12)] * 2
    assert len({pid for pid, _ in calls}) == 2


def test_peak_memory_is_the_fit_s_own(study):
    in_the_harness = np.ones(50_000_000)
    (result,) = run(study, study.method("brief", f"np.ones(12_500_000)\n{EMPTY}"))
    assert 90e6 < result.peak_bytes - result.baseline_bytes < 130e6
    assert result.peak_bytes < in_the_harness.nbytes


@pytest.mark.parametrize(
    ("stop", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130), (signal.SIGTERM, 130)]
)
def test_a_stopped_run_leaves_no_process_and_resumes(study, stop, status):
    hang = "\n    ".join(HANG_WITH_CHILDREN.splitlines())
    body = f"if data.shape[1] == 6 and not os.path.exists('pids'):{hang}\n{EMPTY}"
    data = 'regime = "linear_gauss_er"\nd = [4, 6]\nseeds = 0'
    path = study.campaign(OWN, study.method("stalls", body), data=data)
    process = study.andrey("bench", "run", path, "--out", study.out)
    pids = study.announced_pids()

    with pytest.raises(InputError, match="Another run is writing"):
        run_campaign(load_campaign(path), study.out)
    process.send_signal(stop)
    progress = process.communicate()[1]

    assert process.returncode == status
    assert "[3/4]" in progress
    assert "Traceback" not in progress
    assert study.wait_until_gone(pids)
    assert stop == signal.SIGKILL or not list(study.folder.glob("andrey-bench-*"))
    before = (study.out / "records.jsonl").read_bytes()
    (study.out / "records.jsonl").write_bytes(before + before[:100])
    records = run_campaign(load_campaign(path), study.out)
    assert (study.out / "records.jsonl").read_bytes().startswith(before)
    assert read_records([study.out]) == records
    assert [(r.d, r.solution, r.status) for r in records] == [
        (d, name, "ok") for d in (4, 6) for name in ("threshold", "stalls")
    ]
    assert len({record.run_id for record in records}) == 1


def test_a_changed_campaign_is_refused_and_a_finished_one_does_nothing(study):
    path = study.campaign(OWN)
    records = run_campaign(load_campaign(path), study.out)
    before = (study.out / "records.jsonl").read_bytes()
    assert run_campaign(load_campaign(path), study.out) == records
    with pytest.raises(InputError, match="different campaign"):
        run_campaign(load_campaign(path, Overrides(repeats=2)), study.out)
    assert (study.out / "records.jsonl").read_bytes() == before


def test_shards_add_up_to_a_whole_run(study):
    solutions = OWN + 'reference = true\nname = "ours"', OWN
    campaign = load_campaign(study.campaign(*solutions, data=SIZES))
    run_campaign(campaign, study.folder / "whole")
    for number in (1, 2, 3):
        run_campaign(campaign, study.out, Shard(number, 3))

    assert study.results() == study.results(study.folder / "whole")
    (summary,) = summarize(read_records([study.out]))
    assert [(c.size.d, c.pairs, c.same_graph) for c in summary.comparisons] == [
        (4, 2, 2),
        (6, 2, 2),
    ]
    for shard in (Shard(1, 2), Shard()):
        with pytest.raises(InputError, match="another division"):
            run_campaign(campaign, study.out, shard)


@pytest.mark.parametrize("text", ["0/3", "4/3", "3", "a/b", "1/0", "-1/2"])
def test_a_wrong_shard_is_refused(text):
    with pytest.raises(InputError, match="i/n"):
        Shard.parse(text)


def test_an_environment_is_built_once_and_a_failed_build_is_a_record(study, monkeypatch):
    monkeypatch.setenv(environments.LOCATION_VARIABLE, str(study.folder / "environments"))
    pins = study.write("pins.txt", "--no-index\n")
    python = environments.ensure("own", pins)
    (python.parent / "untouched").touch()
    assert environments.ensure("own", pins) == python
    assert (python.parent / "untouched").exists()
    assert os.access(python, os.X_OK)

    study.write("pins.txt", "--no-index\n./absent-1.0-py3-none-any.whl\n")
    (result,) = run(study, OWN + 'requirements = "pins.txt"')
    assert result.status == "missing"
    assert "could not be built" in result.reason
    assert not environments.location("own", pins).exists()


def test_bic_equals_least_squares_and_ignores_the_choice_of_extension():
    values = np.random.default_rng(0).normal(size=(100, 3)) @ [[1, 2, 0], [0, 1, 3], [0, 0, 1]] + 5
    covariance = np.cov(values, rowvar=False, bias=True)
    a, b, c = values.T

    def bic(*pairs):
        dag = GraphStructure.from_edges([(x, "-->", y) for x, y in pairs], labels="abc")
        return gaussian_bic(covariance, 100, dag, penalty=4)

    def unexplained(cause, effect):
        return np.var(effect - np.polyval(np.polyfit(cause, effect, 1), cause))

    fit = 100 * np.log([np.var(a), unexplained(a, b), unexplained(b, c)]).sum()
    assert bic("ab", "bc") == pytest.approx(fit + 4 * 2 * np.log(100))
    assert bic("cb", "ba") == pytest.approx(bic("ab", "bc"))
    assert bic("ab", "cb") != pytest.approx(bic("ab", "bc"))
