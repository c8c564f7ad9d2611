"""The audit finds what would ruin a graph, and raises no false alarm."""

import json

import numpy as np
import pandas as pd
import plain
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import andrey
from andrey import InputError
from andrey.data import DATASETS, REGIMES, as_table, load_dataset, select, simulate
from andrey.tables.profile import profile_of

FARM = plain.farm()
N = len(FARM)
RNG = np.random.default_rng(0)
EDGES = andrey.fit(FARM).structure.edges()
DAYS = pd.date_range("2020-01-01", periods=N)


def notes(data, **choice):
    found = andrey.inspect(data, **choice)
    assert not found.problems
    return " ".join(found.notes)


@given(st.integers(2, 70), st.integers(-200, 200), st.sampled_from("CF"), st.integers(0, 99))
def test_the_profile_agrees_with_scipy(width, exponent, order, seed):
    rng = np.random.default_rng(seed)
    values = rng.exponential(size=(90, width)).round(1)
    values[rng.random(values.shape) < 0.1] = np.nan
    unit = 10.0**exponent
    profile = profile_of(as_table(np.asarray(values * unit, order=order)))
    for j in (0, width - 1):
        seen = values[:, j][~np.isnan(values[:, j])]
        distinct = np.unique(seen)
        found = [field[j] / unit for field in (*profile[1:5], profile.mean, profile.deviation)]
        assert np.allclose(found, [*distinct[[0, 1, -1, -2]], seen.mean(), seen.std()])
        shape = len(seen), stats.skew(seen), stats.kurtosis(seen, fisher=False)
        assert np.allclose((profile.seen[j], profile.skewness[j], profile.kurtosis[j]), shape)


NO_VARIABLES = [
    ("gone", "empty", [None] * N),
    ("rare", "nearly empty", [1.5, 2.5, 0.5] + [np.nan] * (N - 3)),
    ("n", "row numbers", RNG.permutation(N) + 1),
    ("n", "identifiers", RNG.choice(2 * N, N, replace=False)),
    ("customerID", "identifiers", RNG.integers(10**7, 10**9, N)),
    ("subject_id", "identifiers", np.arange(N) // 10),
    ("key", "identifiers", [f"A-{k:04}" for k in range(N)]),
    ("code", "identifiers", [f"{k:05}" for k in range(N)]),
    ("tel", "identifiers", [f"555-{k:04}" for k in range(N)]),
    ("when", "dates", DAYS),
    ("when", "dates", DAYS.tz_localize("UTC")),
    ("when", "dates", DAYS.to_period("M")),
    ("when", "dates", DAYS[np.arange(N) // 30].strftime("%d.%m.%Y")),
    ("when", "dates", DAYS[np.arange(N) // 30].strftime("%b %d, %Y %I:%M %p")),
    ("when", "dates", DAYS.strftime("%Y%m%d").astype(int)),
    ("remark", "free text", [f"seen by visitor {k}" for k in range(N)]),
    ("remark", "free text", [f"late by {k} days" if k % 9 == 0 else None for k in range(N)]),
]


@pytest.mark.parametrize(("name", "role", "column"), NO_VARIABLES, ids=lambda v: str(v)[:12])
def test_a_column_that_is_no_variable_is_left_out(name, role, column):
    frame = FARM.assign(**{name: column})
    for method in ("auto", "pc", "direct_lingam"):
        result = andrey.fit(frame, method=method)
        assert result.structure.edges() == EDGES
        assert name in result.structure.labels
        assert result.metadata["left_out"] == {name: role}
        assert f"{name!r} ({role})" in result.metadata["notes"][0]


def test_naming_a_type_brings_a_column_back():
    frame = FARM.sort_values("sales").assign(n=range(N))
    edges = andrey.fit(frame, continuous=["n"]).structure.edges()
    assert any("n" in (a, b) for a, _, b in edges)


@pytest.mark.parametrize(
    "column",
    [
        RNG.integers(18, 90, N),
        RNG.integers(20_000, 900_000, N),
        np.sort(RNG.lognormal(12, 0.5, N).round()),
        np.clip(RNG.poisson(500, N) * 2, 0, 999),
        RNG.integers(-99, 100, N),
        np.where(RNG.random(N) < 0.3, 0, RNG.normal(100, 1, N)),
        np.where(np.arange(N) < 2, 1, 0),
        RNG.choice(["0", "1", "2", "3+"], N, p=[0.5, 0.3, 0.15, 0.05]),
        RNG.choice([f"{k}-{k + 4}" for k in range(0, 90, 5)], N),
        RNG.choice([f"{k:02}" for k in range(1, 13)], N),
        RNG.choice([f"state {k}" for k in range(50)], N),
        RNG.choice(["poor", "average", "good"], N),
        pd.cut(RNG.normal(size=N), 4),
    ],
    ids=range(13),
)
def test_ordinary_columns_raise_no_alarm(column):
    found = andrey.inspect(FARM.assign(other=column))
    assert not found.problems
    assert found.columns[-1].type in ("continuous", "categorical")


def test_ranks_are_not_row_numbers():
    assert "left_out" not in andrey.pc(FARM.rank()).metadata


@pytest.mark.parametrize("seed", range(3))
def test_simulated_and_published_data_pass_without_a_note(seed):
    tables = [simulate(regime, d=d, seed=seed).table for regime in REGIMES for d in (5, 20, 60)]
    tables += [load_dataset(name, seed=seed).table for name in DATASETS[1:-2]]
    for table in tables:
        assert not andrey.inspect(table).problems
    assert [notes(table) for table in tables[:9]] == [""] * 9
    for name in "sachs asia alarm hepar2 andes child insurance win95pts pigs".split():
        table = load_dataset(name, seed=seed, categorical=True).table
        for said in (notes(table), notes(table.values)):
            # In these two, a variable is a true copy of its parent.
            assert said.startswith("Columns '") if name in ("win95pts", "andes") else said == ""
    assert "Strong skew" in notes(load_dataset("sachs").table)


@pytest.mark.parametrize("place", [0, 250, N])
@pytest.mark.parametrize("summed", [5, 2, 1])
def test_a_row_of_totals_is_named(place, summed):
    total = FARM.iloc[:, :summed].sum().round(2).to_frame().T
    frame = pd.concat([FARM[:place], total, FARM[place:]])
    with pytest.raises(InputError, match=f"row {place + 1} holds totals.*drop_rows=.{place + 1}"):
        andrey.fit(frame)
    assert andrey.fit(frame, drop_rows=[place + 1]).structure.edges() == EDGES


def test_a_labelled_row_of_means_is_named():
    frame = FARM.assign(name=[f"farm {k}" for k in range(N)])
    frame.loc[N] = [*FARM.mean(), "Average"]
    with pytest.raises(InputError, match=f"row {N + 1} holds totals"):
        andrey.fit(frame)


@pytest.mark.parametrize("code", [-999, -99, -9999, 999, 99.9, -888, 1e30, np.inf, -np.inf])
@pytest.mark.parametrize("count", [2, 100])
def test_a_code_for_a_gap_is_named(code, count):
    frame = FARM.copy()
    frame.iloc[7 : 7 + count, 1] = code
    with pytest.raises(InputError, match=r"'rain' .* data row 8\b.*missing="):
        andrey.fit(frame)
    result = andrey.fit(frame, missing=[abs(code) if np.isinf(code) else code])
    assert result.structure.edges() == EDGES
    assert result.metadata["missing"]["cells"] == {"rain": count}


def test_codes_beside_large_values_and_in_one_column_only():
    income = RNG.uniform(20_000, 900_000, N).round()
    income[3] = -999
    with pytest.raises(InputError, match="'income' holds -999"):
        andrey.fit(FARM.assign(income=income))
    frame = FARM.assign(kids=np.append(99, RNG.poisson(2, N - 1)), weight=np.arange(N) % 60 + 50)
    with pytest.raises(InputError, match=r"missing=\['kids=99'\]"):
        andrey.fit(frame)
    for missing in (["kids=99"], {"kids": 99}):
        assert np.isnan(select(frame, missing=missing).values).sum() == 1


def test_inspecting_refuses_the_keywords_of_a_fit():
    with pytest.raises(InputError, match=r"inspect fits nothing.*not 'model'"):
        andrey.inspect(FARM, model="rank")


def test_dependence_is_found_among_codes_and_across_gaps():
    items = pd.DataFrame(RNG.integers(1, 6, (N, 5)), columns=list("abcde"))
    with pytest.raises(InputError, match="'d', 'e' and 'score' are linearly dependent"):
        andrey.fit(items.assign(score=items.sum(axis=1)))
    flags = pd.get_dummies(RNG.integers(0, 4, N), prefix="zone")
    for frame in (items.join(flags), items.join(flags.astype(int)), FARM.join(flags)):
        with pytest.raises(InputError, match=r"'zone_2' and 'zone_3' .* one categorical"):
            andrey.fit(frame)
    holes = RNG.random((N, 6)) < 0.1
    with pytest.raises(InputError, match="'price', 'rain' and 'total' are linearly"):
        andrey.fit(FARM.assign(total=FARM.price + FARM.rain).round(3).mask(holes))
    with pytest.raises(InputError, match="'rain' and 'warm' are the same"):
        andrey.pc(FARM.assign(warm=32 + 1.8 * FARM.rain).mask(holes))


@pytest.mark.parametrize("labels", [[0, 1, 2], ["west", "east", "north"], [7, 3, 5]])
def test_a_category_under_other_labels_is_named(labels):
    rng = np.random.default_rng(0)
    codes = rng.integers(3, size=400)
    kinds = pd.DataFrame(
        {"zone": np.array(["a", "b", "c"])[codes], "copy": np.array(labels)[codes]}
    )
    kinds["other"] = rng.choice(["a", "b", "c"], 400)
    kinds.loc[[0, 9], ["zone", "copy"]] = None
    assert "'zone' and 'copy' are the same categories" in " ".join(
        andrey.pc(kinds).metadata["notes"]
    )
    mixed = kinds.assign(size=rng.normal(size=400))
    with pytest.raises(InputError, match="'zone' and 'copy' are the same categories"):
        andrey.pc(mixed)
    mixed.loc[390:, "copy"] = labels[0]
    assert andrey.pc(mixed).structure.skeleton() == {frozenset(("zone", "copy"))}


def test_rare_events_in_the_same_rows_are_no_copy():
    rare = np.where(np.arange(400) % 150 == 7, "yes", "no")
    frame = pd.DataFrame({"a": rare, "b": rare, "c": np.random.default_rng(0).normal(size=400)})
    assert "same categories" not in " ".join(andrey.pc(frame).metadata["notes"])


def test_cautions():
    assert notes(FARM) == ""
    assert "Strong skew in 'rain'" in notes(FARM.assign(rain=np.exp(RNG.normal(size=N) * 1.3)))
    slip = FARM.copy()
    slip.iloc[41, 1] = 53.7
    assert "outliers in 'rain' (53.7 in data row 42)" in notes(slip)
    assert "300 of the 900 rows repeat" in notes(pd.concat([FARM, FARM[:300]]).sample(frac=1))
    assert notes(FARM.iloc[:, :2].round(1)) == ""
    assert "Neighbouring rows" in notes(FARM.rolling(5).mean().dropna())
    assert notes(FARM.sort_values("crop")) == ""
    zones = np.where(FARM.crop > 0, "high", "low")
    assert notes(FARM.assign(zone=zones).sort_values("zone", kind="stable")) == ""
    zones[4] = "LOW"
    assert "data row 5 is a slip" in notes(FARM.assign(zone=zones))


def test_ranks_undo_any_monotone_distortion():
    dataset = simulate("linear_gauss_er", d=12, n=800, seed=1)
    skewed = np.exp(2 * dataset.data)
    ranked = andrey.fit(skewed, transform="rank")
    assert andrey.metrics.score(ranked, dataset.truth)["shd"] == 0
    assert andrey.metrics.score(andrey.fit(skewed, model="linear"), dataset.truth)["shd"] > 2
    assert ranked.metadata["transform"] == "rank"
    tied = skewed.round(1)
    scores = stats.norm.ppf(stats.rankdata(tied, axis=0) / 801)
    assert np.allclose(select(tied, transform="rank").values, scores)
    with pytest.raises(InputError, match="ranks"):
        andrey.fit(skewed, transform="rank", method="direct_lingam")


@pytest.mark.parametrize("method", ["auto", "pc", "fci", "ges", "boss"])
def test_more_columns_than_rows(method):
    dataset = simulate("linear_gauss_er", d=300, n=100)
    scores = andrey.metrics.score(andrey.fit(dataset.table, method=method), dataset.truth)
    assert scores["skeleton_precision"] > 0.8
    assert scores["skeleton_recall"] > 0.6


def test_the_command_lists_columns_and_every_problem(tmp_path, run):
    frame = FARM.assign(n=range(N), zone=["a", "b", None] * (N // 3))
    frame.to_csv(tmp_path / "a.csv", index=False)
    done = run("inspect", "a.csv", "--format", "json")
    assert done.returncode == 0
    assert json.loads(done.stdout)["columns"][-2:] == [
        {"name": "n", "type": "row numbers", "gaps": 0, "range": f"0 to {N - 1}"},
        {"name": "zone", "type": "categorical", "gaps": N // 3, "range": "a, b"},
    ]
    frame.iloc[3, :2] = -999, np.inf
    frame.to_csv(tmp_path / "a.csv", index=False)
    done = run("inspect", "a.csv")
    assert (done.returncode, done.stdout.count("Problem: ")) == (2, 2)
    assert run("fit", "a.csv", "--missing", "-999,inf").returncode == 0


def survey(rows, columns=12, seed=0):
    """A chain of categories with two or three levels each."""
    rng, table = np.random.default_rng(seed), {}
    codes = rng.integers(3, size=rows)
    for j in range(columns):
        codes = np.where(rng.random(rows) < 0.6, codes, rng.integers(3, size=rows))
        table[f"q{j}"] = np.minimum(codes, 1 + j % 2)
    return pd.DataFrame(table)


@pytest.mark.parametrize("method", ["auto", "pc", "fci", "ges", "hc", "chow_liu", "direct_lingam"])
@pytest.mark.parametrize("places", [[0], [3, 250, 499]])
def test_rows_of_levels_seen_nowhere_else_are_left_out(method, places):
    frame = survey(500, 6)
    spoilt = frame.copy()
    spoilt.iloc[places] = frame.max() + 1
    result = andrey.fit(spoilt, method=method)
    assert result.structure == andrey.fit(frame.drop(index=places), method=method).structure
    [facts] = [facts for facts in result.metadata["note_facts"] if facts["code"] == "alien_rows"]
    assert facts["rows"] == [place + 1 for place in places]


def test_repeated_headers_are_left_out_and_other_rows_keep_their_numbers():
    frame = survey(900).map("level {}".format)
    frame.iloc[[300, 600]] = frame.columns
    frame["size"] = np.random.default_rng(0).normal(size=900)
    frame.loc[800, "size"] = 61.5
    said = notes(frame)
    assert "Data rows 301 and 601 were left out" in said
    assert "61.5 in data row 801" in said
    assert andrey.check(andrey.fit(frame), frame).edges[0].rows == 898


def test_rare_events_that_go_together_are_no_stray_rows():
    frame = survey(2000, 4)
    is_hit = np.arange(2000) % 400 == 0
    assert "left out" not in notes(frame.assign(**{f"sign{j}": is_hit for j in range(6)}))
    countries = np.random.default_rng(0).zipf(1.7, 2000).clip(max=60)
    nested = {name: [f"{name} {k}" for k in countries] for name in ("land", "coin", "tongue")}
    assert "left out" not in notes(frame.assign(**nested))


def test_the_fewest_dependent_columns_are_named():
    rng = np.random.default_rng(0)
    for _ in range(10):
        trend = rng.normal(size=(200, 1)).cumsum(axis=0)
        frame = pd.DataFrame(100 * trend + rng.normal(size=(200, 8))).add_prefix("level")
        rate, rise = rng.normal(size=(2, 200)) + 0.2 * trend.T
        frame = frame.assign(rate=rate.round(2), rise=rise.round(4), real=(rate - rise).round(4))
        with pytest.raises(InputError, match="Columns 'rate', 'rise' and 'real' are linearly"):
            andrey.fit(frame)
    both = FARM.assign(all=FARM.sum(axis=1), two=FARM.rain + FARM.soil)
    for data, rows in ((both, None), (both.corr(), N)):
        with pytest.raises(InputError, match=r"^Columns '\w+', '\w+' and 'two' are"):
            andrey.fit(data, sample_size=rows)


def test_a_sum_with_few_values_is_offered_as_a_category():
    dice = pd.DataFrame(np.random.default_rng(0).integers(1, 9, (4000, 2)), columns=["a", "b"])
    dice["both"] = dice.a + dice.b
    with pytest.raises(InputError, match=r"categorical=\['both'\]"):
        andrey.fit(dice)
    edges = andrey.fit(dice, categorical=["both"]).structure.edges()
    assert edges == [("a", "-->", "both"), ("b", "-->", "both")]
    with pytest.raises(InputError, match=r"Remove that one.$"):
        andrey.fit(FARM.assign(both=FARM.rain + FARM.soil))


@pytest.mark.parametrize("d", [6, 15, 40])
def test_a_valid_matrix_passes_at_two_decimals(d):
    doubted = 0
    for seed in range(10):
        matrix = simulate("linear_gauss_er", d=d, n=500, degree=3, seed=seed).data.corr().round(2)
        if (matrix.abs() == 1).sum().sum() > d:
            with pytest.raises(InputError, match="the same quantity"):
                andrey.pc(matrix, sample_size=500)
            continue
        result = andrey.pc(matrix, sample_size=500)
        assert result.structure.edges()
        doubted += any("too few digits" in note for note in result.metadata["notes"])
    assert doubted or d == 6
