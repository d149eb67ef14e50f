"""Writes down what a formula does as straight-line Python.

Every name in the statements is the tracer's own, so nothing a formula calls its arguments can
clash with them: `arg0_2` is a component of an argument, `c0` a constant, `v0` a temporary that is
assigned once, and `p0` a result of `patch`, which a branch may assign again.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

# Back ends disagree on arithmetic with truth values (True + True is True in NumPy), so the tracer
# keeps them apart from numbers.
_COMPARISONS = {"less", "less_equal", "equal", "not_equal", "number_below"}
_LOGIC = {"and", "or", "not"}
_CHOICES = {"select", "patched"}


def _one_by_one(function: Callable[[Value], Value], values: Vector) -> Vector:
    return [function(x) for x in values]


class Dialect(NamedTuple):
    """How one back end spells things."""

    imports: str
    # Operation -> a format string, or a formula that builds it from other operations.
    operations: Mapping[str, str | Callable[..., Any]]
    # The statement that checks `{condition}`, which is check number `{number}`.
    require: str
    # The test that guards a rarely needed branch; None computes both sides, as vector code must.
    branch: str | None
    # What makes a constant that does not widen float32. None writes literals, for Python floats.
    constant: str | None = "real({})"
    # Whether a branch runs only for the rows that need it, rather than for their whole block.
    one_row: bool = False
    # Leave the rare branches out, and fail the rows that need one.
    skips_branches: bool = False
    # Applies a function of one value to several.
    each: Callable[[Callable[[Value], Value], Vector], Vector] = _one_by_one

    @property
    def computes_both_sides(self) -> bool:
        return self.branch is None and not self.skips_branches


def _operator(name: str, swapped: bool = False) -> Callable[[Value, Value | float], Value]:
    def method(self: Value, other: Value | float) -> Value:
        return apply(name, other, self) if swapped else apply(name, self, other)

    return method


class Value:
    """Stands for one number (or truth value) of one row while a formula is traced."""

    __array_ufunc__ = None  # A NumPy scalar on the left hands the operation to us.

    def __init__(self, trace: Trace, name: str, is_truth: bool = False) -> None:
        self.trace, self.name, self.is_truth = trace, name, is_truth
        self.eps = trace.eps
        self.scope = trace.scope

    __add__, __radd__ = _operator("add"), _operator("add", swapped=True)
    __sub__, __rsub__ = _operator("subtract"), _operator("subtract", swapped=True)
    __mul__, __rmul__ = _operator("multiply"), _operator("multiply", swapped=True)
    __truediv__, __rtruediv__ = _operator("divide"), _operator("divide", swapped=True)
    __lt__, __gt__ = _operator("less"), _operator("less", swapped=True)
    __le__, __ge__ = _operator("less_equal"), _operator("less_equal", swapped=True)
    __and__, __rand__ = _operator("and"), _operator("and", swapped=True)
    __or__, __ror__ = _operator("or"), _operator("or", swapped=True)

    def __eq__(self, other: Value | float) -> Value:  # type: ignore[override]
        return apply("equal", self, other)

    def __ne__(self, other: Value | float) -> Value:  # type: ignore[override]
        return apply("not_equal", self, other)

    def __invert__(self) -> Value:
        return apply("not", self)

    def __neg__(self) -> Value:
        return apply("negative", self)

    def __abs__(self) -> Value:
        return apply("absolute", self)

    def __bool__(self) -> bool:
        raise TypeError("a formula cannot branch on a value: use select or patch, and &, | or ~")


Vector = Sequence[Value]


def is_truth(operand: Any) -> bool:
    return operand.is_truth if isinstance(operand, Value) else isinstance(operand, bool | np.bool_)


class Trace:
    """The statements that one formula has produced so far."""

    def __init__(self, dialect: Dialect, dtype: Any) -> None:
        self.dialect, self.dtype = dialect, np.dtype(dtype)
        self.eps = float(np.finfo(dtype).eps)
        self.checks: list[tuple[str, str]] = []  # (argument, what is wrong with it)
        self.lines: list[str] = []
        self.conditions: list[Value] = []  # Of the branches being traced, outermost first.
        self.scope: tuple[object, ...] = ()  # A token for each of those branches.
        self._known: dict[str, Value] = {}  # So that a repeated expression is computed once.
        self._constants: dict[str, str] = {}

    def spell(self, operand: Value | float) -> str:
        """The operand as the statements write it."""
        if isinstance(operand, Value):
            if operand.trace is not self:
                raise TypeError("a value from one run of a formula was kept and used in another")
            if operand.scope != self.scope[: len(operand.scope)]:
                raise TypeError("a value from a branch of patch can leave it only as a result")
            return operand.name
        if is_truth(operand):
            return repr(bool(operand))
        if not isinstance(operand, Real):
            raise TypeError(f"a formula works on single numbers, got {operand!r}")
        literal = repr(float(operand))
        if self.dialect.constant is None:
            return literal
        return self._constants.setdefault(literal, f"c{len(self._constants)}")

    def spell_all(self, nested: Any) -> str:
        """An operand, or nested sequences of them as tuples."""
        if isinstance(nested, list | tuple):
            return f"({''.join(self.spell_all(part) + ', ' for part in nested)})"
        return self.spell(nested)

    def write(self, statement: str) -> None:
        depth = len(self.scope) if self.dialect.branch else 0
        self.lines.append("    " * depth + statement)

    def assign(self, code: str, is_truth: bool, prefix: str = "v") -> Value:
        name = f"{prefix}{len(self.lines)}"
        self.write(f"{name} = {code}")
        return Value(self, name, is_truth)

    def evaluate(self, code: str, is_truth: bool) -> Value:
        """The temporary that holds this expression."""
        if code not in self._known:
            self._known[code] = self.assign(code, is_truth)
        return self._known[code]

    @contextmanager
    def inside(self, condition: Value) -> Iterator[None]:
        """Traces a branch. What it computes is forgotten afterwards, since it may not have run."""
        outside = self.scope, dict(self._known)
        self.scope += (object(),)
        self.conditions.append(condition)
        yield
        self.conditions.pop()
        self.scope, self._known = outside

    def header(self) -> list[str]:
        """The imports and constants that the statements rely on."""
        constant = self.dialect.constant or ""
        return [
            self.dialect.imports,
            "from math import inf, nan",
            f"from numpy import {self.dtype.name} as real",
            f"checks = {self.checks!r}",
            *(f"{name} = {constant.format(text)}" for text, name in self._constants.items()),
        ]


def _gives_truth(operation: str, operands: Sequence[Any]) -> bool:
    """Whether the result is a truth value. Raises if an operand is of the wrong type."""
    given = [is_truth(x) for x in operands]
    if operation in _CHOICES:
        wanted, result = [True, given[1], given[1]], given[1]
    else:
        wanted, result = [operation in _LOGIC] * len(given), operation in _LOGIC | _COMPARISONS
    if given != wanted:
        types = ", ".join("truth value" if x else "number" for x in given)
        raise TypeError(
            f"'{operation}' cannot take ({types}): compare a number to get a truth value, "
            "and use select to get a number"
        )
    return result


def apply(operation: str, *operands: Value | float) -> Value:
    """Record one operation, of which at least one operand is traced."""
    trace = next((x.trace for x in operands if isinstance(x, Value)), None)
    if trace is None:
        raise TypeError(f"'{operation}' got only constants, {operands}: use the math module")
    gives_truth = _gives_truth(operation, operands)
    rule = trace.dialect.operations[operation]
    if callable(rule):
        return rule(*operands)
    return trace.evaluate(rule.format(*map(trace.spell, operands)), gives_truth)


def _trace_of(condition: Value, caller: str) -> Trace:
    if not (isinstance(condition, Value) and condition.is_truth):
        raise TypeError(f"the condition of {caller} must be a comparison of traced values")
    return condition.trace


def require(condition: Value, argument: str, problem: str) -> None:
    """Refuse the rows where `condition` fails. Write it so that NaN fails it.

    In a branch of `patch`, it applies only to the rows that take the branch.
    """
    trace = _trace_of(condition, "require")
    if not trace.dialect.one_row:
        for taken in trace.conditions:
            condition = condition | ~taken
    check = trace.dialect.require.format(condition=trace.spell(condition), number=len(trace.checks))
    trace.write(check)
    trace.checks.append((argument, problem))


def patch(
    condition: Value,
    usual: Sequence[Value | float],
    instead: Callable[[], Sequence[Value | float]],
) -> Vector:
    """`instead()` in the rare rows where `condition` holds, else `usual`. Patches may nest."""
    trace = _trace_of(condition, "patch")
    dialect = trace.dialect
    if dialect.skips_branches:
        require(~condition, "", "needs a rare branch")
        return [
            x if isinstance(x, Value) else trace.evaluate(trace.spell(x), is_truth(x))
            for x in usual
        ]
    results = [trace.assign(trace.spell(x), is_truth(x), prefix="p") for x in usual]
    if dialect.branch:
        needed = condition
        if not dialect.one_row:  # Rows outside an outer branch have no say.
            for taken in trace.conditions:
                needed = needed & taken
        trace.write(f"if {dialect.branch.format(trace.spell(needed))}:")
    with trace.inside(condition):
        values = instead()
        if not results or len(values) != len(results):
            raise ValueError(f"patch got {len(results)} usual values and {len(values)} instead")
        for result, value in zip(results, values, strict=True):
            chosen = apply("patched", condition, value, result)
            trace.write(f"{result.name} = {trace.spell(chosen)}")
    return results
