#!/bin/sh
# Writes an IMU's orientations at a camera's stamps to camera.csv, and plots both in camera.png.
# Needs the bags and plot extras. Usage: imu_at_camera_stamps.sh BAG [IMU_TOPIC] [CAMERA_TOPIC]
set -e
bag=${1:?name a bag} imu=${2:-/imu} camera=${3:-/camera/image_raw}

quat-interp resample "$bag" --topic "$imu" --at "$camera" -o camera.csv
quat-interp plot "$bag:$imu" camera.csv -o camera.png
