"""Sums of products, for compiled code."""

import numpy as np

from andrey.compiled import inlined, routine, summing

Three = tuple[int, int, int]
Sums = tuple[float, ...]


@summing
def dot(one: np.ndarray, other: np.ndarray) -> float:
    """Over the length of the first."""
    total = 0.0
    for t in range(len(one)):
        total += one[t] * other[t]
    return total


@inlined
def add_products(
    values: np.ndarray, rows: np.ndarray, columns: np.ndarray, weight: float, sums: np.ndarray
) -> None:
    """Add the products of these columns over these rows, times `weight`, to the lower triangle of
    `sums`, and the columns' own sums to the row below it.

    `values` is columns by rows. The columns are taken three by three, so that a tile's sums stay
    in the processor's registers.
    """
    count = len(columns)
    for top in range(0, count, 3):
        height = min(3, count - top)
        # A tile that is too large repeats the last column.
        own = columns[top], columns[min(top + 1, count - 1)], columns[min(top + 2, count - 1)]
        totals, tile = _diagonal_tile(values, rows, own)
        for a in range(height):
            sums[count, top + a] += weight * totals[a]
            for b in range(a + 1):
                sums[top + a, top + b] += weight * tile[a * (a + 1) // 2 + b]
        for left in range(0, top, 3):
            others = columns[left], columns[left + 1], columns[left + 2]
            square = _square_tile(values, rows, own, others)
            for a in range(height):
                for b in range(3):
                    sums[top + a, left + b] += weight * square[3 * a + b]


@routine
def _diagonal_tile(values: np.ndarray, rows: np.ndarray, own: Three) -> tuple[Sums, Sums]:
    of_a = of_b = of_c = aa = ba = bb = ca = cb = cc = 0.0
    for row in rows:
        a, b, c = values[own[0], row], values[own[1], row], values[own[2], row]
        of_a, of_b, of_c = of_a + a, of_b + b, of_c + c
        aa, bb, cc = aa + a * a, bb + b * b, cc + c * c
        ba, ca, cb = ba + b * a, ca + c * a, cb + c * b
    return (of_a, of_b, of_c), (aa, ba, bb, ca, cb, cc)


@routine
def _square_tile(values: np.ndarray, rows: np.ndarray, own: Three, others: Three) -> Sums:
    ax = ay = az = bx = by = bz = cx = cy = cz = 0.0
    for row in rows:
        a, b, c = values[own[0], row], values[own[1], row], values[own[2], row]
        x, y, z = values[others[0], row], values[others[1], row], values[others[2], row]
        ax, ay, az = ax + a * x, ay + a * y, az + a * z
        bx, by, bz = bx + b * x, by + b * y, bz + b * z
        cx, cy, cz = cx + c * x, cy + c * y, cz + c * z
    return ax, ay, az, bx, by, bz, cx, cy, cz
