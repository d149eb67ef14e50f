"""Writes a formula as the source of a loop for numba. Nothing here imports numba."""

import numpy as np

from . import elementary
from .dialects import COMMON
from .signature import Signature, flatten
from .source import define, indented
from .tracing import Dialect, Trace

# With more statements than this, a loop waits on its own results rather than on memory.
_LONG_FORMULA = 100
# Wider rows are read by gather instructions, which are slow unless the rows are in cache already:
# a tile of them is copied there first.
_WIDEST_SHUFFLE, _TILE = 8, 1024


def _dialect(dtype: np.dtype, skips_branches: bool) -> Dialect:
    info, whole = np.finfo(dtype), f"int{8 * dtype.itemsize}"
    bits, bias = info.nmant, info.maxexp - 1
    return Dialect(
        imports="from math import copysign, sqrt\n"
        "from numpy import empty, int32, int64, rint, uint64",
        operations={
            **COMMON,
            **{f: getattr(elementary, f) for f in ("sin", "cos", "asin", "atan2", "exp", "log")},
            "acute_sin": elementary.acute_sin,
            "select": "choose({}, {}, {})",
            "patched": "choose({}, {}, {})",
            "maximum": "choose({0} > {1}, {0}, {1})",
            "minimum": "choose({0} < {1}, {0}, {1})",
            "rint": "rint({})",
            "exponent": f"real(int32((real({{}}).view({whole}) >> {bits}) - {bias}))",
            "power_of_two": f"{whole}((int32({{}}) + {bias}) << {bits}).view(real)",
        },
        require="passed &= {condition}",
        branch=None,
        skips_branches=skips_branches,
    )


def loop_source(
    signature: Signature, dtype: np.dtype, fixed: tuple[bool, ...], skips_branches: bool
) -> str:
    """`loop(count, *inputs, *outputs)` over flat arrays; True if every row passed its checks.

    An input marked `fixed` holds one row, which serves all. Constant strides and unsigned indices
    are what lets LLVM vectorise. `choose`, `no_overlap` and `interleave` are in `compiled`.
    """
    trace = Trace(_dialect(dtype, skips_branches), dtype)
    arguments, results = signature.trace(trace)
    before, staging, loads, stores = ["no_overlap()", "passed = True"], [], [], []
    for (name, nested), is_fixed in zip(arguments.items(), fixed, strict=True):
        values, array, row = flatten(nested), f"in_{name}", "row"
        width = f"uint64({len(values)})"
        if is_fixed:
            before += [f"{value.name} = {array}[{k}]" for k, value in enumerate(values)]
            continue
        if len(values) > _WIDEST_SHUFFLE:
            before.append(f"near_{name} = empty({_TILE * len(values)}, real)")
            staging.append(f"for i in range(uint64((last - first) * {width})):")
            staging.append(f"    near_{name}[i] = {array}[first * {width} + i]")
            array, row = f"near_{name}", "(row - first)"
        loads += [
            f"{x.name} = {array}[{row} * {width} + uint64({k})]" for k, x in enumerate(values)
        ]
    for number, parts in enumerate(results):
        for k, part in enumerate(parts):
            stores.append(f"out{number}[row * uint64({len(parts)}) + uint64({k})] = {part}")
    tile = f"uint64({_TILE if staging else 'count'})"
    body = [
        *before,
        f"for first in range(uint64(0), uint64(count), {tile}):",
        f"    last = min(first + {tile}, uint64(count))",
        *indented(staging),
        "    for row in range(first, last):",
        *indented(loads + trace.lines + stores, 2),
        *["interleave()"] * (len(trace.lines) > _LONG_FORMULA),
        "return passed",
    ]
    return define(trace, ["count", *signature.parameters()], body)
