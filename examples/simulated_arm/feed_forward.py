"""How much of each sample the controller is sent. Give one to `teleoperation.run`."""

from .arm import STILL, at_rest


def pose_only(sample):
    """All that a PoseStamped holds. The damper then drags the tool behind the command."""
    return at_rest(sample.orientation, sample.position)


def with_velocity(sample):
    return sample._replace(linear_acceleration=STILL, angular_acceleration=STILL)
