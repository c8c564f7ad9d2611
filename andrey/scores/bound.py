"""The boundary between searches and scores, across which each is compiled only once.

A search compiled for one class of score would be compiled again for the next, which a new user
waits for. So every search is given a `BoundScore`, which holds the address of the real score and of
its four compiled operations.
"""

import functools
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple

import numba
import numpy as np
from numba import types
from numba.extending import intrinsic

from andrey.compiled import ROUTINE_OPTIONS, implements, kernel
from andrey.scores import interface
from andrey.scores.interface import Score

_INDICES, _NUMBERS = types.int64[::1], types.float64[::1]
_MOST_BYTES = 4096  # of a score's fields; an array takes 56 or a few more


class BoundScore(NamedTuple):
    """Each operation takes the address of the score, y, the parents, and an array to fill."""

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


@kernel
def _addresses(score: Score, fields: np.ndarray) -> tuple[int, int, int, int, int]:
    pointer = _store(score, fields)
    return (
        np.int64(fields.ctypes.data),  # type: ignore[return-value]
        _address_of_cost(pointer),
        _address_of_additions(pointer),
        _address_of_removals(pointer),
        _address_of_targets(pointer),
    )


def _cost_at(pointer: Any, y: int, parents: np.ndarray, out: np.ndarray) -> float:
    return interface.family_cost(_load(pointer), y, parents)


def _additions_at(pointer: Any, y: int, parents: np.ndarray, out: np.ndarray) -> float:
    interface.scan_additions(_load(pointer), y, parents, out)
    return 0.0


def _removals_at(pointer: Any, y: int, parents: np.ndarray, out: np.ndarray) -> float:
    return interface.scan_removals(_load(pointer), y, parents, out)


def _targets_at(pointer: Any, y: int, parents: np.ndarray, out: np.ndarray) -> float:
    interface.scan_targets(_load(pointer), parents, out)
    return 0.0


@implements(interface.family_cost, BoundScore)
def _family_cost(score: BoundScore, y: int, parents: np.ndarray) -> float:
    return _call(score.family_cost, score.address, y, parents, None)


@implements(interface.scan_additions, BoundScore)
def _scan_additions(score: BoundScore, y: int, parents: np.ndarray, merits: np.ndarray) -> None:
    _call(score.scan_additions, score.address, y, parents, merits)


@implements(interface.scan_removals, BoundScore)
def _scan_removals(score: BoundScore, y: int, parents: np.ndarray, gains: np.ndarray) -> float:
    return _call(score.scan_removals, score.address, y, parents, gains)


@implements(interface.scan_targets, BoundScore)
def _scan_targets(score: BoundScore, parents: np.ndarray, costs: np.ndarray) -> None:
    _call(score.scan_targets, score.address, 0, parents, costs)


@intrinsic
def _store(typing_context: Any, score: Any, fields: Any) -> Any:
    """Copy the fields of a named tuple into an array, and give a pointer to them."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if context.get_abi_sizeof(values[0].type) > _MOST_BYTES:
            raise TypeError(f"{score} has too many fields for a score.")
        memory = context.make_array(fields)(context, builder, values[1]).data
        builder.store(values[0], builder.bitcast(memory, values[0].type.as_pointer()))
        return builder.bitcast(memory, context.get_value_type(signature.return_type))

    return types.CPointer(score)(score, fields), generate


@intrinsic
def _load(typing_context: Any, pointer: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        stored = context.get_value_type(pointer.dtype).as_pointer()
        return builder.load(builder.bitcast(values[0], stored))

    return pointer.dtype(pointer), generate


def _address_of(operation: Callable[..., float]) -> Any:
    """What compiles `operation` for a pointer to a score, and gives the address of that code."""

    @intrinsic
    def address(typing_context: Any, pointer: Any) -> Any:
        compiled = _compiled(operation, pointer)

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            context.add_linking_libs([compiled.library])
            function = context.declare_function(builder.module, compiled.fndesc)
            return builder.ptrtoint(function, context.get_value_type(types.int64))

        return types.int64(pointer), generate

    return address


@functools.cache
def _compiled(operation: Callable[..., float], pointer: Any) -> Any:
    routine = numba.njit(no_cpython_wrapper=True, **ROUTINE_OPTIONS)(operation)
    arguments = pointer, types.int64, _INDICES, _NUMBERS
    routine.compile(types.float64(*arguments))
    return routine.overloads[arguments]


_address_of_cost, _address_of_additions = _address_of(_cost_at), _address_of(_additions_at)
_address_of_removals, _address_of_targets = _address_of(_removals_at), _address_of(_targets_at)


@intrinsic
def _call(typing_context: Any, operation: Any, score: Any, y: Any, parents: Any, out: Any) -> Any:
    """Call the operation at an address, as Numba calls one of its own functions."""
    if parents != _INDICES or out not in (_NUMBERS, types.none):
        return None

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kinds = types.voidptr, types.int64, _INDICES, _NUMBERS
        function_type = context.call_conv.get_function_type(types.float64, kinds)
        function = builder.inttoptr(values[0], function_type.as_pointer())
        pointer = builder.inttoptr(values[1], context.get_value_type(types.voidptr))
        array = context.get_constant_null(_NUMBERS) if out == types.none else values[4]
        arguments = pointer, values[2], values[3], array
        status, value = context.call_conv.call_function(
            builder, function, types.float64, kinds, arguments
        )
        with builder.if_then(status.is_error, likely=False):
            context.call_conv.return_status_propagate(builder, status)
        return value

    return types.float64(types.int64, types.int64, types.int64, parents, out), generate
