"""The typed table, its files and its checks."""

import numpy as np
import pandas as pd
import plain
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import andrey
from andrey import InputError
from andrey.data import as_table, load_dataset, read_table, simulate
from andrey.data.audit.dependence import check_dependence
from andrey.statistics.correlation import correlate


def check(data):
    table = as_table(data)
    return check_dependence(table, correlate(table)).notes


def test_every_source_gives_the_same_table(tmp_path):
    frame = plain.farm(40).assign(count=range(40))
    frame.to_csv(tmp_path / "a.csv", index=False)
    frame.to_csv(
        tmp_path / "a.tsv", index=False, sep="\t", encoding="utf-8-sig", lineterminator="\r\n"
    )
    frame.set_axis(range(100, 60, -1)).sample(frac=1).sort_values("count").to_parquet(
        tmp_path / "a.parquet"
    )
    sources = [frame, frame.convert_dtypes(), frame.astype(object), pa.table(frame)]
    for table in [*map(as_table, sources), *map(read_table, tmp_path.iterdir())]:
        assert table.names == tuple(frame)
        assert table.levels == (None,) * 6
        assert np.array_equal(table.values, frame.to_numpy())
    assert np.isnan(as_table(np.ma.masked_equal(np.eye(3), 1)).values).sum() == 3
    assert as_table(frame.to_numpy().tolist()).names[:2] == ("x0", "x1")


def test_text_booleans_and_categories_are_categorical():
    frame = pd.DataFrame(
        {"t": ["b", "a", None], "f": [True, False, True], "c": [3, 1, 3], "n": 1.5}
    )
    table = as_table(frame.astype({"c": "category"}))
    assert table.levels == (("a", "b"), ("false", "true"), ("1", "3"), None)
    assert np.array_equal(table.values[:, 0], [1, 0, np.nan], equal_nan=True)


@pytest.mark.parametrize(
    ("column", "reason"),
    [
        ([[1, 2]] * 40, "'odd' has the type list"),
        ([1.0] * 39 + ["x"], "data row 40 of 'odd' holds 'x'"),
        (["1"] * 7 + ["oops"] + ["2"] * 32, "data row 8 of 'odd' holds 'oops'"),
        ([np.inf, *range(39)], "'odd' has 1 infinite value,"),
        (np.linspace(-1, 1, 40) * 1e308, "'odd' holds numbers too large"),
    ],
)
def test_an_unusable_column_is_named(column, reason):
    with pytest.raises(InputError, match=reason):
        andrey.pc(plain.farm(40).assign(odd=column))


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (np.zeros(50), "rows and columns"),
        ([[1, 2], [3]], "differ in length"),
        ("data.csv", "read_table"),
        (np.zeros((0, 3)), "0 rows"),
        (np.ones((6, 10)), "6 rows are too few for 10 columns"),
        (np.zeros((40, 20_001)), "20,000 columns"),
        (pd.DataFrame(np.eye(40)[:, :2], columns=[1, "1"]), "repeated: '1'"),
    ],
)
def test_an_unusable_table_is_refused(data, reason):
    with pytest.raises(InputError, match=reason):
        andrey.pc(data)


@given(st.integers(-150, 150), st.sampled_from([0, 1e6]), st.sampled_from([40, 200_000]))
def test_correlations_ignore_units_and_offsets(exponent, offset, rows):
    values = np.random.default_rng(0).normal(size=(rows, 3)).cumsum(axis=1)
    values = values[values[:, 0].argsort()]
    found = correlate(as_table((values + offset) * [10.0**exponent, 1, 1e200]))
    assert np.allclose(found.matrix, np.corrcoef(values.T), atol=1e-9)
    assert np.allclose(found.deviations / [10.0**exponent, 1, 1e200], values.std(axis=0))


STORAGE = {
    "exact": lambda frame: frame,
    "3 places": lambda frame: frame.round(3),
    "5 digits": lambda frame: frame.map(lambda value: float(f"{value:.5g}")),
    "15 digits": lambda frame: frame.map(lambda value: float(f"{value:.15g}")),
    "single": lambda frame: frame.astype("float32"),
}


@pytest.mark.parametrize("store", STORAGE.values(), ids=STORAGE)
@pytest.mark.parametrize("seed", range(5))
def test_copies_and_totals_are_named_however_they_were_stored(store, seed):
    frame = plain.farm(seed=seed)
    assert check(store(frame)) == []
    with pytest.raises(InputError, match="Columns 'rain' and 'warm' are the same"):
        check(store(frame.assign(warm=32 + 1.8 * frame.rain)))
    with pytest.raises(InputError, match="Columns 'price', 'rain' and 'total' are linearly"):
        check(store(frame.assign(total=frame.price + frame.rain)))


def test_a_full_set_of_indicators_is_named():
    zones = pd.get_dummies(np.arange(600) % 3, prefix="zone", dtype=int)
    with pytest.raises(InputError, match=r"'zone_0', 'zone_1' and 'zone_2' .* one categorical"):
        check(plain.farm().join(zones))


def test_a_wide_table_passes_unless_it_holds_a_copy():
    values = simulate("linear_gauss_er", d=200, n=50).table.values
    assert check(values) == []
    with pytest.raises(InputError, match="'x7' and 'x200'"):
        check(np.column_stack([values, -3 * values[:, 7]]))


def test_strong_but_noisy_relations_pass():
    rng = np.random.default_rng(0)
    flag = rng.integers(0, 2, 600)
    assert check(plain.farm().assign(flag=flag, jump=1000 * flag + rng.normal(size=600))) == []
    notes = [check(load_dataset("andes", seed=seed).table) for seed in range(30)]
    assert notes.count([]) >= 28
