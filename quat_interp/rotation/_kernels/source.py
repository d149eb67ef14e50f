"""Makes a function out of traced statements."""

import linecache
import re
from collections import Counter
from collections.abc import Sequence
from itertools import count
from keyword import iskeyword
from typing import Any

from .tracing import Trace

TEMPORARY = re.compile(r"\bv\d+\b")
_WORD = re.compile(r"\w+")
# What the generated function is called in its source, where its real name might hide an import.
_FUNCTION = "formula"
# Python's parser allows 200 nested brackets. An expression this long cannot have as many.
_LONGEST_INLINED = 380

_serial_numbers = count()


def condense(lines: list[str]) -> list[str]:
    """Drop the temporaries that are never used and inline those that are used once."""
    uses: Counter[str] = Counter()
    live = []
    for line in reversed(lines):
        name, _, code = line.strip().partition(" = ")
        if not TEMPORARY.fullmatch(name):
            code = line
        elif not uses[name]:
            continue
        uses.update(TEMPORARY.findall(code))
        live.append(line)
    inlined: dict[str, str] = {}
    result = []
    for line in reversed(live):
        line = TEMPORARY.sub(lambda found: inlined.get(found[0], found[0]), line)
        name, _, code = line.strip().partition(" = ")
        if uses[name] == 1 and len(code) <= _LONGEST_INLINED:
            inlined[name] = f"({code})"
        else:
            result.append(line)
    return result


def indented(lines: Sequence[str], levels: int = 1) -> list[str]:
    return ["    " * levels + line for line in lines]


def define(
    trace: Trace, parameters: Sequence[str], body: list[str], known_as: Sequence[str] = ()
) -> str:
    """The source of a module that holds one function.

    The parameters are renamed to `known_as`, except where the code has another use for the name.
    """
    function = "\n".join([f"def {_FUNCTION}({', '.join(parameters)}):", *indented(body)])
    taken = set(_WORD.findall(function))
    names = {
        own: public
        for own, public in zip(parameters, known_as, strict=False)
        if public.isidentifier() and not iskeyword(public) and public not in taken
    }
    function = _WORD.sub(lambda found: names.get(found[0], found[0]), function)
    return "\n".join([*trace.header(), function, ""])


def load(source: str, name: str, filename: str | None = None, **names: Any) -> Any:
    """The function in `source`, which is given this name and sees `names` as globals."""
    filename = filename or f"<formula {name} {next(_serial_numbers)}>"
    # Tracebacks and debuggers read the source from here. With no time stamp it is never dropped.
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    namespace = {"__name__": __name__, **names}
    exec(compile(source, filename, "exec"), namespace)
    function: Any = namespace[_FUNCTION]
    function.__code__ = function.__code__.replace(co_name=name)
    function.__name__ = function.__qualname__ = name
    return function
