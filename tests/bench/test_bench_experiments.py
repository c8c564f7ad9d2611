"""Campaigns on data from several environments."""

import sys

import pytest

import andrey
from andrey import InputError
from andrey.bench.planning.campaign import load_campaign
from andrey.bench.running.runner import run_campaign

TOLD = """
import numpy as np

def fit(data, environment, targets):
    assert data.shape == (420, 6) and np.bincount(environment).tolist() == [300, 60, 60]
    assert targets[0] == [] and targets[2] is None
    return np.eye(6, k=1, dtype=int) * (np.arange(6) == targets[1][0])[:, None]
"""


def test_andrey_and_the_peer_are_told_the_same_experiments(study):
    path = study.campaign(
        'package = "andrey"\nmethod = "gies"\ntold = "targets"\nparams = {lambda_value = 1}',
        f'package = "gies"\nmethod = "gies"\ntold = "targets"\npython = "{sys.executable}"',
        'package = "andrey"\nmethod = "auto"\ntold = "environments"',
        top="timed = false",
        data='regime = "experiments"\nd = 6\nn = 500\nseeds = 1',
    )
    ours, theirs, default = run_campaign(load_campaign(path), study.out)
    assert (ours.structure_hash, ours.bic) == (theirs.structure_hash, theirs.bic)
    dataset = andrey.data.simulate("experiments", d=6, n=500, seed=1)
    assert (
        default.estimate.edges()
        == andrey.fit(dataset.data, environment="environment").structure.edges()
    )
    assert ours.bic < 0
    assert ours.d == len(ours.estimate.labels) == 6


def test_a_file_names_its_environments_and_a_script_is_told_them(study):
    frame = andrey.data.simulate("experiments", d=6, n=300).data
    frame.to_csv(study.folder / "t.csv", index=False)
    study.write("told.py", TOLD)
    path = study.campaign(
        'file = "told.py"\nkind = "dag"\nencoding = "adjacency"\ntold = "targets"\nwarmup = "none"',
        data='file = "t.csv"\nenvironment = "environment"\ntargets = {control = [], run1 = ["x2"]}',
    )
    (record,) = run_campaign(load_campaign(path), study.out)
    assert (record.reason, record.bic) == (None, None)
    assert record.estimate.edges() == [("x2", "-->", "x3")]


@pytest.mark.parametrize(("package", "method"), [("andrey", "pc"), ("gies", "gies")])
def test_what_cannot_use_environments_is_refused(study, package, method):
    path = study.campaign(f'package = "{package}"\nmethod = "{method}"\ntold = "environments"')
    with pytest.raises(InputError, match="cannot be told 'environments'"):
        load_campaign(path)
