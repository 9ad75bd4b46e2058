"""A SIMD register as a Numba type: 16 floats where Numba compiles for AVX-512, otherwise 8.

LLVM splits or joins the lanes to fit the CPU, so the same kernels compile for AVX2 and NEON.
Each intrinsic returns its signature and a function that emits its instructions.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from firth.arrays import Floats


def _lane_count() -> int:
    """Follows the target in Numba's cache key, never the host, so a cached kernel fits the arrays it is given."""
    _triple, _cpu, features = cpu_target.target_context.codegen().magic_tuple()
    return 16 if "+avx512f" in features.split(",") else 8


LANES = _lane_count()
LINE = 16
"""Floats in a cache line."""
FLOAT = ir.FloatType()
INT = ir.IntType(32)
VECTOR = ir.VectorType(FLOAT, LANES)


def padded(*shape: int) -> Floats:
    """Float32 zeros that start on a cache line, with the last axis widened to whole registers."""
    shape = (*shape[:-1], -(-shape[-1] // LANES) * LANES)
    raw = np.zeros(int(np.prod(shape)) + LINE, np.float32)
    start = -raw.ctypes.data % 64 // 4
    return raw[start : start + len(raw) - LINE].reshape(shape)


class Lanes(types.Type):  # type: ignore[misc]
    """The Numba type of one register."""


lanes = Lanes("Lanes")
register_model(Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, VECTOR))


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """The address of args[0][args[1], args[2]], unchecked."""
    array = context.make_array(signature.args[0])(context, builder, args[0])
    index = [context.cast(builder, args[i], signature.args[i], types.intp) for i in (1, 2)]
    return cgutils.get_item_pointer(context, builder, signature.args[0], array, index, wraparound=False)


def _store(value: Any, context: Any, builder: Any, *call: Any) -> None:
    builder.store(value, builder.bitcast(_address(context, builder, *call), value.type.as_pointer()), align=4)


def _call(builder: Any, name: str, result: Any, args: list[Any], **flags: Any) -> Any:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args, **flags)


def _load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    def emit(context: Any, builder: Any, *call: Any) -> Any:
        address = builder.bitcast(_address(context, builder, *call), VECTOR.as_pointer())
        return builder.load(address, align=4, typ=VECTOR)

    return lanes(matrix, row, column), emit


def _save(_: Any, matrix: Any, row: Any, column: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        _store(args[3], context, builder, signature, args)

    return types.none(matrix, row, column, lanes), emit


def _prefetch(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    def emit(context: Any, builder: Any, *call: Any) -> None:
        address = _address(context, builder, *call)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), [address, INT(1), INT(3), INT(1)])

    return types.none(matrix, row, column), emit


def _splat(_: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(VECTOR(ir.Undefined), args[0], INT(0))
        return builder.shuffle_vector(first, first, ir.VectorType(INT, LANES)([0] * LANES))

    return lanes(types.float32), emit


def _total(_: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        name = f"llvm.vector.reduce.fadd.v{LANES}f32"
        return _call(builder, name, FLOAT, [FLOAT(-0.0), args[0]], fastmath=("reassoc", "nsz"))

    return types.float32(lanes), emit


def _store_totals(_: Any, matrix: Any, row: Any, column: Any, values: Any) -> Any:
    """Write the sum of each of 8 registers to 8 neighbouring cells, with one shuffle tree."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        def add(a: Any, b: Any, left: list[int], right: list[int]) -> Any:
            masks = (ir.VectorType(INT, len(picks))(picks) for picks in (left, right))
            return builder.fadd(*(builder.shuffle_vector(a, b, mask) for mask in masks))

        level = cgutils.unpack_tuple(builder, args[3])
        if LANES == 16:
            level = [add(a, a, [*range(8)], [*range(8, 16)]) for a in level]
        for _ in range(2):  # these shuffles stay within each half of a register, where they are cheap
            pairs = zip(level[::2], level[1::2], strict=True)
            level = [add(a, b, [0, 2, 8, 10, 4, 6, 12, 14], [1, 3, 9, 11, 5, 7, 13, 15]) for a, b in pairs]
        sums = add(level[0], level[1], [0, 1, 2, 3, 8, 9, 10, 11], [4, 5, 6, 7, 12, 13, 14, 15])
        _store(sums, context, builder, signature, args)

    return types.none(matrix, row, column, values), emit


load = intrinsic(_load)
"""load(matrix, row, column): a register of the floats from there on."""
store = intrinsic(_save)
"""store(matrix, row, column, register)"""
prefetch = intrinsic(_prefetch)
"""prefetch(matrix, row, column): start to fetch that cache line."""
splat = intrinsic(_splat)
"""splat(value): a register with the value in every lane."""
total = intrinsic(_total)
"""total(register): the sum of its lanes."""
store_totals = intrinsic(_store_totals)
"""store_totals(matrix, row, column, eight_registers)"""


def _define(operation: Any, instruction: str) -> None:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return getattr(builder, instruction)(*args, flags=("contract",))

    type_callable(operation)(lambda _: lambda a, b: lanes if a == b == lanes else None)
    lower_builtin(operation, Lanes, Lanes)(emit)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
