"""The fading trail of the output in RViz."""

from collections import deque

from geometry_msgs.msg import Point, PoseStamped
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from ...rotation import floats

# One line follows the frame's origin. The other follows the tip of its x axis, as RViz draws it,
# so that a turn on the spot leaves a trail too.
_LINES = (
    ("origin", (0.0, 0.0, 0.0), (1.0, 1.0, 1.0)),
    ("x_axis", (0.2, 0.0, 0.0), (1.0, 0.3, 0.3)),
)


class Trail:
    """The last `length` poses, fading out towards the oldest."""

    def __init__(self, length: int) -> None:
        self._points = [deque[Point](maxlen=length) for _ in _LINES]
        self._frame = ""

    def clear(self) -> None:
        for points in self._points:
            points.clear()

    def add(self, output: PoseStamped) -> None:
        if output.header.frame_id != self._frame:
            self._frame = output.header.frame_id
            self.clear()
        p, q = output.pose.position, output.pose.orientation
        for points, (_, offset, _) in zip(self._points, _LINES, strict=True):
            x, y, z = floats.rotate((q.x, q.y, q.z, q.w), offset)
            points.append(Point(x=p.x + x, y=p.y + y, z=p.z + z))

    def markers(self) -> MarkerArray:
        lines = []
        for points, (name, _, (r, g, b)) in zip(self._points, _LINES, strict=True):
            if (last := len(points) - 1) > 0:
                line = Marker(ns=name, type=Marker.LINE_STRIP, points=list(points))
                line.header.frame_id = self._frame
                line.scale.x = 0.004
                line.lifetime.sec = 1
                line.color.a = 0.99  # RViz ignores the points' alpha on an opaque marker.
                line.colors = [ColorRGBA(r=r, g=g, b=b, a=i / last) for i in range(last + 1)]
                lines.append(line)
        return MarkerArray(markers=lines)
