import shutil
from pathlib import Path

import pytest

from andrey import InputError
from andrey.bench.planning.campaign import Overrides, built_in_campaigns, load_campaign
from andrey.bench.running.runner import describe_work

FIXTURES = Path(__file__).with_name("fixtures")
PC = 'package = "andrey"\nmethod = "pc"\n'
OWN = 'file = "threshold.py"\nkind = "cpdag"\n'
COMMAND = 'name = "c"\nkind = "dag"\ncommand = '
ER = 'regime = "linear_gauss_er"\n'


@pytest.mark.parametrize("name", built_in_campaigns())
def test_built_in_campaigns_are_valid_and_compare_something(name):
    campaign = load_campaign(name)
    groups = [
        {s.group for s in campaign.solutions if s.reference is side} for side in (True, False)
    ]
    assert campaign.description
    assert groups[1] <= groups[0]


def test_a_format_1_file_still_opens():
    assert describe_work(load_campaign(FIXTURES / "campaign-format-1.toml")).splitlines() == [
        "weak d=5 n=100 seed=7",
        '  2 x ours (alpha=0.01) {"max_depth": 2, "alpha": 0.01}',
        '  2 x ours (alpha=0.05) {"max_depth": 2, "alpha": 0.05}',
        '  1 x causal-learn-pc {"alpha": 0.05}',
        "weak d=9 n=100 seed=7",
        '  2 x ours (alpha=0.01) {"max_depth": 2, "alpha": 0.01}',
        '  2 x ours (alpha=0.05) {"max_depth": 2, "alpha": 0.05}',
        "sachs d=11 n=853",
        '  2 x ours (alpha=0.01) {"max_depth": 2, "alpha": 0.01}',
        '  2 x ours (alpha=0.05) {"max_depth": 2, "alpha": 0.05}',
        '  2 x script {"level": 3}',
        "Campaign example: 15 fits on 3 datasets, threads: 2. The wall caps add up to 16 minutes.",
    ]


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"top": "repeat = 3"}, "did you mean 'repeats'"),
        ({"top": "repeats = true"}, "'repeats' must be a whole number"),
        ({"top": "wall_seconds = nan"}, "positive number"),
        ({"top": "seeds = [1, 1]"}, "without repeats"),
        ({"top": "seeds = [[1]]"}, "whole number"),
        ({"top": "threads = "}, "not valid TOML"),
        ({"data": 'regime = "linear_gaus_er"\nd = 5'}, "did you mean 'linear_gauss_er'"),
        ({"data": ER}, "'d' is missing"),
        ({"data": ER + 'd = 5\nnoise = "loud"'}, "loud"),
        ({"data": ER + "d = [5, 50]\ndegree = 20"}, "degree"),
        ({"data": ER + 'd = 5\ndataset = "sachs"'}, "exactly one"),
        ({"data": 'dataset = "sachs"\nd = 5'}, "Unknown key 'd'"),
        ({"data": 'file = "absent.csv"'}, "Cannot read"),
        ({"solution": 'package = "causallearn"\nmethod = "pc"'}, "did you mean 'causal-learn'"),
        ({"solution": 'package = "xges"\nmethod = "pc"'}, "Unknown xges method"),
        ({"solution": PC + "params = {alhpa = 0.1}"}, "alhpa"),
        ({"solution": PC + "grid = {alpha = [0.1, 7]}"}, "alpha"),
        ({"solution": PC + "params = {threads = 8}"}, "whole campaign"),
        ({"solution": PC + "grid = {alpha = []}"}, "none of them empty"),
        ({"solution": PC + "grid = {alpha = [0.1]}\nparams = {alpha = 0.2}"}, "in both"),
        ({"solution": PC + "grid = {alpha = [0.1, 0.1]}"}, "Two"),
        ({"solution": PC + 'datasets = ["sachs"]'}, "Unknown dataset 'sachs'"),
        ({"solution": PC + "max_d = 2"}, "nothing to run"),
        ({"solution": 'package = "gcastle"\nmethod = "pc"\nparams = {alpha = 2}'}, "between 0 and"),
        (
            {"solution": 'package = "flopsearch"\nmethod = "flop"\nparams = {timeout = 1}'},
            "timeout",
        ),
        ({"solution": 'file = "threshold.py"'}, "'kind' is missing"),
        ({"solution": 'file = "study.toml"\nkind = "dag"'}, "must define a function fit"),
        ({"solution": OWN + "params = {treshold = 1}"}, "did you mean 'threshold'"),
        ({"solution": OWN + "params = {threshold = 2020-01-01}"}, "dates"),
        ({"solution": COMMAND + '"run {data}"'}, "list of arguments"),
        ({"solution": COMMAND + '["run", "{data}"]'}, "never uses {out}"),
        ({"solution": COMMAND + '["run", "{date}", "{out}"]'}, "did you mean 'data'"),
    ],
)
def test_a_mistake_is_reported_with_its_file(study, parts, message):
    others = {key: value for key, value in parts.items() if key != "solution"}
    with pytest.raises(InputError, match=r"study\.toml") as error:
        load_campaign(study.campaign(parts.get("solution", PC), **others))
    assert message in str(error.value)


def test_a_parameter_that_a_file_needs_must_be_given(study):
    study.write("needy.py", "import absent_package\ndef fit(data, level, *, depth=1): ...")
    solution = 'file = "needy.py"\nkind = "dag"\n'
    with pytest.raises(InputError, match="needs the parameter 'level'"):
        load_campaign(study.campaign(solution))
    assert load_campaign(study.campaign(solution + "params = {level = 1}")).solutions


def test_a_newer_format_and_an_unknown_name_are_explained(study):
    with pytest.raises(InputError, match="newer release"):
        load_campaign(study.write("new.toml", "format_version = 2\nnovelty = 1"))
    with pytest.raises(InputError, match="did you mean 'smoke'"):
        load_campaign("smok")


def test_overrides_reach_every_table():
    overrides = Overrides(
        sizes=(400,), seeds=(5,), repeats=7, solutions=("gcastle-pc",), no_limits=True
    )
    campaign = load_campaign("pc", overrides)
    assert [str(dataset) for dataset in campaign.datasets] == [
        "linear_gauss_er d=400 n=4000 seed=5"
    ]
    assert [(s.name, s.repeats) for s in campaign.solutions] == [("gcastle-pc", 7)]
    with pytest.raises(InputError, match="'repeats' must be"):
        load_campaign("pc", Overrides(repeats=0))


def test_the_fingerprint_follows_content_and_not_place_or_comments(study, tmp_path_factory):
    original = load_campaign(study.campaign(OWN)).fingerprint
    moved = shutil.copytree(study.folder, tmp_path_factory.mktemp("elsewhere") / "copy")
    assert load_campaign(moved / "study.toml").fingerprint == original
    assert load_campaign(study.campaign(OWN, top='# hm\ndescription = "x"')).fingerprint == original
    assert load_campaign(study.campaign(OWN, top="threads = 2")).fingerprint != original
    study.write("threshold.py", "def fit(data): ...")
    assert load_campaign(study.campaign(OWN)).fingerprint != original
