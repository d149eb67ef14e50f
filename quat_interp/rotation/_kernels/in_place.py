"""Makes NumPy statements reuse their intermediate arrays, which is quicker than making more."""

import re
from collections import Counter

from .source import TEMPORARY

IMPORTS = "from operator import iadd, imul, isub, itruediv"

_IN_PLACE = {"+": "iadd", "*": "imul", "-": "isub", "/": "itruediv"}
_ARITHMETIC = re.compile(r"( *)(v\d+) = (\w+) ([-+*/]) (\w+)")


def in_place(lines: list[str]) -> list[str]:
    """The statements with `v2 = v1 + x` written as `v2 = iadd(v1, x)` if nothing else reads v1.

    Only a result of arithmetic is overwritten, since that shares its memory with nothing. If it is
    a scalar, it is simply replaced. No result changes by a bit.
    """
    mentions = Counter(TEMPORARY.findall("\n".join(lines)))
    spare, result = set(), []
    for line in lines:
        if found := _ARITHMETIC.fullmatch(line):
            indent, name, left, sign, right = found.groups()
            if left not in spare and sign in "+*":
                left, right = right, left
            if left in spare:
                line = f"{indent}{name} = {_IN_PLACE[sign]}({left}, {right})"
            if mentions[name] == 2:  # Here, and in the one statement that reads it.
                spare.add(name)
        result.append(line)
    return result
