"""The smoothers people write by hand. Each takes arriving targets and gives a rotation per tick."""

import math

import numpy as np

from quat_interp.rotation import floats, slerp


def _newest(arrivals, ticks):
    return np.maximum(np.searchsorted(arrivals, ticks, side="right") - 1, 0)


def hold(arrivals, quats, ticks):
    return quats[_newest(arrivals, ticks)]


def plain_slerp(arrivals, quats, ticks, easing="linear"):
    """From the last target but one to the last, over one interval."""
    newest = _newest(arrivals, ticks)
    fraction = np.clip((ticks - arrivals[newest]) / np.median(np.diff(arrivals)), 0, 1)
    return slerp(quats[np.maximum(newest - 1, 0)], quats[newest], fraction, easing=easing)


def eased_slerp(arrivals, quats, ticks):
    return plain_slerp(arrivals, quats, ticks, "smoothstep")


def _low_pass(arrivals, quats, ticks, cutoff_hz):
    """Each tick goes part of the way to the newest target; `cutoff_hz(error)` says how far."""
    dt = ticks[1] - ticks[0]
    output = [tuple(quats[0])]
    for goal in hold(arrivals, quats, ticks)[1:].tolist():
        error = floats.rotvec_between(output[-1], goal)
        share = 1 / (1 + 1 / (math.tau * cutoff_hz(error) * dt))
        output.append(floats.turn(output[-1], [share * part for part in error]))
    return np.array(output)


def exponential_slerp(arrivals, quats, ticks):
    """With a time constant of half an interval."""
    cutoff = 1 / (math.pi * np.median(np.diff(arrivals)))
    return _low_pass(arrivals, quats, ticks, lambda error: cutoff)


def one_euro(arrivals, quats, ticks, least_cutoff=1.0, beta=0.5, speed_cutoff=1.0):
    """Casiez, Roussel and Vogel's filter, run at the output rate on the newest target."""
    dt = ticks[1] - ticks[0]
    share = 1 / (1 + 1 / (math.tau * speed_cutoff * dt))
    velocity = [0.0, 0.0, 0.0]

    def cutoff(error):
        velocity[:] = [v + share * (e / dt - v) for v, e in zip(velocity, error, strict=True)]
        return least_cutoff + beta * math.hypot(*velocity)

    return _low_pass(arrivals, quats, ticks, cutoff)


PEERS = {
    "hold": hold,
    "plain SLERP": plain_slerp,
    "eased SLERP": eased_slerp,
    "exponential SLERP": exponential_slerp,
    "One Euro": one_euro,
}
