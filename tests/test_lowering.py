"""The short instructions for indices, loops and named tuples mean what Python means."""

import gc
import sys
from typing import NamedTuple

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from andrey.compiled import implements, kernel, lean_kernel, routine, table_kernel

ENDS = st.integers(-9, 9)
CUBE = np.arange(120.0).reshape(4, 5, 6)
LAYOUTS = {"C": CUBE, "F": np.asfortranarray(CUBE), "strided": np.tile(CUBE, 2)[::-1, :, ::2]}


@kernel
def _parts(a, i, j, start, stop):
    return a[i, j, i], a[i, j], a[i], a[i, start:stop], a[i, j, :stop], a[start:]


@kernel
def _write(a, i, j, value):
    a[i, j, np.uint8(2)] = value
    a[j % 4, i, -1] += value


@pytest.mark.parametrize("layout", LAYOUTS)
@given(i=st.integers(-4, 3), j=st.integers(-5, 4), start=ENDS, stop=ENDS)
def test_indices_and_slices_select_what_numpy_does(layout, i, j, start, stop):
    arguments = LAYOUTS[layout], i, j, start, stop
    for compiled, plain in zip(_parts(*arguments), _parts.py_func(*arguments), strict=True):
        np.testing.assert_array_equal(compiled, plain, strict=True)


@pytest.mark.parametrize("order", "CF")
@given(i=st.integers(-4, 3), j=st.integers(-5, 4))
def test_a_write_reaches_the_cell_that_numpy_would(order, i, j):
    compiled, plain = np.array(CUBE, np.int32, order=order), np.array(CUBE, np.int32)
    _write(compiled, i, j, 1000)
    _write.py_func(plain, i, j, 1000)
    np.testing.assert_array_equal(compiled, plain)


@lean_kernel
def _visit(items, start, stop, step):
    trace, last = 0, -99
    for last in range(start, stop, step):
        for inner in range(last, 2):
            trace = (7 * trace + inner) % 10007
    for item in items[start:stop]:
        trace = (7 * trace + item) % 10007
    return trace, last


@given(start=ENDS, stop=ENDS, step=ENDS.filter(bool))
def test_loops_visit_what_python_does(start, stop, step):
    arguments = np.arange(14)[::-2], start, stop, step
    assert _visit(*arguments) == _visit.py_func(*arguments)


def test_a_step_of_zero_is_refused():
    with pytest.raises(ValueError, match="must not be zero"):
        _visit(np.arange(14)[::-2], 0, 3, 0)


@kernel
def _extremes_and_zeros(number, whole, rows):
    least, most = min(number, whole, 2), max(whole, number)
    return least, most, max(whole, -1), np.zeros((rows, 2), np.int8), np.empty(rows).shape


@given(number=st.floats(), whole=ENDS, rows=st.integers(0, 3))
def test_extremes_and_new_arrays_are_those_of_python(number, whole, rows):
    arguments = number, whole, rows
    np.testing.assert_equal(
        _extremes_and_zeros(*arguments), _extremes_and_zeros.py_func(*arguments)
    )


@table_kernel
def _last_cell(values):
    return values[-1, -2]


def test_a_table_kernel_is_compiled_once_for_all_layouts():
    locked = CUBE[0].copy()
    locked.flags.writeable = False
    for values in (CUBE[0], CUBE[0].T, CUBE[:, 1, ::2], locked) * 2:
        assert _last_cell(values) == values[-1, -2]
    assert len(_last_cell.signatures) == 1


class Inner(NamedTuple):
    cells: np.ndarray
    is_doubled: bool


class Outer(NamedTuple):
    first: Inner
    second: Inner
    shift: int


def _worth(thing):
    raise NotImplementedError


@implements(_worth, Inner)
def _of_inner(inner):
    return inner.cells[0] * (1 + inner.is_doubled)


@implements(_worth, Outer)
def _of_outer(outer):
    one, other, shift, _ = outer.first, outer.second, outer.shift, outer.first
    total, earlier = 0.0, other
    for turn in range(3):
        # Each tuple made here must outlive the next, and a name may stand for either field.
        made = Inner(one.cells[turn:], turn == 1)
        total = 100 * total + _worth(made) + 10 * _worth(earlier)
        earlier = made
    return total + shift


@routine
def _twice(outer):
    return 2 * _worth(outer)


@kernel
def _with_a_view(outer):
    return _twice(outer), outer.first.cells[1:]


def test_named_tuples_keep_their_values_when_passed_by_reference():
    cells = np.array([1.0, 2.0, 3.0])
    outer = Outer(Inner(cells, False), Inner(np.array([4.0]), True), 5)
    assert _with_a_view(outer)[0] == 2 * (811443 + 5)
    assert numba.njit(lambda outer: _twice(outer))(outer) == 2 * (811443 + 5)

    references = sys.getrefcount(cells)
    view = _with_a_view(outer)[1]
    assert (view.tolist(), sys.getrefcount(cells)) == ([2.0, 3.0], references + 1)
    del view
    assert sys.getrefcount(cells) == references


def test_the_garbage_collector_runs_again_after_a_failure_to_compile():
    with pytest.raises(numba.TypingError):
        kernel(lambda number: number.no_such_field)(1)
    assert gc.isenabled()
