"""How often the tests of categories reject a true independence at level 0.05, and their power."""

import numpy as np
import pandas as pd

from andrey.data import as_table
from andrey.models import model_for

TRIALS = 1000
# Rows, levels, variables held fixed, and the ratio of each level's share to the one before.
CATEGORICAL = [
    (2000, 2, 0, 1),
    (2000, 3, 2, 1),
    (1000, 3, 2, 0.3),
    (200, 3, 3, 1),
    (500, 4, 4, 1),
    (300, 20, 0, 0.85),
    (2000, 2, 0, 0.005),
]
# Rows, categories held fixed, and the size of the effect.
MIXED = [(500, 0, 0), (500, 2, 0), (200, 3, 0), (500, 0, 0.3), (500, 2, 0.3)]


def rejects(frame: pd.DataFrame, name: str) -> bool:
    """Tests the first two columns, given the others."""
    model = model_for(as_table(frame), indep_test=name)
    x, y, *given = model.problem.columns.argsort().tolist()
    return model.test(name).log_p(x, y, given) < np.log(0.05)


def categories(
    rng: np.random.Generator, rows: int, levels: int, given: int, skew: float
) -> pd.DataFrame:
    shares = skew ** np.arange(levels)
    codes = rng.choice(levels, (rows, given + 2), p=shares / shares.sum())
    if given:
        codes[:, :2] = np.where(rng.random((rows, 2)) < 0.3, codes[:, 2:3], codes[:, :2])
    return pd.DataFrame(codes).astype("category")


def mixture(rng: np.random.Generator, rows: int, given: int, effect: float) -> pd.DataFrame:
    """A category x and a number y, which both depend on a number and on `given` categories."""
    z, others = rng.normal(size=rows), rng.integers(3, size=(rows, given))
    shared = 0.5 * z + 0.5 * (others == 0).sum(axis=1)
    x = np.digitize(shared + rng.normal(size=rows), [0, 1])
    y = shared + effect * (x == 1) + rng.normal(size=rows)
    return pd.DataFrame({"x": pd.Categorical(x), "y": y, "z": z}).join(
        pd.DataFrame(others).astype("category").rename(columns=str)
    )


def _share_rejected(frames: list[pd.DataFrame], name: str) -> str:
    return f"{np.mean([rejects(frame, name) for frame in frames]):.1%}"


def categorical_tests():
    rng = np.random.default_rng(0)
    for rows, levels, given, skew in CATEGORICAL:
        frames = [categories(rng, rows, levels, given, skew) for _ in range(TRIALS)]
        yield {
            "Rows": rows,
            "Levels": levels,
            "Given": given,
            "Shares": "even" if skew == 1 else "skewed",
            **{f"`{name}`": _share_rejected(frames, name) for name in ("chisq", "gsq")},
        }


def mixed_test():
    rng = np.random.default_rng(0)
    for rows, given, effect in MIXED:
        frames = [mixture(rng, rows, given, effect) for _ in range(TRIALS // 2)]
        yield {
            "Rows": rows,
            "Given categories": given,
            "Effect": f"{effect:g}",
            "Rejected": _share_rejected(frames, "mixed"),
        }
