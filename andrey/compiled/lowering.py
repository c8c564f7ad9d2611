"""From Numba's typed statements to LLVM's instructions, with fewer of them.

Every later step of compiling takes time in proportion to the instructions. Numba writes dozens for
an index or a loop, and leaves LLVM to remove them. The commonest statements are written out here
directly, with the same meaning, and all others are left to Numba.
"""

from typing import Any

from numba import types
from numba.core import cgutils, ir
from numba.core.lowering import Lower

from andrey.compiled.calls import lower_in_place, signature_in_place
from andrey.compiled.indexing import ONE, ZERO, Array, is_one_cell, is_plain_array, is_plain_index
from andrey.compiled.tuples import load_constant
from andrey.compiled.variables import Variables


class ShortLowering(Lower):
    def init(self) -> None:
        super().init()
        variables = Variables(self.blocks, self.fndesc.argtypes, self.typeof)
        self._parts = variables.parts_of_arguments()
        self._singly_assigned_vars |= {
            name for name in variables.known_at_every_use() if not self._is_counted(name)
        }

    def extract_function_arguments(self) -> Any:
        for value in super().extract_function_arguments():
            if hasattr(value, "constant_address"):
                # These let LLVM read a field once, before a loop that writes to arrays.
                attributes = value.constant_address.attributes
                attributes.add("noalias")
                attributes.dereferenceable = self.context.get_abi_sizeof(value.type)
                attributes.align = self.context.get_abi_alignment(value.type)
        return self.fnargs

    def loadvar(self, name: str) -> Any:
        if name not in self._parts:
            return super().loadvar(name)
        place, path, _ = self._parts[name]
        argument = self.fnargs[place]
        if not path:
            return argument
        address = cgutils.gep_inbounds(self.builder, argument.constant_address, 0, *path)
        return load_constant(self.builder, address)

    def lower_inst(self, inst: Any) -> None:
        if isinstance(inst, ir.Assign):
            if inst.target.name not in self._parts:
                value = self.lower_assign(self.typeof(inst.target.name), inst)
                self.storevar(value, inst.target.name)
        elif isinstance(inst, ir.Del):
            if inst.value not in self._parts and self._is_counted(inst.value):
                self.delvar(inst.value)
        else:
            super().lower_inst(inst)

    def lower_expr(self, resty: Any, expr: Any) -> Any:
        if expr.op == "call" and expr.args and not expr.kws and not expr.vararg:
            called = getattr(self.typeof(expr.func.name), "typing_key", None)
            if called is range and resty == types.range_state64_type:
                return self._range(resty, expr.args)
            if called is len and resty == types.intp and self._is_plain_array(expr.args[0]):
                return self._array(expr.args[0]).extent(0)
            kinds = [self.typeof(argument.name) for argument in expr.args]
            if signature := signature_in_place(self.context.typing_context, called, kinds):
                values = list(map(self._cast_var, expr.args, signature.args))
                result = lower_in_place(self.context, self.builder, called, signature, values)
                return self.context.cast(self.builder, result, signature.return_type, resty)
        elif expr.op == "getiter" and resty == types.range_iter64_type:
            if self.typeof(expr.value.name) == types.range_state64_type:
                return self._start_range(resty, self.loadvar(expr.value.name))
        elif expr.op == "iternext":
            kind = self.typeof(expr.value.name)
            if kind == types.range_iter64_type:
                return self._next_of_range(resty, self.loadvar(expr.value.name))
            if isinstance(kind, types.ArrayIterator) and is_plain_array(kind.array_type):
                if kind.array_type.ndim == 1:
                    return self._next_of_array(resty, kind, self.loadvar(expr.value.name))
        elif expr.op in ("pair_first", "pair_second"):
            pair = self.loadvar(expr.value.name)
            member = self.builder.extract_value(pair, int(expr.op == "pair_second"))
            self.incref(resty, member)
            return member
        return super().lower_expr(resty, expr)

    def lower_getitem(self, resty: Any, expr: Any, value: Any, index: Any, signature: Any) -> Any:
        if not self._is_plain_access(value, index):
            return super().lower_getitem(resty, expr, value, index, signature)
        array, kind = self._array(value), signature.return_type
        address, shape = array.locate(self.typeof(index.name), self.loadvar(index.name))
        if shape:
            item = array.view(kind, address, shape)
            self.incref(kind, item)
        else:
            item = self.context.unpack_value(self.builder, kind, address)
        return self.context.cast(self.builder, item, kind, resty)

    def lower_setitem(self, target_var: Any, index_var: Any, value_var: Any, signature: Any) -> Any:
        kind, index_kind = self.typeof(target_var.name), self.typeof(index_var.name)
        if not (self._is_plain_access(target_var, index_var) and is_one_cell(kind, index_kind)):
            return super().lower_setitem(target_var, index_var, value_var, signature)
        address, _ = self._array(target_var).locate(index_kind, self.loadvar(index_var.name))
        item = self._cast_var(value_var, signature.args[2])
        item = self.context.cast(self.builder, item, signature.args[2], kind.dtype)
        return self.context.pack_value(self.builder, kind.dtype, item, address)

    def _is_counted(self, name: str) -> bool:
        model = self.context.data_model_manager[self.typeof(name)]
        return self.context.enable_nrt and model.contains_nrt_meminfo()

    def _is_plain_array(self, variable: Any) -> bool:
        return is_plain_array(self.typeof(variable.name))

    def _is_plain_access(self, array: Any, index: Any) -> bool:
        """Indices that are to be checked are left to Numba."""
        is_plain = self._is_plain_array(array) and is_plain_index(self.typeof(index.name))
        return is_plain and not self.context.enable_boundscheck

    def _array(self, variable: Any) -> Array:
        name = variable.name
        return Array(self.context, self.builder, self.typeof(name), self.loadvar(name))

    def _range(self, kind: Any, arguments: list[Any]) -> Any:
        bounds = [self._cast_var(argument, types.int64) for argument in arguments]
        if len(bounds) == 1:
            bounds.insert(0, ZERO)
        if len(bounds) == 2:
            bounds.append(ONE)
        else:
            with cgutils.if_unlikely(self.builder, cgutils.is_null(self.builder, bounds[2])):
                self.return_exception(ValueError, ("range() arg 3 must not be zero",))
        return self._pack(kind, bounds)

    def _start_range(self, kind: Any, bounds: Any) -> Any:
        start, stop, step = cgutils.unpack_tuple(self.builder, bounds, 3)
        return self._pack(kind, [cgutils.alloca_once_value(self.builder, start), stop, step])

    def _next_of_range(self, kind: Any, iterator: Any) -> Any:
        builder = self.builder
        counter, stop, step = cgutils.unpack_tuple(builder, iterator, 3)
        number = builder.load(counter)
        builder.store(builder.add(number, step, flags=["nsw"]), counter)
        is_within = builder.select(
            builder.icmp_signed(">", step, ZERO),
            builder.icmp_signed("<", number, stop),
            builder.icmp_signed(">", number, stop),
        )
        return self._pack(kind, [number, is_within])

    def _next_of_array(self, kind: Any, iterator_kind: Any, iterator: Any) -> Any:
        builder, item_kind = self.builder, iterator_kind.yield_type
        counter, value = cgutils.unpack_tuple(builder, iterator, 2)
        array = Array(self.context, builder, iterator_kind.array_type, value)
        place = builder.load(counter)
        item = cgutils.alloca_once(builder, self.context.get_value_type(item_kind))
        is_within = builder.icmp_signed("<", place, array.extent(0))
        with builder.if_then(is_within):
            builder.store(
                self.context.unpack_value(builder, item_kind, array.address([place])), item
            )
            builder.store(builder.add(place, ONE, flags=["nsw"]), counter)
        return self._pack(kind, [builder.load(item), is_within])

    def _pack(self, kind: Any, fields: list[Any]) -> Any:
        packed = self.context.get_constant_null(kind)
        for place, field in enumerate(fields):
            packed = self.builder.insert_value(packed, field, place)
        return packed
