"""All that a smoothed body remembers, as plain data: it copies, pickles and lies in one row."""

from dataclasses import dataclass, field
from math import inf, nan, pi

from ..compiling import ZERO, Vector
from ..settings import Settings
from .intake.stream import Stream
from .planning.forecast import Forecast
from .planning.plan import Plan, plan_to
from .rules import LONGEST_PIECE, SHORTEST_PIECE, Rules, rules_for
from .spaces import LEVEL_ROTATIONS, POSITIONS, ROTATIONS, Point, Space, Spaces
from .tracking.limits import Limits
from .tracking.walls import Walls

# Braking in pieces of constant jerk may end a piece's worth of full jerk or acceleration too far.
# In a piece, the acceleration covers half of the space's tolerance. For the jerk, a piece is this
# share of (tolerance / jerk) ** (1 / 3).
_FINENESS = 0.67
# Braking for a wall begins a piece early, so longer pieces than this creep the last millimetres.
_LONGEST_WALLED_PIECE = 0.005
# This many inputs in a row are a stream, and not lone goals.
STREAM = 3.0
POLES = Walls(True, Vector((-inf, -0.5 * pi, -inf)), Vector((inf, 0.5 * pi, inf)))


@dataclass(slots=True)
class Output:
    """It moves in pieces of constant jerk."""

    point: Point
    velocity: Vector = ZERO
    acceleration: Vector = ZERO
    jerk: Vector = ZERO
    piece_left: float = 0.0
    fine_left: float = 0.0  # For this long it steers in the shortest pieces.
    tick_left: float = 0.0
    # A tick's pieces are applied as one step, so that differences of the output are exactly
    # averages of the limited quantities, for rotations too.
    moved: Vector = ZERO
    gap: float = 0.0  # Its distance from a reference that it steers after.


@dataclass(slots=True)
class Channel:
    """One half of a pose: the orientation or the position."""

    output: Output
    plan: Plan
    stream: Stream
    forecast: Forecast
    limits: Limits = Limits(1.0, 1.0, 1.0)
    longest_piece: float = 0.0  # Of constant jerk, for braking to be exact enough.
    former_jerk: float = 0.0  # A jerk limit that was lowered, while it is still needed.
    walls: Walls = field(default_factory=Walls)
    leap: float = inf  # The distance from its stream that makes a target an outlier.
    is_known: bool = False  # It starts on the first value known.
    is_shown: bool = False  # On hold, a value that is new to us is not given out: it would jump.
    is_settled: bool = True
    blame: Vector = ZERO  # How often each limit was the tightest, while the output lagged.


@dataclass(slots=True)
class Body:
    rules: Rules
    orientation: Channel
    position: Channel
    is_held: bool = False
    longest_step: float = 0.0  # Seconds of travel at the speed limit, for one tick.
    last_output: Vector = Vector((0.0,) * 4)  # The quaternion whose sign the next one keeps.
    heard: float = -inf  # When a target or path was last taken.
    heard_in_a_row: float = 0.0
    clock_offset: float = nan
    leap_began: float = inf
    leap_heard: float = -inf
    since_look: float = 0.0
    time_behind: float = 0.0
    is_held_back: bool = False
    since_renormalizing: float = 0.0  # Ticks.
    renormalizations: float = 0.0
    norm_drift: float = 0.0


def channels(body: Body) -> tuple[Channel, Channel]:
    return body.orientation, body.position


def spaces_for(settings: Settings) -> Spaces:
    return LEVEL_ROTATIONS if settings.keep_level else ROTATIONS, POSITIONS


def new_channel(space: Space) -> Channel:
    at = space.origin
    return Channel(Output(at), plan_to(at), Stream(at), Forecast(at))


def new_body(settings: Settings) -> Body:
    turning, moving = map(new_channel, spaces_for(settings))
    body = Body(rules_for(settings), turning, moving)
    for channel, bounds in zip(channels(body), bounds_for(settings), strict=True):
        channel.limits, channel.longest_piece, channel.walls, channel.leap = bounds
    return body


def bounds_for(settings: Settings) -> list[tuple[Limits, float, Walls, float]]:
    """Each channel's limits, longest piece, walls and outlier distance."""
    turning, moving = (
        space.usable(Limits(*(getattr(settings, f"max_{space.kind}_{x}") for x in Limits._fields)))
        for space in spaces_for(settings)
    )
    poles = box = Walls()
    if settings.keep_level and settings.mode == "predict":  # The other modes pass no target.
        poles = POLES
    piece = _longest_piece(moving, POSITIONS)
    if settings.workspace_min or settings.workspace_max:
        low, high = settings.workspace_min or box.low, settings.workspace_max or box.high
        box = Walls(True, Vector(low), Vector(high))
        piece = min(piece, _LONGEST_WALLED_PIECE)
    return [
        (turning, _longest_piece(turning, ROTATIONS), poles, settings.outlier_angle),
        (moving, piece, box, settings.outlier_distance),
    ]


def _longest_piece(limits: Limits, space: Space) -> float:
    time = min(
        _FINENESS * (space.tolerance / limits.jerk) ** (1 / 3),
        (space.tolerance / limits.acceleration) ** 0.5,
    )
    return min(max(time, SHORTEST_PIECE), LONGEST_PIECE)
