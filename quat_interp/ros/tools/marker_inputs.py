"""Listens to the node's inputs and outputs, and tells the scene what it hears."""

import struct
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import pairwise
from typing import Any

from geometry_msgs.msg import PoseStamped, QuaternionStamped
from nav_msgs.msg import Odometry, Path
from rclpy.node import Node
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import Imu
from std_msgs.msg import Bool

from tf2_msgs.msg import TFMessage

from ...motion import TargetRefused
from ..transport.polled import PolledSubscription
from ..wire import decode as decoding
from ..wire.targets import Target, frame_name
from .framed_pose import FramedPose, drawable
from .latest_tf import STATIC
from .scene import Scene

_TARGETS = (
    ("target_pose", PoseStamped, decoding.pose),
    ("target_orientation", QuaternionStamped, decoding.orientation),
    ("target_imu", Imu, decoding.imu),
    ("target_odom", Odometry, decoding.odometry),
)
_OUTPUTS = (
    ("smoothed_orientation", QuaternionStamped, decoding.orientation),
    ("smoothed_pose", PoseStamped, decoding.pose),
)
_TF_DEPTH = 100  # As tf2's listener: each frame may come in a message of its own.
_MAX_TRANSFORMS = 10_000


class Listener:
    """Reads once a picture and keeps only the newest, so a fast topic costs no more than a slow."""

    def __init__(self, node: Node, scene: Scene, is_ours: Callable[[FramedPose], bool]) -> None:
        self._node, self._scene, self._is_ours = node, scene, is_ours
        self._tf = PolledSubscription(node, TFMessage, "/tf", _TF_DEPTH, "best_effort")
        self._static = PolledSubscription(
            node, TFMessage, "/tf_static", _TF_DEPTH, "reliable", "transient_local"
        )
        self._settled = PolledSubscription(node, Bool, "settled", 1, "reliable", "transient_local")
        self._outputs = {
            PolledSubscription(node, kind, topic, 1, "best_effort"): decode
            for topic, kind, decode in _OUTPUTS
        }
        self._targets = {
            PolledSubscription(node, kind, topic, 1): decode for topic, kind, decode in _TARGETS
        }
        self._paths = PolledSubscription(node, Path, "target_path", 1)
        self._bodies = PolledSubscription(node, TFMessage, "target_tf", _TF_DEPTH)
        self._inputs = [*self._targets, self._paths, self._bodies]

    def survey(self, own_publishers: int) -> None:
        for inlet in self._inputs:
            inlet.survey()
        senders = sum(inlet.publishers for inlet in self._inputs) - own_publishers
        topics = [inlet.topic for inlet in self._outputs]
        readers = sum(map(self._node.count_subscribers, topics)) - len(topics)
        readers += self._node.count_subscribers(self._node.resolve_topic_name("smoothed_twist"))
        self._scene.has_peers = senders > 0 or readers > 0

    def listen(self, now: float) -> None:
        scene = self._scene
        for inlet, time in ((self._tf, now), (self._static, STATIC)):
            for child, pose in _transforms(inlet):
                scene.tf.set(child, pose, time)
        for data, _ in self._settled.take():
            scene.settled = deserialize_message(data, Bool).data
        for pose in _poses(self._outputs):
            scene.hear_output(now, pose)
        for pose in _poses(self._targets):
            if not self._is_ours(pose):
                scene.hear_target(now, pose)
        for path in _decoded(self._paths, decoding.path):
            rows = zip(path.orientations, path.positions, strict=True)
            poses = [found for row in rows if (found := _pose(Target(path.frame, 0, *row)))]
            rising = all(a < b for a, b in pairwise(path.stamps_ns))
            if poses and rising and len(poses) == len(path.stamps_ns):
                scene.hear_path(now, [stamp * 1e-9 for stamp in path.stamps_ns], poses)
        for child, pose in _transforms(self._bodies):
            scene.hear_body_target(now, child, pose)

    def close(self) -> None:
        for inlet in (self._tf, self._static, self._settled, *self._outputs, *self._inputs):
            inlet.close()


def _decoded(inlet: PolledSubscription, decode: Callable[[bytes], Any]) -> Iterator[Any]:
    """What cannot be read is left out: the node says why."""
    for data, _ in inlet.take():
        with suppress(TargetRefused, struct.error):
            yield decode(data)


def _pose(target: Target) -> FramedPose | None:
    try:
        return drawable(frame_name(target.frame), target.orientation, target.position)
    except TargetRefused:
        return None


def _poses(inlets: Mapping[PolledSubscription, Callable[[bytes], Target]]) -> Iterator[FramedPose]:
    for inlet, decode in inlets.items():
        yield from filter(None, map(_pose, _decoded(inlet, decode)))


def _transforms(inlet: PolledSubscription) -> Iterator[tuple[str, FramedPose]]:
    newest: dict[bytes, Target] = {}
    for transforms in _decoded(inlet, lambda data: decoding.transforms(data, _MAX_TRANSFORMS)):
        newest.update(transforms)
    for child, target in newest.items():
        with suppress(TargetRefused):
            if (pose := _pose(target)) and pose.frame:
                yield frame_name(child), pose
