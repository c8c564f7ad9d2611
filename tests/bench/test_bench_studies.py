"""Generators, grids, growth, kept estimates, and campaigns of accuracy alone."""

import csv
import re
import shutil
import signal
import subprocess
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import andrey
from andrey import InputError
from andrey.bench.output.markdown import render_all
from andrey.bench.planning.campaign import Overrides, load_campaign
from andrey.bench.records import read_records
from andrey.bench.running.journal import Shard
from andrey.bench.running.runner import run_campaign
from andrey.bench.running.side_by_side import run_side_by_side
from andrey.bench.summaries.summary import summarize
from andrey.bench.worker import confidences_of
from andrey.cli.bench import bench

DOCS = Path(__file__).parents[2] / "docs"
OWN = 'file = "threshold.py"\nkind = "cpdag"\n'
EMPTY = "return np.zeros((data.shape[1],) * 2)"
UNTIMED = "timed = false\n"
ER = 'regime = "linear_gauss_er"\n'
CHAIN = 'generator = "chain.py"\nd = 4\nn = 300\n'
CHAIN_GENERATOR = """
import numpy as np

def simulate(d, n, seed, weight=1.0, scale=1):
    weights = weight * np.eye(d, k=1)
    noise = np.random.default_rng(seed).normal(size=(n, d))
    return scale * noise @ np.linalg.inv(np.eye(d) - weights), weights
"""


@pytest.fixture(autouse=True)
def _chain(study):
    study.write("chain.py", CHAIN_GENERATOR)


def run(study, *solutions, top=UNTIMED, retry_failures=False, **parts):
    campaign = load_campaign(study.campaign(*solutions, top=top, **parts))
    return run_campaign(campaign, study.out, retry_failures=retry_failures)


def invoke(*arguments):
    return CliRunner().invoke(bench, list(map(str, arguments)), catch_exceptions=False)


def test_the_worked_study_gives_the_manual_s_table_and_figure(study, monkeypatch):
    page = (DOCS / "study.md").read_text(encoding="utf-8")
    for text, name in re.findall(r"```(?:python|toml)\n(# (\S+)\n.*?)```", page, re.DOTALL):
        study.write(name, text)
    monkeypatch.chdir(study.folder)
    for command in re.findall(r"^andrey bench (.*)", page, re.MULTILINE):
        done = invoke(*command.split())
        assert done.exit_code == 0, done.stderr

    table = re.search(r"^\*\*.*\n\n(\|.*\n)+", page, re.MULTILINE)[0]
    assert table in done.stdout
    name = "accuracy-uneven-by-spread"
    made, shown = (
        re.findall(r">([^<>]+)</text>", (folder / f"{name}.svg").read_text())
        for folder in (Path("paper"), DOCS / "images")
    )
    assert {"spread", "andrey-ges", "empty graph"} <= set(made) & set(shown)
    for stem in (name, "accuracy", "accuracy-by-time", "precision-recall-arrowheads"):
        assert Path(f"paper/{stem}.pdf").read_bytes().startswith(b"%PDF")
    assert Path("paper/summary.html").read_text().count("<img ") == len(
        list(Path("paper").glob("*.svg"))
    )
    recorded = {name for record in read_records(["runs"]) for name in record.metrics}
    for table in ("results", "fits"):
        with open(f"paper/{table}.csv") as file:
            assert recorded <= set(next(csv.reader(file)))


def test_a_grid_covers_parameters_sizes_and_the_table_s_own_keys(study):
    data = 'generator = "chain.py"\nd = 3\nseeds = 0\nparams = {scale = 50}\n'
    grid = "grid = {weight = [0.5, 2], n = [40, 80], standardize = [false, true]}"
    datasets = load_campaign(study.campaign(OWN, data=data + grid)).datasets
    assert [str(dataset) for dataset in datasets[:3]] == [
        "chain (weight=0.5, standardize=False) d=3 n=40 seed=0",
        "chain (weight=0.5, standardize=False) d=3 n=80 seed=0",
        "chain (weight=0.5, standardize=True) d=3 n=40 seed=0",
    ]
    raw, standard = datasets[0].load(), datasets[2].load()
    assert raw.values.std() > 30
    assert standard.values == pytest.approx((raw.values - raw.values.mean(0)) / raw.values.std(0))
    first, second, third = raw.labels
    assert raw.truth.edges() == [(first, "-->", second), (second, "-->", third)]

    data = ER + "d = 10\nseeds = 0\ngrid = {degree = [1, 3]}"
    datasets = load_campaign(study.campaign(OWN, data=data)).datasets
    assert [len(dataset.load().truth.edges()) for dataset in datasets] == [5, 15]


@pytest.mark.parametrize("source", [ER + "d = 8", 'dataset = "asia"'])
def test_unstandardised_data_have_the_simulator_s_unit_noise(study, source):
    path = study.campaign(OWN, data=f"{source}\nn = 5000\nseeds = 0\nstandardize = false")
    values, _, truth, *_ = load_campaign(path).datasets[0].load()
    for column, is_parent in zip(values.T, truth.to_numpy().T == 1, strict=True):
        causes = values[:, is_parent]
        noise = column - causes @ np.linalg.lstsq(causes, column)[0]
        assert noise.std() == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (CHAIN + "grid = {wieght = [1]}", "did you mean 'weight'"),
        (CHAIN + "grid = {weight = [1]}\nparams = {weight = 2}", "in both"),
        (CHAIN + "grid = {n = [10]}", "in both"),
        (CHAIN + "grid = {weight = [1, 1]}", "Two"),
        (CHAIN + "grid = 3", "a table of lists"),
        (CHAIN + "params = 3", "must be a table"),
        ('generator = "threshold.py"\nd = 4', r"must define a function simulate\(d, n, seed"),
        (ER + "d = 5\ngrid = {degre = [1]}", "did you mean 'degree'"),
        ('file = "none*.csv"', "No file matches"),
    ],
)
def test_a_mistake_in_the_data_is_explained(study, data, message):
    with pytest.raises(InputError, match=message):
        load_campaign(study.campaign(OWN, data=data))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return 1 / 0", r"(?s)line 3.*ZeroDivisionError"),
        ("return np.ones((n, d))", "It returned a ndarray"),
        ("return np.eye(n, d), np.zeros((2, 2))", "4 labels for 2 nodes"),
        ("return np.eye(n, d), np.roll(np.eye(d), 1, 1)", "cycle"),
    ],
)
def test_a_faulty_generator_stops_the_run_with_its_reason(study, body, message):
    study.write("chain.py", f"import numpy as np\ndef simulate(d, n, seed):\n    {body}")
    with pytest.raises(InputError, match=message):
        run(study, OWN, data=CHAIN)


def test_a_pattern_of_files_is_one_row_that_can_grow(study):
    def add(name, seed):
        made = andrey.data.simulate("linear_gauss_er", d=5, n=60, seed=seed)
        made.data.assign(site="here").to_csv(study.folder / f"run[{name}].csv", index=False)
        made.truth.save(study.folder / f"truth-{name}.json")

    data = 'file = "{data}/run[*].csv"\ntruth = "truth-*.json"\nexclude = "site"\nname = "runs"'
    path = study.campaign(OWN, top=UNTIMED, data=data)
    with pytest.raises(InputError, match="Give --data DIR"):
        run_campaign(load_campaign(path), study.out)

    def run_all():
        return run_campaign(load_campaign(path, Overrides(data=study.folder)), study.out)

    add("07", 1)
    add("b", 2)
    before = run_all()
    add("03", 3)
    *kept, new = run_all()
    assert (kept, new.seed, new.truth) == (
        before,
        3,
        andrey.load(study.folder / "truth-03.json").structure,
    )
    assert [(r.size, r.datasets) for r in summarize([*kept, new])[0].results] == [
        (("runs", 5, 60), 3)
    ]
    shutil.copy(study.folder / "truth-03.json", study.folder / "truth-b.json")
    with pytest.raises(InputError, match="files of the data 'runs' have changed"):
        run_all()


def test_seeds_can_be_set_for_one_solution_on_some_data(study):
    data = CHAIN + "grid = {weight = [1, 2]}\n[[data]]\n" + ER + "d = 4"
    campaign = load_campaign(study.campaign(OWN + "seeds = {chain = 1}", data=data))
    assert [dataset.seed for dataset in campaign.datasets] == [1, 1, 0, 1, 2]
    with pytest.raises(InputError, match="did you mean 'chain'"):
        load_campaign(study.campaign(OWN + "seeds = {chian = 1}", data=data))


def test_seeds_can_be_set_for_one_size(study):
    path = study.campaign(OWN + 'seeds = {"d=6" = 2}', data=ER + "d = [4, 6]")
    planned = [(dataset.d, dataset.seed) for dataset in load_campaign(path).datasets]
    assert planned == [(4, 0), (4, 1), (4, 2), (6, 2)]
    assert len(load_campaign(path, Overrides(sizes=(5,))).datasets) == 3


def test_a_grown_campaign_runs_only_what_is_new_and_pairs_times_within_a_run(study):
    ours = OWN + 'name = "ours"\nreference = true\n'
    before = run(study, ours + "grid = {threshold = [0.2]}", top="", data=CHAIN + "seeds = 0")
    empty = 'package = "baseline"\nmethod = "empty"'
    after = run(
        study,
        ours + "grid = {threshold = [0.2, 0.9]}",
        empty,
        top="",
        data=CHAIN + "seeds = [0, 1]",
    )

    assert (after[:1], len(after)) == (before, 6)
    (summary,) = summarize(read_records([study.out]))
    assert [result.datasets for result in summary.results] == [2, 2, 2]
    assert [(c.reference, c.other, c.pairs) for c in summary.comparisons] == [
        ("ours (threshold=0.2)", "baseline-empty", 1),
        ("ours (threshold=0.9)", "baseline-empty", 2),
    ]
    assert re.search(
        r"ours \(threshold=0.2\) \| baseline-empty \| 0 / 2 / 0 ", render_all([summary])
    )


@pytest.mark.parametrize(
    ("solution", "top", "data", "message"),
    [
        (OWN + "params = {threshold = 0.5}", "", "", "of 'threshold' have changed"),
        (OWN, "", "params = {weight = 2}", "of the data 'chain' have changed"),
        (OWN, "threads = 2", "", "'threads' was 1, and is 2"),
        (OWN, "wall_seconds = 5", "", "has been lowered"),
    ],
)
def test_a_new_meaning_for_an_old_name_is_refused(study, solution, top, data, message):
    before = run(study, OWN, data=CHAIN + "seeds = 0")
    with pytest.raises(InputError, match=message):
        run(study, solution, top=UNTIMED + top, data=f"{CHAIN}seeds = 1\n{data}")
    assert read_records([study.out]) == before


def test_shards_grow_without_recording_a_fit_twice(study):
    for seeds in ("[1, 2]", "[0, 1, 2]"):
        campaign = load_campaign(study.campaign(OWN, top=UNTIMED, data=f"{CHAIN}seeds = {seeds}"))
        for number in (1, 2):
            run_campaign(campaign, study.out, Shard(number, 2))
    records = read_records([study.out])
    assert sorted(record.seed for record in records) == [0, 1, 2]
    assert len(summarize(records)) == 1


@pytest.mark.parametrize("top", ["", UNTIMED])
def test_a_failure_leaves_its_traceback_and_can_be_mended_and_retried(study, top):
    def method(body):
        return study.method("mine", body).replace('"none"', '"small"')

    broken = method("print('so far so good')\nreturn data[:, 10]")
    parts = {"top": top, "data": ER + "d = 12\nseeds = 0"}
    works, failed = run(study, OWN, broken, **parts)
    assert failed.reason.startswith("in the warm-up: IndexError")
    (log,) = (study.out / "logs").iterdir()
    assert re.search(r'(?s)so far so good.*mine.py", line 5', log.read_text())
    assert "so far" not in (study.out / "records.jsonl").read_text()
    assert run(study, OWN, broken, **parts) == [works, failed]

    with pytest.raises(InputError, match="different campaign"):
        run(study, OWN, method(EMPTY), **parts)
    kept, mended = run(study, OWN, method(EMPTY), retry_failures=True, **parts)
    assert (kept, mended.status, log.exists()) == (works, "ok", False)
    assert mended.run_id != works.run_id
    assert read_records([study.out]) == [works, mended]


def test_side_by_side_gives_the_timed_run_s_scores_from_few_processes(study):
    spy = study.method("spy", f"open(f'pid-{{os.getpid()}}', 'a').write('.')\n{EMPTY}")
    path = study.campaign(OWN, spy, data=ER + "d = [4, 6]\nseeds = [0, 1]")
    campaign = load_campaign(path, Overrides(accuracy_only=True))
    quick = run_campaign(campaign, study.out, executor=partial(run_side_by_side, 2))
    pids = [int(file.name[4:]) for file in study.folder.glob("pid-*")]
    assert len(pids) <= 2
    assert study.wait_until_gone(pids)

    def scores(records):
        return {(r.d, r.seed, r.solution): (r.metrics, r.estimate) for r in records}

    assert scores(quick) == scores(run_campaign(load_campaign(path), study.folder / "timed"))
    assert "--accuracy-only" in invoke("run", path, "--out", study.out, "--jobs", 2).stderr


def test_a_process_that_stays_is_capped_and_replaced(study):
    body = f"""
    if len(data) == 10:
        time.sleep(600)
    if len(data) == 20:
        print("last words")
        os._exit(3)
    if len(data) == 30:
        hog = b"x" * 400_000_000
        time.sleep(600)
    {EMPTY}
    """
    solution = study.method("moody", body, "wall_seconds = 4\nmemory_gb = 0.3")
    data = ER + "d = 3\nn = [5, 10, 20, 30, 40]\nseeds = 0"
    campaign = load_campaign(
        study.campaign(solution, top=UNTIMED + "skip_larger = false", data=data)
    )
    records = run_campaign(campaign, study.out, executor=partial(run_side_by_side, 1))
    assert [r.status for r in records] == ["ok", "timeout", "crash", "memory", "ok"]
    assert records[2].reason == "ended with exit status 3: last words"


def test_ctrl_c_ends_the_processes_that_stay(study):
    stalls = study.method(
        "stalls", "pathlib.Path('pids').write_text(str(os.getpid()))\ntime.sleep(600)"
    )
    process = study.andrey("bench", "run", study.campaign(stalls, top=UNTIMED), "--out", study.out)
    pids = study.announced_pids()
    process.send_signal(signal.SIGINT)
    errors = process.communicate(timeout=60)[1]
    assert (process.returncode, "Traceback" in errors) == (130, False)
    assert study.wait_until_gone(pids)


def test_equivalent_graphs_score_alike_by_either_yardstick(study):
    backwards = study.method("backwards", "return np.eye(4, k=-1)", 'encoding = "adjacency"')
    open_ = study.method("open", "return np.eye(4, k=1) + np.eye(4, k=-1)")
    records = run(study, backwards.replace("cpdag", "dag"), open_, data=CHAIN + "seeds = 0")
    for yardstick, errors in [(None, [0, 0]), ("shd_dag", [3, 3]), ("wrong_pairs", [3, 0])]:
        assert [r.shd for r in summarize(records, yardstick)[0].results] == errors
    assert [r.metrics["dag_arrow_recall"] for r in records] == [0, 0]
    assert [r.metrics["ancestor_aid"] for r in records] == [0, 0]
    assert records[0].variance_sortability == 1


def test_kept_estimates_give_their_errors_and_a_new_metric(study):
    (record,) = run(
        study,
        study.method("short", "return np.diag([1, 0, 0], 1)", 'encoding = "adjacency"').replace(
            "cpdag", "dag"
        ),
        data=CHAIN + "seeds = 0",
    )
    a, b, c, _ = record.truth.labels
    assert record.estimate.edges() == [(a, "-->", b)]
    assert (
        f"Missing:\n  {b} --> {c}\n" in invoke("errors", study.out, "--solutions", "short").stdout
    )
    metric = study.write(
        "size.py",
        "def metric(estimate, truth):\n    return len(estimate.edges()) / len(truth.edges())",
    )
    assert "| short | 1 | 0.333 |" in invoke("summarize", study.out, "--metric", metric).stdout
    study.write("size.py", "def metric(estimate, truth):\n    return 'large'")
    with pytest.raises(InputError, match="must give a number"):
        invoke("summarize", study.out, "--metric", metric)


def test_probabilities_are_ranked_and_calibrated(study):
    body = "return [[0, 0.9, 0.6, 0], [0.1, 0, 0.2, 0], [0, 0.2, 0, 0], [0, 0, 0, 0]]"
    solution = study.method("unsure", body, 'encoding = "probabilities"').replace("cpdag", "dag")
    (record,) = run(study, solution, data=CHAIN + "seeds = 0")
    assert record.confidences == [(0, 1, 1, 0.9), (0, 2, 0.6, 1), (1, 2, 0.4, None)]
    assert record.edges == 2
    assert record.metrics["average_precision"] == pytest.approx((1 + 2 / 3 + 3 / 6) / 3)
    assert record.metrics["link_calibration_error"] == pytest.approx((0 + 0.6 + 0.6) / 3)
    assert record.metrics["direction_calibration_error"] == pytest.approx(0.1)
    row = "| unsure | link | - | 40 / 100 (1) | 60 / 0 (1) | - | 100 / 100 (1) |"
    assert row in render_all(summarize([record]))


def test_andreys_arrows_are_recorded_with_their_chance_given_the_link():
    result = andrey.fit(andrey.data.simulate("linear", d=8, n=100, weights=(0.1, 0.5)).data)
    arrows = result.edge_table().dropna(subset="direction")
    recorded = [link * given for *_, link, given in confidences_of(result) if given is not None]
    assert arrows.link.min() < 0.9
    assert sorted(recorded) == pytest.approx(sorted(arrows.direction))


def test_the_example_in_r(study):
    check = ["Rscript", "-e", "library(bnlearn)"]
    if not shutil.which("Rscript") or subprocess.run(check, capture_output=True).returncode:
        pytest.skip("R with bnlearn is not installed")
    shutil.copy(DOCS / "examples/bnlearn.R", study.folder)
    manual = (DOCS / "harness.md").read_text(encoding="utf-8")
    (solution,) = re.findall(r'\[\[solutions\]\]\n(name = "bnlearn.*?)```', manual, re.DOTALL)
    (numbers,) = run(study, solution, data=CHAIN + "seeds = 0")
    assert (numbers.status, numbers.metrics["shd_class"]) == ("ok", 0)
    data = 'dataset = "asia"\ncategorical = true\nn = 5000\nseeds = 0'
    _, levels = run(
        study, solution.replace("bic-g", "bic").replace("bnlearn-hc", "other"), data=data
    )
    assert levels.metrics["skeleton_f1"] > 0.7
