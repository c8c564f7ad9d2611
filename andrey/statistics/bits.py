"""Words of 64 bits, as sets of rows and as hashes."""

import math
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

_LINE = 8  # words in a line of the cache, and in the widest vector


def room_for_masks(shape: tuple[int, ...], rows: int) -> np.ndarray:
    """For sets of so many rows. Each fills whole lines of the cache, as `count_common` needs."""
    shape = (*shape, -(-rows // (64 * _LINE)) * _LINE)
    words = np.empty(math.prod(shape) + _LINE, np.uint64)
    start = -words.ctypes.data // 8 % _LINE
    return words[start : start + math.prod(shape)].reshape(shape)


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
def count_common(typing_context: Any, one: Any, other: Any, out: Any) -> Any:
    """The size of the intersection of two masks. That set goes to `out`, unless it is None.

    The compiler's own vectors would spend longer on the ends of so short a loop than on the rest.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        arrays = [
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args, values, strict=True)
            if kind != numba.none
        ]
        word = ir.IntType(64)
        line = ir.VectorType(word, _LINE)
        starts = [builder.bitcast(array.data, line.as_pointer()) for array in arrays]
        totals = cgutils.alloca_once_value(builder, line(None))

        def call(name: str, result: Any, argument: Any) -> Any:
            kind = ir.FunctionType(result, [line])
            function = cgutils.get_or_insert_function(builder.module, kind, f"{name}.v{_LINE}i64")
            return builder.call(function, [argument])

        with cgutils.for_range(builder, builder.udiv(arrays[0].nitems, word(_LINE))) as loop:
            places = [builder.gep(start, [loop.index]) for start in starts]
            common = builder.and_(*(builder.load(place, align=8) for place in places[:2]))
            for place in places[2:]:
                builder.store(common, place, align=8)
            counts = call("llvm.ctpop", line, common)
            builder.store(builder.add(builder.load(totals), counts), totals)
        return call("llvm.vector.reduce.add", word, builder.load(totals))

    return numba.int64(one, other, out), generate


@intrinsic
def lowest_bit(typing_context: Any, word: Any) -> Any:
    """The position of the lowest bit set."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], context.get_constant(numba.boolean, False))

    return numba.int64(word), generate
