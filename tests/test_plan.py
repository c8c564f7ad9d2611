"""A result records how it was made, and later steps replay that."""

import json

import numpy as np
import plain
import pytest

import andrey
from andrey.data import select

CLEAN = plain.farm()
SPOILT = CLEAN.assign(price=CLEAN.price.where(CLEAN.index % 50 > 0, -999))
SPOILT.loc[3] = 1e4
CHOICE = {"missing": -999, "drop_rows": [4]}


def stored(result, tmp_path):
    result.save(tmp_path / "result.json")
    return andrey.load(tmp_path / "result.json")


def test_later_steps_need_not_be_told_the_gaps_and_rows_again(tmp_path):
    result = stored(andrey.pc(SPOILT, **CHOICE), tmp_path)
    by_hand = SPOILT.drop(3).replace(-999, np.nan)
    for data in (SPOILT, SPOILT[SPOILT.columns[::-1]], select(SPOILT, **CHOICE)):
        assert andrey.check(result, data).edges == andrey.check(result, by_hand).edges
        ours, theirs = (andrey.bootstrap(result, rows, resamples=4) for rows in (data, by_hand))
        assert ours.metadata["stability"] == theirs.metadata["stability"]
        ours, theirs = (
            andrey.effect(result, rows, cause="price", outcome="sales") for rows in (data, by_hand)
        )
        assert ours.estimate == pytest.approx(theirs.estimate)


def test_other_rows_of_the_same_count_keep_theirs():
    result = andrey.pc(SPOILT, **CHOICE)
    assert {edge.rows for edge in andrey.check(result, CLEAN).edges} == {len(CLEAN)}


def test_the_settings_asked_for_stand_beside_those_chosen():
    metadata = andrey.boss(CLEAN, max_parents=np.int64(3), exclude="sales").metadata
    assert metadata["plan"] == {"steps": [{"exclude": ["sales"]}], "asked": {"max_parents": 3}}
    assert metadata["params"]["lambda_value"] > 1


def test_a_note_is_data_and_is_worded_for_its_reader(run, tmp_path):
    frame = CLEAN.assign(id=np.arange(len(CLEAN)))
    metadata = andrey.pc(frame).metadata
    [facts], [words] = metadata["note_facts"], metadata["notes"]
    assert (facts["code"], facts["columns"]) == ("kept_out", ["id"])
    assert "continuous=" in words
    assert "--" not in words
    frame.to_csv(tmp_path / "farm.csv", index=False)
    done = run("fit", "farm.csv", "--method", "pc", "--format", "json")
    assert "--continuous" in done.stderr
    assert json.loads(done.stdout)["metadata"]["note_facts"] == [facts]


def test_edges_carry_named_attributes(tmp_path):
    result = andrey.independence_test(andrey.bootstrap(CLEAN, resamples=4), CLEAN)
    table = stored(result, tmp_path).edge_table().set_index(["source", "target"])
    assert list(table.index) == [(a, b) for a, _, b in result.structure.edges()]
    assert (table.stability == 1).all()
    assert (table.p_value < 1e-9).all()
    assert (sorted(result.parents("crop")), result.children("crop")) == (
        ["rain", "soil"],
        ["price"],
    )
    standard = (CLEAN - CLEAN.mean()) / CLEAN.std()
    for child in ("crop", "price", "sales"):
        parents = result.parents(child)
        slopes = np.linalg.lstsq(standard[parents], standard[child])[0]
        assert [table.strength[parent, child] for parent in parents] == pytest.approx(slopes)
    assert andrey.pc(CLEAN).edge_table()[["strength", "link", "direction"]].isna().all(axis=None)
    with pytest.raises(andrey.InputError, match="did you mean 'crop'"):
        result.parents("crops")
