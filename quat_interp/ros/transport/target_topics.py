"""What the node, the demo and the RViz marker must agree on about the target topics."""

from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped, QuaternionStamped
from nav_msgs.msg import Odometry
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import Imu

from ..wire import decode

# The topics that carry one pose in each message, with the message's type and its decoder.
POSE_TOPICS = (
    ("target_pose", PoseStamped, decode.pose),
    ("target_pose_with_covariance", PoseWithCovarianceStamped, decode.pose),
    ("target_orientation", QuaternionStamped, decode.orientation),
    ("target_imu", Imu, decode.imu),
    ("target_odom", Odometry, decode.odometry),
)

# For a publisher of targets. It matches the node whichever target_durability that has.
TARGET_QOS = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
