"""The ROS 2 nodes and message conversion: the only code that imports rclpy."""
