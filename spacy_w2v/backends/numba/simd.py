"""Short float32 vectors for numba, which LLVM keeps in registers on any CPU.

numba's own vectoriser works on one loop at a time and cannot hold a block of a matrix product
in registers. Nothing here checks bounds. A matrix of uint16 holds bfloat16, the upper half of
each float32.
"""

import math
import operator
import platform
from collections.abc import Callable
from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

INT32 = ir.IntType(32)
# numba's target: this processor, unless NUMBA_CPU_NAME and NUMBA_CPU_FEATURES name another.
_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2].split(",")
LANES = 16 if "+avx512f" in _FEATURES else 8 if "+avx" in _FEATURES else 4  # floats in a register
REGISTERS = 32 if "+avx512f" in _FEATURES or platform.machine() in ("aarch64", "arm64") else 16
GROUP = 8  # floats, where the width is part of the method and may not depend on the processor


class Vector(types.Type):
    """The floats in `count` registers of `lanes` each, loaded, added and multiplied together."""

    def __init__(self, count: int, lanes: int) -> None:
        self.count, self.lanes = count, lanes
        super().__init__(name=f"Vector({count}, {lanes})")

    @property
    def register(self) -> Any:
        return ir.VectorType(ir.FloatType(), self.lanes)


@register_model(Vector)
class VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        # LLVM would take one long vector apart lane by lane unless its length is a power of two.
        super().__init__(manager, vector, ir.ArrayType(vector.register, vector.count))


def _addresses(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    """For arguments (matrix, row, column, vector), where each of the vector's registers lies."""
    matrix_type, vector = signature.args[0], signature.args[3]
    matrix = context.make_array(matrix_type)(context, builder, args[0])
    index = [context.cast(builder, args[i], signature.args[i], types.intp) for i in (1, 2)]
    pointer = cgutils.get_item_pointer(context, builder, matrix_type, matrix, index)
    stored = ir.VectorType(context.get_data_type(matrix_type.dtype), vector.lanes)
    first = builder.bitcast(pointer, stored.as_pointer())
    return [builder.gep(first, [INT32(i)]) for i in range(vector.count)]


def _widened(builder: Any, halves: Any) -> Any:
    whole = ir.VectorType(INT32, halves.type.count)
    bits = builder.shl(builder.zext(halves, whole), whole(16))
    return builder.bitcast(bits, ir.VectorType(ir.FloatType(), whole.count))


def _narrowed(builder: Any, floats: Any) -> Any:
    whole = ir.VectorType(INT32, floats.type.count)
    bits = builder.lshr(builder.add(builder.bitcast(floats, whole), whole(1 << 15)), whole(16))
    return builder.trunc(bits, ir.VectorType(ir.IntType(16), whole.count))


def _shuffle(builder: Any, left: Any, right: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(left, right, ir.VectorType(INT32, len(lanes))(lanes))


def _halved(builder: Any, value: Any, lanes: int) -> Any:
    """Add a register's halves until so many lanes are left."""
    while (half := value.type.count // 2) >= lanes:
        parts = [_shuffle(builder, value, value, [*range(i, i + half)]) for i in (0, half)]
        value = builder.fadd(*parts)
    return value


def _call(builder: Any, name: str, *registers: Any) -> Any:
    kind = ir.FunctionType(registers[0].type, [register.type for register in registers])
    name = f"llvm.{name}.v{registers[0].type.count}f32"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), registers)


def _zeros(vector: Vector, argument: Any) -> Any:
    return vector(argument), lambda context, *_: context.get_value_type(vector)(None)


@intrinsic(prefer_literal=True)
def zeros(typing: Any, count: Any) -> Any:
    """A vector of `count` registers, all zero; `count` must be a constant."""
    return _zeros(Vector(count.literal_value, LANES), count)


@intrinsic(prefer_literal=True)
def zero_groups(typing: Any, count: Any) -> Any:
    """The same for groups."""
    return _zeros(Vector(count.literal_value, GROUP), count)


@intrinsic
def zeros_like(typing: Any, vector: Any) -> Any:
    return _zeros(vector, vector)


@intrinsic
def load(typing: Any, matrix: Any, row: Any, column: Any, like: Any) -> Any:
    """The values from `matrix[row, column]` on, as many as the vector `like` has."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        addresses = _addresses(context, builder, signature, args)
        values = [builder.load(at, align=2) for at in addresses]
        if matrix.dtype == types.uint16:
            values = [_widened(builder, value) for value in values]
        return cgutils.pack_array(builder, values)

    return like(matrix, row, column, like), generate


@intrinsic
def store(typing: Any, matrix: Any, row: Any, column: Any, vector: Any) -> Any:
    """Write the vector from `matrix[row, column]` on."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        for i, address in enumerate(_addresses(context, builder, signature, args)):
            value = builder.extract_value(args[3], i)
            value = _narrowed(builder, value) if matrix.dtype == types.uint16 else value
            builder.store(value, address, align=2)

    return types.void(matrix, row, column, vector), generate


@intrinsic
def totals(typing: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """The sums of four one-register vectors, as a vector of four."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def fold(left: Any, right: Any, low: list[int], high: list[int]) -> Any:
            return builder.fadd(*(_shuffle(builder, left, right, lanes) for lanes in (low, high)))

        a, b, c, d = (builder.extract_value(vector, 0) for vector in args)
        # These shuffles stay within 128 bits, where they are cheapest.
        size = a.type.count
        even = [first + lane for first in range(0, size, 4) for lane in (0, 2, size, size + 2)]
        odd = [lane + 1 for lane in even]
        sums = _halved(builder, fold(fold(a, b, even, odd), fold(c, d, even, odd), even, odd), 4)
        return cgutils.pack_array(builder, [sums])

    return Vector(1, 4)(a, b, c, d), generate


@intrinsic
def total(typing: Any, vector: Any) -> Any:
    """The sum of a vector's values."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = reduce(builder.fadd, cgutils.unpack_tuple(builder, args[0]))
        return builder.extract_element(_halved(builder, value, 1), INT32(0))

    return types.float32(vector), generate


def _prefetching(writes: bool) -> Any:
    def prefetch(typing: Any, address: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
            kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, INT32, INT32, INT32])
            function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
            pointer, keep, data = builder.inttoptr(args[0], cgutils.voidptr_t), INT32(3), INT32(1)
            builder.call(function, [pointer, INT32(int(writes)), keep, data])

        return types.void(address), generate

    return intrinsic(prefetch)


# These start fetching the cache line at an integer address. The second takes it from other cores.
prefetch, prefetch_to_write = _prefetching(False), _prefetching(True)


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
            first = builder.insert_element(left.register(None), number, INT32(0))
            others = [_shuffle(builder, first, first, [0] * left.lanes)] * left.count
        pairs = zip(cgutils.unpack_tuple(builder, args[0]), others, strict=True)
        return cgutils.pack_array(builder, [emit(builder, *pair) for pair in pairs])


@intrinsic
def root(typing: Any, vector: Any) -> Any:
    """The square roots of a one-register vector."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = _call(builder, "sqrt", builder.extract_value(args[0], 0))
        return cgutils.pack_array(builder, [value])

    return vector(vector), generate


FUSE = ["contract"]  # lets a product and a sum become one instruction
_lanewise(operator.add, lambda builder, a, b: builder.fadd(a, b, flags=FUSE))
_lanewise(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=FUSE))
_lanewise(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=FUSE))
_lanewise(operator.truediv, lambda builder, a, b: builder.fdiv(a, b))
_lanewise(min, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
_lanewise(max, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
_lanewise(math.copysign, lambda builder, a, b: _call(builder, "copysign", a, b))
