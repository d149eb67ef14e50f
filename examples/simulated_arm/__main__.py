"""Runs each scene with a feature on and off. From the checkout: python -m examples.simulated_arm"""

import argparse

from . import blocked, feed_forward, measures, pick, teleoperation


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", metavar="FILE", help="draw the runs too; needs matplotlib")
    args = parser.parse_args(argv)

    by_hand = teleoperation.run()
    pairs = {
        "Workspace": (by_hand, teleoperation.run(workspace_min=None, workspace_max=None)),
        "Clutch": (by_hand, teleoperation.run(relative=False)),
        "Feed-forward": (
            teleoperation.run(feed_forward.with_velocity),
            teleoperation.run(feed_forward.pose_only),
        ),
        "set_measured": (blocked.run(), blocked.run(is_measured=False)),
        "Paths": (pick.run(), pick.run(as_paths=False, mode="slerp")),
    }
    print(f"{'':50}{'on':>8}{'off':>8}")
    for feature, outcome, measure, scale in (
        ("Workspace", "peak force on the table, N", measures.peak_force, 1),
        ("Clutch", "travel from clutching, mm", measures.clutch_travel, 1e3),
        ("Feed-forward", "RMS tracking error, mm", measures.tracking_error, 1e3),
        ("set_measured", "peak force on the obstacle, N", measures.peak_force, 1),
        ("set_measured", "peak speed on release, m/s", measures.speed_on_release, 1),
        ("Paths", "furthest off the path, mm", measures.distance_off_path, 1e3),
        ("Paths", "miss when the gripper closes, mm", measures.grip_miss, 1e3),
    ):
        on, off = (scale * measure(log) for log in pairs[feature])
        print(f"{feature + ': ' + outcome:50}{on:8.2f}{off:8.2f}")
    if args.plot:
        from .plot import draw

        draw(pairs, args.plot)


if __name__ == "__main__":
    main()
