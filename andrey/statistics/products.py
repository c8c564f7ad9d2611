"""The sums of products of every pair of series, however many series there are."""

import numpy as np

_MOST_AT_ONCE = 4096


def products_of(series: np.ndarray) -> np.ndarray:
    """`series @ series.T`, a band at a time.

    On several threads, OpenBLAS crashes on the symmetric product of 20,000 series.
    """
    if len(series) <= _MOST_AT_ONCE:
        return series @ series.T
    products = np.empty((len(series), len(series)), series.dtype)
    for start in range(0, len(series), _MOST_AT_ONCE):
        band = slice(start, start + _MOST_AT_ONCE)
        products[band, band] = products_of(series[band])
        np.matmul(series[band], series[:start].T, out=products[band, :start])
        products[:start, band] = products[band, :start].T
    return products
