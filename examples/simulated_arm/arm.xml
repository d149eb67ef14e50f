<!-- A six-joint arm with a parallel gripper, on a table at z = 0. With every joint at zero, the
     fingers point down and the tool, between their tips, is at (0.45, 0, 0.25) and unturned. -->
<mujoco model="arm">
  <option integrator="implicitfast" cone="elliptic" impratio="10"/>
  <default>
    <geom solref="0.005 1"/>
    <default class="link">
      <joint armature="0.02" damping="0.05"/>
      <geom type="capsule" size="0.03" contype="0" conaffinity="0"/>
    </default>
    <default class="finger">
      <joint type="slide" range="0 0.04" armature="0.2" solreflimit="0.005 1"/>
      <geom type="box" size="0.01 0.005 0.035" mass="0.05"/>
    </default>
  </default>

  <worldbody>
    <geom name="table" type="plane" size="1 1 0.1"/>

    <body name="upper_arm" pos="0 0 0.1" childclass="link">
      <joint axis="0 0 1"/>
      <joint axis="0 1 0"/>
      <geom fromto="0 0 0 0 0 0.35" mass="2.5"/>
      <body name="forearm" pos="0 0 0.35">
        <joint axis="0 1 0"/>
        <geom fromto="0 0 0 0.45 0 0" mass="1.5"/>
        <body name="hand" pos="0.45 0 0">
          <joint axis="1 0 0"/>
          <joint axis="0 1 0"/>
          <joint axis="0 0 1"/>
          <geom fromto="0 0 0 0 0 -0.1" mass="0.7"/>
          <site name="tool" pos="0 0 -0.2"/>
          <body name="left_finger" pos="0 0.045 -0.165" childclass="finger">
            <joint name="left" axis="0 -1 0"/>
            <geom/>
          </body>
          <body name="right_finger" pos="0 -0.045 -0.165" childclass="finger">
            <joint name="right" axis="0 1 0"/>
            <geom/>
          </body>
        </body>
      </body>
    </body>

    <!-- Both wait out of reach until a scene places them. -->
    <body name="cube" pos="2 0 0.02">
      <freejoint name="cube"/>
      <geom name="cube" type="box" size="0.02 0.02 0.02" mass="0.1"/>
    </body>
    <body name="obstacle" pos="2 0 1" mocap="true">
      <geom type="box" size="0.2 0.05 0.2" friction="0.1" priority="1"/>
    </body>
  </worldbody>

  <!-- 0 is open, and 1 is closed. -->
  <actuator>
    <position joint="left" gear="28" kp="0.6" kv="0.03"/>
    <position joint="right" gear="28" kp="0.6" kv="0.03"/>
  </actuator>
</mujoco>
