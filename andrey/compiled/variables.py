"""Which of a function's variables need no memory of their own."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

from numba.core import ir
from numba.core.analysis import compute_cfg_from_blocks

from andrey.compiled.tuples import is_by_reference


class Part(NamedTuple):
    """An argument, or a field within one."""

    argument: int
    path: tuple[int, ...]
    kind: Any


class Variables:
    """Of one function in Numba's form, whose blocks are lowered in the order of their labels."""

    def __init__(
        self, blocks: dict[int, Any], arguments: tuple[Any, ...], kind_of: Callable[[str], Any]
    ) -> None:
        self._blocks, self._arguments, self._kind_of = blocks, arguments, kind_of
        assigned = defaultdict(list)
        for label, block in blocks.items():
            for assignment in block.find_insts(ir.Assign):
                assigned[assignment.target.name].append((label, assignment.value))
        once = {name: places[0] for name, places in assigned.items() if len(places) == 1}
        self._labels = {name: label for name, (label, _) in once.items()}
        self._values = {name: value for name, (_, value) in once.items()}

    def known_at_every_use(self) -> set[str]:
        """Those assigned once, in a block that is lowered and run before all that read them."""
        known = set(self._labels)
        dominators = compute_cfg_from_blocks(self._blocks).dominators()
        for label, block in self._blocks.items():
            for statement in block.body:
                for variable in statement.list_vars():
                    first = self._labels.get(variable.name, label)
                    if first > label or first not in dominators.get(label, ()):
                        known.discard(variable.name)
        return known

    def parts_of_arguments(self) -> dict[str, Part]:
        """Those that only ever stand for one part of the arguments."""
        return {name: part for name in self._values if (part := self._part(name))}

    def _part(self, name: str) -> Part | None:
        value, part = self._values.get(name), None
        if isinstance(value, ir.Arg):
            part = Part(value.index, (), self._arguments[value.index])
        elif isinstance(value, ir.Var):
            part = self._part(value.name)
        elif isinstance(value, ir.Expr) and value.op == "getattr":
            fields = getattr(self._kind_of(value.value.name), "fields", ())
            if isinstance(fields, tuple) and value.attr in fields:
                part = self._field(value.value.name, fields.index(value.attr))
        elif isinstance(value, ir.Expr) and value.op == "static_getitem":
            if isinstance(value.index, int) and value.index >= 0:
                part = self._field(value.value.name, value.index)
        return part if part and part.kind == self._kind_of(name) else None

    def _field(self, name: str, place: int) -> Part | None:
        value = self._values.get(name)
        # These two are the halves of `a, b, c, d = s.a, s.b, s.c, s.d`.
        if isinstance(value, ir.Expr) and value.op == "exhaust_iter":
            return self._field(value.value.name, place)
        if isinstance(value, ir.Expr) and value.op == "build_tuple":
            return self._part(value.items[place].name)
        whole = self._part(name)
        if whole is None or not is_by_reference(whole.kind):
            return None
        return Part(whole.argument, (*whole.path, place), whole.kind[place])
