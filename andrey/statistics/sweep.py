"""Counting every level of every variable over a set of rows, in one pass.

A row is stored as an indicator for each level, two bits wide, so that adding rows as whole words
adds 32 counters at once. Before a counter can overflow it moves to a wider one: after 3 rows to
four bits, after 12 to a byte, and after 252 to an integer.
"""

from functools import reduce
from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from andrey.compiled import kernel, routine
from andrey.statistics.codes import Counts

_BATCH = 12
_ROWS_PER_BYTE = 21 * _BATCH
_LANES = 4  # words that one instruction adds


class Sweep(NamedTuple):
    """Levels are numbered as the rows of `Counts.masks`."""

    # [row, word], and then a row of zeros. Level q B + b is pair q of byte b, for B bytes in a row.
    packed: np.ndarray
    words: np.ndarray  # working space: a byte for each level
    bytes: np.ndarray  # the same memory
    starts: np.ndarray  # and where in `packed` the next rows start
    sizes: np.ndarray  # the result of `count_levels`


def pack_levels(counts: Counts) -> np.ndarray:
    """`Sweep.packed`, for a table without gaps."""
    levels, rows = len(counts.masks), counts.codes.shape[1]
    width = -(-levels // (32 * _LANES)) * 8 * _LANES
    packed = np.zeros((rows + 1, width), np.uint8)
    _pack(counts, packed)
    return packed.view(np.uint64)


@kernel
def _pack(counts: Counts, packed: np.ndarray) -> None:
    width = packed.shape[1]
    places, bits = np.empty(4 * width, np.uint64), np.empty(4 * width, np.uint8)
    for level in range(4 * width):
        places[level], bits[level] = level % width, 1 << 2 * (level // width)
    for start in range(0, len(packed) - 1, _ROWS_PER_BYTE):
        block = packed[start:]
        for v in range(len(counts.codes)):
            if counts.first_mask[v] >= 0:
                codes = counts.codes[v, start : start + _ROWS_PER_BYTE]
                for row in range(len(codes)):
                    seen = np.uint64(counts.first_mask[v] + codes[row])
                    block[row, places[seen]] |= bits[seen]


def new_sweep(packed: np.ndarray) -> Sweep:
    words = np.zeros(4 * packed.shape[1], np.uint64)
    starts = np.empty(_ROWS_PER_BYTE, int)
    return Sweep(packed, words, words.view(np.uint8), starts, np.empty(8 * len(words), np.uint32))


@routine
def count_levels(sweep: Sweep, rows: np.ndarray) -> None:
    sizes, small = sweep.sizes, sweep.bytes
    for level in range(len(sizes)):
        sizes[level] = 0
    blank, width = len(sweep.packed) - 1, sweep.packed.shape[1]
    for start in range(0, len(rows), _ROWS_PER_BYTE):
        part, starts = rows[start : start + _ROWS_PER_BYTE], sweep.starts
        for k in range(len(part)):
            starts[k] = part[k] * width
        for k in range(len(part), min(len(part) + _BATCH, _ROWS_PER_BYTE)):
            starts[k] = blank * width
        for first in range(0, len(part), _BATCH):
            for word in range(0, width, _LANES):
                _add_batch(sweep.packed, starts, sweep.words, first, word, width)
        for level in range(len(sizes)):
            sizes[level] += small[level]
        for word in range(len(sweep.words)):
            sweep.words[word] = 0


@intrinsic
def _add_batch(
    typing_context: Any, packed: Any, starts: Any, words: Any, first: Any, word: Any, width: Any
) -> Any:
    """Add a few words of the rows at `starts[first : first + 12]` to their counters in `words`.

    It is written with vectors because the compiler finds none in a loop over so many arrays.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        packed, starts, words = (
            context.make_array(kind)(context, builder, value).data
            for kind, value in zip(signature.args[:3], values, strict=False)
        )
        first, word, width = values[3:]
        vector = ir.VectorType(word.type, _LANES)

        def at(data: Any, start: Any) -> Any:
            place = builder.gep(data, [builder.add(start, word)])
            return builder.bitcast(place, vector.as_pointer())

        def row(k: int) -> Any:
            start = builder.load(builder.gep(starts, [builder.add(first, first.type(k))]))
            return builder.load(at(packed, start), align=8)

        def part(counters: Any, shift: int, mask: int) -> Any:
            shifted = builder.lshr(counters, vector([shift] * _LANES))
            return builder.and_(shifted, vector([mask * 0x0101010101010101] * _LANES))

        triples = [reduce(builder.add, map(row, range(k, k + 3))) for k in range(0, _BATCH, 3)]
        for is_odd in (0, 1):
            nibbles = reduce(builder.add, [part(triple, 2 * is_odd, 0x33) for triple in triples])
            for is_high in (0, 1):
                place = at(words, builder.mul(width, width.type(2 * is_high + is_odd)))
                total = builder.add(builder.load(place, align=8), part(nibbles, 4 * is_high, 0x0F))
                builder.store(total, place, align=8)

    return numba.void(packed, starts, words, *[numba.int64] * 3), generate
