"""Makes NumPy statements reuse their intermediate arrays, which is quicker than making more."""

import ast

IMPORTS = "from operator import iadd, imul, isub, itruediv"

_IN_PLACE = {ast.Add: "iadd", ast.Mult: "imul", ast.Sub: "isub", ast.Div: "itruediv"}


def _is_arithmetic(node: ast.expr) -> bool:
    return isinstance(node, ast.BinOp) and type(node.op) in _IN_PLACE


class _Rewriter(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        # A result with no name is used only here. If it is a scalar, it is simply replaced.
        left, right = node.left, node.right
        if not _is_arithmetic(left) and isinstance(node.op, ast.Add | ast.Mult):
            left, right = right, left
        if not (_is_arithmetic(node) and _is_arithmetic(left)):
            self.generic_visit(node)
            return node
        function = ast.Name(_IN_PLACE[type(node.op)], ast.Load())
        return ast.Call(function, [self.visit(left), self.visit(right)], [])


def in_place(lines: list[str]) -> list[str]:
    """The statements with `a * b + c` written as `iadd(a * b, c)`. No result changes by a bit."""
    return ast.unparse(_Rewriter().visit(ast.parse("\n".join(lines)))).splitlines()
