"""Makes traced statements cheap to run."""

import re
from itertools import count

from ..rotation._kernels.source import condense

_VARIABLE = re.compile(r"\b[vpr]\d+(?:_\d+)?\b")
_ASSIGNMENT = re.compile(rf"((?:{_VARIABLE.pattern},? )+)= (.*)")


def shortened(lines: list[str]) -> list[str]:
    """Without the assignments that nothing reads, and the branches that are then empty."""
    needed: set[str] = set()
    live = [""]  # The lines that stay, last first, after a blank that stands for the end.
    for line in reversed(lines):
        code = line.lstrip()
        indent = line[: -len(code)]
        assignment = _ASSIGNMENT.fullmatch(code)
        if code == "pass" or (assignment and needed.isdisjoint(_VARIABLE.findall(assignment[1]))):
            continue
        if code.endswith(":") and not live[-1].startswith(indent + " "):
            if live[-1] != indent + "else:":  # An empty `if` stays only for its `else`.
                continue
            live.append(indent + "    pass")
        needed.update(_VARIABLE.findall(assignment[2] if assignment else code))
        live.append(line)
    return condense(live[:0:-1])


def _last_uses(lines: list[str]) -> dict[str, int]:
    """For each variable, the number of the last line that needs its value."""
    first: dict[str, int] = {}
    last: dict[str, int] = {}
    loops: list[tuple[int, str]] = []  # Where each open loop begins, and the indent of its body.
    for number, line in enumerate([*lines, ""]):
        while loops and not line.startswith(loops[-1][1]):
            begin, _ = loops.pop()  # What a loop reads from before it must outlast every round.
            last |= {name: number for name in last if first[name] < begin < last[name]}
        if line.endswith("while True:"):
            loops.append((number, line.removesuffix("while True:") + " "))
        for name in _VARIABLE.findall(line):
            first.setdefault(name, number)
            last[name] = number
    return last


def with_few_variables(lines: list[str]) -> list[str]:
    """Reuses each name after its last use, since Python sets up every local on every call."""
    released: dict[int, list[str]] = {}
    for name, number in _last_uses(lines).items():
        released.setdefault(number, []).append(name)
    unused = (f"x{number}" for number in count(1))
    free: list[str] = []
    renamed: dict[str, str] = {}
    for number, line in enumerate(lines):
        for name in _VARIABLE.findall(line):
            if name not in renamed:
                renamed[name] = free.pop() if free else next(unused)
        free += [renamed[name] for name in released.get(number, ())]
    return [_VARIABLE.sub(lambda found: renamed[found[0]], line) for line in lines]
