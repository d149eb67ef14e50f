"""Drives a node on simulated time, so that the machine's load cannot change what a test sees."""

from geometry_msgs.msg import PoseStamped
from rosgraph_msgs.msg import Clock

from support.ros_motion import clock, pose, stamp_ns, yaw


class Simulation:
    """Steps /clock and waits for each tick, which it sees on the recorder `ticks`."""

    def __init__(self, rig, targets="target_pose", poses="smoothed_pose"):
        self.rig, self.now = rig, 0.0
        self.poses = self.ticks = rig.record(PoseStamped, poses)
        self.targets = rig.publisher(PoseStamped, targets)
        self.clock = rig.publisher(Clock, "clock")

    def creep(self, step=0.001):
        """Move on without waiting for a tick, which may have nothing to publish."""
        self.now += step
        self.clock.publish(clock(self.now))

    def begin(self, seconds):
        """Creep, until discovery is over and the first target has come out."""
        self.now = seconds
        self.rig.until(lambda: self.ticks.last, "a first pose", meanwhile=self.creep)
        self.go_to(self.now + 0.01)

    def go_to(self, seconds):
        self.now = seconds

        def send():
            self.clock.publish(clock(seconds))

        def ticked():
            return (last := self.ticks.last) and stamp_ns(last) == round(seconds * 1e9)

        self.rig.until(ticked, f"a tick at {seconds}", meanwhile=send, every=0.001)

    def run(self, seconds, step=0.01):
        for _ in range(round(seconds / step)):
            self.go_to(self.now + step)

    def drift(self, seconds, meanwhile=None):
        """As `run`, for a node that may be silent: a tick that does not come is not awaited."""
        for _ in range(round(seconds / 0.01)):
            if meanwhile:
                meanwhile()
            count = len(self.ticks)
            self.creep(0.01)
            for _ in range(10):
                self.rig.sleep(0.001)
                if len(self.ticks) > count:
                    break

    def run_until(self, condition):
        self.rig.until(condition, meanwhile=lambda: self.run(0.01), every=0)

    def send(self, degrees, at=0):
        """It reaches the node before the next /clock, which travels the same way."""
        self.targets.publish(pose(yaw(degrees), at=at))
