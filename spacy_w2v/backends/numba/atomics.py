"""What numba lacks for threads that share memory. `cells` is a 1-D array of int64."""

import platform
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

RECORD = 255  # cells for a posted value


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    cells = context.make_array(signature.args[0])(context, builder, args[0])
    return builder.gep(cells.data, [args[1]])


@intrinsic
def acquire(typing: Any, cells: Any, place: Any) -> Any:
    """Read a cell, and see all that was written before it was set."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load_atomic(_address(context, builder, signature, args), "acquire", 8)

    return types.int64(cells, types.intp), generate


@intrinsic
def release(typing: Any, cells: Any, place: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store_atomic(args[2], _address(context, builder, signature, args), "release", 8)

    return types.void(cells, types.intp, types.int64), generate


@intrinsic
def increment(typing: Any, cells: Any, place: Any) -> Any:
    """Add one to a cell, and return what it held."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature, args)
        return builder.atomic_rmw("add", address, cgutils.intp_t(1), "acq_rel")

    return types.int64(cells, types.intp), generate


@intrinsic
def exchange(typing: Any, cells: Any, place: Any, old: Any, new: Any) -> Any:
    """Set a cell to `new` if it holds `old`, and say whether it did."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature, args)
        return builder.extract_value(builder.cmpxchg(address, *args[2:], "acq_rel", "acquire"), 1)

    return types.boolean(cells, types.intp, types.int64, types.int64), generate


@intrinsic
def pause(typing: Any) -> Any:
    """Leave the core to its other thread for a moment."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        if platform.machine() in ("x86_64", "AMD64"):
            kind = ir.FunctionType(ir.VoidType(), [])
            builder.call(
                cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.sse2.pause"), []
            )

    return types.void(), generate


@intrinsic
def post(typing: Any, cells: Any, place: Any, value: Any) -> Any:
    """Copy a tuple into the cells from `place` on. Its arrays stay where they are, so whoever posts
    them must keep them alive."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        assert context.get_abi_sizeof(args[2].type) <= 8 * RECORD
        address = _address(context, builder, signature, args)
        builder.store(args[2], builder.bitcast(address, args[2].type.as_pointer()))

    return types.void(cells, types.intp, value), generate


@intrinsic
def posted(typing: Any, cells: Any, place: Any, like: Any) -> Any:
    """The tuple that was posted there, which has the type of `like`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature, args)
        return builder.load(builder.bitcast(address, args[2].type.as_pointer()))

    return like(cells, types.intp, like), generate
