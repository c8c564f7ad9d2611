"""Words of 64 bits, as sets of rows and as hashes."""

from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic


def pack_rows(is_member: np.ndarray) -> np.ndarray:
    """A set for each row of a Boolean matrix."""
    sets, size = is_member.shape
    packed = np.zeros((sets, -(-size // 64) * 8), np.uint8)
    packed[:, : -(-size // 8)] = np.packbits(is_member, axis=1, bitorder="little")
    return packed.view("<u8")


def scramble(numbers: np.ndarray) -> np.ndarray:
    """The output function of the generator SplitMix64."""
    mixed = numbers.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return mixed ^ (mixed >> np.uint64(31))


@intrinsic
def bit_count(typing_context: Any, word: Any) -> Any:
    """The number of bits set, by the processor's own instruction."""
    return numba.int64(word), lambda context, builder, signature, values: builder.ctpop(values[0])


@intrinsic
def lowest_bit(typing_context: Any, word: Any) -> Any:
    """The position of the lowest bit set."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], context.get_constant(numba.boolean, False))

    return numba.int64(word), generate
