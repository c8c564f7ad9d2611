import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner

from andrey.bench.planning.campaign import built_in_campaigns
from andrey.bench.records import read_records
from andrey.cli.bench import bench

ROOT = Path(__file__).parents[2]
SOURCES = {"andrey": "andrey", "adapters": "andrey/adapters", "campaigns": "andrey/campaigns"}


def invoke(*arguments):
    return CliRunner().invoke(bench, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize(
    "name", sorted({p.stem for p in ROOT.glob("campaigns/*.toml")} - {"smoke"})
)
def test_each_campaign_has_a_driver_that_plans_it(name):
    driver = ROOT / f"benchmarks/{'benchmark' if name == 'pc' else name}.py"
    listing = subprocess.check_output([sys.executable, driver, "--dry-run"], text=True)
    assert f"Campaign {name}: " in listing


def test_a_dry_run_takes_lists_and_writes_nothing(study):
    options = "--sizes 20 30 --seeds=4 5 --solutions andrey-pc --repeats 20 --dry-run".split()
    result = invoke("run", "pc", *options, "--out", study.out)
    assert "80 fits on 4 datasets" in result.stdout
    assert "linear_gauss_er d=30 n=300 seed=5\n  20 x andrey-pc " in result.stdout
    assert not study.out.exists()


def test_a_wrong_campaign_ends_with_status_2_before_anything_runs(study):
    path = study.campaign('package = "andrey"\nmethod = "pc"\nparams = {alpha = 5}')
    process = study.start(
        ROOT / "benchmarks/benchmark.py",
        path,
        "--out",
        study.out,
        stderr=subprocess.PIPE,
        text=True,
    )
    errors = process.communicate()[1]
    assert (process.returncode, "Traceback" in errors, study.out.exists()) == (2, False, False)
    assert "study.toml: [[solutions]] 1: " in errors


def test_a_run_needs_a_folder():
    result = invoke("run", "smoke")
    assert (result.exit_code, "--out" in result.stderr) == (2, True)


def test_without_dask_only_clusters_are_refused(study):
    hide = "import sys; sys.modules.update(distributed=None, dask=None, dask_jobqueue=None)"
    path = study.campaign('file = "threshold.py"\nkind = "cpdag"')
    command = [sys.executable, "-c", f"{hide}; from andrey.cli.main import main; main()"]
    command += ["bench", "run", path, "--out", study.out]
    refused = subprocess.run([*command, "--scheduler", "127.0.0.1:1"], capture_output=True)
    assert (refused.returncode, b'pip install ".[cluster]"' in refused.stderr) == (2, True)
    assert subprocess.run(command, capture_output=True).returncode == 0


def test_summarize_prints_each_format(record, tmp_path):
    (tmp_path / "records.jsonl").write_bytes(record().to_line() + record("peer", 4).to_line())
    assert "| 4.00 |" in invoke("summarize", tmp_path).stdout
    assert len(invoke("summarize", tmp_path, "--format", "csv").stdout.splitlines()) == 3
    printed = invoke("summarize", tmp_path, "--format", "json", "--out", tmp_path / "t").stdout
    assert json.loads(printed)["campaigns"][0]["comparisons"][0]["ratio"] == 4
    assert (tmp_path / "t/summary.json").read_text() == printed


def test_campaigns_are_listed():
    names = [line.split()[0] for line in invoke("campaigns").stdout.splitlines()]
    assert names == list(built_in_campaigns())


def test_the_wheel_carries_everything_inside_one_package_and_runs(study):
    source = study.folder / "source"
    for folder in SOURCES:
        shutil.copytree(
            ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    build = "from setuptools.build_meta import build_wheel; build_wheel('..')"
    expected = {
        f"{target}/{file.relative_to(source / folder).as_posix()}"
        for folder, target in SOURCES.items()
        for file in (source / folder).rglob("*")
        if file.is_file()
    }
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)

    with zipfile.ZipFile(next(study.folder.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected
        wheel.extractall(study.folder)  # `python -m` finds it there, before any other copy
    (study.folder / "andrey/campaigns/packed.toml").write_text(
        study.campaign(
            'package = "baseline"\nmethod = "corrcoef"', data='dataset = "sachs"'
        ).read_text()
    )
    errors = study.andrey("bench", "run", "packed", "--out", study.out).communicate()[1]
    assert "1 ok" in errors


@pytest.mark.peers
def test_smoke_campaign(study):
    assert "causal-learn: " in invoke("prepare", "smoke").stdout
    assert "4 ok" in study.andrey("bench", "run", "smoke", "--out", study.out).communicate()[1]
    assert [record.status for record in read_records([study.out])] == ["ok"] * 4
    assert invoke("summarize", study.out).stdout.count("| 1 of 1 | 1 of 1 |") == 2


def test_the_manual_s_examples_are_valid_and_its_method_runs(study):
    manual = (ROOT / "docs/harness.md").read_text(encoding="utf-8")
    campaign, file, command, _ = re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)
    study.write("threshold.py", re.findall(r"```python\n(.*?)```", manual, re.DOTALL)[0])
    path = study.write("study.toml", campaign + file + command)
    options = "--solutions threshold --datasets sachs".split()
    errors = study.andrey("bench", "run", path, "--out", study.out, *options).communicate()[1]
    assert "2 ok" in errors
