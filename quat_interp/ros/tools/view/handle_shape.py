"""The handle to drag: thin rings and short arrows that leave the darts inside them in view."""

import math
from itertools import pairwise

from geometry_msgs.msg import Quaternion
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import InteractiveMarker, Marker
from visualization_msgs.msg import InteractiveMarkerControl as Control

from .drawing import point_message, pose_message
from .framed_pose import FramedPose

NAME = "target"

# Metres. The rings clear the darts and their labels, and are some pixels wide to hit.
_RING_INNER, _RING_OUTER = 0.19, 0.205
_ARROW_START, _ARROW_END, _SHAFT, _HEAD = 0.215, 0.29, 0.016, 0.036
_RING_SEGMENTS = 48
_ALPHA = 0.75

_HALF = math.sqrt(0.5)
# A control acts along its own x axis. Each has the turn that takes x there, and the usual colour.
_AXES = {
    "x": (Quaternion(), ColorRGBA(r=1.0, g=0.3, b=0.3, a=_ALPHA)),
    "y": (Quaternion(z=_HALF, w=_HALF), ColorRGBA(r=0.3, g=0.9, b=0.3, a=_ALPHA)),
    "z": (Quaternion(y=-_HALF, w=_HALF), ColorRGBA(r=0.45, g=0.45, b=1.0, a=_ALPHA)),
}


def handle_marker(pose: FramedPose) -> InteractiveMarker:
    """An output with no position gets no arrows: dragging it must not invent one."""
    controls = []
    for axis, (turn, color) in _AXES.items():
        kinds = [("rotate", Control.ROTATE_AXIS, [_ring()])]
        if pose.position is not None:
            kinds.append(("move", Control.MOVE_AXIS, [_arrow(1.0), _arrow(-1.0)]))
        for verb, mode, markers in kinds:
            for marker in markers:
                marker.pose.orientation, marker.color = turn, color
                if marker.type == Marker.TRIANGLE_LIST:  # Unlit: a ring in shadow is hard to see.
                    marker.colors = [color] * len(marker.points)
            name = f"{verb}_{axis}"
            controls.append(
                Control(name=name, interaction_mode=mode, orientation=turn, markers=markers)
            )
    return InteractiveMarker(
        header=Header(frame_id=pose.frame),
        pose=pose_message(pose),
        name=NAME,
        scale=2 * _RING_OUTER,
        controls=controls,
    )


def _ring() -> Marker:
    ring = Marker(type=Marker.TRIANGLE_LIST)
    ring.scale.x = ring.scale.y = ring.scale.z = 1.0
    angles = [math.tau * step / _RING_SEGMENTS for step in range(_RING_SEGMENTS + 1)]
    for start, end in pairwise(angles):
        a, b, c, d = (
            point_message((0.0, radius * math.cos(angle), radius * math.sin(angle)))
            for angle in (start, end)
            for radius in (_RING_INNER, _RING_OUTER)
        )
        ring.points += [a, b, c, b, d, c]
    return ring


def _arrow(sign: float) -> Marker:
    ends = [point_message((sign * x, 0.0, 0.0)) for x in (_ARROW_START, _ARROW_END)]
    arrow = Marker(type=Marker.ARROW, points=ends)
    arrow.scale.x, arrow.scale.y, arrow.scale.z = _SHAFT, _HEAD, _HEAD
    return arrow
