"""The node left running at 1 kHz on moving targets: norm drift, missed ticks and memory."""

import argparse
import time

import numpy as np

from .report import table

_CHUNK_SECONDS = 1.0


def soak(trial, seconds, warm_up):
    from support.ros_motion import assert_safe

    trial.connect()
    trial.resume()
    transforms, poses = trial.recorders

    def diagnosis():
        return trial.rig.diagnosis(meanwhile=lambda: trial.feed(0.1), every=0)

    trial.feed(warm_up)
    before, memory = diagnosis(), trial.rig.process.memory_mb()
    poses.clear()
    count, norm_error, last = 0, 0.0, []
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        trial.feed(_CHUNK_SECONDS)
        messages, raw = poses.drain()
        transforms.clear()
        assert_safe(last + messages)
        count, last = count + len(messages), messages[-3:]
        quaternions = np.array([np.frombuffer(data, "<f8", 4, 52) for data, _ in raw])
        norm_error = max(norm_error, abs(np.linalg.norm(quaternions, axis=1) - 1).max())
    growth, after = trial.rig.process.memory_mb() - memory, diagnosis()
    missed, stalls = (int(after[key]) - int(before[key]) for key in ("missed_ticks", "stalls"))
    return [f"{seconds:g}", count, missed, stalls, float(norm_error), growth, after["tf2_check"]]


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600, help="length after the warm-up")
    parser.add_argument("--quick", action="store_const", const=20, dest="seconds", help="20 s")
    args = parser.parse_args(argv)
    from .node_trial import Network, Trial

    network = Network()
    trial = Trial(network, rate=1000)
    try:
        row = soak(trial, args.seconds, warm_up=min(30, args.seconds / 2))
    finally:
        trial.close()
        network.close()
    header = ["Seconds", "Poses", "Missed ticks", "Stalls", "Worst norm error"]
    title = "Node soak at 1 kHz, each pose checked against the limits"
    table(title, [*header, "Memory growth (MB)", "tf2 check"], [row])


if __name__ == "__main__":
    main()
