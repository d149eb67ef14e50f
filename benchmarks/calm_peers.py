"""The filters that people tune by hand. Each takes a Case in flat coordinates, and one setting."""

import math

import numpy as np
from scipy.signal import lfilter

TICK = 1e-3


def _held(case):
    newest = np.searchsorted(case.stamps, case.ticks + 1e-9) - 1
    return [targets[newest] for targets in case.targets]


def low_pass(case, frequency):
    """Critically damped, of second order; `frequency` is in rad/s."""
    pole = math.exp(-frequency * TICK)
    gain, poles = [(1 - pole) ** 2], [1, -2 * pole, pole * pole]
    return [lfilter(gain, poles, held - held[0], axis=0) + held[0] for held in _held(case)]


def one_euro(case, setting):
    """Casiez, Roussel and Vogel's filter, run at the output rate on the newest target."""
    least_cutoff, beta = setting
    outputs, speed_share = [], 1 / (1 + 1 / (math.tau * TICK))
    for held in _held(case):
        (x, y, z), u, v, w, rows = held[0].tolist(), 0.0, 0.0, 0.0, []
        for (a, b, c), (du, dv, dw) in zip(
            held.tolist(), (np.diff(held, axis=0, prepend=held[:1]) / TICK).tolist(), strict=True
        ):
            u, v, w = (
                u + speed_share * (du - u),
                v + speed_share * (dv - v),
                w + speed_share * (dw - w),
            )
            share = 1 / (1 + 1 / (math.tau * TICK * (least_cutoff + beta * math.hypot(u, v, w))))
            x, y, z = x + share * (a - x), y + share * (b - y), z + share * (c - z)
            rows.append((x, y, z))
        outputs.append(np.array(rows))
    return outputs


def ruckig(case, setting):
    """Given each target and a share of its velocity, at a share of our acceleration and jerk."""
    from ruckig import InputParameter, OutputParameter, Ruckig, Synchronization

    force, trust = setting
    outputs = []
    newest = (np.searchsorted(case.stamps, case.ticks + 1e-9) - 1).tolist()
    for targets, (speed, push, jerk) in zip(case.targets, case.motion[3:], strict=True):
        planner, given, output = Ruckig(3, TICK), InputParameter(3), OutputParameter(3)
        given.synchronization, given.current_position = Synchronization.No, targets[0].tolist()
        given.max_velocity, given.max_acceleration = [speed] * 3, [force * push] * 3
        given.max_jerk = [force**1.5 * jerk] * 3
        velocities = np.diff(targets, axis=0, prepend=targets[:1]) / case.stamps[1]
        velocities = np.clip(trust * velocities, -speed, speed).tolist()
        rows, last = [], -1
        for index in newest:
            if index != last:
                given.target_position, given.target_velocity = (
                    targets[index].tolist(),
                    velocities[index],
                )
                last = index
            planner.update(given, output)
            output.pass_to_input(given)
            rows.append(output.new_position)
        outputs.append(np.array(rows))
    return outputs


# Each peer, and the settings from which its best are taken.
PEERS = {
    "Critically damped low-pass": (low_pass, (10, 15, 22, 33, 50, 75, 110)),
    "One Euro": (one_euro, [(cutoff, beta) for cutoff in (0.2, 0.5, 1.2) for beta in (0, 1, 4)]),
    "Ruckig with the target's velocity": (
        ruckig,
        [(force, trust) for force in (0.15, 0.3, 0.6, 1) for trust in (0.3, 0.6, 1)],
    ),
}
