"""Messages as bytes, read and written without building rclpy's objects."""
