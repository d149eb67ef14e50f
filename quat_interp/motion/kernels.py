"""A body's formulas, compiled once for each kind of orientation."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

from ..compiling import ZERO, Vector, on_arrays, on_floats
from ..settings import Settings
from . import body as formulas
from .intake.checks import Target, verdict_on
from .planning import geometry
from .rules import easing_terms
from .spaces import ROTATIONS, Space, Spaces
from .state import Body, new_body
from .tracking import renormalizing


def compile_body(spaces: Spaces, back_end: Callable[..., Any]) -> tuple[Any, Any, Any]:
    """`take`, `restart` and `tick`."""
    body = new_body(Settings(keep_level=spaces[0] is not ROTATIONS))
    request = 0.0, 0.0, easing_terms("linear")
    return (
        back_end(partial(formulas.take, spaces), body, 0.0, 0.0, 0.0, *Target()),
        back_end(
            partial(formulas.restart, spaces),
            body,
            False,
            False,
            spaces[0].origin,
            ZERO,
            Vector((0.0, 0.0)),
            *request,
        ),
        back_end(partial(formulas.tick, spaces), body, 0.0, 0.0, 0.0),
    )


class Kernels:
    """All is compiled here, so that no later call stops a control loop to compile."""

    def __init__(self, spaces: Spaces) -> None:
        self.spaces = spaces
        body = new_body(Settings(keep_level=spaces[0] is not ROTATIONS))
        self.take, self.restart, self.tick = compile_body(spaces, on_floats)
        self.verdict = on_floats(_verdict, body, *Target())
        self.orientation = on_floats(partial(_orientation, spaces[0]), ROTATIONS.origin)
        self.orientations = on_arrays(partial(_orientation, spaces[0]), ROTATIONS.origin)
        self.quaternion = on_floats(partial(_quaternion, spaces[0]), spaces[0].origin)
        for space in spaces:
            geometry.for_floats(space), geometry.for_arrays(space)

    def __reduce__(self) -> tuple[Any, ...]:
        return kernels_for, (self.spaces,)


@cache
def kernels_for(spaces: Spaces) -> Kernels:
    return Kernels(spaces)


def _verdict(body: Body, *target: Any) -> float:
    return verdict_on(body, Target(*target))


def _orientation(space: Space, q: Vector) -> Vector:
    return space.enter(renormalizing.normalized(q))


def _quaternion(space: Space, point: Vector) -> Vector:
    return space.leave(point, ZERO, ZERO)[0]
