"""Calls of `np.empty`, `np.zeros`, `min` and `max`, written out in place.

Numba would compile a function or three for each of them, for every combination of types.
"""

import operator
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils

_COMPARISONS = {min: operator.lt, max: operator.gt}


def signature_in_place(context: Any, called: Any, kinds: Any) -> Any:
    """None for a call that is left to Numba."""
    from numba.core.typing.npydecl import parse_dtype, parse_shape

    if called is min or called is max:
        kinds = [types.unliteral(kind) for kind in kinds]
        if len(kinds) > 1 and all(isinstance(kind, types.Integer | types.Float) for kind in kinds):
            return context.unify_types(*kinds)(*kinds)
    elif (called is np.empty or called is np.zeros) and len(kinds) in (1, 2):
        dtype = parse_dtype(kinds[1]) if len(kinds) == 2 else types.float64
        if dtype is not None and (dimensions := parse_shape(kinds[0])):
            return types.Array(dtype, dimensions, "C")(*kinds)
    return None


def lower_in_place(context: Any, builder: Any, called: Any, signature: Any, values: Any) -> Any:
    from numba.cpython.builtins import do_minmax
    from numba.np.arrayobj import _empty_nd_impl, _parse_empty_args

    if called in _COMPARISONS:
        return do_minmax(context, builder, signature.args, values, _COMPARISONS[called])
    kind, shape = _parse_empty_args(context, builder, signature, values)
    array = _empty_nd_impl(context, builder, kind, shape)
    if called is np.zeros:
        cgutils.memset(builder, array.data, builder.mul(array.itemsize, array.nitems), 0)
    return array._getvalue()
