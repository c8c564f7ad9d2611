"""How often each test rejects a true independence at level 0.05, and the mixed test's power.

The conditional Gaussian test is the alternative to the mixed one. It is written plainly here.
"""

import numpy as np
import pandas as pd
from scipy import stats

from andrey.data import as_table
from andrey.models import model_for

TRIALS = 1000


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


def conditional_gaussian_rejects(frame: pd.DataFrame) -> bool:
    def fit(columns: list[str]) -> np.ndarray:
        """The log likelihood and parameters of one Gaussian for each cell of the categories."""
        numbers = frame[columns].select_dtypes(float).to_numpy()
        cell = frame[columns].select_dtypes("category").apply(lambda c: c.cat.codes).to_numpy(int)
        cell = cell @ 3 ** np.arange(cell.shape[1])
        k, total = numbers.shape[1], np.zeros(2)
        for part in (numbers[cell == value] for value in np.unique(cell)):
            spread = np.atleast_2d(np.cov((part if len(part) > k + 1 else numbers).T, bias=True))
            density = np.log(len(part) / len(frame)) - np.linalg.slogdet(spread)[1] / 2
            total += len(part) * density, 1 + k * (k + 3) / 2
        return total

    x, y, *given = frame.columns
    gain, freedom = fit([x, y, *given]) + fit(given) - fit([x, *given]) - fit([y, *given])
    return stats.chi2.sf(2 * gain, freedom) < 0.05


def main() -> None:
    rng = np.random.default_rng(0)
    print("| Rows | Levels | Given | Shares | chisq | gsq |\n" + "| --- " * 6 + "|")
    for case in [
        (2000, 2, 0, 1),
        (2000, 3, 2, 1),
        (1000, 3, 2, 0.3),
        (200, 3, 3, 1),
        (500, 4, 4, 1),
        (300, 20, 0, 0.85),
        (2000, 2, 0, 0.005),
    ]:
        frames = [categories(rng, *case) for _ in range(TRIALS)]
        rates = [f"{np.mean([rejects(f, name) for f in frames]):.3f}" for name in ("chisq", "gsq")]
        print(
            "|",
            " | ".join([*map(str, case[:3]), "even" if case[3] == 1 else "skewed", *rates]),
            "|",
        )
    print(
        "\n| Rows | Given categories | Effect | mixed | Conditional Gaussian |\n"
        + "| --- " * 5
        + "|"
    )
    for setting in [(500, 0, 0), (500, 2, 0), (200, 3, 0), (500, 0, 0.3), (500, 2, 0.3)]:
        frames = [mixture(rng, *setting) for _ in range(TRIALS // 2)]
        ours = np.mean([rejects(frame, "mixed") for frame in frames])
        other = np.mean([conditional_gaussian_rejects(frame) for frame in frames])
        print("|", " | ".join(map(str, setting)), f"| {ours:.3f} | {other:.3f} |")


if __name__ == "__main__":
    main()
