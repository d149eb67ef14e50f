"""Writes down what a formula does as straight-line Python."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

_TEMPORARY = re.compile(r"\bv\d+\b")


class Dialect(NamedTuple):
    """How one back end spells things."""

    imports: str
    # Operation -> a format string, or a formula that builds it from other operations.
    operations: Mapping[str, str | Callable[..., Value]]
    # The statement that checks `{condition}`, which is check number `{number}`.
    require: str
    # The test that guards a rarely needed branch; None computes both sides, as vector code must.
    branch: str | None
    # Typed constants stop float32 from being widened; Python floats are faster as literals.
    typed_constants: bool = True
    # Leave the rare branches out, and fail the rows that need one.
    hopeful: bool = False

    @property
    def computes_both_sides(self) -> bool:
        return self.branch is None and not self.hopeful


def _operator(name: str, swapped: bool = False) -> Callable[[Value, Value | float], Value]:
    def method(self: Value, other: Value | float) -> Value:
        return apply(name, other, self) if swapped else apply(name, self, other)

    return method


class Value:
    """Stands for one number (or truth value) of one row while a formula is traced."""

    def __init__(self, trace: Trace, name: str) -> None:
        self.trace, self.name = trace, name
        self.eps = trace.eps

    __add__, __radd__ = _operator("add"), _operator("add", swapped=True)
    __sub__, __rsub__ = _operator("subtract"), _operator("subtract", swapped=True)
    __mul__, __rmul__ = _operator("multiply"), _operator("multiply", swapped=True)
    __truediv__, __rtruediv__ = _operator("divide"), _operator("divide", swapped=True)
    __lt__, __gt__ = _operator("less"), _operator("less", swapped=True)
    __le__, __ge__ = _operator("less_equal"), _operator("less_equal", swapped=True)
    __and__, __or__ = _operator("and"), _operator("or")

    def __neg__(self) -> Value:
        return apply("negative", self)

    def __abs__(self) -> Value:
        return apply("absolute", self)

    def __bool__(self) -> bool:
        raise TypeError("a formula cannot branch on a value: use select or patch")


Vector = Sequence[Value]


class Trace:
    """The statements that one formula has produced so far."""

    def __init__(self, dialect: Dialect, dtype: Any) -> None:
        self.dialect, self.dtype = dialect, np.dtype(dtype)
        self.eps = float(np.finfo(dtype).eps)
        self.checks: list[tuple[str, str]] = []  # (argument, what is wrong with it)
        self.lines: list[str] = []
        self.indent = ""
        self.known: dict[str, Value] = {}  # so that a repeated expression is computed once
        self._constants: dict[str, str] = {}

    def spell(self, operand: Value | float) -> str:
        if isinstance(operand, Value):
            return operand.name
        literal = repr(float(operand))
        if not self.dialect.typed_constants:
            return literal
        return self._constants.setdefault(literal, f"c{len(self._constants)}")

    def assign(self, code: str, prefix: str = "v") -> Value:
        name = f"{prefix}{len(self.lines)}"
        self.lines.append(f"{self.indent}{name} = {code}")
        return Value(self, name)

    def header(self) -> list[str]:
        """The imports and constants that the statements rely on."""
        lines = [self.dialect.imports, f"from numpy import {self.dtype.name} as real"]
        return lines + [f"{name} = real({text})" for text, name in self._constants.items()]


def apply(operation: str, *operands: Value | float) -> Value:
    """Record one operation, of which at least one operand is traced."""
    trace = next(x.trace for x in operands if isinstance(x, Value))
    rule = trace.dialect.operations[operation]
    if callable(rule):
        return rule(*operands)
    code = rule.format(*map(trace.spell, operands))
    if code not in trace.known:
        trace.known[code] = trace.assign(code)
    return trace.known[code]


def require(condition: Value, argument: str, problem: str) -> None:
    """Refuse the rows where `condition` fails. Write it so that NaN fails it."""
    trace = condition.trace
    check = trace.dialect.require.format(condition=condition.name, number=len(trace.checks))
    trace.lines.append(trace.indent + check)
    trace.checks.append((argument, problem))


def patch(condition: Value, usual: Vector, instead: Callable[[], Vector]) -> Vector:
    """`instead()` in the rare rows where `condition` holds, else `usual`."""
    trace = condition.trace
    if trace.dialect.hopeful:
        require(apply("not", condition), "", "needs a rare branch")
        return usual
    if trace.dialect.branch is None:
        return [apply("select", condition, *pair) for pair in zip(instead(), usual, strict=True)]
    results = [trace.assign(value.name, prefix="p") for value in usual]
    trace.lines.append(f"{trace.indent}if {trace.dialect.branch.format(condition.name)}:")
    outside = trace.indent, dict(trace.known)
    trace.indent += "    "
    for result, value in zip(results, instead(), strict=True):
        chosen = apply("patched", condition, value, result)
        trace.lines.append(f"{trace.indent}{result.name} = {chosen.name}")
    trace.indent, trace.known = outside
    return results


def condense(lines: list[str]) -> list[str]:
    """Drop the temporaries that are never used and inline those that are used once."""
    uses: Counter[str] = Counter()
    live = []
    for line in reversed(lines):
        name, _, code = line.strip().partition(" = ")
        if not _TEMPORARY.fullmatch(name):
            code = line
        elif not uses[name]:
            continue
        uses.update(_TEMPORARY.findall(code))
        live.append(line)
    inlined: dict[str, str] = {}
    result = []
    for line in reversed(live):
        line = _TEMPORARY.sub(lambda found: inlined.get(found[0], found[0]), line)
        name, _, code = line.strip().partition(" = ")
        if uses[name] == 1:
            inlined[name] = f"({code})"
        else:
            result.append(line)
    return result


def define(trace: Trace, name: str, parameters: Sequence[str], body: list[str]) -> str:
    """The source of a module that holds one function."""
    signature = f"def {name}({', '.join(parameters)}):"
    return "\n".join([*trace.header(), signature, *("    " + line for line in body)])


def load(source: str, name: str, filename: str = "<formula>", **names: Any) -> Any:
    """The function `name` from `source`, which sees `names` as globals."""
    namespace = {"__name__": __name__, **names}
    exec(compile(source, filename, "exec"), namespace)
    return namespace[name]
