"""Poses and stamps from a bag: which topic is meant, and its rows."""

import shlex
from array import array
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...messages import NO_ORIENTATION
from ..bodies import rows_with_label
from ..clock import choose_run, find_runs, sent_or_received
from ..hints import Hints, Run
from ..recording import (
    MISSING,
    BagChoiceError,
    Progress,
    Recording,
    RecordingError,
    Stamps,
    listed,
    no_progress,
)
from ..tidy import tidy
from .bag import Bag, open_bag
from .contents import tf_pairs
from .frames import FrameTree
from .messages import IMU, ROWS, TF_TYPES, Track, header_stamp_ns

_FRAME_FIELDS = ("frame_id", "child_frame_id")
_STATIC = "_static"


def read_bag(
    path: Path, hints: Hints, own_topic: str | None, norm_tolerance: float, progress: Progress
) -> Recording:
    """One topic or tf pair, tidied. With neither given, the only one there is.

    `own_topic` is "TOPIC", "PARENT,CHILD" or "TOPIC,PARENT,CHILD". Being said of this one bag, it
    beats the hints, which are said of all; they still fill in what it leaves open about tf.
    """
    with open_bag(path) as bag:
        topic, frames = _topic_and_frames(bag, hints, own_topic)
        if topic and bag.topics[topic].type not in TF_TYPES:
            recording = tidy(_read_topic(bag, topic, hints, progress), norm_tolerance, hints.run)
        else:
            chained = _read_tf(bag, topic, replace(hints, frames=frames), progress)
            recording = tidy(chained, run="all")  # Its links were checked one by one.
        return replace(recording, repairs=bag.repairs | recording.repairs)


def read_bag_stamps(path: Path, topic: str | None, run: Run) -> Stamps:
    """Header stamps of any topic; for a message without one, the time it was received."""
    with open_bag(path) as bag:
        topic = _find(bag, topic) if topic else _only(bag, list(bag.topics), "as BAG:TOPIC")
        is_tf = bag.topics[topic].type in TF_TYPES
        sent, received = array("q"), array("q")
        for _, received_ns, message in bag.messages([topic], no_progress):
            for part in message.transforms if is_tf else [message]:
                sent.append(header_stamp_ns(part))
                received.append(received_ns)
    stamps = sent_or_received(np.array(sent, np.int64), np.array(received, np.int64))[0]
    # Each publisher on tf has its own delay, so its stamps go back all the time.
    if is_tf or len(runs := find_runs(stamps)) == 1:
        return stamps
    return np.append(stamps[choose_run(stamps, runs, run)], stamps[stamps == MISSING])


def _topic_and_frames(
    bag: Bag, hints: Hints, own_topic: str | None
) -> tuple[str | None, Sequence[str] | None]:
    """What to read: a topic of poses, or else tf, whose topic and frames may be left open."""
    own_frames = own_topic.split(",") if own_topic else []
    if len(own_frames) > 3:
        raise RecordingError(f"{own_topic!r} is not TOPIC, PARENT,CHILD or TOPIC,PARENT,CHILD")
    has_own_topic = len(own_frames) % 2 == 1
    asked = own_frames.pop(0) if has_own_topic else hints.topic
    topic, frames = _find(bag, asked) if asked else None, own_frames or hints.frames
    poses = [name for name, each in bag.topics.items() if each.type in ROWS]
    if not topic and not frames and poses:
        tf = [name for name, each in bag.topics.items() if each.type in TF_TYPES]
        if tf and len(poses) > 1:
            raise BagChoiceError(
                f"choose a topic with --topic: {bag.described(poses)}; or any two connected tf"
                f" frames with --frames PARENT CHILD: {listed(tf_pairs(bag, tf))}"
            )
        return _only(bag, poses, "with --topic"), None
    if not topic or not frames or bag.topics[topic].type in TF_TYPES:
        return topic, frames
    # A topic of poses and a pair of frames conflict. The one said of this bag alone wins.
    if has_own_topic == bool(own_frames):
        raise RecordingError(f"a pair of frames needs a tf topic, and {topic} is not one")
    return (topic, None) if has_own_topic else (None, frames)


def _read_topic(bag: Bag, topic: str, hints: Hints, progress: Progress) -> Recording:
    kind = bag.topics[topic].type
    if kind not in ROWS:
        raise RecordingError(f"{topic} is {kind}, which holds no orientation that can be read")
    track = Track(kind)
    for _, received_ns, message in bag.messages([topic], progress):
        track.add(message, received_ns)
    recording = track.recording()
    if kind == IMU and np.isnan(recording.orientations).all():
        raise RecordingError(f"{topic} has {NO_ORIENTATION}")

    if unknown := hints.where.keys() - set(_FRAME_FIELDS):
        raise RecordingError(
            f"in a bag --where takes frame_id or child_frame_id, not {min(unknown)}"
        )
    pairs = track.frames
    for side, field in enumerate(_FRAME_FIELDS):
        if field in hints.where:
            chosen = rows_with_label(field, (pair[side] for pair in pairs), hints.where[field])
            pairs = [pair for pair, is_chosen in zip(pairs, chosen, strict=True) if is_chosen]
    if hints.where:
        recording = recording.rows(
            np.array([p in pairs for p in track.frames])[track.frames_of_rows]
        )
    # An empty frame id says nothing, so it conflicts with no other.
    first, *others = sorted({pair for pair in pairs if any(pair)}) or [("", "")]
    if others:
        side = int(first[0] == others[0][0])
        both = " and ".join(" -> ".join(filter(None, pair)) for pair in (first, others[0]))
        example = shlex.quote(f"{_FRAME_FIELDS[side]}={others[0][side]}")
        raise RecordingError(
            f"{topic} mixes poses of different frames: {both}; choose one, as in --where {example}"
        )
    parent, child = first[::-1] if kind == IMU else first  # An Imu's frame names the sensor.
    layout = f"{kind.rpartition('/')[2]} on {topic}"
    if parent and child:
        layout += f", {parent} -> {child}"
    return replace(recording, parent_frame=parent, child_frame=child, layout=layout)


def _read_tf(bag: Bag, topic: str | None, hints: Hints, progress: Progress) -> Recording:
    """From one tf topic and the static one that goes with it, as a tf2 listener would hear."""
    tf = [name for name, each in bag.topics.items() if each.type in TF_TYPES]
    if not tf:
        cause = "no tf in the bag" if hints.frames else "no topic holds orientations"
        raise RecordingError(f"{cause}; it has {bag.described()}")
    if hints.where:
        raise RecordingError("tf is chosen with --frames PARENT CHILD, not with --where")
    moving = [topic] if topic else [name for name in tf if not name.endswith(_STATIC)] or tf
    trees = {name: FrameTree() for name in moving}
    listeners: dict[str, list[FrameTree]] = {name: [tree] for name, tree in trees.items()}
    for name, tree in trees.items():
        # A robot without static transforms of its own shares the common ones.
        static = next((s for s in (name + _STATIC, "/tf_static", "tf_static") if s in tf), None)
        if static and not name.endswith(_STATIC):
            listeners.setdefault(static, []).append(tree)
    for name, received_ns, message in bag.messages(listeners, progress):
        for tree in listeners[name]:
            tree.add(message.transforms, received_ns, name.endswith(_STATIC))

    if hints.frames:
        moving = [name for name in moving if trees[name].has(hints.frames)] or moving
    topic = _only(bag, moving, "with --topic")
    recording = trees[topic].lookup(hints.frames, hints.run)
    return replace(recording, layout=f"{recording.layout} on {topic}")


def _find(bag: Bag, topic: str) -> str:
    for spelling in (topic, "/" + topic, topic.lstrip("/")):
        if spelling in bag.topics:
            return spelling
    raise RecordingError(f"no messages on {topic}; it has {bag.described()}")


def _only(bag: Bag, suitable: list[str], how: str) -> str:
    if len(suitable) != 1:
        raise BagChoiceError(f"choose a topic {how}: {bag.described(suitable)}")
    return suitable[0]
