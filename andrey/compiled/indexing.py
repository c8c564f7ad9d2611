"""Short instructions for the commonest indices: integers, of which the last may be `start:stop`.

They mean what Numba's do, so a negative index counts from the end and a slice is clipped.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

ZERO, ONE = ir.IntType(64)(0), ir.IntType(64)(1)

# The fields of an array in compiled code.
_OWNER, _PARENT, _COUNT, _ITEM_SIZE, _DATA, _SHAPE, _STRIDES = range(7)


def is_plain_array(kind: Any) -> bool:
    is_array = type(kind) is types.Array and kind.aligned and kind.ndim > 0
    return is_array and isinstance(kind.dtype, types.Number | types.Boolean)


def is_plain_index(kind: Any) -> bool:
    kinds = _kinds_in(kind)
    if kinds and kinds[-1] == types.slice2_type:
        return all(isinstance(one, types.Integer) for one in kinds[:-1])
    return bool(kinds) and all(isinstance(one, types.Integer) for one in kinds)


def is_one_cell(array_kind: Any, index_kind: Any) -> bool:
    kinds = _kinds_in(index_kind)
    return len(kinds) == array_kind.ndim and isinstance(kinds[-1], types.Integer)


def _kinds_in(index_kind: Any) -> tuple[Any, ...]:
    return tuple(index_kind) if isinstance(index_kind, types.BaseTuple) else (index_kind,)


class Array:
    """A value in compiled code, with the methods that write instructions about it."""

    def __init__(self, context: Any, builder: Any, kind: Any, value: Any) -> None:
        self._context, self._builder, self._kind, self._value = context, builder, kind, value

    def extent(self, axis: int) -> Any:
        return self._field(_SHAPE, axis)

    def locate(self, index_kind: Any, index: Any) -> tuple[Any, list[Any]]:
        """The address of the first cell that the index selects, and the shape of what it does."""
        builder = self._builder
        is_tuple = isinstance(index_kind, types.BaseTuple)
        indices = cgutils.unpack_tuple(builder, index) if is_tuple else [index]
        places = [ZERO] * self._kind.ndim
        shape = [self.extent(axis) for axis in range(len(indices), self._kind.ndim)]
        for axis, (kind, value) in enumerate(zip(_kinds_in(index_kind), indices, strict=True)):
            if kind == types.slice2_type:
                start, stop = (self._clip(builder.extract_value(value, k), axis) for k in (0, 1))
                places[axis] = start
                shape.insert(0, self._at_least_zero(builder.sub(stop, start)))
            else:
                place = self._context.cast(builder, value, kind, types.intp)
                places[axis] = self._wrap(place, self.extent(axis)) if kind.signed else place
        return self.address(places), shape

    def address(self, places: list[Any]) -> Any:
        builder, data, axes = self._builder, self._field(_DATA), range(self._kind.ndim)
        if self._kind.layout == "C":
            offset = places[0]
            for axis in axes[1:]:
                offset = builder.add(builder.mul(offset, self.extent(axis)), places[axis])
            return builder.gep(data, [offset])
        shape = [self.extent(axis) for axis in axes]
        strides = [self._field(_STRIDES, axis) for axis in axes]
        layout = self._kind.layout
        return cgutils.get_item_pointer2(
            self._context, builder, data, shape, strides, layout, places
        )

    def view(self, kind: Any, address: Any, shape: list[Any]) -> Any:
        """Of the last axes, which keep their strides."""
        builder, count = self._builder, shape[0]
        for extent in shape[1:]:
            count = builder.mul(count, extent)
        view = self._context.get_constant_null(kind)
        for field in (_OWNER, _PARENT, _ITEM_SIZE):
            view = builder.insert_value(view, self._field(field), field)
        view = builder.insert_value(view, count, _COUNT)
        view = builder.insert_value(view, address, _DATA)
        for axis, extent in enumerate(shape):
            stride = self._field(_STRIDES, self._kind.ndim - len(shape) + axis)
            view = builder.insert_value(view, extent, [_SHAPE, axis])
            view = builder.insert_value(view, stride, [_STRIDES, axis])
        return view

    def _field(self, *path: int) -> Any:
        if hasattr(self._value, "constant_address"):
            address = cgutils.gep_inbounds(self._builder, self._value.constant_address, 0, *path)
            return self._builder.load(address)
        return self._builder.extract_value(self._value, list(path))

    def _wrap(self, place: Any, extent: Any) -> Any:
        builder = self._builder
        if isinstance(place, ir.Constant) and (place.constant or 0) >= 0:
            return place
        is_negative = builder.icmp_signed("<", place, ZERO)
        return builder.select(is_negative, builder.add(place, extent), place)

    def _clip(self, end: Any, axis: int) -> Any:
        extent = self.extent(axis)
        end = self._at_least_zero(self._wrap(end, extent))
        return self._builder.select(self._builder.icmp_signed("<", end, extent), end, extent)

    def _at_least_zero(self, number: Any) -> Any:
        return self._builder.select(self._builder.icmp_signed("<", number, ZERO), ZERO, number)
