"""What a formula takes and gives, and what it demands of its arguments."""

from collections.abc import Callable, Iterable
from math import prod
from typing import Any, NamedTuple

from .operations import dot, within
from .tracing import Trace, Value, require

Shape = tuple[int, ...]

# Bounds on a squared length, leaving the formulas room to square and multiply.
LARGEST_SQUARE = {"float64": 1e290, "float32": 1e30}
OUT_OF_RANGE = "is too large or too small to compute with"


class Kind(NamedTuple):
    """One row of an argument."""

    shape: Shape
    nonzero: bool = False  # Whether a row of zeros is refused.
    checked: bool = True

    def check(self, name: str, values: list[Value]) -> None:
        if not self.checked:
            return
        largest = LARGEST_SQUARE[values[0].trace.dtype.name]
        # One test serves for every component: NaN and infinity survive the sum.
        passed = within(dot(values, values), 1.0 / largest if self.nonzero else None, largest)
        require(passed, name, OUT_OF_RANGE)


ROTATION = Kind((4,), nonzero=True)
QUATERNION = Kind((4,))
AXIS = Kind((3,), nonzero=True)
VECTOR = Kind((3,))
MATRIX = Kind((3, 3))
TWO_VECTORS = Kind((6,))
NUMBER = Kind(())


def unchecked(*shape: int) -> Kind:
    """A row that the library computed itself, from arguments that it has checked already."""
    return Kind(shape, checked=False)


def argument_names(count: int) -> list[str]:
    return [f"arg{number}" for number in range(count)]


def stand_ins(trace: Trace, shapes: Iterable[Shape]) -> dict[str, Any]:
    """What a formula receives for each argument: a value, or (nested) lists of them."""

    def stand_in(name: str, shape: Shape) -> Any:
        if not shape:
            return Value(trace, name)
        return [stand_in(f"{name}_{i}", shape[1:]) for i in range(shape[0])]

    listed = list(shapes)
    names = argument_names(len(listed))
    return {name: stand_in(name, shape) for name, shape in zip(names, listed, strict=True)}


def flatten(nested: Any) -> list[Any]:
    if isinstance(nested, list | tuple):
        return [leaf for part in nested for leaf in flatten(part)]
    return [nested]


def name_of(formula: Callable[..., Any]) -> str:
    """For tracebacks and cache files. A `partial` goes by the name of its function."""
    return getattr(getattr(formula, "func", formula), "__name__", "formula").strip("<>")


def check_order(formula: Callable[..., Any], names: list[str]) -> None:
    """Arguments are passed by position, so the formula's own names must not be shuffled."""
    code = getattr(formula, "__code__", None)
    own = list(code.co_varnames[: min(code.co_argcount, len(names))]) if code else names
    if own != names and sorted(own) == sorted(names):
        raise TypeError(f"{name_of(formula)} takes {', '.join(own)}, got {', '.join(names)}")


class Signature:
    """A formula with the row shapes of its results and the kinds of its arguments, in order."""

    def __init__(self, formula: Callable[..., Any], /, *results: Shape, **kinds: Kind) -> None:
        check_order(formula, list(kinds))
        self.formula, self.results, self.kinds = formula, results, kinds
        self.name = name_of(formula)
        self.shapes = [kind.shape for kind in kinds.values()]

    def parameters(self) -> list[str]:
        """The names of the arrays that a batch function takes."""
        inputs = [f"in_{name}" for name in argument_names(len(self.kinds))]
        return inputs + [f"out{number}" for number in range(len(self.results))]

    def checked(self, *arguments: Any) -> Any:
        """The formula behind its checks."""
        for (name, kind), argument in zip(self.kinds.items(), arguments, strict=True):
            kind.check(name, flatten(argument))
        result = self.formula(*arguments)
        # A compiled loop does not check its indices, and would write past the end of an output.
        sizes = [len(part) for part in self._parts(result)]
        if sizes != [prod(shape) for shape in self.results]:
            raise TypeError(f"{self.name} gives {sizes} numbers, not the shapes {self.results}")
        return result

    def _parts(self, result: Any) -> list[list[Any]]:
        return [flatten(part) for part in (result if len(self.results) > 1 else [result])]

    def trace(self, trace: Trace) -> tuple[dict[str, Any], list[list[str]]]:
        """The stand-ins for each argument, and how each result's components are spelt."""
        arguments = stand_ins(trace, self.shapes)
        parts = self._parts(self.checked(*arguments.values()))
        return arguments, [[trace.spell(x) for x in part] for part in parts]
