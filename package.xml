<?xml version="1.0"?>
<?xml-model href="http://download.ros.org/schema/package_format3.xsd" schematypens="http://www.w3.org/2001/XMLSchema"?>
<package format="3">
  <name>quat_interp</name>
  <version>0.2.0</version>
  <description>Smooth orientations and tf2 transforms at a fixed rate from slow or irregular targets</description>
  <maintainer email="maintainers@users.noreply.quatinterp.example">Quatinterp maintainers</maintainer>
  <license>Apache-2.0</license>

  <!-- The node -->
  <exec_depend>action_msgs</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>tf2_ros_py</exec_depend>
  <exec_depend>trajectory_msgs</exec_depend>

  <!-- The launch file -->
  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <exec_depend>ros2launch</exec_depend>

  <!-- rviz:=true -->
  <exec_depend>interactive_markers</exec_depend>
  <exec_depend>rviz2</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>

  <!-- Optional: QUAT_INTERP_EXTRAS=1 rosdep install ...
       Not orjson or rosbags: their keys use pip, which rosdep refuses from Ubuntu 24.04 on. -->
  <exec_depend condition="$QUAT_INTERP_EXTRAS == 1">python3-matplotlib</exec_depend>
  <exec_depend condition="$QUAT_INTERP_EXTRAS == 1">python3-numba</exec_depend>

  <test_depend>builtin_interfaces</test_depend>
  <test_depend>python3-pytest</test_depend>
  <test_depend>python3-scipy</test_depend>
  <test_depend>ros2run</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
