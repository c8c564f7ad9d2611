"""Small fits that between them call the kernels."""

import contextlib
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

import andrey
from andrey.methods.registry import METHODS


def _numbers(regime: str = "skewed") -> Any:
    return andrey.data.simulate(regime, d=12, n=400, degree=2).data


def _with_gaps(frame: Any) -> Any:
    return frame.mask(np.random.default_rng(0).random(frame.shape) < 0.03)


def _categories() -> Any:
    return _numbers("likert").astype(int).astype(str).radd("level ")


def _mixed(categories: int = 2) -> Any:
    return _numbers("linear").assign(**_categories().iloc[:, :categories])


def search() -> None:
    """A covariance matrix needs none of the kernels that read rows."""
    chain = 0.6 ** np.abs(np.subtract.outer(range(6), range(6)))
    andrey.fit(chain, sample_size=200)


def curves() -> None:
    andrey.fit(andrey.data.simulate("curved", d=6, n=300).table, model="curved")


def categories() -> None:
    for frame in (_categories(), _mixed()):
        andrey.fit(frame)
        andrey.fit(_with_gaps(frame))


def numbers() -> None:
    for regime in ("skewed", "likert", "factors", "outliers"):
        andrey.fit(_with_gaps(_numbers(regime)))
    andrey.fit(andrey.data.simulate("linear", d=260, n=400, degree=2).table)
    values = _numbers().to_numpy()
    for layout in (values.copy("C"), values.copy("F"), values[::2, ::2]):
        andrey.fit(layout)


def tests_of(data: Any) -> None:
    """Which test a table needs depends on its kinds of column and on its gaps."""
    andrey.check(andrey.pc(data, max_depth=2), data)


def tests() -> None:
    for frame in (_numbers(), _categories(), _mixed(), _mixed(1)):
        for method in ("pc", "fci", "gfci"):
            andrey.fit(frame, method=method)
            andrey.fit(_with_gaps(frame), method=method)
        andrey.pc(_with_gaps(frame).assign(weight=1 + frame.index % 3), weights="weight")
        tests_of(frame)
        tests_of(_with_gaps(frame))
    andrey.pc(_numbers(), indep_test="rcot")
    andrey.pc(_numbers(), collider_rule="sepsets")


def methods() -> None:
    frame = _numbers()
    for method in METHODS.values():
        # Those that need more than a table call the same kernels as others do.
        with contextlib.suppress(andrey.InputError):
            andrey.fit(frame, method=method.name)
    # These two columns tie as the first cause, which only double precision may decide.
    pair = frame[["x0", "x1"]].to_numpy()
    andrey.direct_lingam(np.vstack([pair, pair[:, ::-1]]), prune="adaptive_lasso")
    andrey.cause_effect(frame.x0, frame.x1)


def experiments() -> None:
    for frame in (_numbers(), _categories()):
        frame["run"] = np.repeat(["a", "b"], len(frame) // 2)
        andrey.fit(frame, environment="run")
        andrey.gies(frame, environment="run", targets={"a": [], "b": ["x0"]})


def series() -> None:
    for method in ("auto", "pcmciplus"):
        andrey.fit(_numbers(), method=method, lags=1)


def analyses() -> None:
    frame = _numbers()
    andrey.fit(frame).structure.is_d_separated("x0", "x1", ["x2"])
    with tempfile.TemporaryDirectory() as folder:
        _mixed().to_csv(path := Path(folder) / "table.csv", index=False)
        andrey.report(andrey.data.read_table(path), outcome="x2", bootstrap=2)
