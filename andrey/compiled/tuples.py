"""Named tuples pass from one compiled function to the next by reference.

Numba would pass each field of each array as an argument of its own, which makes hundreds for a
search. Writing, optimising and translating those calls took much of the time of compiling.
"""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.datamodel import default_manager, models
from numba.core.pythonapi import NativeValue, unbox

from andrey.compiled.fingerprint import IMPLEMENTATIONS


def is_by_reference(kind: Any) -> bool:
    """Other programs' named tuples are left as Numba has them."""
    if not isinstance(kind, types.BaseNamedTuple):
        return False
    tuple_class = kind.instance_class
    return tuple_class.__module__.startswith("andrey.") or tuple_class in IMPLEMENTATIONS


def load_constant(builder: Any, address: Any) -> Any:
    """Load from memory that stays as it is, so that passing the value on needs no copy."""
    value = builder.load(address)
    value.constant_address = address
    return value


class _ByReference:
    get_value_type: Any  # from the model that this is mixed with

    def get_argument_type(self) -> Any:
        return self.get_value_type().as_pointer()

    def as_argument(self, builder: Any, value: Any) -> Any:
        if hasattr(value, "constant_address"):
            return value.constant_address
        return cgutils.alloca_once_value(builder, value)

    def from_argument(self, builder: Any, value: Any) -> Any:
        return load_constant(builder, value)


def _register(type_class: type, usual: type) -> None:
    ours = type(usual.__name__, (_ByReference, usual), {})
    default_manager.register(
        type_class, lambda manager, kind: (ours if is_by_reference(kind) else usual)(manager, kind)
    )


_register(types.NamedTuple, models.TupleModel)
_register(types.NamedUniTuple, models.UniTupleModel)


@unbox(types.BaseNamedTuple)
def _unbox(kind: Any, python_tuple: Any, c: Any) -> Any:
    """Fill the memory that a kernel reads its argument from, with one call for each array."""
    if not is_by_reference(kind):
        from numba.core.boxing import unbox_tuple

        return unbox_tuple(kind, python_tuple, c)
    with c.builder.goto_entry_block():
        memory = c.builder.alloca(c.context.get_value_type(kind))
    has_failed = _fill(kind, python_tuple, memory, c)
    return NativeValue(load_constant(c.builder, memory), is_error=has_failed)


def _fill(kind: Any, python_tuple: Any, memory: Any, c: Any) -> Any:
    builder, api, has_failed = c.builder, c.pyapi, cgutils.false_bit
    adapt = api.nrt_adapt_ndarray_from_python if c.context.enable_nrt else api.numba_array_adaptor
    for place, field_kind in enumerate(kind):
        field = api.tuple_getitem(python_tuple, place)
        address = cgutils.gep_inbounds(builder, memory, 0, place)
        if is_by_reference(field_kind):
            failure = _fill(field_kind, field, address, c)
        elif isinstance(field_kind, types.Array):
            failure = cgutils.is_not_null(
                builder, adapt(field, builder.bitcast(address, api.voidptr))
            )
        else:
            native = c.unbox(field_kind, field)
            builder.store(native.value, address)
            failure = native.is_error
        has_failed = builder.or_(has_failed, failure)
    return has_failed
