"""The diagnosis of snapshots: never OK while the node fails to do what it was asked."""

from dataclasses import replace

import pytest

from quat_interp import Smoother
from quat_interp.ros.health.diagnostics import (
    BodyState,
    MainState,
    Refusal,
    Snapshot,
    Tf2State,
    diagnose,
    has_just_lost_start,
)
from quat_interp.settings import Settings

STATUS = Smoother().status()
BODY = BodyState("smoothed", "map", STATUS)


def body(**changes):
    return BODY._replace(status=replace(STATUS, **changes))


def report(ticks=(100, 100), **changes):
    """After two seconds with so many ticks in each. `changes` are to the last snapshot."""
    history = [
        Snapshot(Settings(), [BODY], second, (second + 1) * 10**9, sum(ticks[:second]))
        for second in range(3)
    ]
    return diagnose([*history[:2], replace(history[2], **changes)])


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"bodies": [body(stale=True)]},
        {"bodies": [body(stale=True, streaming=True)._replace(stream_ended=True)]},
        {"button_timed_out": True, "held_by_service": True},
        {"ticks": (100, 20)},
        {"ticks": (90, 90)},
    ],
)
def test_ok(changes):
    assert report(**changes)[:2] == ("OK", "Following")


@pytest.mark.parametrize(
    ("changes", "text"),
    [
        ({"bodies": [BODY._replace(has_output=False)]}, "Waiting for a target"),
        (
            {"main": MainState(awaiting_start=True), "bodies": [BODY, BODY]},
            "Waiting for a transform for start_frame",
        ),
        ({"main": MainState(has_target=False)}, "Waiting for a target"),
        ({"holding": True, "bodies": [BODY._replace(has_output=False)]}, "the hold to end"),
        ({"bodies": [body(waiting_for_robot=True)]}, "waits for the robot"),
        ({"main": MainState(robot_waits=1)}, "waits for the robot"),
        ({"main": MainState(is_displaced=True)}, "was moved away"),
        ({"bodies": [body(displacements=1)]}, "was moved away"),
        ({"main": MainState(start_frame="tool")}, "start_frame has changed"),
        ({"main": MainState(is_outside=True)}, "outside the workspace"),
        ({"button_timed_out": True}, "engage stopped"),
        ({"button_timed_out": True, "button_topic": "/clutch"}, "on /clutch stopped"),
        ({"button_is_awaited": True, "button_topic": "/clutch"}, "until /clutch is true"),
        ({"dropouts": 1}, "dropped out on target_pose (dropouts so far: 1)"),
        (
            {"bodies": [body(stale=True, streaming=True)], "main": MainState(topic="/hand")},
            "has stopped on /hand",
        ),
        (
            {
                "holding": True,
                "settings": Settings(relative=True),
                "main": MainState(has_target=False),
            },
            "Waiting for the hold to end (relative ignores poses",
        ),
        ({"bodies": [body(stalls=7)]}, "keeps stalling"),
        ({"bodies": [body(clock_offset=5.0)]}, "by arrival time"),
        (
            {"bodies": [body(clock_offset=5.0)], "settings": Settings(mode="timed")},
            "delayed by that much",
        ),
        (
            {"bodies": [body(clock_offset=30.0)], "main": MainState(follows_path=True)},
            "delayed by that much",
        ),
        ({"simulated": True, "now_ns": 0}, "Waiting for /clock"),
        ({"simulated": True, "now_ns": 2 * 10**9}, "Simulated time is paused"),
        ({"ticks": (85, 85)}, "Running at 85 Hz, but rate is 100: the CPU"),
        ({"ticks": (40, 40), "simulated": True}, "/clock is published too slowly"),
        ({"refused": {"zero": 1}}, "Refused 1 target in"),
        ({"refused": {"zero": 2}}, "Refused 2 targets"),
        ({"bodies": [BODY._replace(refusal=Refusal("too_far", "far", 2))]}, "was refused: far"),
        ({"bodies": [BODY, body(stale=True, streaming=True)]}, "stream of targets has stopped"),
        ({"bodies": [body(held_back_by="max_linear_jerk")]}, "raise max_linear_jerk"),
        ({"bodies": [body(clock_offset=-4.0)]}, "-4.000 s from this node's clock"),
        ({"bodies": [body(stalls=1)]}, "The control loop stalled"),
        ({"bodies": [BODY, BODY], "settings": Settings(tf_rate=0)}, "because tf_rate is 0"),
        ({"findings": {"tf_lag": "tf is behind"}, "holding": True}, "tf is behind"),
    ],
)
def test_warnings(changes, text):
    level, message, *_ = report(**changes)
    assert level == "WARN" and text in message


@pytest.mark.parametrize(
    ("changes", "text"),
    [
        ({"bodies": [BODY, BODY._replace(refusal=Refusal("too_far", "far", 3))]}, "~/reset"),
        ({"main": MainState(robot_tf_error="tf for 'tool' stopped")}, "'tool' stopped"),
        ({"tf2": Tf2State("passed", 2, 1, 0.0, "tf2 disagreed")}, "tf2 disagreed"),
    ],
)
def test_errors_come_first(changes, text):
    level, message, *_ = report(refused={"zero": 1}, **changes)
    assert level == "ERROR" and text in message.partition(";")[0]


def test_a_thousand_bodies_with_one_problem_make_one_sentence():
    found = report(bodies=[body(clock_offset=2.0 + i, target_age=i / 10) for i in range(1000)])
    assert len(found.problems) == 1
    assert (found.values["bodies"], found.values["target_age"]) == ("999", "99.900")


def test_a_wait_for_the_start_is_logged_only_if_the_last_report_saw_it_too():
    started = Snapshot(Settings(), [BODY], 0, 0, 0)
    waiting = replace(started, main=MainState(awaiting_start=True))
    assert has_just_lost_start(started, waiting)
    assert not has_just_lost_start(waiting, waiting) and not has_just_lost_start(waiting, started)
