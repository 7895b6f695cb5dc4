"""Fetching a large table's rows before they are needed. A node's rows lie far apart in memory."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from skewbench.tasks.compiled.kernels import kernel_part

ROWS_AHEAD = 24
CACHED_RANKS = 2**18  # a table this small stays in the processor's cache
READ, KEEP_NEAR, DATA = (ir.Constant(ir.IntType(32), value) for value in (0, 3, 1))


@intrinsic
def _prefetch(_: Any, array: Any, position: Any) -> Any:
    """LLVM's hint that `array.flat[position]` will be read. It changes no result."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        start = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(start, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, READ.type, KEEP_NEAR.type, DATA.type])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(hint, [address, READ, KEEP_NEAR, DATA])

    return types.void(array, types.int64), emit


@kernel_part
def looking_ahead(rows: np.ndarray, ranks: np.ndarray) -> int:
    """For how many of the rows it pays to fetch a later one."""
    return len(rows) - ROWS_AHEAD if ranks.size > CACHED_RANKS else 0


@kernel_part
def fetch_ahead(ranks: np.ndarray, rows: np.ndarray, i: int, feature: int) -> None:
    row = np.int64(rows[np.uint64(i + ROWS_AHEAD)])
    _prefetch(ranks, row * ranks.shape[1] + np.int64(feature))  # type: ignore[call-arg]
