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

    A `while` may carry state only in a dataclass that was an argument of the compiled function,
    and a `for` is unrolled. Both sides of `and` and `or` may be computed, so each must be safe.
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
    none = ast.arguments([], [], None, [], [], None, [])
    thunks = [ast.Lambda(none, expression) for expression in delayed]
    return ast.Call(ast.Name(helper.__name__, ast.Load()), [first, *thunks], [])


class _Expressions(ast.NodeTransformer):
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
    """A function's statements. Python itself runs all but those that steer."""

    def __init__(self, function: Callable[..., Any]) -> None:
        lines, first_line = inspect.getsourcelines(function)
        tree = ast.increment_lineno(ast.parse(textwrap.dedent("".join(lines))), first_line - 1)
        self._names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
        self._returns = [node.lineno for node in ast.walk(tree) if isinstance(node, ast.Return)]
        self.statements = ast.fix_missing_locations(_Expressions().visit(tree)).body[0].body
        self._file = function.__code__.co_filename
        self._compiled: dict[ast.AST, Any] = {}

    def run(self, statements: list[ast.stmt], scope: Scope) -> Any:
        for index, statement in enumerate(statements):
            if isinstance(statement, ast.Return):
                return self._execute(statement.value, scope) if statement.value else None
            if isinstance(statement, ast.If):
                if any(_spans(statement, line) for line in self._returns):
                    return self._branch(statement, statements[index + 1 :], scope, self.run)
                scope.update(self._branch(statement, [], scope, self._assignments(statement)))
            elif isinstance(statement, ast.While):
                self._loop(statement, scope)
            elif isinstance(statement, ast.For):
                for item in self._execute(statement.iter, scope):
                    scope[cast(ast.Name, statement.target).id] = item
                    self.run(statement.body, scope)
            else:
                self._execute(statement, scope)
        return None

    def _branch(self, node: ast.If, rest: list[ast.stmt], scope: Scope, run: Any) -> Any:
        return _choose(
            self._execute(node.test, scope),
            lambda: run(node.body + rest, dict(scope)),
            lambda: run(node.orelse + rest, dict(scope)),
        )

    def _assignments(self, node: ast.If) -> Callable[[list[ast.stmt], Scope], Scope]:
        """Runs one side of `node`, and gives the variables that it may set for later lines."""
        stored = {n.id for n in self._names if type(n.ctx) is ast.Store and _spans(node, n.lineno)}
        names = sorted(
            stored & {n.id for n in self._names if n.lineno > cast(int, node.end_lineno)}
        )

        def run(statements: list[ast.stmt], scope: Scope) -> Scope:
            self.run(statements, scope)
            return {name: scope[name] for name in names if name in scope}

        return run

    def _loop(self, node: ast.While, scope: Scope) -> None:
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
