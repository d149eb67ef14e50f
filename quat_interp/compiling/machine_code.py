"""Turns a loop's statements into machine code with llvmlite, the part of numba that does so.

numba's own front end takes minutes over a function with this many branches. These statements hold
only doubles and truth values, so they need none of it, and compile in a second or two.
"""

import ast
import ctypes
import math
from typing import Any

from llvmlite import binding, ir

_DOUBLE, _TRUTH, _INDEX = ir.DoubleType(), ir.IntType(1), ir.IntType(64)
_ARITHMETIC = {ast.Add: "fadd", ast.Sub: "fsub", ast.Mult: "fmul", ast.Div: "fdiv"}
_ARITHMETIC |= {ast.BitAnd: "and_", ast.BitOr: "or_"}
_COMPARISONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.Eq: "=="}
_INTRINSICS = {"abs": "llvm.fabs.f64", "sqrt": "llvm.sqrt.f64", "copysign": "llvm.copysign.f64"}
_ARRAYS = ("state", "given", "shared", "results")


class _Writer(ast.NodeVisitor):
    """Writes the statements as the LLVM function `row(state, given, shared, results)`."""

    def __init__(self, module: ir.Module, statements: list[ast.stmt]) -> None:
        kind = ir.FunctionType(ir.VoidType(), [_DOUBLE.as_pointer()] * len(_ARRAYS))
        self.function, self._module = ir.Function(module, kind, "row"), module
        for argument in self.function.args:
            argument.add_attribute("noalias")
        self._arrays = dict(zip(_ARRAYS, self.function.args, strict=True))
        # Variables are declared in a block of their own, from which LLVM moves them to registers.
        self._entry = ir.IRBuilder(self.function.append_basic_block())
        self._code = ir.IRBuilder(first := self.function.append_basic_block())
        self._variables: dict[str, Any] = {}
        self._loop_ends: list[ir.Block] = []
        self._run(statements)
        self._code.ret_void()
        self._entry.branch(first)

    def _run(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            self.visit(statement)

    def visit_Assign(self, node: ast.Assign) -> None:
        value, target = self.visit(node.value), node.targets[0]
        if isinstance(target, ast.Name):
            if target.id not in self._variables:
                self._variables[target.id] = self._entry.alloca(value.type)
            self._code.store(value, self._variables[target.id])
        else:
            number = self._code.uitofp(value, _DOUBLE) if value.type == _TRUTH else value
            self._code.store(number, self._element(target))

    def visit_If(self, node: ast.If) -> None:
        with self._code.if_else(self.visit(node.test)) as sides:
            for side, statements in zip(sides, (node.body, node.orelse), strict=True):
                with side:
                    self._run(statements)

    def visit_While(self, node: ast.While) -> None:
        start, end = (self.function.append_basic_block() for _ in range(2))
        self._code.branch(start)
        self._code.position_at_end(start)
        self._loop_ends.append(end)
        self._run(node.body)
        self._code.branch(start)
        self._code.position_at_end(self._loop_ends.pop())

    def visit_Break(self, node: ast.Break) -> None:
        self._code.branch(self._loop_ends[-1])

    def visit_Constant(self, node: ast.Constant) -> Any:
        return (_TRUTH if isinstance(node.value, bool) else _DOUBLE)(node.value)

    def visit_Name(self, node: ast.Name) -> Any:
        if node.id in ("inf", "nan"):
            return _DOUBLE(getattr(math, node.id))
        return self._code.load(self._variables[node.id])

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        return self._code.load(self._element(node))

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        if isinstance(node.op, ast.Pow):
            return self._call("pow", self.visit(node.left), self.visit(node.right))
        operation = getattr(self._code, _ARITHMETIC[type(node.op)])
        return operation(self.visit(node.left), self.visit(node.right))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Any:
        value = self.visit(node.operand)
        return self._code.not_(value) if isinstance(node.op, ast.Not) else self._code.fneg(value)

    def visit_Compare(self, node: ast.Compare) -> Any:
        sides = self.visit(node.left), self.visit(node.comparators[0])
        if isinstance(node.ops[0], ast.NotEq):  # The one comparison that NaN passes.
            return self._code.fcmp_unordered("!=", *sides)
        return self._code.fcmp_ordered(_COMPARISONS[type(node.ops[0])], *sides)

    def visit_IfExp(self, node: ast.IfExp) -> Any:
        return self._code.select(*map(self.visit, (node.test, node.body, node.orelse)))

    def visit_Call(self, node: Any) -> Any:
        name, arguments = node.func.id, list(map(self.visit, node.args))
        if name == "to_f32":
            return self._code.fpext(self._code.fptrunc(arguments[0], ir.FloatType()), _DOUBLE)
        return self._call(_INTRINSICS.get(name, name), *arguments)

    def _call(self, name: str, *arguments: Any) -> Any:
        """All but LLVM's own are the C library's functions, as Python's are."""
        if name not in self._module.globals:
            ir.Function(self._module, ir.FunctionType(_DOUBLE, [_DOUBLE] * len(arguments)), name)
        return self._code.call(self._module.globals[name], arguments)

    def _element(self, node: Any) -> Any:
        return self._code.gep(self._arrays[node.value.id], [_INDEX(node.slice.value)])


def _write_loop(module: ir.Module, row: ir.Function, widths: tuple[int, int, int]) -> None:
    """For each i below `count`, call `row` on state[rows[i]], given[i], shared and results[i]."""
    arrays = [_DOUBLE.as_pointer()] * len(_ARRAYS)
    kind = ir.FunctionType(ir.VoidType(), [_INDEX, _INDEX.as_pointer(), *arrays])
    function = ir.Function(module, kind, "loop")
    count, rows, state, given, shared, results = function.args
    entry, test, body, end = (function.append_basic_block() for _ in range(4))
    ir.IRBuilder(entry).branch(test)
    code = ir.IRBuilder(test)
    index = code.phi(_INDEX)
    code.cbranch(code.icmp_signed("<", index, count), body, end)
    code = ir.IRBuilder(body)
    places = zip(
        (state, given, results),
        (code.load(code.gep(rows, [index])), index, index),
        widths,
        strict=True,
    )
    state, given, results = (code.gep(x, [code.mul(at, _INDEX(width))]) for x, at, width in places)
    code.call(row, [state, given, shared, results])
    index.add_incoming(_INDEX(0), entry)
    index.add_incoming(code.add(index, _INDEX(1)), body)
    code.branch(test)
    ir.IRBuilder(end).ret_void()


def host_machine() -> Any:
    """LLVM's description of this processor. Each engine takes over the one that it is given."""
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    return binding.Target.from_default_triple().create_target_machine(
        cpu=binding.get_host_cpu_name(), features=binding.get_host_cpu_features().flatten()
    )


def compile_loop(lines: list[str], widths: tuple[int, int, int]) -> Any:
    """`loop(count, rows, state, given, shared, results)`, which takes the arrays' addresses.

    `widths` are those of a row of `state`, `given` and `results`.
    """
    module = ir.Module()
    _write_loop(module, _Writer(module, ast.parse("\n".join(lines)).body).function, widths)
    machine, parsed = host_machine(), binding.parse_assembly(str(module))
    if hasattr(binding, "create_pass_builder"):
        builder = binding.create_pass_builder(machine, binding.PipelineTuningOptions(speed_level=1))
        builder.getModulePassManager().run(parsed, builder)
    else:  # Before llvmlite 0.44.
        passes = binding.create_module_pass_manager()
        passes.add_sroa_pass()
        passes.run(parsed)
    engine = binding.create_mcjit_compiler(parsed, machine)
    engine.finalize_object()
    kind = ctypes.CFUNCTYPE(None, ctypes.c_int64, *[ctypes.c_void_p] * 5)
    loop: Any = kind(engine.get_function_address("loop"))
    loop.engine = engine  # It owns the code.
    return loop
