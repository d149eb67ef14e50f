"""The simulated robot: MuJoCo's physics under a Cartesian impedance controller."""

from pathlib import Path
from types import SimpleNamespace

import mujoco
import numpy as np

from quat_interp import Sample
from quat_interp.rotation import from_matrix, rotvec_between

# Along x, y and z in N/m and N s/m, then about them in N m/rad and N m s/rad.
STIFFNESS = np.repeat((1000.0, 60.0), 3)
DAMPING = np.repeat((90.0, 2.5), 3)
JOINTS = slice(6)  # The fingers and the cube come after these.
STILL = (0.0, 0.0, 0.0)


def at_rest(orientation, position):
    """A command that is only a pose."""
    return Sample(0, orientation, position, STILL, STILL, True, STILL, STILL, None)


class Arm:
    """Call `follow` once a tick. Time is simulated, so a run gives the same result every time."""

    def __init__(self, rate):
        self.model = mujoco.MjModel.from_xml_path(str(Path(__file__).with_name("arm.xml")))
        self.model.opt.timestep = 1 / rate
        self.data = mujoco.MjData(self.model)
        mujoco.mj_step1(self.model, self.data)
        self.now_ns, self._tick_ns = 0, round(1e9 / rate)
        self._tool, self._cube = self.data.site("tool"), self.data.geom("cube")
        self._command, self._rows = at_rest(*self.pose()), []

    def pose(self):
        """The tool's orientation and position."""
        return from_matrix(self._tool.xmat.reshape(3, 3).tolist()), tuple(self._tool.xpos.tolist())

    def place_cube(self, orientation, position):
        self.data.joint("cube").qpos = *position, orientation[3], *orientation[:3]

    def place_obstacle(self, position):
        self.data.mocap_pos[0] = position

    def follow(self, sample):
        """Run one tick. Given None, the controller keeps its last pose, as real ones do."""
        command = self._command = sample or at_rest(*self._command[1:3])
        self.data.qfrc_applied[JOINTS] = self._torques(command)
        if command.gripper is not None:
            self.data.ctrl[:] = command.gripper
        mujoco.mj_step2(self.model, self.data)
        self._rows.append(self._observe())
        mujoco.mj_step1(self.model, self.data)
        self.now_ns += self._tick_ns

    def log(self):
        """What happened: arrays with a row for each tick, named as in `_observe`."""
        columns = {name: np.array([row[name] for row in self._rows]) for name in self._rows[0]}
        return SimpleNamespace(**columns)

    def _torques(self, command):
        """A spring and a damper from the tool to the command, with gravity cancelled."""
        model, data = self.model, self.data
        jacobian = np.zeros((6, model.nv))
        mujoco.mj_jacSite(model, data, jacobian[:3], jacobian[3:], self._tool.id)
        jacobian = jacobian[:, JOINTS]

        orientation, position = self.pose()
        error = (
            *np.subtract(command.position, position),
            *rotvec_between(orientation, command.orientation),
        )
        velocity = *command.linear_velocity, *command.angular_velocity
        wrench = STIFFNESS * error + DAMPING * (velocity - jacobian @ data.qvel[JOINTS])

        # The torques that the commanded acceleration takes, leaving out the Jacobian's own change.
        acceleration = *command.linear_acceleration, *command.angular_acceleration
        joint_accelerations, inertial = np.zeros((2, model.nv))
        joint_accelerations[JOINTS] = np.linalg.solve(jacobian, acceleration)
        mujoco.mj_mulM(model, data, inertial, joint_accelerations)
        return jacobian.T @ wrench + (inertial + data.qfrc_bias)[JOINTS]

    def _observe(self):
        return {
            "time": self.now_ns / 1e9,
            "command": self._command.position,
            "tool": self._tool.xpos.copy(),
            "gripper": self.data.ctrl[0],
            "cube": self._cube.xpos.copy(),
            "force": self._pressing_force(),
        }

    def _pressing_force(self):
        """Newtons with which the fingers press on anything but the cube."""
        total, wrench = 0.0, np.zeros(6)
        for index, geoms in enumerate(self.data.contact.geom.tolist()):
            if self._cube.id not in geoms:
                mujoco.mj_contactForce(self.model, self.data, index, wrench)
                total += wrench[0]
        return total
