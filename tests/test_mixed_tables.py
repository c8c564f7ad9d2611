"""Numbers beside categories: many levels, rare levels, and columns that have no part in it."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import andrey
from andrey import GraphStructure
from andrey.data import as_table, load_dataset, simulate
from andrey.models import model_for


def grouped(seed, levels, rows, uneven=False):
    """A group confounds x and y, and x causes z."""
    rng = np.random.default_rng(seed)
    sizes = 1 / np.arange(1, levels + 1) ** (0.7 * uneven)
    group = rng.choice(levels, rows, p=sizes / sizes.sum())
    shift = rng.normal(size=levels)[group]
    x, y = shift + rng.normal(size=(2, rows))
    names = np.array([f"g{k}" for k in range(levels)])[group]
    return pd.DataFrame({"group": names, "x": x, "y": y, "z": x + rng.normal(size=rows)})


def pairs(*texts):
    return {frozenset(text.split()) for text in texts}


@pytest.mark.parametrize("method", ["auto", "ges", "pc"])
@pytest.mark.parametrize(
    ("levels", "rows", "uneven"), [(31, 620, False), (300, 3000, True), (3000, 30_000, False)]
)
def test_a_category_of_many_levels_stays_a_confounder(method, levels, rows, uneven):
    frame = grouped(0, levels, rows, uneven)
    for data in (frame, frame.mask(np.random.default_rng(0).random(frame.shape) < [0, 0.05, 0, 0])):
        found = andrey.fit(data, method=method).structure.skeleton()
        assert found == pairs("group x", "group y", "x z")


def test_two_crossed_categories_are_both_allowed_for():
    rng = np.random.default_rng(1)
    shop, week = rng.integers(80, size=4000), rng.integers(50, size=4000)
    x, y = rng.normal(size=80)[shop] + rng.normal(size=50)[week] + rng.normal(size=(2, 4000))
    frame = pd.DataFrame({"shop": shop, "week": week, "x": x, "y": y})
    found = andrey.fit(frame, categorical=["shop", "week"]).structure.skeleton()
    assert found == pairs("shop x", "shop y", "week x", "week y")


def test_tests_beside_many_levels_are_those_of_a_full_regression():
    frame = grouped(2, 60, 900).assign(w=lambda f: np.random.default_rng(0).normal(size=len(f)))
    model = model_for(as_table(frame))
    number = {name: v for v, name in enumerate(model.problem.names())}
    indicators = pd.get_dummies(frame.group).to_numpy(float)

    def left(y, *blocks):
        design = np.column_stack([np.ones(len(frame)), *blocks])
        fit, _, rank, _ = np.linalg.lstsq(design, frame[y])
        return np.sum((frame[y] - design @ fit) ** 2), len(frame) - rank

    for (x, y, given), small, large in [
        (("x", "y", "group"), left("y", indicators), left("y", indicators, frame.x)),
        (("group", "z", "x"), left("z", frame.x), left("z", frame.x, indicators)),
        (("w", "group", "y"), left("w", frame.y), left("w", frame.y, indicators)),
    ]:
        f = (small[0] - large[0]) / (small[1] - large[1]) / (large[0] / large[1])
        log_p = model.test(None).log_p(number[x], number[y], [number[given]])
        assert np.exp(log_p) == pytest.approx(
            stats.f.sf(f, small[1] - large[1], large[1]), abs=0.01
        )


def test_levels_too_many_to_show_anything_are_named():
    frame = grouped(0, 150, 450)
    assert "Too many levels for 450 rows: 'group' has" in str(
        andrey.fit(frame, categorical=["group"])
    )
    assert "Too many" not in str(andrey.fit(grouped(0, 40, 2000)))


@pytest.mark.parametrize("method", ["auto", "boss", "pc"])
def test_a_number_does_not_link_rare_flags(method):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((2000, 60)) < 0.005).add_prefix("flag")
    alone = andrey.fit(frame, method=method).structure.skeleton()
    found = andrey.fit(frame.assign(age=rng.normal(size=2000)), method=method).structure.skeleton()
    assert {pair for pair in found if "age" not in pair} == alone
    assert len(found) <= (1 if method != "pc" else 12)


@pytest.mark.parametrize("method", ["auto", "hc", "pc"])
def test_an_unrelated_column_leaves_the_other_edges(method):
    rng = np.random.default_rng(0)
    for frame, extra in [
        (load_dataset("child", categorical=True, n=3000).data, rng.normal(size=3000)),
        (simulate("linear", d=12, n=3000).data, rng.choice([*"abc"], 3000)),
    ]:
        before = andrey.fit(frame, method=method).structure.skeleton()
        after = andrey.fit(frame.assign(extra=extra), method=method).structure.skeleton()
        assert len(before ^ after) <= 1


def test_equivalent_dags_cost_the_same():
    frame = grouped(3, 40, 800).assign(y=lambda f: f.y > 0, z=lambda f: pd.qcut(f.z, 3).astype(str))
    costs = [
        andrey.graph_score(
            GraphStructure.from_edges((a, "-->", b) for a, b in itertools.combinations(order, 2)),
            frame,
        )
        for order in itertools.permutations(frame.columns)
    ]
    assert costs == pytest.approx([costs[0]] * 24, abs=1e-5)
