"""What a formula takes and gives, and what it demands of its arguments."""

from collections.abc import Callable
from typing import Any, NamedTuple

from .operations import dot, within
from .scalar import Shape, flatten, stand_in
from .tracing import Trace, Value, require

# Bounds on a squared length, leaving the formulas room to square and multiply.
_LARGEST_SQUARE = {"float64": 1e290, "float32": 1e30}


class Kind(NamedTuple):
    """One row of an argument."""

    shape: Shape
    nonzero: bool = False
    checked: bool = True  # False for the library's own tables.

    def check(self, name: str, values: list[Value]) -> None:
        if not self.checked:
            return
        largest = _LARGEST_SQUARE[values[0].trace.dtype.name]
        # One test serves for every component: NaN and infinity survive the sum.
        passed = within(dot(values, values), 1.0 / largest if self.nonzero else None, largest)
        require(passed, name, OUT_OF_RANGE)


OUT_OF_RANGE = "is too large or too small to compute with"

ROTATION = Kind((4,), nonzero=True)
QUATERNION = Kind((4,))
AXIS = Kind((3,), nonzero=True)
VECTOR = Kind((3,))
MATRIX = Kind((3, 3))
NUMBER = Kind(())


class Signature:
    """A formula with the kinds of its arguments and the row shapes of its results."""

    def __init__(self, formula: Callable[..., Any], *results: Shape, **kinds: Kind) -> None:
        self.formula, self.results, self.kinds = formula, results, kinds
        self.name: str = formula.__name__.strip("<>") + "_"  # No clash with what it calls.

    def parameters(self) -> list[str]:
        """The names of the arrays that a batch function takes."""
        return [f"in_{x}" for x in self.kinds] + [f"out{i}" for i in range(len(self.results))]

    def checked(self, *arguments: Any) -> Any:
        """The formula behind its checks."""
        for (name, kind), argument in zip(self.kinds.items(), arguments, strict=True):
            kind.check(name, flatten(argument))
        return self.formula(*arguments)

    def trace(self, trace: Trace) -> tuple[dict[str, Any], list[list[Value]]]:
        """The stand-ins for each argument, and the values of each result."""
        arguments = {name: stand_in(trace, name, kind.shape) for name, kind in self.kinds.items()}
        result = self.checked(*arguments.values())
        return arguments, [flatten(part) for part in (result if self.results[1:] else [result])]
