"""The boundary between searches and scores, across which each is compiled only once.

A search compiled for one class of score would be compiled again for the next, which a new user
waits for. So every search is given a `BoundScore`, which holds the address of the real score and of
its four compiled operations.
"""

import weakref
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from andrey.compiled import compiler_of, implements, lean_kernel
from andrey.scores import interface
from andrey.scores.interface import Score

_INDICES, _NUMBERS = types.int64[::1], types.float64[::1]
_MOST_BYTES = 4096  # of a score's fields; an array takes 56 or a few more

# What each operation returns, and what it takes after the score.
_SIGNATURES: dict[Callable[..., Any], Any] = {
    interface.family_cost: types.float64(types.int64, _INDICES),
    interface.scan_additions: types.none(types.int64, _INDICES, _NUMBERS),
    interface.scan_removals: types.float64(types.int64, _INDICES, _NUMBERS),
    interface.scan_targets: types.none(_INDICES, _NUMBERS),
}


class BoundScore(NamedTuple):
    """The addresses of a score and of its operations, which take the score by reference."""

    address: int
    family_cost: int
    scan_additions: int
    scan_removals: int
    scan_targets: int
    fields: np.ndarray  # the memory at `address`. The score lives as long as this array does


UNBOUND = BoundScore(0, 0, 0, 0, 0, np.zeros(0, np.int64))  # for a field that is never called


def bind(score: Score) -> BoundScore:
    """For any named tuple that implements the operations of `andrey.scores.interface`."""
    fields = np.zeros(_MOST_BYTES // 8, np.int64)
    weakref.finalize(fields, _release, score)
    return BoundScore(*_addresses(score, fields), fields)


def _release(score: Score) -> None:
    """Until this is called, the finaliser's reference keeps the score's arrays alive."""


@lean_kernel
def _addresses(score: Score, fields: np.ndarray) -> tuple[int, int, int, int, int]:
    return _store(score, fields)


@implements(interface.family_cost, BoundScore)
def _family_cost(score: BoundScore, y: int, parents: np.ndarray) -> float:
    return _call(interface.family_cost, score.family_cost, score.address, (y, parents))


@implements(interface.scan_additions, BoundScore)
def _scan_additions(score: BoundScore, y: int, parents: np.ndarray, merits: np.ndarray) -> None:
    _call(interface.scan_additions, score.scan_additions, score.address, (y, parents, merits))


@implements(interface.scan_removals, BoundScore)
def _scan_removals(score: BoundScore, y: int, parents: np.ndarray, gains: np.ndarray) -> float:
    return _call(interface.scan_removals, score.scan_removals, score.address, (y, parents, gains))


@implements(interface.scan_targets, BoundScore)
def _scan_targets(score: BoundScore, parents: np.ndarray, costs: np.ndarray) -> None:
    _call(interface.scan_targets, score.scan_targets, score.address, (parents, costs))


@intrinsic
def _store(typing_context: Any, score: Any, fields: Any) -> Any:
    """Copy a score into `fields` and compile its operations. Give the five addresses."""
    operations = [_compiled(operation, score) for operation in _SIGNATURES]

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if context.get_abi_sizeof(values[0].type) > _MOST_BYTES:
            raise TypeError(f"{score} has too many fields for a score.")
        memory = context.make_array(fields)(context, builder, values[1]).data
        builder.store(values[0], builder.bitcast(memory, values[0].type.as_pointer()))
        context.add_linking_libs([compiled.library for compiled in operations])
        code = [context.declare_function(builder.module, each.fndesc) for each in operations]
        word = context.get_value_type(types.int64)
        addresses = [builder.ptrtoint(pointer, word) for pointer in (memory, *code)]
        return context.make_tuple(builder, signature.return_type, addresses)

    return types.UniTuple(types.int64, 1 + len(operations))(score, fields), generate


def _compiled(operation: Callable[..., Any], score: Any) -> Any:
    compiler, expected = compiler_of(operation, score.instance_class), _SIGNATURES[operation]
    compiler.compile(expected.return_type(score, *expected.args))
    compiled = compiler.overloads[score, *expected.args]
    if compiled.signature.return_type != expected.return_type:
        raise TypeError(f"{operation.__name__} of {score} must return {expected.return_type}.")
    return compiled


@intrinsic
def _call(typing_context: Any, operation: Any, code: Any, score: Any, others: Any) -> Any:
    """Call the operation whose `code` is at an address, as Numba calls one of its own functions."""
    expected = _SIGNATURES[operation.typing_key]
    result, kinds = expected.return_type, (types.voidptr, *expected.args)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        convention = context.call_conv
        function_type = convention.get_function_type(result, kinds)
        function = builder.inttoptr(values[1], function_type.as_pointer())
        pointer = builder.inttoptr(values[2], context.get_value_type(types.voidptr))
        arguments = pointer, *cgutils.unpack_tuple(builder, values[3])
        status, value = convention.call_function(builder, function, result, kinds, arguments)
        with builder.if_then(status.is_error, likely=False):
            convention.return_status_propagate(builder, status)
        return value

    return result(operation, types.int64, types.int64, types.Tuple(expected.args)), generate
