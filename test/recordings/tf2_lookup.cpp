// Feeds a real tf2 buffer from standard input, and prints what it looks up.
//   set STATIC NANOSECONDS PARENT CHILD x y z qx qy qz qw
//   get NANOSECONDS PARENT CHILD      prints x y z qx qy qz qw, or seven NaNs
#include <tf2/buffer_core.h>
#include <tf2/exceptions.h>

#include <cstdio>
#include <iostream>

int main() {
  tf2::BufferCore buffer(ros::Duration(3600));
  std::string verb;
  while (std::cin >> verb) {
    geometry_msgs::TransformStamped tf;
    bool is_static = false;
    uint64_t ns;
    if (verb == "set") std::cin >> is_static;
    std::cin >> ns >> tf.header.frame_id >> tf.child_frame_id;
    tf.header.stamp.fromNSec(ns);
    auto& p = tf.transform.translation;
    auto& q = tf.transform.rotation;
    if (verb == "set") {
      std::cin >> p.x >> p.y >> p.z >> q.x >> q.y >> q.z >> q.w;
      buffer.setTransform(tf, "test", is_static);
      continue;
    }
    try {
      tf = buffer.lookupTransform(tf.header.frame_id, tf.child_frame_id, tf.header.stamp);
      std::printf("%.17g %.17g %.17g %.17g %.17g %.17g %.17g\n", p.x, p.y, p.z, q.x, q.y, q.z, q.w);
    } catch (const tf2::TransformException&) {
      std::puts("nan nan nan nan nan nan nan");
    }
  }
}
