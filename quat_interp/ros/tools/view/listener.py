"""Listens to the node's inputs and outputs, and tells the scene what it hears."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import Any

from geometry_msgs.msg import PoseStamped, QuaternionStamped, TwistStamped
from nav_msgs.msg import Path
from rclpy.node import Node
from rclpy.serialization import deserialize_message
from std_msgs.msg import Bool

from tf2_msgs.msg import TFMessage

from ....motion import TargetRefused
from ...transport.polled import PolledSubscription
from ...transport.target_topics import POSE_TOPICS
from ...wire import decode
from ...wire.targets import Target, frame_name
from .framed_pose import FramedPose, drawable
from .latest_tf import STATIC
from .scene import Scene

_OUTPUTS = (
    ("smoothed_orientation", QuaternionStamped, decode.orientation),
    ("smoothed_pose", PoseStamped, decode.pose),
)
_TF_DEPTH = 100  # As tf2's listener: each frame may come in a message of its own.


class Listener:
    """Reads only the newest messages, once for each picture, so a fast topic costs no more."""

    def __init__(
        self, node: Node, scene: Scene, is_from_handle: Callable[[FramedPose], bool]
    ) -> None:
        self._scene, self._is_from_handle = scene, is_from_handle
        # Best effort hears every publisher, and a slow picture cannot hold one up.
        passive = partial(PolledSubscription, node, reliability="best_effort")
        latched = partial(passive, reliability="reliable", durability="transient_local")
        self._tf = passive(TFMessage, "/tf", _TF_DEPTH)
        self._static = latched(TFMessage, "/tf_static", _TF_DEPTH)
        self._settled = latched(Bool, "settled", 1)
        self._outputs = {passive(kind, topic, 1): read for topic, kind, read in _OUTPUTS}
        self._targets = {passive(kind, topic, 1): read for topic, kind, read in POSE_TOPICS}
        self._bodies = passive(TFMessage, "target_tf", _TF_DEPTH)
        self._paths = PolledSubscription(node, Path, "target_path", 1)  # Large, and sent once.
        self._twists = passive(TwistStamped, "target_twist", 1)
        self._inputs = [*self._targets, self._paths, self._twists, self._bodies]

    def survey(self) -> None:
        for source in self._inputs:
            source.survey()

    def listen(self, now: float) -> None:
        scene = self._scene
        for source, time in ((self._tf, now), (self._static, STATIC)):
            for child, pose in _transforms(source):
                scene.tf.set(child, pose, time)
        for data, _ in self._settled.take():
            scene.settled = deserialize_message(data, Bool).data
        for pose in _poses(self._outputs):
            scene.hear_output(now, pose)
        for pose in _poses(self._targets):
            if not self._is_from_handle(pose):
                scene.hear_target(now, pose)
        for twist in _decoded(self._twists, decode.twist):
            if any(twist.angular + twist.linear):
                scene.hear_jog(now)
        for path in _decoded(self._paths, decode.path):
            rows = zip(path.orientations, path.positions, strict=True)
            poses = [found for row in rows if (found := _pose(Target(path.frame, 0, *row)))]
            rising = all(a < b for a, b in pairwise(path.stamps_ns))
            if poses and rising and len(poses) == len(path.stamps_ns):
                scene.hear_path(now, [stamp * 1e-9 for stamp in path.stamps_ns], poses)
        for child, pose in _transforms(self._bodies):
            scene.hear_body_target(now, child, pose)

    def close(self) -> None:
        for source in (self._tf, self._static, self._settled, *self._outputs, *self._inputs):
            source.close()


def _decoded(source: PolledSubscription, read: Callable[[bytes], Any]) -> Iterator[Any]:
    """What cannot be read is left out: the node says why."""
    for data, _ in source.take():
        with suppress(TargetRefused):
            yield read(data)


def _pose(target: Target) -> FramedPose | None:
    try:
        return drawable(frame_name(target.frame), target.orientation, target.position)
    except TargetRefused:
        return None


def _poses(sources: Mapping[PolledSubscription, Callable[[bytes], Target]]) -> Iterator[FramedPose]:
    for source, read in sources.items():
        yield from filter(None, map(_pose, _decoded(source, read)))


def _transforms(source: PolledSubscription) -> Iterator[tuple[str, FramedPose]]:
    newest: dict[bytes, Target] = {}
    for transforms in _decoded(source, decode.transforms):
        newest.update(transforms)
    for child, target in newest.items():
        with suppress(TargetRefused):
            if (pose := _pose(target)) and pose.frame:
                yield frame_name(child), pose
