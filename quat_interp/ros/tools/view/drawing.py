"""A picture as RViz markers: the output is a solid blue dart, its target an orange outline."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations
from typing import Any

from geometry_msgs.msg import Point, Pose, Quaternion
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from .framed_pose import IDENTITY, ORIGIN, Floats, FramedPose
from .scene import BodyPicture, Picture

Rgb = tuple[float, float, float]

# Blue and orange stay apart for colour-blind eyes too.
_OUTPUT, _TARGET, _NEUTRAL = (0.2, 0.65, 1.0), (1.0, 0.6, 0.1), (0.8, 0.8, 0.8)

# The dart points along x and has its ridge along z, so no two orientations look alike. Metres.
_NOSE = (0.12, 0.0, 0.0)
_LEFT, _RIGHT, _RIDGE = (-0.06, 0.07, -0.01), (-0.06, -0.07, -0.01), (-0.06, 0.0, 0.04)
# RViz does not light coloured triangles, so each face has a brightness of its own.
_FACES = (
    ((_NOSE, _LEFT, _RIDGE), 1.0),
    ((_NOSE, _RIDGE, _RIGHT), 0.75),
    ((_LEFT, _RIGHT, _RIDGE), 0.55),
    ((_NOSE, _RIGHT, _LEFT), 0.4),
)
_EDGES = [corner for edge in combinations((_NOSE, _LEFT, _RIGHT, _RIDGE), 2) for corner in edge]
_TARGET_SCALE = 1.2  # The outline still shows around an output that has arrived.
_WAYPOINT_SCALE = 0.4

_THICK, _THIN, _DOT = 0.006, 0.0025, 0.013  # Metres.
_TEXT_HEIGHT = 0.035
_LABEL_OFFSET = 0.14  # Clear of the darts.
_SPACE_WIDTH = 0.4  # Of the height of the text.
_CAPTION_AT = (0.0, 0.0, 0.4)  # In view at start.

# RViz blends a line only if its last point is translucent, so not even the newest is opaque.
_NEWEST_ALPHA = 0.95
_FADE_STEPS = 32
_MAX_PATH_POINTS, _MAX_PATH_DARTS = 300, 8  # More cost time and show nothing new.
_LIFETIME_SECONDS = 1  # The picture does not outlive the program that draws it.


class Canvas:
    """Draws one picture after another, and erases what the last had and this one lacks."""

    def __init__(self) -> None:
        self._shown: set[tuple[str, int]] = set()

    def draw(self, picture: Picture) -> MarkerArray:
        markers = list(_markers(picture))
        shown = {(marker.ns, marker.id) for marker in markers}
        markers += [Marker(ns=ns, id=i, action=Marker.DELETE) for ns, i in self._shown - shown]
        self._shown = shown
        for marker in markers:
            marker.header.frame_id = picture.frame
            marker.lifetime.sec = _LIFETIME_SECONDS
        return MarkerArray(markers=markers)


def point_message(point: Floats) -> Point:
    return Point(x=float(point[0]), y=float(point[1]), z=float(point[2]))


def pose_message(pose: FramedPose) -> Pose:
    x, y, z, w = map(float, pose.orientation)
    return Pose(position=point_message(pose.point()), orientation=Quaternion(x=x, y=y, z=z, w=w))


def _markers(picture: Picture) -> Iterator[Marker]:
    counts: dict[str, int] = {}
    for namespace, marker in _parts(picture):
        marker.ns, marker.id = namespace, counts.get(namespace, 0)
        counts[namespace] = marker.id + 1
        yield marker


def _parts(picture: Picture) -> Iterator[tuple[str, Marker]]:
    """Each marker with its namespace, which RViz offers as a check box."""
    main = picture.main
    for body in (main, *picture.others):
        yield from _body(body)
    # The two labels point away from each other, so they never overprint.
    here, rise = main.output or picture.robot, _LABEL_OFFSET
    if here and main.target and main.target.point()[2] < here.point()[2] - _LABEL_OFFSET:
        rise = -rise
    if picture.robot:
        yield "robot", _solid(picture.robot, _NEUTRAL)
        yield "labels", _label("robot", picture.robot, -rise, _NEUTRAL)
    if main.output:
        yield "labels", _label("output", main.output, -rise, _OUTPUT)
    if main.target:
        yield "labels", _label("target", main.target, rise, _TARGET)
    if picture.recent_targets:
        dots = _fading(Marker.SPHERE_LIST, picture.recent_targets, ORIGIN, _DOT, _TARGET)
        yield "recent_targets", dots
    if picture.path:
        yield from (("path", marker) for marker in _path(main.output, picture.path))
    if picture.caption:
        place = FramedPose(picture.frame, IDENTITY, _CAPTION_AT)
        yield "caption", _label(picture.caption, place, 0.0, _NEUTRAL)


def _body(body: BodyPicture) -> Iterator[tuple[str, Marker]]:
    if body.output:
        yield "output", _solid(body.output, _OUTPUT)
        if body.name:
            yield "labels", _label(body.name, body.output, -_LABEL_OFFSET, _OUTPUT)
    if body.target:
        yield "target", _lines(Marker.LINE_LIST, _outline(body.target, _TARGET_SCALE), _THICK / 2)
    # The nose has a trail too, so that a turn on the spot leaves one.
    for offset, width in ((ORIGIN, _THICK), (_NOSE, _THIN)):
        if len({pose.point(offset) for _, pose in body.trail}) > 1:
            yield "trail", _fading(Marker.LINE_STRIP, body.trail, offset, width, _OUTPUT)


def _path(output: FramedPose | None, waypoints: list[FramedPose]) -> Iterator[Marker]:
    line = [*filter(None, [output]), *_thinned(waypoints, _MAX_PATH_POINTS)]
    if len(line) > 1:
        yield _lines(Marker.LINE_STRIP, (pose.point() for pose in line), _THICK / 2)
    if on_the_way := _thinned(waypoints, _MAX_PATH_DARTS)[:-1]:
        corners = (corner for pose in on_the_way for corner in _outline(pose, _WAYPOINT_SCALE))
        yield _lines(Marker.LINE_LIST, corners, _THIN)


def _thinned(poses: list[FramedPose], most: int) -> list[FramedPose]:
    """Counted from the end in steps of a power of two, so those kept stay put as a path shrinks."""
    step = 2 ** max(math.ceil(math.log2(len(poses) / most)), 0)
    return poses[::-step][::-1]


def _outline(pose: FramedPose, scale: float) -> Iterator[Floats]:
    return (pose.point([scale * x for x in corner]) for corner in _EDGES)


def _solid(pose: FramedPose, rgb: Rgb) -> Marker:
    points = [point_message(corner) for corners, _ in _FACES for corner in corners]
    colors = [_color(rgb, brightness=shade) for corners, shade in _FACES for _ in corners]
    return _marker(
        Marker.TRIANGLE_LIST, 1.0, rgb, pose=pose_message(pose), points=points, colors=colors
    )


def _lines(kind: int, points: Iterable[Floats], width: float) -> Marker:
    return _marker(kind, width, _TARGET, points=[point_message(point) for point in points])


def _fading(
    kind: int, trail: Sequence[tuple[float, FramedPose]], offset: Floats, size: float, rgb: Rgb
) -> Marker:
    points = [point_message(pose.point(offset)) for _, pose in trail]
    steps = (round(strength * _FADE_STEPS) for strength, _ in trail)
    colors = [_color(rgb, alpha=_NEWEST_ALPHA * step / _FADE_STEPS) for step in steps]
    marker = _marker(kind, size, rgb, points=points, colors=colors)
    marker.color = _color(rgb, alpha=_NEWEST_ALPHA)
    return marker


def _label(text: str, pose: FramedPose, rise: float, rgb: Rgb) -> Marker:
    x, y, z = pose.point()
    place = Pose(position=point_message((x, y, z + rise)))
    return _marker(Marker.TEXT_VIEW_FACING, _TEXT_HEIGHT, rgb, pose=place, text=text)


def _marker(kind: int, size: float, rgb: Rgb, **fields: Any) -> Marker:
    marker = Marker(type=kind, color=_color(rgb), **fields)
    # RViz warns of a scale that the kind of marker does not use.
    if kind in (Marker.LINE_LIST, Marker.LINE_STRIP):
        marker.scale.x = size
    elif kind == Marker.TEXT_VIEW_FACING:
        marker.scale.z = size
        marker.scale.x = _SPACE_WIDTH * size  # Or RViz draws a space over a metre wide.
    else:
        marker.scale.x = marker.scale.y = marker.scale.z = size
    return marker


@cache
def _color(rgb: Rgb, brightness: float = 1.0, alpha: float = 1.0) -> ColorRGBA:
    r, g, b = (brightness * value for value in rgb)
    return ColorRGBA(r=r, g=g, b=b, a=alpha)
