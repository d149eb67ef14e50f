"""Many bodies through target_tf."""

import math

from support.ros_motion import assert_safe, frames_in, is_at, tf, transform, yaw
from tf2_msgs.msg import TFMessage


def newest(recorder):
    return {t.child_frame_id: t for t in recorder.last.transforms} if len(recorder) else {}


def test_each_body_has_its_own_state_and_parent_in_one_message(start):
    rig = start(rate=200, max_bodies=3, body_timeout=100)
    output, targets = rig.record(TFMessage, "tf"), rig.publisher(TFMessage, "target_tf")
    garbage = [
        transform("", yaw(0)),
        transform("nan", (math.nan, 0, 0, 1)),
        transform("new\nline", yaw(0)),
    ]

    def send(degrees, *others):
        a = transform("/a", yaw(degrees), (degrees / 100, 0, 0))
        targets.publish(tf(*garbage, a, transform("b", yaw(-degrees), frame="camera"), *others))

    rig.until(lambda: len(newest(output)) == 2, meanwhile=lambda: send(0))
    rig.until(
        lambda: (
            is_at(newest(output)["a_smoothed"], yaw(20), (0.2, 0, 0))
            and is_at(newest(output)["b_smoothed"], yaw(-20))
        ),
        meanwhile=lambda: send(20, transform("c", yaw(7)), transform("d", yaw(8))),
    )
    parents = {child: t.header.frame_id for child, t in newest(output).items()}
    assert parents == {"a_smoothed": "world", "b_smoothed": "camera", "c_smoothed": "world"}
    assert "'d': max_bodies is 3" in rig.log
    assert_safe(frames_in(output, "a_smoothed"))
    assert_safe(frames_in(output, "b_smoothed"))

    assert rig.set(body_timeout=0.3).successful  # Silent frames make room.
    only_d = tf(transform("d", yaw(8)))
    rig.until(
        lambda: list(newest(output)) == ["d_smoothed"], meanwhile=lambda: targets.publish(only_d)
    )


def test_bodies_obey_live_settings_hold_and_reset(start):
    rig = start(rate=500, tf_rate=100, start_orientation=[1, 0, 0, 0], body_timeout=100)
    output, targets = rig.record(TFMessage, "tf"), rig.publisher(TFMessage, "target_tf")
    targets.publish(tf(transform("a", yaw(0))))
    rig.until(lambda: "a_smoothed" in newest(output))
    assert rig.set(max_angular_velocity=0.5).successful
    rig.call("hold")
    targets.publish(tf(transform("a", yaw(15))))
    rig.until_count(output, 20)
    assert is_at(newest(output)["a_smoothed"], yaw(0))
    rig.call("resume")
    rig.until(lambda: is_at(newest(output)["a_smoothed"], yaw(15)))
    assert_safe(frames_in(output, "a_smoothed"), angular=(0.5, 17, 500))
    rig.call("reset")
    rig.diagnosis(lambda report: report["bodies"] == "0")


def test_on_tf_itself_it_filters_and_never_feeds_on_its_output(start):
    rig = start(
        "-r", "target_tf:=tf", body_frames="'marker_*,smoothed'", start_orientation=[0, 0, 0, 1]
    )
    output, targets = rig.record(TFMessage, "tf"), rig.publisher(TFMessage, "tf")
    message = tf(transform("marker_1", yaw(5)), transform("wheel", yaw(9)))
    report = rig.diagnosis(lambda r: r["bodies"] != "0", meanwhile=lambda: targets.publish(message))
    assert (report["bodies"], report["refused"]) == ("1", "0")
    heard = {t.child_frame_id for message in output.messages for t in message.transforms}
    assert heard == {"marker_1", "wheel", "marker_1_smoothed", "smoothed"}


def test_two_namespaced_nodes_share_a_thousand_bodies_and_more(start):
    left, right = start(rate=10, body_timeout=100), start(rate=10, body_timeout=100)
    outputs = [left.record(TFMessage, "tf"), right.record(TFMessage, "tf")]
    for rig, output, side, count in zip((left, right), outputs, "lr", (1001, 50), strict=True):
        targets = rig.publisher(TFMessage, "target_tf")
        targets.publish(tf(*(transform(f"{side}{i}", yaw(i / 10)) for i in range(count))))
        rig.until(lambda: len(newest(output)) == min(count, 1000), every=0.1)  # noqa: B023
        assert is_at(newest(output)[f"{side}49_smoothed"], yaw(4.9))
    left.until_logged("'l1000': max_bodies is 1000")
