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


def compile_shared(spaces: Spaces, often: Callable[..., Any], seldom: Callable[..., Any]) -> Any:
    """What one body and a batch both need: `take`, `tick`, `start_afresh` and `travel`."""
    body = example_body(spaces)
    return (
        often(partial(formulas.take, spaces), body, 0.0, 0.0, 0.0, *Target()),
        often(partial(formulas.tick, spaces), body, 0.0, 0.0, 0.0),
        seldom(partial(formulas.start_afresh, spaces), body, False, False, False),
        seldom(formulas.travel_in, body, 0.0),
    )


def example_body(spaces: Spaces) -> Body:
    return new_body(Settings(keep_level=spaces[0] is not ROTATIONS))


class Kernels:
    """All is compiled here, so that no later call stops a control loop to compile."""

    def __init__(self, spaces: Spaces) -> None:
        self.spaces = spaces
        body, shared = example_body(spaces), compile_shared(spaces, on_floats, on_floats)
        self.take, self.tick, self.start_afresh, self.travel = shared
        move = (
            False,
            False,
            spaces[0].origin,
            ZERO,
            Vector((0.0, 0.0)),
            0.0,
            0.0,
            easing_terms("linear"),
        )
        self.restart = on_floats(partial(formulas.restart, spaces), body, *move)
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
