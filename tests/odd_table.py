"""A small table whose names would break a page that took them for markup."""

import numpy as np
import pandas as pd

A, B, C, D = "<b>a&b</b>", '"x" -> y', "=1+1", "</script><img src=x>"


def odd_table():
    """A --> C <-- B and C --> D, and apart from them the weak pair p --- q."""
    a, b, c, d, p, q = np.random.default_rng(0).normal(size=(6, 1000))
    c += a - b
    return pd.DataFrame({A: a, B: b, C: c, D: d + 2 * c, "p": p, "q": q + 0.16 * p})
