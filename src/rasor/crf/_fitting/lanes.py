"""Eight numbers that a kernel handles as one. Numba does that by itself only for rows far longer than a label set.

Only kernels can call the intrinsics, on contiguous arrays, and no index is checked. LLVM splits the lanes up for a
processor with narrower registers.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core.cgutils import get_or_insert_function
from numba.extending import models, register_model

from rasor._chain.compiled import Floats

intrinsic: Any = extending.intrinsic  # its own annotations count the context as an argument

LANES = 8
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


def in_lanes(width: int) -> int:
    return -(-width // LANES) * LANES


def aligned_zeros(size: int) -> Floats:
    """Every `LANES` numbers from its start fill one line of the cache."""
    room = np.zeros(size + LANES)
    return room[-room.ctypes.data // room.itemsize % LANES :][:size]


class _Lanes(types.Type):
    pass


_LANES = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]]), _VECTOR.as_pointer())


@intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=8)

    return _LANES(array, types.uintp), emit


@intrinsic
def store(_: Any, array: Any, start: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=8)

    return types.void(array, types.uintp, _LANES), emit


@intrinsic
def filled(_: Any, value: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        lanes = _VECTOR(None)
        for lane in range(LANES):
            lanes = builder.insert_element(lanes, values[0], ir.IntType(32)(lane))
        return lanes

    return _LANES(types.float64), emit


@intrinsic
def plus(_: Any, left: Any, right: Any) -> Any:
    return _LANES(_LANES, _LANES), lambda _, builder, __, values: builder.fadd(*values)


@intrinsic
def times(_: Any, left: Any, right: Any) -> Any:
    return _LANES(_LANES, _LANES), lambda _, builder, __, values: builder.fmul(*values)


@intrinsic
def rounded(_: Any, lanes: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR])
        return builder.call(get_or_insert_function(builder.module, kind, f"llvm.rint.v{LANES}f64"), values)

    return _LANES(_LANES), emit
