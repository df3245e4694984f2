"""Short float32 vectors for numba, which LLVM keeps in registers on any CPU.

numba's own vectoriser works on one loop at a time and cannot hold a block of a matrix product
in registers. Nothing here checks bounds.
"""

import math
import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 8
INT32 = ir.IntType(32)
REGISTER = ir.VectorType(ir.FloatType(), LANES)


class Vector(types.Type):
    """The floats in `count` registers of `LANES` each, loaded, added and multiplied together."""

    def __init__(self, count: int) -> None:
        self.count = count
        super().__init__(name=f"Vector({count})")


@register_model(Vector)
class VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        # LLVM would take one long vector apart lane by lane unless its length is a power of two.
        super().__init__(manager, vector, ir.ArrayType(REGISTER, vector.count))


def _addresses(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    """For arguments (matrix, row, column, vector), where each of the vector's registers lies."""
    matrix_type, vector = signature.args[0], signature.args[3]
    matrix = context.make_array(matrix_type)(context, builder, args[0])
    index = [context.cast(builder, args[i], signature.args[i], types.intp) for i in (1, 2)]
    pointer = cgutils.get_item_pointer(context, builder, matrix_type, matrix, index)
    first = builder.bitcast(pointer, REGISTER.as_pointer())
    return [builder.gep(first, [INT32(i)]) for i in range(vector.count)]


def _shuffle(builder: Any, left: Any, right: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(left, right, ir.VectorType(INT32, len(lanes))(lanes))


@intrinsic(prefer_literal=True)
def zeros(typing: Any, count: Any) -> Any:
    """A vector of `count` registers, all zero; `count` must be a constant."""
    vector = Vector(count.literal_value)
    return vector(count), lambda context, *_: context.get_value_type(vector)(None)


@intrinsic
def load(typing: Any, matrix: Any, row: Any, column: Any, like: Any) -> Any:
    """The values from `matrix[row, column]` on, as many as the vector `like` has."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        addresses = _addresses(context, builder, signature, args)
        return cgutils.pack_array(builder, [builder.load(at, align=4) for at in addresses])

    return like(matrix, row, column, like), generate


@intrinsic
def store(typing: Any, matrix: Any, row: Any, column: Any, vector: Any) -> Any:
    """Write the vector from `matrix[row, column]` on."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        for i, address in enumerate(_addresses(context, builder, signature, args)):
            builder.store(builder.extract_value(args[3], i), address, align=4)

    return types.void(matrix, row, column, vector), generate


@intrinsic
def totals(typing: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """The sums of four one-register vectors, as a tuple."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def fold(left: Any, right: Any, low: list[int], high: list[int]) -> Any:
            return builder.fadd(*(_shuffle(builder, left, right, lanes) for lanes in (low, high)))

        a, b, c, d = (builder.extract_value(vector, 0) for vector in args)
        # These shuffles stay within 128-bit halves, where they are cheapest.
        even, odd = [0, 2, 8, 10, 4, 6, 12, 14], [1, 3, 9, 11, 5, 7, 13, 15]
        halves = fold(fold(a, b, even, odd), fold(c, d, even, odd), even, odd)
        sums = fold(halves, halves, [0, 1, 2, 3], [4, 5, 6, 7])
        lanes = [builder.extract_element(sums, INT32(i)) for i in range(4)]
        return cgutils.pack_array(builder, lanes)

    return types.UniTuple(types.float32, 4)(a, b, c, d), generate


@intrinsic
def total(typing: Any, vector: Any) -> Any:
    """The sum of a vector's values."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = reduce(builder.fadd, cgutils.unpack_tuple(builder, args[0]))
        for half in (4, 2, 1):
            parts = [_shuffle(builder, value, value, [*range(i, i + half)]) for i in (0, half)]
            value = builder.fadd(*parts)
        return builder.extract_element(value, INT32(0))

    return types.float32(vector), generate


@intrinsic
def prefetch(typing: Any, address: Any) -> Any:
    """Start fetching the cache line at an integer address."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, INT32, INT32, INT32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        write, keep, data = INT32(1), INT32(3), INT32(1)
        pointer = builder.inttoptr(args[0], cgutils.voidptr_t)
        builder.call(function, [pointer, write, keep, data])

    return types.void(address), generate


def _lanewise(function: Callable[..., Any], emit: Callable[[Any, Any, Any], Any]) -> None:
    """Define `function(vector, other)` by one instruction; other is a vector or a number."""

    @type_callable(function)
    def _(context: Any) -> Any:
        return lambda left, right: left if isinstance(left, Vector) else None

    @lower_builtin(function, Vector, Vector)
    @lower_builtin(function, Vector, types.Number)
    def _(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        left, right = signature.args
        if right == left:
            others = cgutils.unpack_tuple(builder, args[1])
        else:
            number = context.cast(builder, args[1], right, types.float32)
            first = builder.insert_element(REGISTER(None), number, INT32(0))
            others = [_shuffle(builder, first, first, [0] * LANES)] * left.count
        pairs = zip(cgutils.unpack_tuple(builder, args[0]), others, strict=True)
        return cgutils.pack_array(builder, [emit(builder, *pair) for pair in pairs])


@intrinsic
def root(typing: Any, vector: Any) -> Any:
    """The square roots of a one-register vector."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(REGISTER, [REGISTER])
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{LANES}f32")
        value = builder.call(function, [builder.extract_value(args[0], 0)])
        return cgutils.pack_array(builder, [value])

    return vector(vector), generate


def _copysign(builder: Any, size: Any, sign: Any) -> Any:
    kind = ir.FunctionType(REGISTER, [REGISTER, REGISTER])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.copysign.v{LANES}f32")
    return builder.call(function, [size, sign])


FUSE = ["contract"]  # lets a product and a sum become one instruction
_lanewise(operator.add, lambda builder, a, b: builder.fadd(a, b, flags=FUSE))
_lanewise(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=FUSE))
_lanewise(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=FUSE))
_lanewise(operator.truediv, lambda builder, a, b: builder.fdiv(a, b))
_lanewise(min, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
_lanewise(max, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
_lanewise(math.copysign, _copysign)
