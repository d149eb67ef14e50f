"""Compiles a table's kernels in a child process.

A thread would not do: Python's own compiler keeps the GIL for 0.3 s over one such function.
"""

import ctypes
import io
import marshal
import os
import pickle
import subprocess
import sys
from importlib import import_module
from types import CellType, FunctionType, ModuleType
from typing import Any

from ..spaces import Spaces
from .kernels import RowKernels, kernels_on

_PATIENCE = 120.0  # Seconds, for what takes a desktop 4.


def compile_elsewhere(spaces: Spaces, backend: str) -> RowKernels:
    """What `kernels_on` gives. Raises OSError or SubprocessError if the child cannot do it."""
    child = subprocess.run(
        [sys.executable, "-c", f"from {__name__} import serve; serve()"],
        input=pickle.dumps((spaces, backend)),
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        capture_output=True,
        timeout=_PATIENCE,
        check=True,
    )
    kernels = RowKernels.__new__(RowKernels)
    vars(kernels).update(pickle.loads(child.stdout))
    return kernels


def serve() -> None:
    """The child's side."""
    packed = io.BytesIO()
    _CodePickler(packed).dump(vars(kernels_on(*pickle.load(sys.stdin.buffer))))
    sys.stdout.buffer.write(packed.getvalue())


class _CodePickler(pickle.Pickler):
    """Also takes generated functions and machine code, for the same Python on this machine."""

    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, ModuleType):
            return import_module, (thing.__name__,)
        if isinstance(thing, FunctionType) and not _can_be_imported(thing):
            code, known = thing.__code__, thing.__globals__
            names = {name: known[name] for name in code.co_names if name in known}
            cells = [cell.cell_contents for cell in thing.__closure__ or ()]
            return _function, (marshal.dumps(code), names, cells)
        if callable(thing) and hasattr(thing, "engine"):
            (module,) = thing.engine._modules
            return _loop, (_host().emit_object(module), thing.argtypes)
        return NotImplemented


def _can_be_imported(function: FunctionType) -> bool:
    return getattr(sys.modules.get(function.__module__), function.__qualname__, None) is function


def _function(code: bytes, names: dict[str, Any], cells: list[Any]) -> FunctionType:
    scope = {"__builtins__": __builtins__, **names}
    return FunctionType(marshal.loads(code), scope, closure=tuple(map(CellType, cells)))


def _host() -> Any:
    return import_module("quat_interp.compiling.machine_code").host_machine()  # It needs llvmlite.


def _loop(machine_code: bytes, argument_types: tuple[Any, ...]) -> Any:
    binding = import_module("llvmlite.binding")
    engine = binding.create_mcjit_compiler(binding.parse_assembly(""), _host())
    engine.add_object_file(binding.ObjectFileRef.from_data(machine_code))
    engine.finalize_object()
    loop: Any = ctypes.CFUNCTYPE(None, *argument_types)(engine.get_function_address("loop"))
    loop.engine = engine  # It owns the code.
    return loop
