"""A trace with branches, loops and state. Each back end says how to spell them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from ..rotation._kernels.dialects import root_of_squares
from ..rotation._kernels.source import define
from ..rotation._kernels.tracing import Dialect, Trace, Value, is_truth
from .arithmetic import Vector, vector_like
from .source_cache import cached_source
from .statements import is_tracing
from .tidying import shortened, with_few_variables

Path = tuple[str, ...]  # An argument's name, then attributes.

# Steering magnifies a last bit's difference, so every back end must round these alike.
_SAME_EVERYWHERE: dict[str, Any] = {
    "length": root_of_squares,
    "acute_sin": "sin({})",
    "cbrt": "{} ** (1 / 3)",
}


class State:
    """Stands for a dataclass that the compiled function reads and changes in place."""

    def __init__(self, program: Program, path: Path, example: Any) -> None:
        vars(self).update(_program=program, _path=path, _example=example)

    def __getattr__(self, name: str) -> Any:
        program, path, example = self._program, (*self._path, name), getattr(self._example, name)
        if is_dataclass(example):
            return State(program, path, example)
        if path not in program.fields:
            program.fields[path] = program.load(path, example)
        return program.fields[path]

    def __setattr__(self, name: str, value: Any) -> None:
        program, path, example = self._program, (*self._path, name), getattr(self._example, name)
        if is_dataclass(example):
            for field in fields(example):
                setattr(getattr(self, name), field.name, getattr(value, field.name))
        elif program.fields.get(path) is not value:
            program.store(path, value)
            program.fields[path] = Vector(value) if isinstance(example, tuple) else value


def _merged(first: Any, second: Any, join: Callable[[Any, Any], Any]) -> Any:
    """Two nested structures as one, with `join` applied to each pair of numbers that differ."""
    if first is second:
        return first
    if isinstance(first, dict):
        return {key: _merged(first[key], second[key], join) for key in first if key in second}
    if is_dataclass(first):
        pairs = [(getattr(first, x.name), getattr(second, x.name)) for x in fields(first)]
        return type(first)(*(_merged(a, b, join) for a, b in pairs))  # type: ignore[misc]
    if isinstance(first, tuple | list):
        make = getattr(first, "_make", type(first) if type(first) is type(second) else Vector)
        return make(_merged(a, b, join) for a, b in zip(first, second, strict=True))
    return join(first, second)


class Program(Trace, ABC):
    """The statements of a formula that may branch, loop and change its dataclass arguments.

    Besides the tracer's names, `r0` and `r0_1` hold what was read from an argument.
    """

    def __init__(self, dialect: Dialect) -> None:
        operations = {**dialect.operations, **_SAME_EVERYWHERE}
        super().__init__(dialect._replace(operations=operations, constant=None), np.float64)
        self.fields: dict[Path, Any] = {}  # What is known to be in the state at this point.
        self.tuples_read: dict[tuple[str, ...], str] = {}  # Each one's name, by its parts' names.
        self._is_rounding = False

    @property
    def rows(self) -> Value:
        """Marks the rows that reach this point."""
        return self.conditions[-1] if self.conditions else Value(self, "True", is_truth=True)

    @abstractmethod
    def load(self, path: Path, example: Any) -> Any:
        """Read a field of the state, which has the type and length of `example`."""

    @abstractmethod
    def store(self, path: Path, value: Any) -> None:
        """Write a field of the state."""

    def enter(self, condition: Value, is_first: bool) -> Value:
        """Begin one side of a fork. The result, which arrays need, marks the rows that take it."""
        self.write(f"if {condition.name}:" if is_first else "else:")
        return condition

    def leave_loop_unless(self, condition: Value) -> Value:
        """Write a loop's test. The result marks the rows that go round again."""
        self.write(f"if not {condition.name}: break")
        return condition

    def join(self, name: str, condition: Value, first: str, second: str) -> tuple[str, str, str]:
        """What gives `name` its value: before a fork, and at the end of each side."""
        return "", f"{name} = {first}", f"{name} = {second}"

    def finish(self, result: Any) -> None:
        self.write(f"return {self.spell_all(result)}")

    def spell_all(self, nested: Any) -> str:
        return "None" if nested is None else super().spell_all(nested)

    def read(self, code: str, example: Any) -> Any:
        """A number or truth value, or a Vector of them, as `example` is."""
        whole = self.assign(code, is_truth(example), prefix="r")
        if not isinstance(example, tuple):
            return whole
        parts = Vector(Value(self, f"{whole.name}_{i}") for i in range(len(example)))
        names = tuple(part.name for part in parts)
        self.write(f"{', '.join(names)}, = {whole.name}")
        self.tuples_read[names] = whole.name
        return vector_like(example, parts)

    def fork(self, condition: Value, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
        """Trace both sides of an `if`, and give the result of whichever side a row takes."""
        before, results, fields_after, places = self.fields, [], [], [self._reserve()]
        for is_first, side in ((True, then), (False, otherwise)):
            self.fields = dict(before)
            with self.inside(self.enter(condition, is_first)):
                results.append(side())
                places.append(self._reserve())
            fields_after.append(self.fields)
        self.fields = {
            path: value
            for path, value in before.items()
            if all(after.get(path) is value for after in fields_after)
        }
        stem = f"p{len(self.lines)}"
        joins: list[tuple[str, str, str]] = []

        def joined(first: Any, second: Any) -> Any:
            spelt = [x.name if isinstance(x, Value) else self.spell(x) for x in (first, second)]
            if spelt[0] == spelt[1]:
                return first
            name = f"{stem}_{len(joins)}"
            joins.append(self.join(name, condition, *spelt))
            return Value(self, name, is_truth(first))

        result = _merged(results[0], results[1], joined)
        for number, place in enumerate(places):
            indent = self.lines[place].removesuffix("pass")
            added = [indent + join[number] for join in joins if join[number]]
            self.lines[place] = "\n".join([*added, self.lines[place]])
        return result

    def repeat(self, test: Callable[[], Value], body: Callable[[], Any]) -> None:
        """Trace a `while`. Any round may change the state, so fields are read afresh."""
        self.write("while True:")
        self.fields = {}
        with self.inside(self.rows):
            self.conditions[-1] = self.leave_loop_unless(test())
            body()
        self.fields = {}

    @contextmanager
    def rounding(self) -> Iterator[None]:
        """Round the result of each operation in the `with` block to float32."""
        eps, self.eps, self._is_rounding = self.eps, float(np.finfo(np.float32).eps), True
        yield
        self.eps, self._is_rounding = eps, False

    def evaluate(self, code: str, is_truth: bool) -> Value:
        rounds = self._is_rounding and not is_truth
        return super().evaluate(f"to_f32({code})" if rounds else code, is_truth)

    def body(self, function: Callable[..., Any], examples: tuple[Any, ...]) -> list[str]:
        """The statements of `function`, whose arguments `arg0`, ... are shaped as `examples`."""
        arguments = [
            State(self, (f"arg{i}",), x) if is_dataclass(x) else self.argument(f"arg{i}", x)
            for i, x in enumerate(examples)
        ]
        token = is_tracing.set(True)
        try:
            self.finish(function(*arguments))
        finally:
            is_tracing.reset(token)
        return shortened("\n".join(self.lines).splitlines())

    def argument(self, name: str, example: Any) -> Any:
        return self.read(name, example)

    def source(self, function: Callable[..., Any], examples: tuple[Any, ...]) -> str:
        def trace() -> str:
            body = with_few_variables(self.body(function, examples))
            return define(self, [f"arg{i}" for i in range(len(examples))], body)

        return cached_source(type(self).__name__, function, examples, trace)

    def _reserve(self) -> int:
        """The number of a new empty line, for statements that are known only later."""
        self.write("pass")
        return len(self.lines) - 1
