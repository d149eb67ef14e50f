"""Makes traced statements cheap to run."""

import re

from ..rotation._kernels.source import condense

_VARIABLE = re.compile(r"\b[vpr]\d+(?:_\d+)?\b")
_ASSIGNMENT = re.compile(rf"((?:{_VARIABLE.pattern},? )+)= (.*)")


def shortened(lines: list[str]) -> list[str]:
    """Without the assignments that nothing reads, and the branches that are then empty."""
    needed: set[str] = set()
    live = [""]
    for line in reversed(lines):
        code = line.lstrip()
        indent = line[: -len(code)]
        assignment = _ASSIGNMENT.fullmatch(code)
        if code == "pass" or (assignment and needed.isdisjoint(_VARIABLE.findall(assignment[1]))):
            continue
        if code.endswith(":") and not live[-1].startswith(indent + " "):
            if live[-1] != indent + "else:":
                continue
            live.append(indent + "    pass")
        needed.update(_VARIABLE.findall(assignment[2] if assignment else code))
        live.append(line)
    return condense(live[:0:-1])


def with_few_variables(lines: list[str]) -> list[str]:
    """Reuses each name once its value is dead. Every call sets up and clears all of them."""
    uses = [_VARIABLE.findall(line) for line in lines]
    first: dict[str, int] = {}
    last: dict[str, int] = {}
    loop: tuple[int, str] | None = None  # Where it begins, and the indent of its body.
    for number, (line, names) in enumerate(zip([*lines, ""], [*uses, []], strict=True)):
        if loop and not line.startswith(loop[1]):  # What it reads must outlast every round.
            last |= {name: number for name in last if first[name] < loop[0] < last[name]}
            loop = None
        if line.endswith("while True:"):
            loop = number, line.removesuffix("while True:") + " "
        for name in names:
            first.setdefault(name, number)
            last[name] = number
    dying: dict[int, list[str]] = {}
    for name, number in last.items():
        dying.setdefault(number, []).append(name)
    free: list[str] = []
    renamed: dict[str, str] = {}
    count = 0
    for number, names in enumerate(uses):
        for name in names:
            if name not in renamed:
                count += not free
                renamed[name] = free.pop() if free else f"x{count}"
        free += [renamed[name] for name in dying.get(number, ())]
    return [_VARIABLE.sub(lambda found: renamed[found[0]], line) for line in lines]
