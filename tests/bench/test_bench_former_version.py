"""The campaigns, records and examples of version 0.1.0 still work."""

from pathlib import Path

from examples import blocks, command_lines

import andrey
from andrey.bench.records import read_records

STORED = Path(__file__).parents[1] / "fixtures/0.1.0"
HARNESS = STORED / "manual/harness.md"


def test_a_campaign_opens(run):
    done = run("bench", "run", STORED / "campaign.toml", "--dry-run")
    assert done.returncode == 0
    assert "causal-learn" in done.stdout


def test_records_are_summarised(run):
    done = run("bench", "summarize", STORED / "records")
    assert done.returncode == 0
    assert all(name in done.stdout for name in ("andrey-pc", "causal-learn-pc", "gcastle-pc"))


def test_the_manuals_campaigns_can_be_planned(run):
    """Those that need no folder of data and no cluster."""
    lines = [line for line in command_lines(HARNESS) if line[1] == "run"]
    local = [line for line in lines if not {"--data", "--scheduler"} & set(line)]
    assert len(local) == 3
    for arguments in local:
        assert run(*arguments, "--dry-run").returncode == 0


def test_the_manuals_own_solution_runs_and_is_summarised(tmp_path, run):
    campaign, file, command, _ = blocks(HARNESS, "toml")
    (tmp_path / "study.toml").write_text(campaign + file + command)
    (tmp_path / "threshold.py").write_text(blocks(HARNESS, "python")[0])
    chosen = "--solutions threshold --datasets sachs".split()
    assert run("bench", "run", "study.toml", "--out", "runs", *chosen).returncode == 0
    assert [record.status for record in read_records([tmp_path / "runs"])] == ["ok", "ok"]
    assert "threshold (level=0.2)" in run("bench", "summarize", "runs").stdout


def test_the_manuals_conversion_of_a_peers_graph():
    from causallearn.search.ConstraintBased.PC import pc

    data = andrey.data.load_dataset("sachs").data.to_numpy()
    names = {"result": pc(data, show_progress=False)}
    exec(blocks(HARNESS, "python")[1], names)
    assert len(names["graph"].edges()) == names["result"].G.get_num_edges()
