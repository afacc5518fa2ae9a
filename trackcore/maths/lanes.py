"""SIMD for kernels: sixteen float32 numbers as one value, which stays in registers.

numba's own vectoriser gives up on a loop that carries values from one step to the next. LLVM
splits these vectors to fit whatever registers the processor has. They take `+`, `-`, `*` and `/`,
also with a number on either side. All but `aligned_rows` is for calling from a kernel.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_jitable, register_model

from trackcore.arrays import Floats

LANES = 16
Lanes = Any

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INT = ir.IntType(32)


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_TYPE = _LanesType("Lanes")


@register_model(_LanesType)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        super().__init__(manager, kind, _VECTOR)


def aligned_rows(count: int) -> Floats:
    """(count, `LANES`) zeros. No row straddles two cache lines, which would halve the speed."""
    flat = np.zeros((count + 1) * LANES, np.float32)
    first = -flat.ctypes.data // flat.itemsize % LANES
    return flat[first : first + count * LANES].reshape(count, LANES)


def _typed(emit: Callable[..., Any], *kinds: Any) -> tuple[Any, Callable[..., Any]]:
    """An intrinsic's signature and code. `emit` is given vectors, since each number is spread."""

    def code(context: Any, builder: Any, _: Any, values: list[Any]) -> Any:
        vectors = []
        for value, kind in zip(values, kinds, strict=True):
            if kind == _TYPE:
                vectors.append(value)
                continue
            number = context.cast(builder, value, kind, types.float32)
            first = builder.insert_element(_VECTOR(ir.Undefined), number, _INT(0))
            vectors.append(builder.shuffle_vector(first, first, ir.VectorType(_INT, LANES)(None)))
        return emit(builder, *vectors)

    return _TYPE(*kinds), code


def _address(context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
    """Of `array[index]`, which are the first two arguments. The array must be contiguous."""
    kind, index_kind = signature.args[:2]
    array = context.make_array(kind)(context, builder, values[0])
    index = context.cast(builder, values[1], index_kind, types.intp)
    if kind.ndim > 1:
        index = builder.mul(index, builder.extract_value(array.shape, 1))
    return builder.gep(array.data, [index])


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """A number in every lane."""
    return _typed(lambda _, vector: vector, number)


@intrinsic
def lane_numbers(_: Any) -> Any:
    """0, 1, 2 and so on."""
    return _TYPE(), lambda *_: _VECTOR([*map(float, range(LANES))])


def _folded(combine: Callable[[Any, Any, Any], Any]) -> Any:
    """An intrinsic that combines all the lanes into one number."""

    @intrinsic
    def apply(_: Any, lanes: Any) -> Any:
        def code(_context: Any, builder: Any, _signature: Any, values: list[Any]) -> Any:
            (own,) = values
            for distance in (8, 4, 2, 1):
                picks = ir.VectorType(_INT, LANES)([lane ^ distance for lane in range(LANES)])
                own = combine(builder, builder.shuffle_vector(own, own, picks), own)
            return builder.extract_element(own, _INT(0))

        return types.float32(lanes), code

    return apply


least_of = _folded(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
sum_of = _folded(lambda builder, a, b: builder.fadd(a, b))


@intrinsic
def where_less(_: Any, a: Any, b: Any, if_so: Any, if_not: Any) -> Any:
    """In each lane, `if_so if a < b else if_not`."""

    def emit(builder: Any, a: Any, b: Any, *choices: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", a, b), *choices)

    return _typed(emit, a, b, if_so, if_not)


@register_jitable
def at_least(lanes: Lanes, least: Lanes | float) -> Lanes:
    return where_less(least, lanes, lanes, least)


def _of_llvm(function: str) -> Any:
    @intrinsic
    def apply(_: Any, lanes: Any) -> Any:
        def emit(builder: Any, vector: Any) -> Any:
            kind, name = ir.FunctionType(_VECTOR, [_VECTOR]), f"llvm.{function}.v{LANES}f32"
            declared = cgutils.get_or_insert_function(builder.module, kind, name)
            return builder.call(declared, [vector])

        return _typed(emit, lanes)

    return apply


root, magnitude = _of_llvm("sqrt"), _of_llvm("fabs")


@intrinsic
def load(_: Any, table: Any, row: Any) -> Any:
    """A row of an (n, `LANES`) float32 array."""

    def code(context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
        address = _address(context, builder, signature, values)
        return builder.load(builder.bitcast(address, _VECTOR.as_pointer()), align=4)

    return _TYPE(table, row), code


@intrinsic
def load_points(_: Any, points: Any, first: Any) -> Any:
    """The x and the y of `LANES` rows of an (n, 2) uint16 array. All must be within it."""

    def code(context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
        kind = ir.VectorType(ir.IntType(16), 2 * LANES)
        address = builder.bitcast(_address(context, builder, signature, values), kind.as_pointer())
        pairs = builder.load(address, align=2)
        picks = (ir.VectorType(_INT, LANES)([*range(axis, 2 * LANES, 2)]) for axis in (0, 1))
        axes = [builder.uitofp(builder.shuffle_vector(pairs, pairs, p), _VECTOR) for p in picks]
        return context.make_tuple(builder, signature.return_type, axes)

    return types.UniTuple(_TYPE, 2)(points, first), code


@intrinsic
def store(_: Any, table: Any, row: Any, lanes: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, values: list[Any]) -> None:
        address = _address(context, builder, signature, values)
        builder.store(values[2], builder.bitcast(address, _VECTOR.as_pointer()), align=4)

    return types.void(table, row, lanes), code


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start bringing `array[index]` into the cache. An index out of range does no harm."""

    def code(context: Any, builder: Any, signature: Any, values: list[Any]) -> None:
        address = builder.bitcast(_address(context, builder, signature, values), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT(0), _INT(3), _INT(1)])  # To read, as data, and keep.

    return types.void(array, index), code


@register_jitable
def prefetch_run(array: Any, first: int, count: int) -> None:
    """Start bringing `count` rows of four bytes into the cache, such as the points of a track."""
    for index in range(first, first + min(count, 128) + 15, 16):
        prefetch(array, index)


def _define(instruction: str, *operators: Callable[..., Any]) -> None:
    @intrinsic
    def apply(_: Any, a: Any, b: Any) -> Any:
        def emit(builder: Any, *vectors: Any) -> Any:
            return getattr(builder, instruction)(*vectors, flags=("contract",))

        return _typed(emit, a, b)

    for each in operators:
        overload(each)(lambda a, b: (lambda a, b: apply(a, b)) if _TYPE in (a, b) else None)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub, operator.isub)
_define("fmul", operator.mul, operator.imul)
_define("fdiv", operator.truediv, operator.itruediv)
