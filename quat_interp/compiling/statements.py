"""Traces the statements that operators cannot: `if`, `while`, `return`, `and`, `or` and `not`."""

import ast
import inspect
import textwrap
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache, wraps
from typing import Any, TypeVar, cast

from ..rotation._kernels.tracing import Value

Function = TypeVar("Function", bound=Callable[..., Any])
Scope = dict[str, Any]

is_tracing = ContextVar("is_tracing", default=False)


def formula(function: Function) -> Function:
    """Let `function` branch on traced values. Called on plain numbers, it runs as it stands.

    A `for` is unrolled. A `while` may carry state only in a dataclass that was an argument of the
    compiled function. Neither may hold a `return`. Both sides of `and` and `or` may be computed,
    so each must be safe.
    """

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        if not is_tracing.get():
            return function(*arguments, **keywords)
        body, signature = _parsed(function)
        given = signature.bind(*arguments, **keywords)
        given.apply_defaults()
        return body.run(body.statements, {**function.__globals__, **_HELPERS, **given.arguments})

    return cast(Function, call)


def _choose(condition: Any, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
    if isinstance(condition, Value):
        return cast(Any, condition.trace).fork(condition, then, otherwise)
    return then() if condition else otherwise()


def _and(first: Any, second: Callable[[], Any]) -> Any:
    return first & second() if isinstance(first, Value) else first and second()


def _or(first: Any, second: Callable[[], Any]) -> Any:
    return first | second() if isinstance(first, Value) else first or second()


def _not(truth: Any) -> Any:
    return ~truth if isinstance(truth, Value) else not truth


_HELPERS = {helper.__name__: helper for helper in (_choose, _and, _or, _not)}


def _call(helper: Callable[..., Any], first: ast.expr, *delayed: ast.expr) -> ast.Call:
    """`helper(first, lambda: delayed, ...)`."""
    no_arguments = ast.arguments([], [], None, [], [], None, [])
    lambdas = [ast.Lambda(no_arguments, expression) for expression in delayed]
    return ast.Call(ast.Name(helper.__name__, ast.Load()), [first, *lambdas], [])


class _Expressions(ast.NodeTransformer):
    """Rewrites `a if c else b`, `and`, `or` and `not` as calls of the helpers above."""

    def visit_IfExp(self, node: ast.IfExp) -> ast.expr:
        self.generic_visit(node)
        return _call(_choose, node.test, node.body, node.orelse)

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        self.generic_visit(node)
        result, *others = node.values
        for other in others:
            result = _call(_and if isinstance(node.op, ast.And) else _or, result, other)
        return result

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        self.generic_visit(node)
        return _call(_not, node.operand) if isinstance(node.op, ast.Not) else node


class _Body:
    """A function's statements. Python itself runs all but `if`, `while`, `for` and `return`."""

    def __init__(self, function: Callable[..., Any]) -> None:
        lines, first_line = inspect.getsourcelines(function)
        tree = ast.increment_lineno(ast.parse(textwrap.dedent("".join(lines))), first_line - 1)
        self._names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
        self._returns = [node.lineno for node in ast.walk(tree) if isinstance(node, ast.Return)]
        self._loops = [node for node in ast.walk(tree) if isinstance(node, ast.For | ast.While)]
        if any(map(self._returns_from, self._loops)):
            raise TypeError(f"the formula {function.__name__} cannot return from inside a loop")
        self.statements = ast.fix_missing_locations(_Expressions().visit(tree)).body[0].body
        self._file = function.__code__.co_filename
        self._compiled: dict[ast.AST, Any] = {}

    def run(self, statements: list[ast.stmt], scope: Scope) -> Any:
        for index, statement in enumerate(statements):
            if isinstance(statement, ast.Return):
                return self._execute(statement.value, scope) if statement.value else None
            if isinstance(statement, ast.If):
                if self._returns_from(statement):
                    return self._branch(statement, statements[index + 1 :], scope, self.run)
                scope.update(self._branch(statement, [], scope, self._assignments(statement)))
            elif isinstance(statement, ast.While):
                self._while(statement, scope)
            elif isinstance(statement, ast.For):
                for item in self._execute(statement.iter, scope):
                    scope[cast(ast.Name, statement.target).id] = item
                    self.run(statement.body, scope)
            else:
                self._execute(statement, scope)
        return None

    def _returns_from(self, node: ast.stmt) -> bool:
        return any(_spans(node, line) for line in self._returns)

    def _assigned_in(self, node: ast.stmt) -> set[str]:
        return {n.id for n in self._names if type(n.ctx) is ast.Store and _spans(node, n.lineno)}

    def _branch(self, node: ast.If, rest: list[ast.stmt], scope: Scope, run: Any) -> Any:
        return _choose(
            self._execute(node.test, scope),
            lambda: run(node.body + rest, dict(scope)),
            lambda: run(node.orelse + rest, dict(scope)),
        )

    def _assignments(self, node: ast.If) -> Callable[[list[ast.stmt], Scope], Scope]:
        """Runs one side of `node`, and gives the variables that it may set for later lines."""
        # In a loop, the lines above `node` run after it too.
        first_lines = [loop.lineno for loop in self._loops if _spans(loop, node.lineno)]
        later = min(first_lines, default=cast(int, node.end_lineno) + 1)
        names = sorted(self._assigned_in(node) & {n.id for n in self._names if n.lineno >= later})

        def run(statements: list[ast.stmt], scope: Scope) -> Scope:
            self.run(statements, scope)
            return {name: scope[name] for name in names if name in scope}

        return run

    def _while(self, node: ast.While, scope: Scope) -> None:
        if changed := self._assigned_in(node) & scope.keys():
            raise TypeError(
                f"the while on line {node.lineno} of {self._file} cannot change the variable "
                f"{min(changed)}: keep it in a dataclass argument"
            )
        self._execute(node.test, scope).trace.repeat(
            lambda: self._execute(node.test, scope), lambda: self.run(node.body, dict(scope))
        )

    def _execute(self, node: ast.expr | ast.stmt, scope: Scope) -> Any:
        if node not in self._compiled:
            self._compiled[node] = (
                compile(ast.Expression(node), self._file, "eval")
                if isinstance(node, ast.expr)
                else compile(ast.Module([node], []), self._file, "exec")
            )
        return eval(self._compiled[node], scope)


def _spans(node: ast.stmt, line: int) -> bool:
    return node.lineno <= line <= cast(int, node.end_lineno)


@cache
def _parsed(function: Callable[..., Any]) -> tuple[_Body, inspect.Signature]:
    return _Body(function), inspect.signature(function)
