"""Lets a Rig drive `ros2 launch`: WORKSPACE [LAUNCH_FILE] --ros-args ... becomes its arguments."""

import os
import signal
import sys

from support.installing import environment, sourced

workspace, *words = sys.argv[1:]
launch_file = words[: words.index("--ros-args")] or ["quat_interp", "interp.launch.py"]
arguments = [
    word.replace("__ns:=", "namespace:=").removeprefix("/")
    for word in words
    if ":=" in word and not word.startswith("/clock")
]
signal.signal(signal.SIGINT, signal.SIG_DFL)  # A shell makes its background jobs ignore it.
os.chdir(workspace)
command = sourced(workspace, "ros2", "launch", "--noninteractive", *launch_file, *arguments)
os.execvpe(command[0], command, environment(ROS_LOG_DIR=os.path.join(workspace, "ros_log")))
